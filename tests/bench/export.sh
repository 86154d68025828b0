#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The exports beside uftrace's, and what they and the HTML report cost for long
# made-up recordings: SECONDS_RECORDED (an hour), and ten times that. Each hour
# needs 0.6 GB in $TMPDIR.
# shellcheck disable=SC2154 # measure sets the figures
. "$(dirname "$0")/../harness/bench.sh"
cd "$tmp"
seconds=${SECONDS_RECORDED:-3600}

# cost NAME COMMAND...: also keeps the most memory yet in $most_mb.
cost()
{
	name=$1
	shift
	measure "$@"
	mb=$(calc "$peak_kb * 1024 / 1e6" %.1f)
	most_mb=$(calc "$mb > $most_mb ? $mb : $most_mb")
	figure "$name" "$cpu_s" "s, $mb MB"
}

# beside FORMAT UFTRACE_OPTION
beside()
{
	cost "$1" peemu report run.rec --format "$1"
	ours=$cpu_s
	cost "uftrace dump $2" uftrace dump -d run.uftrace "$2"
	target "$1 is twice as fast as uftrace" "$ours" '<=' "$cpu_s / 2"
}

page()
{
	cost html peemu report run.rec -o run.html
	open_page run.html
}

calls()
{
	gcc -O2 -finstrument-functions -o calls "$top/tests/bench/report-calls.c"
	peemu record --functions -o run.rec -- ./calls 10000000 >record.log 2>&1
	uftrace record --no-libcall --no-event -d run.uftrace ./calls 10000000 >/dev/null
	echo "host, 10 million calls, CPU time and memory:"
	cost "reading the recording: the floor" cat run.rec
	beside folded --flame-graph
	beside chrome --chrome
	for format in flame icicle perfetto; do
		cost "$format" peemu report run.rec --format "$format"
	done
	page
	rm -r run.uftrace
}

# record SECONDS
record()
{
	rm -f run.rec
	./long-recording "$1" 4 run.rec
	echo "host, $1 s at 1 ms on 4 CPUs and the DDR, CPU time and memory:"
	most_mb=0
	cost "reading the recording: the floor" cat run.rec
}

samples()
{
	record "$1"
	cost perfetto peemu report run.rec --format perfetto
	cost chrome peemu report run.rec --format chrome
	page
	target "each takes under 64 MB" "$most_mb" '<' 64
}

most_mb=0
calls
gcc -O2 -I"$top/include" -I"$top/tools" -o long-recording \
	"$top/tests/report/long-recording.c" "$top/build/host/libcommon.a"
samples "$seconds"
usual_mb=$most_mb
samples $((10 * seconds))
target "and no more for ten times the length, within 1 MB" "$most_mb" '<=' "$usual_mb + 1"

# A workbook's rows wait on disk, 3 GB of them for the hour, so these are shorter.
for length in $((seconds / 30)) $((seconds / 3)); do
	record "$length"
	cost xlsx peemu report run.rec -o run.xlsx
done
target "it takes under 64 MB" "$most_mb" '<' 64
