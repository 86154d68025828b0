# SPDX-License-Identifier: GPL-2.0
# The cost of a sampler in guest instructions. On one CPU under --icount, an
# instruction is a nanosecond: whatever a fixed loop takes longer beside the
# sampler is the sampler's, be it interrupt, scheduler or another process.
# shellcheck shell=sh disable=SC2154

# cost NAME PERIOD_MS [MILLIONS]: of what runs now, into $tmp/costs on the host.
guest_functions='
alone() { ./spin "$1"; }
cost() {
	sleep 3
	took=$(./spin "${3:-4000}")
	eval "base=\$alone_${3:-4000}"
	awk -v name="$1" -v ms="$2" -v took="$took" -v base="$base" \
		"BEGIN { printf \"%s=%.0f\\n\", name, (took - base) / (took / ms / 1e6) }"
}
beside() {
	name=$1 ms=$2 length=$3
	shift 3
	"$@" >/tmp/beside.out 2>/tmp/beside.err &
	# What a tool does once for a program that is new to it is no cost of a sample.
	sleep 1
	./spin 100 >/dev/null
	cost "$name" "$ms" "$length"
	kill -TERM $! || { cat /tmp/beside.err >&2; exit 1; }
	wait $! 2>/dev/null || :
}
sleep 40
alone_4000=$(alone 4000)
alone_40000=$(alone 40000)
'

# measure_costs BOARD SCRIPT [LOOP]: runs SCRIPT on the board, where "cost NAME
# PERIOD_MS [MILLIONS]" measures what is loaded and "beside NAME PERIOD_MS
# MILLIONS COMMAND..." measures COMMAND. MILLIONS is 4000 or 40000. Each NAME
# becomes a variable here, as does any other NAME=NUMBER that SCRIPT prints. LOOP is
# the source of the program that is timed. The board also gets the file $extra, if set.
measure_costs()
{
	"$("$top/scripts/vm" "$1" --cross)gcc" -O2 -o "$tmp/spin" "${3:-$top/tests/module/spin.c}"
	"$top/scripts/vm" "$1" --icount --cpus 1 --perf --programs --add "$tmp/spin" \
		${extra:+--add "$extra"} -- "set -e; $guest_functions $2" >"$tmp/costs"
	eval "$(grep -E '^[a-z_0-9]+=-?[0-9.]+$' "$tmp/costs")"
}
