#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The events of other PMUs, from a board to a report.
. ./lib.sh
# shellcheck source=../peemu/helpers.sh
. ./helpers.sh

the_board_records()
{
	"$TOP/scripts/vm" a53 --icount --add make-recordings.sh --out "$tmp" -- ./make-recordings.sh
}

query()
{
	file=$1 filter=$2
	shift 2
	peemu report "$tmp/$file" --format json "$@" | jq -r "$filter"
}

drreq='.metrics[] | select(.metric == "l2c_310/drreq/")'

each_phase_has_its_rate()
{
	assert_near "$(query phases.rec ".phases[0] | $drreq.mean")" 3e6 3
	assert_near "$(query phases.rec ".phases[1] | $drreq.mean")" 12e6 1
	assert_near "$(query phases.rec "$drreq.peak")" 12e6 0.1
}

the_report_has_the_total_that_the_board_printed()
{
	printed=$(total "$(cat "$tmp/totals")" l2c_310/drreq/)
	assert_eq "$(query phases.rec "$drreq.total")" "$printed"
	assert_near "$(query phases.rec 'map(."l2c_310/drreq/") | add' --view samples)" "$printed" 0.1
}

neither_the_module_nor_samples_are_needed()
{
	for name in perf.rec calls.rec; do
		assert_near "$(query "$name" '.totals."vendor/read-bytes/"')" 16 2 "$name"
	done
}

check_each the_board_records each_phase_has_its_rate \
	the_report_has_the_total_that_the_board_printed neither_the_module_nor_samples_are_needed
finish
