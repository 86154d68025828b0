#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The sensors and the load, from a board to a report.
. ./lib.sh

the_board_records()
{
	# This builds the library.
	"$TOP/scripts/vm" a53 -- true
	"$("$TOP/scripts/vm" a53 --cross)gcc" -O2 -I"$TOP/include" -o "$tmp/frames" frames.c \
		"$TOP/build/arm64/libpeemu.a"
	"$TOP/scripts/vm" a53 --icount --cpus 1 --add make-recordings.sh --add "$tmp/frames" \
		--out "$tmp" -- ./make-recordings.sh
}

query()
{
	file=$1 filter=$2
	shift 2
	peemu report "$tmp/$file" --format json "$@" | jq -r "$filter"
}

# mean PHASE METRIC
mean()
{
	query phases.rec ".phases[] | select(.phase == \"$1\") |
		.metrics[] | select(.metric == \"$2\") | .mean // .total"
}

a_throttled_phase_is_told_from_an_idle_one()
{
	assert_range "$(mean idle busy_pct)" 0 5
	assert_range "$(mean hot busy_pct)" 95 100
	assert_eq "$(mean idle throttled_pct) $(mean hot throttled_pct)" '0 100'
	assert_eq "$(mean work freq_mhz) $(mean hot freq_mhz) $(mean hot temp_c)" '1800 600 86'
	assert_near "$(mean work energy_j)" 3.2 3
}

every_row_has_its_load_and_they_add_up_to_the_threads()
{
	for name in phases.rec perf.rec; do
		assert_eq "$(query "$name" 'map(select(.busy_pct == null)) | length' --view samples)" 0
		assert_near "$(query "$name" 'map(.busy_pct * .interval_s * 1e7) | add' --view samples)" \
			"$(query "$name" 'map(select(.process != "[idle]").run_ns) | add' \
				--view processes)" 0.1 "$name"
	done
}

# The regions are short, and three frames take as long as one period of the sensors.
each_region_has_its_own_energy()
{
	assert_near "$(query frames.rec '.[] | select(.region == "decode").energy_j' --view regions)" 4.4 3
	assert_near "$(query frames.rec '.[] | select(.region == "wait").energy_j' --view regions)" 2.2 3
}

diff_refuses_the_throttled_run()
{
	run peemu diff "$tmp/cool.rec" "$tmp/hot.rec" --fail instructions:50%
	assert_status 3
	assert_match "$err" 'not comparable: .*hot.rec was throttled'
}

check_each the_board_records a_throttled_phase_is_told_from_an_idle_one \
	every_row_has_its_load_and_they_add_up_to_the_threads each_region_has_its_own_energy \
	diff_refuses_the_throttled_run
finish
