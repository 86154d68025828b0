#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The function table of a million samples beside perf report's, and the memory that
# ten times as many take. Then an hour of them, as a table and as a page.
# It needs 4 GB in $TMPDIR.
# shellcheck disable=SC2154 # measure sets the figures
. "$(dirname "$0")/../harness/bench.sh"
cd "$tmp"

# 2,000 functions of 64 bytes, each with a frame record and its unwind table.
"$("$top/scripts/vm" a53 --cross)gcc" -nostdlib -static -Wl,-Ttext=0x400000,-e,f0 \
	-Wl,--build-id=none -o program -x assembler - <<'EOF'
	.macro function
	.globl f\@
	.type f\@, %function
f\@:	.cfi_startproc
	stp x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	.if \@ == 0
	.cfi_undefined x30
	.endif
	mov x29, sp
	blr x0
	.fill 11, 4, 0xd503201f
	ldp x29, x30, [sp], 16
	ret
	.cfi_endproc
	.size f\@, 64
	.endm
	.rept 2000
	function
	.endr
EOF
gcc -O2 -I"$top/include" -I"$top/tools" -o input "$top/tests/bench/profile-report-input.c" \
	"$top/build/host/libcommon.a"

ours()
{
	"$@" peemu report run.rec --view functions --format csv 2>/dev/null
}

theirs()
{
	"$@" perf report -i perf.data --stdio -n --sort dso,symbol -g none "$children" 2>/dev/null
}

for kind in flat stacks; do
	./input "$tmp/program" 1000000 $kind run.rec perf.data 1
	children=--no-children
	top_of_ours=$(ours env | awk -F, 'NR == 2 { print $3, $2 }')
	top_of_theirs=$(theirs env | awk '/^ +[0-9]/ && !seen++ { print $2, $5 }')
	[ "$top_of_ours" = "$top_of_theirs" ] ||
		die "peemu's top function is $top_of_ours, and perf's $top_of_theirs"

	echo "host, the function table of 1,000,000 samples ($kind), CPU time and memory:"
	best cat run.rec
	show "reading the $(($(wc -c <run.rec) / 1000000)) MB recording: the floor"
	ours best
	show "peemu report --view functions"
	seconds=$cpu_s
	memory=$peak_kb
	theirs best
	show "perf report, one counter and self alone"
	./input "$tmp/program" 1000000 $kind run.rec perf.data 5
	[ $kind = flat ] || children=--children
	theirs measure
	show "perf report, the same five counters and columns"
	target "three times as fast as perf" "$seconds" '<=' "$cpu_s / 3"

	./input "$tmp/program" 10000000 $kind run.rec
	ours measure
	show "peemu, with ten times the samples"
	target "memory does not follow the length, in MB" "$peak_kb / 1000" '<=' "1.1 * $memory / 1000"
done

./input "$tmp/program" 14400000 flat run.rec
echo "host, an hour at 1 ms on 4 CPUs:"
measure peemu report run.rec
show "the summary"
ours measure
show "the function table"

./input "$tmp/program" 14400000 stacks run.rec
echo "host, the same hour with 20,000 different stacks:"
measure peemu report run.rec -o run.html 2>/dev/null
show "the HTML report"
open_page run.html
