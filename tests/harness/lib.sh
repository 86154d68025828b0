# SPDX-License-Identifier: GPL-2.0
# TAP for shell tests, in dash and BusyBox ash:
#
#	. ./lib.sh
#	refuses_zero() { run peemu stat -n 0; assert_status 2; }
#	check "a count of 0 is refused" refuses_zero
#	finish
#
# shellcheck shell=sh disable=SC2034

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
tap_count=0
tap_status=0
echo "TAP version 13"

# Runs after each check. A test may define its own.
teardown()
{
	:
}

# check NAME COMMAND...: one result. COMMAND runs in a subshell under "set -e";
# its output is shown if it fails. "set -e" overlooks "! COMMAND": use refute.
check()
{
	tap_count=$((tap_count + 1))
	tap_name=$1
	shift
	(
		set -e
		"$@"
	) >"$tmp/.log" 2>&1
	tap_result=$?
	if [ -e "$tmp/.skip" ] && [ ! -e "$tmp/.fail" ]; then
		echo "ok $tap_count $tap_name # SKIP $(cat "$tmp/.skip")"
	elif [ "$tap_result" = 0 ] && [ ! -e "$tmp/.fail" ]; then
		echo "ok $tap_count $tap_name"
	else
		awk '{ print "# " $0 }' "$tmp/.log"
		echo "not ok $tap_count $tap_name"
		tap_status=1
	fi
	rm -f "$tmp/.skip" "$tmp/.fail"
	teardown
}

# check_each FUNCTION...: a check for each, named after it.
check_each()
{
	for tap_function; do
		check "$tap_function" "$tap_function"
	done
}

finish()
{
	echo "1..$tap_count"
	[ ! -e "$tmp/.fail" ] || exit 1
	exit "$tap_status"
}

# The file carries the failure out of a pipeline or a $(...).
fail()
{
	printf '%s\n' "$*" >&2
	: >"$tmp/.fail"
	exit 1
}

skip()
{
	echo "$*" >"$tmp/.skip"
	exit 0
}

# Outside any check, before the first.
skip_all()
{
	echo "1..0 # SKIP $*"
	exit 4
}

# run COMMAND...: sets $status, $out and $err, and never fails.
run()
{
	status=0
	"$@" >"$tmp/.out" 2>"$tmp/.err" || status=$?
	out=$(cat "$tmp/.out")
	err=$(cat "$tmp/.err")
}

assert_status()
{
	[ "$status" = "$1" ] || fail "exit status $status, not $1: $out $err"
}

# refute COMMAND...: it runs, and says no. Status 2 is bad usage or a missing
# file, and from 126 up the command did not start or was killed.
refute()
{
	tap_refuted=0
	"$@" || tap_refuted=$?
	[ "$tap_refuted" != 0 ] || fail "succeeded: $*"
	if [ "$tap_refuted" = 2 ] || [ "$tap_refuted" -ge 126 ]; then
		fail "broke with status $tap_refuted: $*"
	fi
}

# assert_eq GOT WANTED [WHAT]
assert_eq()
{
	[ "$1" = "$2" ] || fail "${3:+$3: }got '$1', wanted '$2'"
}

# assert_match TEXT REGEX: some line matches the extended expression.
assert_match()
{
	printf '%s\n' "$1" | grep -Eq -- "$2" || fail "no match for '$2' in: $1"
}

# assert_no_match TEXT REGEX: there is text, and no line of it matches.
assert_no_match()
{
	[ -n "$1" ] || fail "no text in which to look for '$2'"
	assert_empty_or_no_match "$@"
}

# For a command's messages, of which there may rightly be none.
assert_empty_or_no_match()
{
	tap_grep=0
	printf '%s\n' "$1" | grep -Eq -- "$2" || tap_grep=$?
	[ "$tap_grep" = 1 ] || fail "a match for '$2' in: $1"
}

# assert_range NUMBER LOW HIGH [WHAT]: fractions too; text such as n/a fails.
assert_range()
{
	awk -v n="$1" -v low="$2" -v high="$3" '
	function numeric(text) { return text ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ }
	BEGIN {
		exit !(numeric(n) && numeric(low) && numeric(high) &&
		       n + 0 >= low + 0 && n + 0 <= high + 0)
	}' || fail "${4:+$4: }got '$1', wanted $2 to $3"
}

# assert_near NUMBER WANTED PERCENT [WHAT]
assert_near()
{
	assert_range "$1" "$(calc "$2 * (1 - $3 / 100)")" \
		"$(calc "$2 * (1 + $3 / 100)")" "${4-}"
}

calc()
{
	awk "BEGIN { printf \"%.15g\\n\", ($*) }"
}

# wait_for COMMAND...: until it succeeds, for a minute or more.
wait_for()
{
	tap_tries=1200
	until "$@"; do
		tap_tries=$((tap_tries - 1))
		[ "$tap_tries" -gt 0 ] || fail "waited in vain for: $*"
		sleep 0.05
	done
}

# kernel_before MAJOR MINOR
kernel_before()
{
	uname -r | awk -F . -v wanted=$(($1 * 1000 + $2)) '{ exit $1 * 1000 + $2 >= wanted }'
}

counts_cycles_once()
{
	[ "$(uname -m)" = aarch64 ] && kernel_before 4 14
}

# For a test that counts cpu_cycles beside cycles.
need_cycles_twice()
{
	! counts_cycles_once || skip "this kernel counts cycles on one counter only"
}

# To a mainline kernel, a perf_event_paranoid of 3 means the same as 2.
need_paranoid_3()
{
	grep -q debian-kernel /proc/version || skip "perf_event_paranoid=3 is Debian's"
}

unload_module()
{
	[ ! -d /sys/module/peemuperf ] || rmmod peemuperf
}

# load_module [PARAMETER]...: afresh.
load_module()
{
	unload_module
	insmod ./peemuperf.ko "$@"
}
