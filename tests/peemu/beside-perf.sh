# SPDX-License-Identifier: GPL-2.0
# For the tests that compare peemu stat with perf stat.
# shellcheck shell=sh disable=SC2154

# The figures go to the test's output even if a check passes.
exec 3>&1

# field TEXT EVENT [N]: from a line of "-x,", by peemu or by perf.
field()
{
	printf '%s\n' "$1" | awk -F, -v name="$2" -v n="${3:-1}" '$3 == name { print $n }'
}

# like_perf PERCENT EVENT COMMAND...: sets $ours and $theirs.
like_perf()
{
	percent=$1 event=$2
	shift 2
	# Perf needs -I to see the wraps where the PMU has no interrupt.
	perf stat -I 1000 -x, -o "$tmp/perf" -e "$event" -- "$@"
	theirs=$(awk -F, -v name="$event" '$4 == name { print $2 }' "$tmp/perf" | sum)
	run peemu stat -x, -e "$event" -- "$@"
	ours=$(field "$err" "$event")
	echo "# $*: $ours $event, and $theirs by perf" >&3
	assert_near "$ours" "$theirs" "$percent" "$event of $*"
}

# Perf stops counting a process before its memory is freed, and we do not. That
# is a fixed cost for each process, in the kernel alone. On Linux 4.9 the two are
# equal, but for noise.
like_perf_over_processes()
{
	load_module evlist=off
	like_perf 0.5 instructions ./work forks 50 25000
	like_perf 100 instructions ./work forks "$1" 0
	assert_range $(((ours - theirs) / $1)) -5000 140000 "the difference for each process"
	[ "$(uname -m)" != aarch64 ] || like_perf 0.5 instructions:u ./work forks "$1" 2
}
