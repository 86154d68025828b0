#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Where the kernel's DDR PMU drivers give a wrong count without saying so.

. ./ddr.sh

teardown()
{
	unload_module
	sim tree / compatible none
	sim burst_len 16
	silence
	sim pmu none || tap_status=1
}

a_rockchip_with_no_burst_length_is_not_an_exact_zero()
{
	! is_rt || skip "rockchip_ddr is refused on PREEMPT_RT"
	sim pmu rockchip_ddr 0
	sim burst_len 0
	for list in r03,r0b reads,writes; do
		load emiflist="$list"
		assert_dead
	done
	run peemu doctor
	assert_status 1
	assert_match "$out" 'cause: .*rockchip-dfi.*LPDDR5'
	peemu set emifcnt=0
	peemu doctor
}

a_driver_may_be_loaded_after_the_refusal()
{
	load emifcnt=0
	refute peemu set emifcnt=1
	sim pmu mmdc0 0
	starting peemu set emifcnt=1
	assert_burst 33600 9824
}

an_imx8s_short_counts_are_estimates_whatever_emifbytes_says()
{
	sim pmu imx8_ddr0 0
	sim tree / compatible fsl,imx8mp
	load emifbytes=1
	steady_traffic
	sample -I 200us -n 20
	assert_range "$(column ddr_read_mb_s | tail -n 1)" 120 127.6 "128 MB/s, less the loss"
	assert_eq "$(column flags | grep -c ddr_estimate)" 20
	assert_match "$(cat /proc/driver/peemuperf/status)" 'the driver loses counts'
}

a_full_counter_of_an_imx8mp_is_flagged()
{
	sim pmu imx8_ddr0 0
	sim tree / compatible fsl,imx8mp
	load
	during sim burst 0 200000000 0
	assert_match "$(column flags)" overflow
	assert_only_gap 128
}

# The interrupt that restarts its counters has to wait too.
a_stall_is_flagged_on_an_imx8()
{
	sim pmu imx8_ddr0 0
	sim tree / compatible fsl,imx8mm
	load
	during stall 450
	assert_match "$(column flags)" overflow
	assert_only_gap 64
}

check_each \
	a_rockchip_with_no_burst_length_is_not_an_exact_zero \
	a_driver_may_be_loaded_after_the_refusal \
	an_imx8s_short_counts_are_estimates_whatever_emifbytes_says \
	a_full_counter_of_an_imx8mp_is_flagged \
	a_stall_is_flagged_on_an_imx8
finish
