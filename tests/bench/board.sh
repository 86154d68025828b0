#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What each command and each /proc file costs a Cortex-A8 with an EMIF, at the
# usual size and at ten times that. board.inc runs on the board and has the cases,
# in parts that PARTS selects.
. "$(dirname "$0")/../harness/bench.sh"

cc="$("$top/scripts/vm" a8-emif --cross)gcc"
echo 'int main(void) { return 0; }' | "$cc" -O2 -o "$tmp/empty" -x c -
"$cc" -O2 -o "$tmp/busy" "$top/tests/bench/board-busy.c"
"$cc" -O2 -o "$tmp/lines" "$top/tests/bench/board-lines.c"
"$cc" -O2 -finstrument-functions -o "$tmp/calls" "$top/tests/bench/calls.c"
"$top/scripts/vm" a8-emif --icount --perf --add "$tmp/empty" --add "$tmp/busy" \
	--add "$tmp/lines" --add "$tmp/calls" --add "$top/tests/bench/board.inc" -- \
	"sh -e board.inc ${PARTS:-commands files sampling alike peers wakeups}" >"$tmp/costs"

# A line is NAME|INSTRUCTIONS KIB, or NAME|SIZE INSTRUCTIONS KIB and the same
# again for ten times the size.
echo "a8-emif, guest instructions outside the idle loop, and peak KiB:"
awk -F '|' 'BEGIN {
	format = "  %-44s %6s %10s %6s %11s %6s %8s\n"
	printf format, "", "size", "usual", "KiB", "ten times", "KiB", "each"
}
split($2, n, " ") == 2 { printf format, $1, "", n[1], n[2], "", "", "" }
split($2, n, " ") == 6 {
	printf format, $1, n[1], n[2], n[3], n[5], n[6], int((n[5] - n[2]) / (n[4] - n[1]))
}' "$tmp/costs"

# worst COLUMN: the most that ten times the size multiplies it by.
worst()
{
	awk -F '|' -v i="$1" '!/^perf/ && split($2, n, " ") == 6 && n[i + 3] / n[i] > most {
		most = n[i + 3] / n[i]
	} END { print most + 0 }' "$tmp/costs"
}
target "ten times the size costs ten times, at most" "$(worst 2)" '<=' 10.1
target "and takes twice the memory, at most" "$(worst 3)" '<=' 2

# each NAME: the instructions for one more item. count NAME: a lone figure.
each()
{
	awk -F '|' -v name="$1" '$1 == name && split($2, n, " ") {
		print int((n[5] - n[2]) / (n[4] - n[1]))
	}' "$tmp/costs"
}
count()
{
	sed -n "s/^$1|//p" "$tmp/costs"
}

floor=$(each "an empty hrtimer at 20 ms") peer=$(each "perf record, periods")
[ -z "$floor" ] || [ -z "$peer" ] ||
	target "idle, above the wake-up, 2/3 of perf record" \
		"$(each "no DDR: peemu record, periods") - $floor" '<=' "($peer - $floor) * 2 / 3"
without=$(count "no module") with=$(count "the module's defaults")
[ -n "$with" ] || exit 0
echo "a8-emif, interrupts in 100 idle seconds:"
figure "with no module" "$without"
figure "with the module's defaults" "$with"
target "one more for each period of 500 ms, at most" "$with - $without" '<=' 200
