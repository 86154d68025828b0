#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor with no PMU driver in the kernel, on a CPU that has no PMU.
. ./lib.sh

names_the_kernel_option()
{
	run peemu doctor
	assert_status 1
	assert_match "$out" 'cause: the kernel lacks CONFIG_HW_PERF_EVENTS'
	assert_match "$out" 'remedy: .*load peemuperf.ko .* shows that the hardware has no PMU'
}

the_module_shows_that_the_hardware_is_missing()
{
	load_module
	run peemu doctor
	assert_status 1
	assert_match "$out" "cause: the CPU's ID registers show no PMU"
	assert_no_match "$out" CONFIG_
	run peemu list
	assert_status 1
	assert_match "$err" 'no online CPU with an ARM PMU'
}

check_each names_the_kernel_option the_module_shows_that_the_hardware_is_missing
finish
