#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# DDR events with -e, on one EMIF.

. ./ddr.sh

teardown()
{
	unload_module
	silence
}

assert_whole_set()
{
	steady_traffic
	sample -e ddr "$@"
	assert_rate ddr_reads 4e6
	assert_rate ddr_reads@0x00 3e6
	assert_rate ddr_writes 2e6
	assert_rate ddr_writes@0x00 1e6
	assert_near "$(column ddr_mb_s | tail -n 1)" 96 1
	assert_near "$(column ddr_util_pct | tail -n 1)" 12 1
	assert_near "$(column ddr_read_share_pct@0x00 | tail -n 1)" 75 1
	assert_near "$(column ddr_write_share_pct@0x00 | tail -n 1)" 50 1
	assert_match "$(column flags)" scaled
}

one_run_gives_all_with_emifcnt_0()
{
	load emifcnt=0
	assert_whole_set
	assert_eq "$(counts) $(cat "$parameters/emifcnt")" "0 0 0"
	assert_eq "$(devmem 0x50000088) $(devmem 0x5000008c)" "0x00010000 0x00000000"
}

proc_is_absent_meanwhile_and_right_afterwards()
{
	load
	(sleep 0.5 && counts >"$tmp/meanwhile") &
	assert_whole_set -n 20
	wait
	assert_eq "$(cat "$tmp/meanwhile")" "n/a n/a"
	silence
	sleep 1.5
	assert_burst 1050 307
	assert_eq "$(cat "$parameters/emiflist")" 2,3
}

# The traffic has writes alone, so any rise in the reads came from another event.
proc_never_shows_another_event()
{
	load
	settle
	before=$(counts)
	sim rate 0x18 0 1000000
	sample -e ddr_writes,ddr_busy,ddr_accesses
	for _ in 1 2 3 4 5 6 7 8; do
		reads=$(counts | cut -d ' ' -f 1)
		[ "$reads" = n/a ] || assert_eq "$reads" "${before% *}"
		sleep 0.05
	done
	assert_eq "$reads" "${before% *}"
}

two_events_are_exact()
{
	load emifcnt=0
	steady_traffic
	sample -e DDR-Reads@0x18,ddr_cycles -e ddr_reads,ddr_reads
	assert_rate ddr_reads@0x18 1e6
	assert_near "$(column ddr_read_share_pct@0x18 | tail -n 1)" 25 1
	assert_no_match "$(column flags)" scaled
}

an_event_goes_beside_its_twin()
{
	load emifcnt=0
	sample -e ddr_busy,ddr_reads@cpu,ddr_writes,ddr_reads
	assert_match "$(head -n 1 "$tmp/rows")" ,ddr_reads@0x00,ddr_reads,ddr_busy_cycles,ddr_writes,
}

a_second_tool_is_told_why()
{
	load
	sample -n 40 -e ddr &
	sleep 0.5
	run peemu stat -I 50 -n 1
	assert_match "$out" '^ddr_reads +n/a .* another tool has borrowed'
	run peemu stat -n 1 -e ddr_accesses
	assert_status 1
	assert_match "$err" 'another tool is counting the DDR'
	wait
}

refusals_are_about_the_option()
{
	load emifcnt=0
	while read -r events message; do
		run peemu stat -n 1 -e "$events"
		assert_status 1
		assert_match "$err" "$message"
		assert_no_match "$err" emiflist
	done <<-'END'
		ddr_readz did you mean ddr_reads
		ddr_2 no DDR event is named
		ddr_ no DDR event is named
		ddr_busy@cpu cannot count that
		ddr_r55 cannot count that
		ddr_reads@gpu the bus master is @cpu
		ddr,ddr_accesses,ddr_activates,ddr_pending_cycles at most 7
	END
	unload_module
	run peemu stat -n 1 -e ddr
	assert_match "$err" 'DDR events need the module'
}

list_shows_them()
{
	load emifcnt=0
	run peemu list ddr
	assert_match "$out" '^ddr_busy_cycles +yes'
	assert_match "$out" '^ddr +yes +ddr_reads,ddr_reads@cpu,'
}

check_each one_run_gives_all_with_emifcnt_0 proc_is_absent_meanwhile_and_right_afterwards \
	proc_never_shows_another_event two_events_are_exact an_event_goes_beside_its_twin \
	a_second_tool_is_told_why refusals_are_about_the_option list_shows_them
finish
