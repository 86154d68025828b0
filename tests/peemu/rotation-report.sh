#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Rotation, from a board to a report. make-rotation.sh is the board's part.
. ./lib.sh
. ./helpers.sh

the_board_records()
{
	for program in work bursts; do
		"$("$TOP/scripts/vm" a8-emif --cross)gcc" -O2 -pthread \
			-o "$tmp/$program" "$TOP/tests/peemu/$program.c"
	done
	"$TOP/scripts/vm" a8-emif --icount --add make-rotation.sh --add "$tmp/work" \
		--add "$tmp/bursts" --out "$tmp" -- ./make-rotation.sh
}

# query FILE VIEW FILTER [OPTION]...
query()
{
	file=$1 view=$2 filter=$3
	shift 3
	peemu report "$tmp/$file" --view "$view" --format json "$@" | jq -r "$filter"
}

the_summary_has_the_recorders_totals()
{
	for name in instructions_5 cpu_cycles sw_incr ddr_reads ddr_busy_cycles; do
		assert_eq "~$(query phases summary ".totals.$name")" \
			"$(total "$(cat "$tmp/totals")" "$name")" "$name"
		assert_range "$(query phases summary ".counted_pct.$name")" 30 36
	done
	assert_eq "$(query phases summary .counted_pct.instructions)" 100
	assert_eq "$(query phases summary '.estimated_totals | index("instructions")')" null
	assert_range "$(query phases summary .error_pct.ddr_reads)" 0.01 0.2
	assert_near "$(query phases summary .command_totals.instructions_5)" 1.205e9 1
	assert_near "$(query phases summary '.metrics[] | select(.metric == "ddr_util_pct").mean')" 12 1
}

a_phase_is_scaled_from_its_own_turns()
{
	busy='.phases[] | select(.phase == "busy")'
	assert_near "$(query phases summary "$busy.totals.instructions_5")" 1.205e9 3
	assert_near "$(query phases summary "$busy.command_totals.instructions_5")" 1.205e9 1
	assert_range "$(query phases summary '.phases[-1].totals.instructions_5')" 0 4e7
}

threads_and_functions_are_scaled()
{
	assert_near "$(query phases threads '.[] | select(.thread == "t400").instructions_5')" 4e8 1
	assert_eq "$(query phases threads '.[] | select(.thread == "t800").flags')" "command scaled"
	assert_near "$(query phases functions '.[0].self_instructions_5' --weight instructions_5)" 1.2e9 2
	assert_near "$(query phases functions 'map(.self_ddr_writes) | add' -a)" \
		"$(query phases summary .totals.ddr_writes)" 1
	assert_near "$(query phases functions 'map(.self_cpu_cycles) | add' -a)" \
		"$(query phases summary .totals.cycles)" 1
}

rows_are_whole_rounds()
{
	assert_eq "$(query phases samples '.[:-1] | map(.instructions_5 > 0 and (.flags | test("scaled"))) | all')" true
	assert_eq "$(query slow samples '.[:4] | map(.interval_s * 10 | round) | @csv')" 1,1,1,1
	assert_eq "$(query phases summary '[.period_s, .turn_s] | @csv')" 0.03,0.01
}

a_value_with_no_turn_is_absent()
{
	assert_match "$(peemu report "$tmp/short")" '^instructions_. +n/a .* it had no turn'
	assert_match "$(query short samples '.[0].flags')" no_turn
}

lost_samples_widen_the_error()
{
	assert_range "$(query lost summary .lost)" 500 2500
	assert_near "$(query lost summary .totals.cpu_cycles)" 3e9 1
	assert_range "$(query lost summary .error_pct.cpu_cycles)" 15 90
}

diff_knows_the_error()
{
	for runs in "100 100b" "100b 100"; do
		run peemu diff "$tmp/bursts-${runs% *}" "$tmp/bursts-${runs#* }" --fail board.instructions_5:1%
		assert_status 3
		assert_match "$out $err" noisy
	done
	run peemu diff "$tmp/bursts-100" "$tmp/bursts-200" --fail instructions_5:20%
	assert_status 1
}

every_format_is_written()
{
	for format in html perfetto chrome xlsx folded flame pprof; do
		peemu report "$tmp/phases" --format "$format" -o "$tmp/out.$format"
		test -s "$tmp/out.$format"
	done
	assert_match "$(cat "$tmp/out.chrome")" 'instructions_5[^"]*estimate'
}

check_each the_board_records the_summary_has_the_recorders_totals \
	a_phase_is_scaled_from_its_own_turns threads_and_functions_are_scaled \
	rows_are_whole_rounds a_value_with_no_turn_is_absent lost_samples_widen_the_error \
	diff_knows_the_error every_format_is_written
finish
