#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: board.sh RECIPE
#
# Sets up a workload whose figures are known, runs the page's RECIPE-board
# commands beside it, and hands what they made to the host.
set -e

rate=/sys/module/ddr_sim/parameters/rate
mark=/proc/driver/peemuperf/mark
metrics=/run/node-exporter/peemu.prom

# program FILE COMMANDS
program()
{
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# The model's bus is 12% busy, and 90% with this beside the CPU's 4M accesses.
saturate="echo 0x18 28000000 13000000 >$rate"

case $1 in
ddr)
	program pipeline "echo decode >$mark; sleep 0.4
		$saturate; echo scale >$mark; sleep 0.3
		echo 0x18 1000000 1000000 >$rate"
	sh -e ddr-board
	cp run.rec /out
	peemu stat -e ddr -- sleep 0.3 2>/out/quiet.txt
	eval "$saturate"
	peemu stat -e ddr -- sleep 0.3 2>/out/stat.txt
	peemu stat -e ddr -I 100 -n 3 --format csv >/out/stat.csv
	peemu record -e ddr -o full.rec -- sleep 0.3 2>/out/record.txt
	cp full.rec /out
	;;
frame)
	sh -e frame-board
	cp player.rec /out
	;;
stall)
	insmod meddle.ko
	program culprit 'sleep 3; echo 2000 >/sys/module/meddle/parameters/stall_us'
	./culprit &
	sh -e stall-board
	cp stall.rec /out
	;;
ci)
	sh -e ci-board
	cp -r old new /out
	;;
boot)
	mkdir -p /etc/init.d
	program /etc/init.d/S10network 'sleep 2'
	program /etc/init.d/S20keys 'head -c 6000000 /dev/zero | md5sum'
	program /etc/init.d/S30ui 'sleep 0.5'
	cut -d ' ' -f 1 /proc/uptime >/out/uptime
	sh -e boot-board
	cp boot.rec /out
	;;
fleet)
	# The board's own first process is no init, so start one.
	: >/etc/inittab
	unshare -pf sh -c '(sleep 1; sh -e fleet-board) & exec init' &
	until [ -e $metrics ]; do sleep 1; done
	cp $metrics /out/0.prom
	sleep 5
	cp $metrics /out/quiet.prom
	eval "$saturate"
	sleep 15
	cp $metrics /out/1.prom
	sleep 5
	cp $metrics /out/busy.prom
	rmmod peemuperf
	sleep 6
	cp $metrics /out/down.prom
	;;
esac
