#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
n=0
for events in 'a_0/hit,port=3/' 'A/Hit, port = 0x7, name="x"/; a_1/r1f/' 'a*/config1=5,port/' \
	'a_0/event=level/,a_0/event=300/' 'a_0/hit/' 'cpu/event=1/' 'a_0/hit,level/u' '{a_0//}'; do
	n=$((n + 1))
	cat >$n <<END
$events
a_0/type 9
a_0/cpumask 0
a_0/format/event config:0-7
a_0/format/port config1:0,4-5,63
a_0/events/hit event=0x2,port=?
a_0/events/hit.scale 9.5e-07
a_0/events/hit.unit MB
a_0/events/level config=0xff,port
a_0/events/level.snapshot 1
a_0/events/level.per-pkg 1
a_1/type 10
cpu/type 8
cpu/cpus 0-3
END
done
