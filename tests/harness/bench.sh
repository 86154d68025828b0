# SPDX-License-Identifier: GPL-2.0
# For the scripts in tests/bench, which start with
#
#	. "$(dirname "$0")/../harness/bench.sh"
#
# and then have $top, $cache, a scratch folder $tmp, and the host's tools on PATH.
# shellcheck shell=sh

set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
. "$top/scripts/lib/common.sh"
. "$top/scripts/lib/build.sh"

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
locked "$top/build/host" build_host_tools
PATH=$top/build/host:$PATH

# calc EXPRESSION [FORMAT]
calc()
{
	awk "BEGIN { printf \"${2:-%.15g}\\n\", ($1) }"
}

# figure NAME VALUE [UNIT]
figure()
{
	printf '  %-52s %14s %s\n' "$1" "$2" "${3-}"
}

# target TEXT VALUE OPERATOR LIMIT: both sides may be arithmetic, as in
#	target "a third of perf's cost" "$ours" '<=' "$perf / 3"
target()
{
	verdict=missed
	[ "$(calc "($2) $3 ($4)")" != 1 ] || verdict=met
	printf '  %-6s  %s: %s %s %s\n' "$verdict" "$1" \
		"$(calc "$2" %.6g)" "$3" "$(calc "$4" %.6g)"
}

# measure COMMAND...: sets $cpu_s and $peak_kb, and discards standard output.
measure()
{
	/usr/bin/time -o "$tmp/.time" -f '%U+%S %M' "$@" >/dev/null
	# shellcheck disable=SC2034 # for the caller
	read -r cpu_s peak_kb <"$tmp/.time"
	cpu_s=$(calc "$cpu_s")
}

# best COMMAND...: as measure, but the quickest of three runs.
best()
{
	least=
	for _ in 1 2 3; do
		measure "$@"
		least=$(calc "${least:-$cpu_s} < $cpu_s ? ${least:-$cpu_s} : $cpu_s")
	done
	cpu_s=$least
}

# show NAME: the figures that measure or best has set.
show()
{
	figure "$1" "$cpu_s" "s, $(calc "$peak_kb / 1000" %.1f) MB"
}

# open_page FILE: the size of an HTML report, and its speed in each browser.
open_page()
{
	target "the page is under 10 MB" "$(wc -c <"$1") / 1e6" '<' 10
	for browser in Chromium Firefox; do
		PYTHONPATH=$top/tests/export /usr/bin/python3 -B \
			"$top/tests/bench/export-open.py" "$1" "$browser" >"$tmp/open"
		read -r open_s _ usual_ms worst_ms whole_ms <"$tmp/open"
		target "$browser paints it in 2 s" "$open_s" '<=' 2
		target "and a selection in 100 ms, usually $usual_ms" "$worst_ms" '<=' 100
		figure "and the cards out of view" "$whole_ms" ms
	done
}
