#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Two EMIFs through CPU hotplug and suspend. This board's CPU 0 cannot go
# offline, so evcpus=1 puts the DDR's reader on the one that can.

. ./ddr.sh

teardown()
{
	unload_module
	set_cpu 1 1
	silence
}

counting_goes_on_while_its_cpu_is_offline()
{
	for period in 100 10; do
		load evdelay="$period" evcpus=1
		offline_in_turn 1 assert_burst 3150 921
		assert_eq "$(counts)" "6300 1842"
	done
}

# Rows may be absent, but none may be wrong.
hotplug_gives_no_wrong_row()
{
	load evcpus=1
	for state in 0 1; do
		during set_cpu 1 "$state"
		assert_no_wrong_row 192
	done
}

a_resume_programs_the_counters_again()
{
	load emiflist=reads,writes@0x18
	assert_burst 3150 21
	during sleep_and_resume
	assert_match "$(column flags)" gap
	assert_only_gap 192
	assert_eq "$(devmem 0x4d000088) $(devmem 0x4d00008c)" "0x00028003 0x00001800"
	assert_burst 3150 21
	assert_range "$(counts | cut -d ' ' -f 1)" 6300 1e8 "the total"
	unload_module
	assert_eq "$(devmem 0x4d000088) $(devmem 0x4d00008c)" "0x00010000 0x00000000"
}

check_each \
	counting_goes_on_while_its_cpu_is_offline \
	hotplug_gives_no_wrong_row \
	a_resume_programs_the_counters_again
finish
