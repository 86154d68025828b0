#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a sample with its stack costs for five counters, beside perf: on a loop under
# 16 frames, and on Debian's sqlite3.
# shellcheck disable=SC2154 # measure_costs sets the figures
. "$(dirname "$0")/../harness/bench.sh"
. "$top/tests/bench/cost.inc"

# shellcheck disable=SC2016 # for the board's shell
script='
now() { awk "/^now at/ { print \$3; exit }" /proc/timer_list; }
time_sqlite() {
	began=$(now)
	sqlite3 -cmd ".parameter set :rows 50000" <work.sql >/dev/null
	echo $(($(now) - began))
}
# on_sqlite NAME FILE COMMAND...: the bytes are those that the run adds to FILE.
on_sqlite() {
	name=$1 file=$2
	shift 2
	"$@" >/dev/null 2>&1 &
	sleep 1
	time_sqlite >/dev/null
	sleep 3
	before=$(wc -c <"$file")
	took=$(time_sqlite)
	kill $!
	wait $! 2>/dev/null || :
	echo "$name=$(((took - sqlite_alone) * 1000000 / took))"
	echo "${name}_bytes=$((($(wc -c <"$file") - before) * 1000000 / took))"
	rm "$file"
}
time_sqlite >/dev/null
sqlite_alone=$(time_sqlite)
insmod floor.ko
cost floor 1
rmmod floor

insmod peemuperf.ko evlist=8,8,8,8 evdelay=3600s
beside stacks 1 4000 peemu record -g -o /tmp/rec
grep -q " 0 missed, 0 lost" /tmp/beside.err
echo stacks_bytes=$(($(wc -c </tmp/rec) / $(sed -n "s/^Totals.* \([0-9]*\) samples.*/\1/p" /tmp/beside.err)))
rm /tmp/rec
beside copy 1 4000 peemu record --call-graph dwarf -o /tmp/rec
rm /tmp/rec
on_sqlite sqlite /tmp/rec peemu record -g -o /tmp/rec
rmmod peemuperf

perf="perf record -a -B -o /tmp/data -e {cpu-clock/period=1000000/,cycles,r8,r8,r8,r8}:S"
beside perf_fp 1 4000 $perf -g
rm /tmp/data
beside perf_dwarf 1 4000 $perf --call-graph dwarf
rm /tmp/data
[ "$(uname -m)" = aarch64 ] && how=fp || how=dwarf
on_sqlite perf_sqlite /tmp/data $perf --call-graph $how
'

for board in ${BOARDS:-a8 a53}; do
	measure_costs "$board" "$script" "$top/tests/bench/deep.c"
	echo "$board, guest instructions a sample under 16 frames:"
	figure "an empty hrtimer at 1 ms: the floor" "$floor"
	figure "peemu record -g" "$stacks"
	figure "peemu record --call-graph dwarf" "$copy"
	figure "perf record -g" "$perf_fp"
	figure "perf record --call-graph dwarf" "$perf_dwarf"
	figure "peemu record -g" "$stacks_bytes" "bytes a sample"
	echo "$board, a sample of sqlite3; perf has -g on a53, and a stack copy on a8:"
	figure "peemu record -g" "$sqlite" instructions
	figure "perf record" "$perf_sqlite" instructions
	figure "peemu record -g" "$sqlite_bytes" bytes
	figure "perf record" "$perf_sqlite_bytes" bytes
	if [ "$board" = a53 ]; then
		target "above the floor, 1/3 of perf's -g" "$stacks - $floor" '<=' "($perf_fp - $floor) / 3"
		continue
	fi
	target "above the floor, 1/5 of perf's copy" "$stacks - $floor" '<=' "($perf_dwarf - $floor) / 5"
	target "the same on sqlite3" "$sqlite - $floor" '<=' "($perf_sqlite - $floor) / 5"
	target "1/10 of perf's bytes" "$stacks_bytes" '<=' "$perf_sqlite_bytes / 10"
	target "the same on sqlite3" "$sqlite_bytes" '<=' "$perf_sqlite_bytes / 10"
done
