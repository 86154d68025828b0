#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Rotation on two kinds of core, with --icount.
. ./lib.sh
. ./helpers.sh

ten=r8,r8,r8,r8,r8,r8,r8,r8,r8,r8

each_cpu_has_whole_rows()
{
	load_module
	peemu stat -A -I 40 -n 3 -e "$ten" -o "$tmp/rows.csv"
	assert_eq "$(column "$tmp/rows.csv" flags | grep -cx scaled)" $((3 * $(nproc)))
	assert_near "$(column "$tmp/rows.csv" time_s | tail -n 1)" 0.12 5
}

# Under --icount a CPU's counts include the others' work, so compare with the exact one.
a_command_on_both_clusters_is_one_sum()
{
	load_module
	run peemu stat -e "$ten" sh -c "taskset 1 ./work threads 200; taskset -c $(($(nproc) - 1)) ./work threads 200"
	assert_near "$(total "$err" instructions_10 | tr -d '~')" "$(total "$err" instructions)" 1
	assert_match "$err" '^instructions_10 .* scaled from'
}

a_cpu_that_comes_back_keeps_the_totals()
{
	load_module
	background peemu stat -I 100 --duration 2 -e "$ten"
	sleep 0.5
	echo 0 >/sys/devices/system/cpu/cpu1/online
	sleep 0.3
	echo 1 >/sys/devices/system/cpu/cpu1/online
	collect
	assert_match "$out" '^instructions_10 +~[0-9]+ .* scaled from'
}

topdown_has_all_its_events()
{
	load_module
	run peemu stat -C 0 -x, -e topdown sleep 0.1
	assert_eq "$(echo "$err" | grep -c '^0,,[a-z_]*_stall,')" 9 "$err"
	assert_match "$err" 'estimate scaled$'
}

check_each each_cpu_has_whole_rows a_command_on_both_clusters_is_one_sum \
	a_cpu_that_comes_back_keeps_the_totals topdown_has_all_its_events
finish
