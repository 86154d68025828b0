#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What one sample of five counters costs, beside an empty timer and perf.
# shellcheck disable=SC2154 # measure_costs sets the figures
. "$(dirname "$0")/../harness/bench.sh"
. "$top/tests/bench/cost.inc"

# The emulator counts few events, so one is repeated.
module='
insmod floor.ko
cost floor 1
rmmod floor
insmod peemuperf.ko evlist=8,8,8,8 evdelay=1
cost fast 1
grep -q "^missed: 0" /proc/driver/peemuperf/status
[ "$(grep -c ": counting" /proc/driver/peemuperf/status)" = 5 ]
echo 100 >/sys/module/peemuperf/parameters/evdelay
cost slow 100 40000
rmmod peemuperf
'
peers='
events=cycles,r8,r8,r8,r8
beside record 1 4000 perf record -a -o /tmp/perf.data \
	-e "{cpu-clock/period=1000000/,$events}:S"
beside stat_fast 1 4000 perf stat -a -I 1 -x, -o /tmp/stat -e $events
beside stat_slow 100 40000 perf stat -a -I 100 -x, -o /tmp/stat -e $events
'

for board in ${BOARDS:-a8 a53}; do
	measure_costs "$board" "$module $peers"
	echo "$board, guest instructions a sample:"
	figure "an empty hrtimer at 1 ms: the floor" "$floor"
	figure "peemuperf, evdelay=1" "$fast"
	figure "perf record at 1 ms" "$record"
	figure "perf stat -I 1" "$stat_fast"
	figure "peemuperf, evdelay=100" "$slow"
	figure "perf stat -I 100" "$stat_slow"
	target "above the floor, 1/4 of perf record" "$fast - $floor" '<=' "($record - $floor) / 4"
	target "the aim, 1/5" "$fast - $floor" '<=' "($record - $floor) / 5"
	target "at 1 ms, 1/25 of perf stat" "$fast" '<=' "$stat_fast / 25"
	target "at 100 ms, 1/4 of perf stat" "$slow" '<=' "$stat_slow / 4"
done

measure_costs nopmu "$module"
echo "nopmu, guest instructions a sample:"
figure "an empty hrtimer at 1 ms: the floor" "$floor"
figure "peemuperf's direct backend, evdelay=1" "$fast"
target "1.25 times the floor" "$fast" '<=' "$floor * 1.25"

for board in a8 a53; do
	loaded=$("$top/scripts/vm" "$board" --icount --cpus 1 -- \
		'insmod peemuperf.ko && cat /sys/module/peemuperf/coresize')
	echo "$board, the module's size in bytes:"
	target "loaded, as lsmod shows it: 112 KiB" "$loaded" '<=' 114688
done
