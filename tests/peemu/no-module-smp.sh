#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Counting through perf on the two PMUs of biglittle, with --icount.
. ./lib.sh
. ./helpers.sh

online=/sys/devices/system/cpu/cpu1/online
unload_module

need_hotplug()
{
	! kernel_before 4 12 || skip "this kernel's PMU driver warns if a CPU was unplugged"
}

a_command_is_counted_on_both_pmus()
{
	run peemu stat -e instructions -- \
		sh -c 'taskset 1 ./no-module-spin 600; taskset 2 ./no-module-spin 400'
	assert_near "$(total "$err" instructions)" 1e9 3
}

a_cpu_is_counted_until_it_goes_and_when_it_is_back()
{
	need_hotplug
	peemu stat -a -A -I 100 -o "$tmp/rows.csv" -- \
		sh -c "sleep 0.15; echo 0 >$online; sleep 0.3; echo 1 >$online; sleep 0.3"
	{
		head -n 1 "$tmp/rows.csv"
		awk -F, '$3 == 1' "$tmp/rows.csv"
	} >"$tmp/one.csv"
	assert_match "$(column "$tmp/one.csv" flags | xargs)" '^last gap last$'
	assert_range "$(column "$tmp/one.csv" cycles | sed -n 2p)" 4e7 1.01e8 "until it went"
	assert_eq "$(column "$tmp/one.csv" cycles | sed -n 3p)" "" "the gap"
	assert_range "$(column "$tmp/one.csv" cycles | sed -n 5p)" 9e7 11e7 "when it is back"
}

a_command_is_followed_to_a_cpu_that_comes_up_later()
{
	need_hotplug
	echo 0 >"$online"
	run peemu stat -e instructions -- \
		sh -c "echo 1 >$online; taskset 2 ./no-module-spin 1000"
	assert_near "$(total "$err" instructions)" 1e9 3
}

check_each a_command_is_counted_on_both_pmus \
	a_cpu_is_counted_until_it_goes_and_when_it_is_back \
	a_command_is_followed_to_a_cpu_that_comes_up_later
finish
