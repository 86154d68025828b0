#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: board.sh SCENE
#
# Sets up a workload whose figures are known, runs a page's commands beside it,
# and hands the recordings to the host.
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

run_page='./on-terminal sh commands'
# The model's bus is 12% busy, and 90% with this beside the CPU's 4M accesses.
saturate="echo 0x18 28000000 13000000 >$rate"

case $1 in
ddr)
	program pipeline "echo decode >$mark; sleep 0.4
		$saturate; echo scale >$mark; sleep 0.3
		echo 0x18 1000000 1000000 >$rate"
	$run_page
	peemu stat -e ddr -- sleep 0.3 2>/out/quiet.txt
	eval "$saturate"
	peemu stat -e ddr -- sleep 0.3 2>/out/stat.txt
	peemu stat -e ddr -I 100 -n 3 --format csv >/out/stat.csv 2>/dev/null
	peemu record -e ddr -o full.rec -- sleep 0.3 2>/out/record.txt
	;;
load)
	lua5.4 work.lua 1000 >/dev/null &
	(sleep 0.1 && sqlite3 <work.sql >/dev/null) &
	$run_page
	;;
plain)
	$run_page
	;;
stall)
	insmod meddle.ko
	# It starts in the middle of a period, which leaves the page a margin on both sides.
	program culprit 'usleep 2500200; echo 2000 >/sys/module/meddle/parameters/stall_us'
	./culprit &
	$run_page
	;;
ci)
	$run_page
	cp -r old new /out
	;;
boot)
	mkdir -p /etc/init.d
	program /etc/init.d/S10network 'sleep 2'
	head -c 5000000 /dev/zero >key
	program /etc/init.d/S20keys 'sha256sum key'
	program /etc/init.d/S30ui 'sleep 0.5'
	cut -d ' ' -f 1 /proc/uptime >/out/uptime
	$run_page
	;;
fleet)
	# The board's own first process is no init, so start one.
	: >/etc/inittab
	unshare -pf sh -c "(sleep 1; $run_page) & exec init" &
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
*)
	echo "board.sh: no scene '$1'" >&2
	exit 2
	;;
esac
find . -maxdepth 1 -name '*.rec' -exec cp {} /out \;
