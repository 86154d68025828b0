#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# DDR events with -e, on a controller that has no masters, clock or busy cycles.

. ./ddr.sh

the_set_is_what_the_controller_has()
{
	sim tree / compatible ti,am625
	load_module
	steady_traffic
	sample -e none,ddr
	assert_match "$(head -n 1 "$tmp/rows")" ,cycles,ddr_reads,ddr_writes,mhz,
	assert_rate ddr_reads 4e6
	assert_no_match "$(cat "$tmp/rows")" scaled
}

reads_stay_exact_while_its_own_events_take_turns()
{
	run peemu stat -I 50 -n 2 -e none,ddr,ddr_r03,ddr_r04,ddr_r1c
	assert_match "$out" '^ddr_reads +[0-9]+ '
	assert_match "$out" '^ddr_r1c +~[0-9]+ .* scaled from'
}

what_it_lacks_is_refused()
{
	run peemu stat -n 1 -e ddr_cycles
	assert_match "$err" 'does not count its clock'
	run peemu stat -n 1 -e ddr_reads@cpu
	assert_match "$err" 'cannot count that'
}

check_each the_set_is_what_the_controller_has \
	reads_stay_exact_while_its_own_events_take_turns what_it_lacks_is_refused
finish
