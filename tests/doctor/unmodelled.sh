#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor on an ARM1176 whose counters QEMU does not model.
. ./lib.sh

names_the_dead_registers()
{
	run peemu doctor
	assert_status 1
	assert_match "$out" '^CPU 0: ARM1176 .*, 2 counters'
	assert_match "$out" 'FAIL  cycles: '
	assert_match "$out" "cause: the PMU's registers do not count"
	assert_match "$out" 'note  /arm-pmu has no interrupt'
	assert_no_match "$out" '^  ok '
}

check 'says that the registers do not count' names_the_dead_registers
load_module
check 'says so through the module too' names_the_dead_registers
finish
