#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# One EMIF, as on an AM335x.

. ./ddr.sh

base=0x50000000
cfg=$((base + 0x88))
sel=$((base + 0x8c))

teardown()
{
	unload_module
	silence
	sim owner none
	sim tree /emif@50000000 status okay
	sim tree /emif@50000000 compatible ti,emif-am3352
	devmem $cfg 32 0x00010000
	devmem $sel 32 0
}

registers()
{
	echo "$(devmem "$cfg") $(devmem "$sel")"
}

the_original_command_counts_all_masters()
{
	load_module evdelay=500 evlist=1,68,3,4 evdebug=1 emifcnt=1 emiflist=2,3
	assert_eq "$(registers)" "0x00020003 0x00000000"
	burst
	sleep 1.2
	assert_eq "$(counts)" "1050 307"
	assert_match "$(dmesg | tail -n 1)" '	1050	307$'
}

nothing_is_touched_while_emifcnt_is_0()
{
	load emifcnt=0
	burst
	settle
	assert_eq "$(counts)" "0 0"
	assert_eq "$(registers)" "0x00010000 0x00000000"
	refute mapped 50000000
}

# A bus this busy wraps each counter about ten times in the one period.
totals_are_exact_across_wraps()
{
	sim start 0xffffff00
	read -r reads writes _ <"$model"/totals
	load evdelay=60000
	sim rate 0 600000001 500000003
	sim rate 0x18 299999999 200000007
	stall 2000
	sleep 53
	silence
	sleep 6
	read -r reads_now writes_now _ <"$model"/totals
	assert_range $((writes_now - writes)) 3.8e10 4e10 "the model's writes"
	assert_eq "$(counts)" "$((reads_now - reads)) $((writes_now - writes))"
}

a_stall_that_can_hide_a_wrap_is_flagged()
{
	load
	during stall 4100
	assert_match "$(column flags)" overflow
	assert_only_gap 64
}

a_steady_load_has_one_rate_at_any_period()
{
	load
	steady_traffic
	for period in 100us 1ms 1s; do
		sample -I "$period" -n 3
		assert_no_match "$(column ddr_reads)" '^-$'
		assert_no_wrong_row 64
	done
	assert_rate ddr_writes 2000000
	assert_rate ddr_cycles 200000000
}

a_filter_counts_one_master()
{
	load emiflist=reads@0x18,writes@CPU
	assert_eq "$(registers)" "0x80028003 0x18000000"
	assert_burst 50 300
	load emiflist=2@24,2
	assert_burst 50 1050
}

a_master_is_shown_by_number_and_never_as_the_total()
{
	load emiflist=reads@0x18,writes@0x18
	steady_traffic
	sample
	assert_rate ddr_reads@0x18 1000000
	assert_eq "$(column ddr_reads)$(column ddr_mb_s)" ""
}

each_event_has_its_name()
{
	load
	code=0
	for name in accesses activates reads writes cmd_fifo_full wdata_fifo_full \
		rdata_fifo_full rcmd_fifo_full priority_raises pending_cycles busy_cycles; do
		echo "$name" >"$parameters"/emiflist
		assert_eq "$(devmem "$cfg")" "$(printf 0x%04X0000 "$code")" "$name"
		sample -I 1ms -n 1
		assert_match "$(column "ddr_$name")" '^0$'
		code=$((code + 1))
	done
}

a_list_may_be_typed_in_many_ways()
{
	load
	for list in ' Reads , WRITES ' '2;3' '0x2 03,' ddr_reads,r3 "$(printf '2,3\r')"; do
		echo 0,1 >"$parameters"/emiflist
		echo "$list" >"$parameters"/emiflist
		assert_eq "$(devmem "$cfg")" 0x00020003 "$list"
	done
}

one_event_leaves_the_second_total_absent()
{
	load emiflist=accesses
	burst
	settle
	assert_eq "$(counts)" "1357 n/a"
}

busy_cycles_give_the_utilisation()
{
	load emiflist=busy,reads
	steady_traffic
	sample
	assert_near "$(column ddr_util_pct | tail -n 1)" 12 1
}

bytes_are_an_estimate_until_they_are_set()
{
	load
	assert_mb_s 96 estimate
	echo 64 >"$parameters"/emifbytes
	assert_mb_s 384 exact
}

unloading_restores_the_registers()
{
	devmem "$cfg" 32 0x4005c001
	devmem "$sel" 32 0x12013402
	load emiflist=reads@0x18,writes
	assert_eq "$(registers)" "0x80020003 0x18013402"
	assert_burst 50 307
	echo 0@1,1@2 >"$parameters"/emiflist
	unload_module
	assert_eq "$(registers)" "0x4005C001 0x12013402"

	load
	echo 0 >"$parameters"/emifcnt
	assert_eq "$(registers)" "0x4005C001 0x12013402"
}

another_programs_change_is_noticed()
{
	load
	during devmem "$cfg" 32 0x000a000a
	assert_match "$(column flags)" reset
	assert_only_gap 64
	assert_eq "$(devmem "$cfg")" 0x00020003

	load emiflist=reads,writes@0x18
	during devmem "$sel" 32 0
	assert_only_gap 64
	unload_module
	assert_eq "$(registers)" "0x00010000 0x00000000"
}

the_kernels_driver_loads_before_or_after()
{
	sim owner "$base"
	load
	assert_burst 1050 307
	sim owner none
	sim owner "$base"
	assert_burst 1050 307
}

an_am437x_is_found()
{
	sim tree /emif@50000000 compatible ti,emif-am4372
	load
	assert_burst 1050 307
	assert_match "$(cat /proc/driver/peemuperf/status)" AM437x
}

bad_lists_are_refused()
{
	for event in 11 0xf 16 65538 -1 text r reads2; do
		refused "'$event' is unknown or reserved; emiflist takes 0 to 10" emiflist=2,"$event"
	done
	refused 'r0b is reserved; emiflist takes' emiflist=r0b
	refused 'emiflist takes 1 or 2 events' emiflist=0,2,3
	refused 'emiflist takes 1 or 2 events' emiflist=,
	refused 'one event twice' emiflist=2,reads
	refused 'one event twice' emiflist=r2,reads
	for event in 4 5 6 7 9 busy; do
		refused 'cannot be counted by bus master' emiflist="$event"@0
	done
	refused 'an EMIF lacks entry 1' emiflist=reads@gpu
	refused 'an EMIF lacks entry 2' emiflist=2,read_accesses
	for master in gpx 256 '' 1@2; do
		refused "master '$master' is unknown; emiflist takes" "emiflist=reads@$master"
	done
	assert_eq "$(registers)" "0x00010000 0x00000000"
	refute mapped 50000000
}

a_refused_change_leaves_all_as_it_was()
{
	load
	burst
	for change in emiflist=11 emiflist=r0b emifunits=2 emifbytes=-1; do
		refute sh -c "echo ${change#*=} >$parameters/${change%=*}"
	done
	assert_match "$(dmesg)" 'emifunits=2 does not fit this board, which has 1'
	assert_eq "$(cat "$parameters"/emiflist "$parameters"/emifunits | xargs)" "2,3 auto"
	burst
	settle
	assert_eq "$(counts)" "2100 614"
}

a_board_with_no_controller_says_so()
{
	sim tree /emif@50000000 status disabled
	refused 'no known DDR controller.*emifcnt=0'
	sim tree /emif@50000000 status okay
	sim tree /emif@50000000 compatible ti,da850-aemif
	refused 'no known DDR controller'
	load emifcnt=0
}

nothing_else_was_written()
{
	assert_eq "$(cat "$model"/strays)" 0
	devmem $((base + 0x8)) 32 0
	assert_eq "$(cat "$model"/strays)" 1 "the model's own check"
}

check_each \
	the_original_command_counts_all_masters \
	nothing_is_touched_while_emifcnt_is_0 \
	totals_are_exact_across_wraps \
	a_stall_that_can_hide_a_wrap_is_flagged \
	a_steady_load_has_one_rate_at_any_period \
	a_filter_counts_one_master \
	a_master_is_shown_by_number_and_never_as_the_total \
	each_event_has_its_name \
	a_list_may_be_typed_in_many_ways \
	one_event_leaves_the_second_total_absent \
	busy_cycles_give_the_utilisation \
	bytes_are_an_estimate_until_they_are_set \
	unloading_restores_the_registers \
	another_programs_change_is_noticed \
	the_kernels_driver_loads_before_or_after \
	an_am437x_is_found \
	bad_lists_are_refused \
	a_refused_change_leaves_all_as_it_was \
	a_board_with_no_controller_says_so \
	nothing_else_was_written
finish
