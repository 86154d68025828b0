#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the events of another PMU add to peemu stat and record, beside perf stat.
# shellcheck disable=SC2154 # measure_costs sets the figures
. "$(dirname "$0")/../harness/bench.sh"
. "$top/tests/bench/cost.inc"

# shellcheck disable=SC2016 # for the board's shell
script='
insmod peemuperf.ko evlist=instructions evdelay=3600s
insmod uncore-sim.ko
two=l2c_310/drreq/,l2c_310/drhit/
beside stat_none 10 4000 peemu stat -I 10
beside stat_two 10 4000 peemu stat -I 10 -e $two
beside record_none 10 4000 peemu record -o /dev/null
beside record_two 10 4000 peemu record -o /dev/null -e $two
beside perf_two 10 4000 perf stat -a -I 10 -x, -o /dev/null -e $two
beside floor 10 4000 ./pmus-floor $(cat /sys/bus/event_source/devices/l2c_310/type)
'
extra=$tmp/pmus-floor

for board in ${BOARDS:-a8 a53}; do
	"$("$top/scripts/vm" "$board" --cross)gcc" -O2 -o "$extra" "$top/tests/bench/pmus-floor.c"
	measure_costs "$board" "$script"
	echo "$board, guest instructions for each 10 ms:"
	figure "peemu stat" "$stat_none"
	figure "peemu stat, with two events of an L2C-310" "$stat_two"
	figure "peemu record" "$record_none"
	figure "peemu record, with those two" "$record_two"
	figure "perf stat, with those two alone" "$perf_two"
	figure "the floor: a sleep and two reads" "$floor"
	target "they add half of perf stat's cost" "$stat_two - $stat_none" '<=' "$perf_two / 2"
done
