# SPDX-License-Identifier: GPL-2.0
# For the tests that count through perf.
# shellcheck shell=sh disable=SC2034,SC2154

spin=$PWD/no-module-spin
paranoid=/proc/sys/kernel/perf_event_paranoid
chmod 777 "$tmp"
unload_module

# as_user LEVEL COMMAND_LINE: like run, at that perf_event_paranoid.
as_user()
{
	echo "$1" >"$paranoid"
	run su user -c "$2"
}

# cell NAME COLUMN: from the CSV rows in $out, the row of that thread or process.
cell()
{
	echo "$out" >"$tmp/rows.csv"
	awk -F, -v row="$1" -v name="$2" '
	NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	$at[("thread" in at) ? "thread" : "process"] == row { print $at[name] }' "$tmp/rows.csv"
}
