#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor where the PMU's driver covers CPU 0 alone.
. ./lib.sh

names_the_cpu_that_the_node_leaves_out()
{
	run peemu doctor
	assert_status 1
	assert_match "$(echo "$out" | sed '/^CPU 1/,$d')" 'ok    6 of 6 '
	assert_match "$(echo "$out" | sed '1,/^CPU 1/d')" 'cause: the pmu node does not cover this CPU'
	assert_match "$out" 'remedy: give /pmu an interrupt for each CPU'
}

the_module_counts_on_both()
{
	load_module
	run peemu doctor
	assert_eq "$(echo "$out" | grep -c 'ok    6 of 6 ')" 2
	assert_eq "$(echo "$out" | grep -c 'the module counts directly')" 1
}

check_each names_the_cpu_that_the_node_leaves_out the_module_counts_on_both
finish
