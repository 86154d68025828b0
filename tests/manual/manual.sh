#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the manual's examples with examples.py, which allows figures a wide margin.
# Then holds the recipes' recordings closely against the workloads of board.sh.
. ./lib.sh

"$TOP/scripts/setup" prometheus programs-arm64 opencsd || exit
PATH=$PEEMU_CACHE/prometheus/usr/bin:$PATH
docs=$TOP/Documentation
here=$PWD
vm=$TOP/scripts/vm
cd "$tmp" || exit

# build BOARD PROGRAM SOURCE [OPTION]...: into the folder that the board gets.
build()
{
	board=$1 program=$2 source=$3
	shift 3
	"$("$vm" "$board" --cross)gcc" -O2 -g -I"$TOP/include" -o "$board/$program" \
		"$TOP/$source" "$@" -L"$TOP/build/$("$vm" "$board" --arch)" -lpeemu
}

builds_the_programs_of_the_examples()
{
	cc -o on-terminal "$TOP/tests/peemu/on-terminal.c"
	for board in a53 a8-emif; do
		"$vm" "$board" --icount --cpus 1 -- true # builds libpeemu
		mkdir "$board"
		cp "$here/board.sh" "$board"
		build "$board" on-terminal tests/peemu/on-terminal.c
	done
	build a53 codec-old tests/manual/codec.c -DTURNS=50000
	build a53 codec-new tests/manual/codec.c -DTURNS=52000
	build a53 rounds tests/splits/subject.c
	build a53 rounds-traced tests/splits/subject.c -finstrument-functions \
		-finstrument-functions-exclude-function-list=now,spin
	build a53 counters tools/examples/counters.c
	build a53 regions tools/examples/regions.c
	build a8-emif player tests/manual/player.c
	cp a53/rounds a53/rounds-traced .
	"$here/made-trace.sh"
	cp "$TOP/tools/examples/prometheus/peemu-metrics.inittab" a8-emif
	ln -s "$PEEMU_CACHE/programs-arm64" rootfs
	ln -s "$PEEMU_CACHE/opencsd/decoder/tests/snapshots/TC2" .
	sed -n '/^    groups:/,/^$/s/^    //p' "$docs/guide/recipes.rst" >peemu-rules.yml
}

# cell ROW COLUMN [PHASE]: from $out.
cell()
{
	echo "$out" | awk -v row="$1" -v column="$2" -v wanted="${3:+$3:}" '
		$1 == "Phase" { phase = $2 }
		$1 == row && (!wanted || phase == wanted) { value = $column }
		END { sub(/^~/, "", value); print value }'
}

findings()
{
	echo "$out" | grep '^- '
}

finds_the_stage_that_fills_the_bus()
{
	out=$(peemu report run.rec)
	assert_match "$(findings)" '^- scale: the DDR is about (89|90|91)% busy, at about 7[012][0-9] MB/s'
	# 3M of 31M reads.
	assert_match "$(findings)" 'the CPU makes about (9|10)% of its reads'
	assert_eq "$(findings | wc -l)" 1 findings
	assert_near "$(cell ddr_util_pct 3 decode)" 12 2
}

the_board_ends_with_the_same_findings()
{
	out=$(peemu report full.rec)
	assert_match "$(findings)" '^- The DDR is about 90% busy, at about 720 MB/s'
	assert_eq "$(grep '^- ' record.txt)" "$(findings)" record
	assert_eq "$(grep '^- ' stat.txt)" "$(findings)" stat
	assert_no_match "$(cat quiet.txt stat.csv)" 'Findings|DDR is'
	assert_eq "$(wc -l <stat.csv)" 4 "lines of CSV"
}

names_the_slow_frame_and_the_burst()
{
	out=$(peemu report player.rec)
	assert_match "$(findings)" \
		'^- frame #41 took 6.[56][0-9]* ms, 9 times the median, during a DDR burst'
	assert_eq "$(findings | wc -l)" 1 findings
}

catches_the_stall_and_its_task()
{
	out=$(peemu report stall.rec)
	assert_eq "$(cell trigger_task 2)" culprit
	assert_range "$(cell trigger_late_us 2)" 1500 2050
	assert_match "$(findings)" 'timer ran [12][.0-9]* ms late at .* found culprit running'
	out=$(peemu report stall.rec --from trigger --view samples -A)
	assert_range "$(echo "$out" | awk '/ trigger .* culprit/ { print $5 }')" \
		2000000 2550000 "instructions in the stall's row"
}

fails_the_slower_build_only()
{
	run peemu diff old new --fail decode.instructions:1%
	assert_status 1
	row=$(echo "$out" | awk '$2 == "decode" && $3 == "instructions" { print $4, $7 }')
	assert_near "${row% *}" 1000000 0.1 instructions
	assert_near "${row#* }" 4 1 "change in percent"
	cp old/* new
	peemu diff old new --fail decode.instructions:1%
}

times_each_step_of_the_boot()
{
	run peemu report boot.rec
	assert_status 0
	assert_eq "$err" ""
	assert_near "$(cell S10network 3)" 2 1
	assert_near "$(cell S30ui 3)" 0.5 2
	assert_near "$(cell S10network 4)" "$(calc "200 / (2.5 + $(cell S20keys 3))")" 1 share
	assert_range "$(cell ipc 2 S10network)" 0 0.05 "waiting"
	assert_range "$(cell ipc 2 S20keys)" 0.8 1 "computing"
	assert_range "$(calc "$(cell since_boot_s 2) - $(cat uptime)")" 0 0.1
	assert_match "$(findings)" '^- S10network: it takes 2(\.0[0-9])? s, .* about [0-2]% busy'
	assert_match "$(findings)" '^- S20keys: the CPU is about (9.|100)% busy.* Busiest: sha256sum'
	assert_match "$(echo "$out" | sed -n '/^Phase S20keys/,/^Phase S30ui/p')" sha256sum
}

# series INSTANCE BEFORE AFTER: a board that goes on as between two snapshots.
series()
{
	awk -v instance="$1" '
		NR == FNR { before[$1] = $2; next }
		/^peemu_(up|ddr_|(missed_)?samples|period)/ {
			step = /_total/ ? $2 - before[$1] : 0
			if (!sub(/{/, "{instance=\"" instance "\",", $1))
				$1 = $1 "{instance=\"" instance "\"}"
			printf "  - {series: \047%s\047, values: %s+%.0fx240}\n", $1, $2, step
		}' "$2.prom" "$3.prom"
}

alerts_on_the_busy_board_and_the_silent_one()
{
	cat >fleet.yml <<END
rule_files: [peemu-rules.yml]
tests:
- interval: 5s
  input_series:
$(series quiet 0 quiet && series busy 1 busy && series down down down)
  alert_rule_test:
  - {eval_time: 20m, alertname: DdrBusy, exp_alerts: [exp_labels: {instance: busy}]}
  - eval_time: 20m
    alertname: NotCounting
    exp_alerts: [exp_labels: {instance: down, source: pmu}]
  # The model makes 6M and 45M accesses of 16 bytes a second.
  promql_expr_test:
  - expr: round(instance:peemu_ddr:mb_s, 4)
    eval_time: 20m
    exp_samples:
    - {labels: '{instance="quiet", event="ddr_accesses", estimate="1"}', value: 96}
    - {labels: '{instance="busy", event="ddr_accesses", estimate="1"}', value: 720}
END
	promtool test rules fleet.yml
}

draws_the_flame_graph()
{
	assert_match "$(cat lua.svg)" luaH_newkey
}

check_each builds_the_programs_of_the_examples
# In this order, since a page may read the recordings of an earlier one.
for page in guide/tutorial.rst guide/recipes.rst guide/profiling.rst reference/reports.rst \
	guide/troubleshooting.rst guide/library.rst guide/tracing.rst guide/no-module.rst \
	guide/import.rst reference/traces.rst reference/tables.rst reference/findings.rst \
	../README.md; do
	check "${page##*/} shows the real output" "$here/examples.py" "$docs/$page"
done
check_each finds_the_stage_that_fills_the_bus the_board_ends_with_the_same_findings \
	names_the_slow_frame_and_the_burst catches_the_stall_and_its_task \
	fails_the_slower_build_only times_each_step_of_the_boot \
	alerts_on_the_busy_board_and_the_silent_one draws_the_flame_graph
finish
