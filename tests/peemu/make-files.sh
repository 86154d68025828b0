#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a8-emif, for files.sh.
set -e

insmod peemuperf.ko evdelay=1 evlist=8 emifcnt=1 evbuffer=16K evkeep=first
sleep 1
peemu capture -o /out/boot

peemu set evkeep=last evtrigger=ddr_reads:50000
sleep 0.5
echo 0 100000 0 >/sys/module/ddr_sim/parameters/burst
sleep 0.5
peemu capture -o /out/burst

peemu set evtrigger=none evdelay=500
peemu record -I 1 -o - -- sh -c \
	'sleep 0.2; echo frame 42 >/proc/driver/peemuperf/mark; sleep 0.2' \
	2>/out/steady.txt | cat >/out/steady

peemu record -o /out/killed &
sleep 2.7
kill -KILL $!
