#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What peemu record and peemu stat cost for five counters, beside perf.
# shellcheck disable=SC2154 # measure_costs sets the figures
. "$(dirname "$0")/../harness/bench.sh"
. "$top/tests/bench/cost.inc"

# The module's own sampler is given a long period, as perf runs without one.
# shellcheck disable=SC2016 # for the board's shell
script='
resident_kb() { awk "/^Rss:/ { print \$2 }" /proc/$!/smaps_rollup; }
insmod floor.ko
cost floor 1
rmmod floor

insmod peemuperf.ko evlist=8,8,8,8 evdelay=3600s
beside record 1 4000 peemu record -I 1ms -o /tmp/peemu.rec
grep -q " 0 missed, 0 lost" /tmp/beside.err
echo record_samples=$(sed -n "s/^Totals.* \([0-9]*\) samples.*/\1/p" /tmp/beside.err)
echo record_bytes=$(wc -c </tmp/peemu.rec)
beside record_100us 0.1 4000 peemu record -I 100us -o /dev/null
beside record_10ms 10 40000 peemu record -o /dev/null
beside four 10 40000 peemu record -e r8,r8,r8,r8 -o /dev/null
beside ten 10 40000 peemu record -e r8,r8,r8,r8,r8,r8,r8,r8,r8,r8 -o /dev/null
for format in csv json table; do
	beside $format 1 4000 peemu stat -I 1ms --format $format
done
peemu record -I 1ms -o /dev/null 2>/dev/null &
sleep 10
echo early_kb=$(resident_kb)
sleep 90
echo late_kb=$(resident_kb)
kill $!
wait
rmmod peemuperf

events=cycles,r8,r8,r8,r8
beside perf_record 1 4000 perf record -a -o /tmp/perf.data \
	-e "{cpu-clock/period=1000000/,$events}:S"
perf report -i /tmp/perf.data --stats 2>/dev/null |
	awk "\$1 == \"SAMPLE\" { print \"perf_samples=\" \$3; exit }"
echo perf_bytes=$(wc -c </tmp/perf.data)
beside perf_stat 1 4000 perf stat -a -I 1 -x, -o /tmp/perf.csv -e $events
perf record -a -o /dev/null -e "{cpu-clock/period=1000000/,$events}:S" 2>/dev/null &
sleep 10
echo perf_kb=$(resident_kb)
kill $!
'

for board in ${BOARDS:-a8 a53}; do
	measure_costs "$board" "$script"
	echo "$board, guest instructions a sample:"
	figure "an empty hrtimer at 1 ms: the floor" "$floor"
	figure "peemu record -I 1ms" "$record"
	figure "peemu record -I 100us" "$record_100us"
	figure "peemu record, at its default of 10 ms" "$record_10ms"
	figure "the same with four events" "$four"
	figure "the same with ten, which take turns" "$ten"
	figure "perf record at 1 ms" "$perf_record"
	figure "peemu stat -I 1ms --format csv" "$csv"
	figure "peemu stat -I 1ms --format json" "$json"
	figure "peemu stat -I 1ms" "$table"
	figure "perf stat -I 1 -x," "$perf_stat"
	echo "$board, the file and the recorder:"
	figure "peemu record" "$(calc "$record_bytes / $record_samples" %.1f)" "bytes a sample"
	figure "perf record" "$(calc "$perf_bytes / $perf_samples" %.1f)" "bytes a sample"
	figure "peemu record, after 10 s" "$early_kb" "KiB"
	figure "peemu record, after 100 s" "$late_kb" "KiB"
	figure "perf record, after 10 s" "$perf_kb" "KiB"
	target "above the floor, 1/3 of perf record" "$record - $floor" '<=' "($perf_record - $floor) / 3"
	target "the aim, 1/4" "$record - $floor" '<=' "($perf_record - $floor) / 4"
	target "rotation adds at most 10%" "$ten" '<=' "$four * 1.1"
	target "64 bytes a sample" "$record_bytes / $record_samples" '<=' 64
	target "as CSV, 1/8 of perf stat" "$csv" '<=' "$perf_stat / 8"
	target "memory does not grow" "$late_kb" '<=' "$early_kb"
	target "memory under 2 MB" "$late_kb * 1024" '<' 2000000
done
