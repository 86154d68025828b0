#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the sensors add to a recording: a clock, its limit, a cooling device, a zone
# and a rail. The model's reads cost almost nothing; a real driver's come on top.
# shellcheck disable=SC2154 # measure_costs sets the figures
. "$(dirname "$0")/../harness/bench.sh"
. "$top/tests/bench/cost.inc"

# shellcheck disable=SC2016 # for the board's shell
script='
start() {
	peemu stat -e instructions -x, -- peemu stat "$@" -o /dev/null -- true 2>&1 |
		awk -F, "\$3 == \"instructions\" { print \$1 }"
}
insmod peemuperf.ko evlist=instructions evdelay=3600s
start >/dev/null # the first start is dearer
echo start_off=$(start --sensors off) start_none=$(start) | tr " " "\n"
beside record_none 100 4000 peemu record -o /dev/null
beside record_off 100 4000 peemu record -o /dev/null --sensors off
insmod cpufreq-sim.ko
echo performance >/sys/devices/system/cpu/cpufreq/policy0/scaling_governor
insmod sensors-sim.ko
echo start_model=$(start)
beside record_model 100 4000 peemu record -o /dev/null
beside stat_off 100 4000 peemu stat -I 100 --sensors off
beside stat_load 100 4000 peemu stat -I 100 --sensors off,load,every=1h
beside stat_model 100 4000 peemu stat -I 100
'

for board in ${BOARDS:-a8 a53}; do
	measure_costs "$board" "$script"
	echo "$board, guest instructions for each 100 ms:"
	figure "peemu record --sensors off" "$record_off"
	figure "peemu record, on a board with no sensors" "$record_none"
	figure "peemu record, with the five sensors" "$record_model"
	figure "peemu stat -I 100 --sensors off" "$stat_off"
	figure "peemu stat -I 100, with /proc/stat alone" "$stat_load"
	figure "peemu stat -I 100, with that and two rounds" "$stat_model"
	echo "$board, guest instructions of peemu stat -- true:"
	figure "--sensors off" "$start_off"
	figure "on a board with no sensors" "$start_none"
	figure "with the five sensors" "$start_model"
	target "the sensors take under 0.05% of a CPU" "$record_model - $record_off" '<' 50000
done
