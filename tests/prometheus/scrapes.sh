#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a15-ddr, for dashboard.py. Each scene is a folder of 13 scrapes, a
# second apart, in which something known happens.
set -e

# scrape SCENE FIRST LAST
scrape()
{
	mkdir -p "/out/$1"
	for n in $(seq "$2" "$3"); do
		cat /proc/driver/peemuperf/metrics >"/out/$1/$n" 2>&- ||
			echo 'peemu_up{source="pmu"} 0' >"/out/$1/$n"
		sleep 1
	done
}

load()
{
	insmod peemuperf.ko evdelay=100 evlist=instructions emifcnt=1 "$@"
	sleep 0.3
}

insmod meddle.ko

load emiflist=accesses,busy emifbytes=32 evtrigger=late:100ms
scrape stalled 0 10
echo 350000 >/sys/module/meddle/parameters/stall_us
scrape stalled 11 12
rmmod peemuperf

load
scrape burst 0 10
echo 0x18 1000000 0 >/sys/module/ddr_sim/parameters/burst
sleep 0.2
scrape burst 11 12

scrape hole 0 5
# The module stops all counters for what it takes to be a hibernation.
sleep 0.3 3</dev/snapshot
scrape hole 6 12

scrape changed 0 2
echo instructions,cpu_cycles >/sys/module/peemuperf/parameters/evlist
scrape changed 3 12

scrape unloaded 0 7
rmmod peemuperf
scrape unloaded 8 12
