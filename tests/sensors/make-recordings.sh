#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a board, for recorded.sh.
set -e

model=/sys/module/sensors_sim/parameters
cooling=/sys/class/thermal/cooling_device0/cur_state

# phase NAME MILLIDEGREES MICROWATTS COOLING COMMAND...
phase()
{
	echo "$2" >"$model/temp_mc"
	echo "$3" >"$model/power_uw"
	echo "$4" >"$cooling"
	echo "$1" >/proc/driver/peemuperf/mark
	shift 4
	"$@" || :
}

insmod cpufreq-sim.ko
echo performance >/sys/devices/system/cpu/cpufreq/policy0/scaling_governor
insmod sensors-sim.ko
peemu record -o /out/perf.rec -- sh -c 'sleep 0.3; timeout 1 sh -c "while :; do :; done" || :'

insmod peemuperf.ko evlist=instructions
peemu record -o /out/frames.rec -- ./frames
peemu record -o /out/cool.rec -- true
peemu record -o /out/phases.rec 2>/dev/null &
sleep 0.2
phase idle 45000 800000 0 sleep 0.5
phase work 70000 3200000 0 timeout 1 sh -c 'while :; do :; done'
phase hot 86000 1900000 1 timeout 1 sh -c 'while :; do :; done'
kill $!
wait
peemu record -o /out/hot.rec -- true
