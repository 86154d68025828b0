#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the exports and the HTML report cost on the host, for made-up recordings
# of 4 CPUs and the DDR at 1 ms. The long one, ten times the usual, is 5.7 GB.
# BENCH_SECONDS changes the usual length from an hour.
. "$(dirname "$0")/../bench.sh"

seconds=${BENCH_SECONDS:-3600}
formats='csv json html perfetto chrome'

# cost FORMAT OPTION...: sets $cpu_s and $peak_kb.
cost()
{
	case $1 in
	csv | json) set -- "$@" --view samples ;;
	esac
	measure peemu report "$tmp/run.rec" --format "$@"
}

record()
{
	rm -f "$tmp/run.rec"
	"$tmp/long-recording" "$1" 4 "$tmp/run.rec"
}

# page NAME: the size of the report, and how soon Chromium has painted it.
page()
{
	page_mb=$(calc "$(wc -c <"$tmp/run.html") / 1e6")
	open_s=$(PYTHONPATH=$top/tests/export /usr/bin/python3 -B \
		"$top/tests/bench/export-open.py" "$tmp/run.html")
	target "the page for $1 is under 10 MB" "$page_mb" '<' 10
	target "and opens in 2 s" "$open_s" '<=' 2
}

samples()
{
	echo "Samples, $1 s:"
	record "$1"
	measure cksum "$tmp/run.rec"
	figure "floor: reading the file" "$cpu_s" "CPU s"
	most=0
	for format in $formats; do
		out=/dev/stdout
		[ "$format" != html ] || out=$tmp/run.html
		cost "$format" -o "$out"
		figure "$format, in $peak_kb KB" "$cpu_s" "CPU s"
		[ "$peak_kb" -le "$most" ] || most=$peak_kb
	done
	page "$1 s"
	target "every export takes under 64 MB" "$most * 1024 / 1e6" '<' 64
}

# A workbook's rows wait on disk, 6 GB of them for the hour.
workbook()
{
	echo "Workbook:"
	for length in $((seconds / 30)) $((seconds / 3)); do
		record "$length"
		cost xlsx
		figure "xlsx of $length s, in $peak_kb KB" "$cpu_s" "CPU s"
	done
	target "it takes under 64 MB" "$peak_kb * 1024 / 1e6" '<' 64
}

cc -O2 -I"$top/include" -I"$top/tools" -o "$tmp/long-recording" \
	"$top/tests/report/long-recording.c" "$top/build/host/libcommon.a"
samples "$seconds"
usual=$most
samples $((10 * seconds))
target "and no more for ten times the length, within 1 MB" "$most" '<=' "$usual + 1024"
workbook
