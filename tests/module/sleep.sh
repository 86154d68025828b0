#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A system that sleeps. The kernel's test mode takes the other CPUs offline,
# stops the timers and spins for 5 s, which is slow to emulate on arm64.
. ./module.sh

survives_sleep()
{
	[ -e /sys/power/pm_test ] || skip "the kernel lacks CONFIG_PM_DEBUG"
	load_module evlist=instructions evdelay=100
	assert_counts 1
	before=$(total instructions 1)
	echo core >/sys/power/pm_test
	echo disk >/sys/power/state
	echo none >/sys/power/pm_test
	sleep 0.5
	assert_range "$(total instructions 1)" "$before" 1e12
	for cpu in 0 1; do
		assert_counts "$cpu"
		assert_match "$(grep "^[0-9.]*,[0-9.]*,$cpu,.*gap" "$proc/history")" ",$cpu,,,"
	done
}

# Holding this device open is, to drivers, a sleep.
a_part_of_a_period_is_not_shown_after_it()
{
	load_module evlist=none evdelay=4s
	sleep 4.5
	sleep 4 3</dev/snapshot
	assert_eq "$(figure PMU.CCNT)" n/a
	sleep 8
	assert_range "$(figure PMU.CCNT)" 1 1e9
}

check_each survives_sleep a_part_of_a_period_is_not_shown_after_it
finish
