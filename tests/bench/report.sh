#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a recording costs to write, the function table beside uftrace's, and the
# memory that long recordings take, and the time that findings add.
# HOURS lists their lengths; each hour needs 0.6 GB in $TMPDIR.
# shellcheck disable=SC2154 # measure sets the figures
. "$(dirname "$0")/../harness/bench.sh"
cd "$tmp"

for board in ${BOARDS-a8 a53}; do
	"$("$top/scripts/vm" "$board" --cross)gcc" -O2 -static -D_GNU_SOURCE -I"$top/include" \
		-I"$top/tools" -o writer "$top/tests/bench/report-writer.c" \
		"$top"/tools/common/recording/*.c
	"$top/scripts/vm" "$board" --icount --cpus 1 --add writer -- ./writer >costs
	read -r steady switching byte <costs
	echo "$board, the recording's writer, in guest instructions:"
	figure "a sample, encoded, summed and written to tmpfs" "$steady"
	figure "the same, with another task in every sample" "$switching"
	figure "the checksum of a byte" "$byte"
done

gcc -O2 -finstrument-functions -o calls "$top/tests/bench/report-calls.c"
peemu record --functions -o calls.rec -- ./calls 10000000 >record.log 2>&1
uftrace record --no-libcall --no-event -d calls.uftrace ./calls 10000000 >/dev/null
ours=$(peemu report calls.rec --view functions --format csv 2>/dev/null |
	awk -F, 'NR > 1 { n += $3 } END { print n }')
theirs=$(uftrace report -d calls.uftrace -f call | awk 'NR > 2 { n += $1 } END { print n }')
[ "$ours" = "$theirs" ] || die "peemu counts $ours calls, and uftrace $theirs"

echo "host, the function table of $ours calls, CPU time and memory:"
best cat calls.rec
show "reading the recording: the floor"
best peemu report calls.rec --view functions 2>/dev/null
show "peemu report --view functions"
ours=$cpu_s
best uftrace report -d calls.uftrace
show "uftrace report"
target "twice as fast as uftrace" "$ours" '<=' "$cpu_s / 2"
rm -r calls.rec calls.uftrace

gcc -O2 -I"$top/include" -I"$top/tools" -o long-recording \
	"$top/tests/report/long-recording.c" "$top/build/host/libcommon.a"
for hours in ${HOURS:-1 10}; do
	./long-recording $((hours * 3600)) 4 long.rec
	echo "host, $hours h at 1 ms on 4 CPUs and the DDR, $(($(wc -c <long.rec) / 1000000)) MB:"
	measure cat long.rec
	show "reading the recording: the floor"
	measure peemu report long.rec
	show "summary, with a phase a minute"
	most=$peak_kb
	with=$cpu_s
	# As one table, the summary makes the same passes, and has no findings.
	measure peemu report long.rec --columns all
	show "the same with no findings"
	target "findings add at most 20%" "$with" '<=' "1.2 * $cpu_s"
	measure peemu report long.rec --view samples --format csv
	show "samples as CSV"
	target "under 64 MB" "($most > $peak_kb ? $most : $peak_kb) / 1000" '<' 64
	rm long.rec
done
