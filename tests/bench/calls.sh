#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a traced call costs, the recorder and the kernel included, beside uftrace.
# A figure is the whole board's instructions for a long run less those for a
# short one, over the extra calls.
# shellcheck disable=SC2154,SC2016 # the board sets the figures
. "$(dirname "$0")/../harness/bench.sh"

common='
set -e
instructions() {
	count=$1
	shift
	rm -rf /tmp/trace /tmp/trace.old
	perf stat -a -x, -e instructions -o /tmp/stat "$@" ./calls "$count" 2>/tmp/log ||
		{ cat /tmp/log >&2; exit 1; }
	echo "$(sed -n "s/,.*instructions.*//p" /tmp/stat)" \
		"$(find /tmp/trace -type f -exec cat {} + 2>/dev/null | wc -c)"
}
# per_call NAME COUNT TRACER...
per_call() {
	name=$1 calls=$2
	shift 2
	echo "$(instructions $((calls / 10)) "$@") $(instructions $((calls * 11 / 10)) "$@")" |
		awk -v name="$name" -v calls="$calls" "NF == 4 {
			printf \"%s=%.0f\\n\", name, (\$3 - \$1) / calls
			printf \"%s_bytes=%.0f\\n\", name, (\$4 - \$2) / calls
		}"
}
record="peemu record --functions -o /tmp/trace"
per_call floor 1000000
'
with_module='
insmod peemuperf.ko evlist=off evdelay=3600s
per_call bound 20000 $record -I 3600s -e cycles,instructions --
./reads | sed "s/^/bound_/"
rmmod peemuperf
'
arm64='
uftrace="uftrace record --no-libcall --no-event -d /tmp/trace"
per_call timed 1000000 $record --
per_call peer_timed 1000000 $uftrace
per_call peer_counted 10000 $uftrace -T step@read=pmu-cycle
per_call asked 20000 $record -e cycles,instructions --
'"$with_module"'
echo 1 >/proc/sys/kernel/perf_user_access
per_call counted 300000 $record -e cycles,instructions --
./reads
'
armhf='
per_call timed 200000 $record --
per_call asked 20000 $record -e cycles,instructions --
./reads
'$with_module

# on BOARD SCRIPT: each NAME=NUMBER that it prints becomes a variable.
on()
{
	cc=$("$top/scripts/vm" "$1" --cross)gcc
	"$top/scripts/vm" "$1" --icount --cpus 1 -- true
	"$cc" -O2 -finstrument-functions -o "$tmp/calls" "$top/tests/bench/calls.c"
	"$cc" -O2 -I"$top/include" -o "$tmp/reads" "$top/tests/bench/reads.c" \
		-L"$top/build/$("$top/scripts/vm" "$1" --arch)" -lpeemu
	"$top/scripts/vm" "$1" --icount --cpus 1 --perf --add "$tmp/calls" \
		--add "$tmp/reads" -- "$common $2" >"$tmp/costs"
	eval "$(grep -E '^[a-z_]+=[0-9]+$' "$tmp/costs")"

	echo "$1, guest instructions:"
	figure "a call with empty hooks: the floor" "$floor"
	figure "a traced call" "$timed" "$timed_bytes bytes"
	figure "with cycles and instructions, by system call" "$asked" "$asked_bytes bytes"
	figure "the same with the module loaded" "$bound"
	figure "read(2) of five counters" "$syscall"
	figure "peemu_counters_read() of five" "$reading"
	figure "a region with cycles and instructions" "$region"
	figure "that reading through the module" "$bound_reading"
	figure "that region through the module" "$bound_region"
}

for board in ${BOARDS:-a53 a15 a8}; do
	if [ "$board" != a53 ]; then
		on "$board" "$armhf"
		target "a traced call" "$timed" '<=' 300
		target "with counters" "$bound" '<=' 500
		target "a reading of five" "$bound_reading" '<=' 300
		continue
	fi
	on a53 "$arm64"
	figure "a call with both, user access on" "$counted" "$counted_bytes bytes"
	figure "uftrace" "$peer_timed" "$peer_timed_bytes bytes"
	figure "uftrace with both" "$peer_counted" "$peer_counted_bytes bytes"
	target "a traced call, 1/4 of uftrace" "$timed" '<=' "$peer_timed / 4"
	target "the aim, 1/5 of uftrace" "$timed" '<=' "$peer_timed / 5"
	target "bytes a call" "$timed_bytes" '<=' 16
	target "with counters, 1/100 of uftrace" "$counted" '<=' "$peer_counted / 100"
	target "five counters, 1/15 of read(2)" "$reading" '<=' "$syscall / 15"
done
