#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# SoCs with two EMIFs. The second carries twice the traffic of the first.

. ./ddr.sh

# soc MACHINE EMIF_COMPATIBLE FIRST_STATUS SECOND_STATUS
soc()
{
	unload_module
	sim tree / compatible "$1"
	sim tree /emif@4c000000 compatible "$2"
	sim tree /emif@4d000000 compatible "$2"
	sim tree /emif@4c000000 status "$3"
	sim tree /emif@4d000000 status "$4"
}

# dmm SECTION...: the four words of the LISA map.
dmm()
{
	unload_module
	sim tree /dmm@4e000000 status okay
	address=$((0x4e000040))
	for section; do
		devmem "$address" 32 "$section"
		address=$((address + 4))
	done
}

teardown()
{
	soc linux,dummy-virt ti,emif-4d5 okay okay
	sim tree /dmm@4e000000 status disabled
	sim tree /dmm@4e000000 compatible ti,omap5-dmm
	silence
}

assert_both()
{
	assert_burst 3150 921
	mapped 4d000000
}

assert_first_only()
{
	assert_burst 1050 307
	refute mapped 4d000000
	assert_eq "$(devmem 0x4d000088)" 0x00010000
}

two_nodes_are_summed()
{
	for compatible in ti,emif-4d ti,emif-4d5; do
		soc none "$compatible" okay okay
		load
		assert_both
	done
	unload_module
	assert_eq "$(devmem 0x4c000088) $(devmem 0x4d000088)" "0x00010000 0x00010000"
}

each_controller_has_its_own_series()
{
	load
	burst
	settle
	metrics=$(cat /proc/driver/peemuperf/metrics)
	assert_match "$metrics" '^peemu_ddr_events_total\{unit="0",event="ddr_reads"\} 1050$'
	assert_match "$metrics" '^peemu_ddr_events_total\{unit="1",event="ddr_reads"\} 2100$'
}

utilisation_is_over_both_buses()
{
	load emiflist=busy,reads@0x18
	steady_traffic
	sample
	assert_near "$(column ddr_util_pct | tail -n 1)" 18 1
	assert_rate ddr_reads@0x18 3000000
}

one_controller_is_never_the_total()
{
	refused 'emifunits=1 does not fit this board, which has 2' emifunits=1
	load emifunits=2
	during devmem 0x4d000088 32 0
	assert_only_gap 192
}

a_lone_node_of_two_needs_emifunits()
{
	soc none ti,emif-4d okay disabled
	refused 'set emifunits to their number, 1 to 2'
	refused 'emifunits=3 is too many' emifunits=3
	load emifunits=1
	assert_first_only
	echo 2 >"$parameters"/emifunits
	assert_both
}

machines_with_no_node_need_emifunits()
{
	for machine in ti,dra7 ti,dm814 ti,dm816; do
		soc "$machine" none disabled disabled
		refused 'set emifunits'
		load emifunits=1
		assert_first_only
		load emifunits=2
		assert_both
	done
}

# Boot loaders add the section 0xff020100, which traps stray addresses.
the_dmm_tells_which_are_in_use()
{
	soc ti,dra7 ti,emif-dra7xx disabled disabled
	dmm 0 0 0x80740300 0xff020100
	load
	assert_both
	refused 'emifunits=1 does not fit' emifunits=1

	dmm 0 0 0x80600100 0xff020100
	load
	assert_first_only
	refused 'emifunits=2 does not fit' emifunits=2

	dmm 0 0xc0600200 0x80600100 0
	load
	assert_both

	dmm 0 0 0x80600200 0xff020100
	load
	assert_burst 2100 614
	refute mapped 4c000000

	dmm 0 0 0 0
	refused 'set emifunits'
}

# As on the AM574x IDK, where only the first EMIF has a node.
the_dmm_goes_before_the_nodes()
{
	soc ti,dra7 ti,emif-dra7xx okay disabled
	dmm 0 0 0x80740300 0
	load
	assert_both

	soc none ti,emif-4d okay okay
	sim tree /dmm@4e000000 compatible ti,omap4-dmm
	dmm 0 0 0 0x80600100
	load
	assert_first_only
}

nothing_else_was_written()
{
	assert_eq "$(cat "$model"/strays)" 0
}

bytes_follow_the_width_of_the_bus()
{
	narrow=$(devmem 0x4c000008)
	devmem 0x4c000008 32 $((narrow & ~0xc000))
	load
	assert_no_mb_s
	devmem 0x4d000008 32 $((narrow & ~0xc000))
	load
	assert_mb_s 576 estimate
	devmem 0x4c000008 32 "$narrow"
	devmem 0x4d000008 32 "$narrow"
}

check_each \
	two_nodes_are_summed \
	each_controller_has_its_own_series \
	utilisation_is_over_both_buses \
	one_controller_is_never_the_total \
	a_lone_node_of_two_needs_emifunits \
	machines_with_no_node_need_emifunits \
	the_dmm_tells_which_are_in_use \
	the_dmm_goes_before_the_nodes \
	bytes_follow_the_width_of_the_bus \
	nothing_else_was_written
finish
