#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module and perf share the PMU.
. ./module.sh

perf_agrees()
{
	load_module evlist=instructions evdelay=10 evbuffer=1M
	# Perf needs -I to see the wraps where the PMU has no interrupt.
	perf stat -a -I 1000 -x, -o "$tmp/perf" -e r8 -- \
		sh -c "echo from >$proc/mark; ./spin 20000; sleep 0.02; echo to >$proc/mark"
	ours=$(awk -F, '/"from"/ { on = 1 } /"to"/ { on = 0 } on { print $5 }' "$proc/history" | sum)
	assert_near "$ours" "$(awk -F, '/r8/ { print $2 }' "$tmp/perf" | sum)" 0.1
	assert_match "$(cat "$tmp/perf")" ',100.00,'
}

a_held_counter_reads_na_until_it_is_free()
{
	load_module evlist=none evdelay=100
	count=$(sed -n 's/^cpu0: .*, \([0-9]*\) counters.*/\1/p' "$proc/status")
	events=$(yes r8:D | head -n $((count - 1)) | xargs | tr ' ' ,)
	perf stat -a -o /dev/null -e "$events" -- sh -c "touch $tmp/held; exec sleep 5" &
	wait_for test -e "$tmp/held"

	set_parameter evlist 8,8
	assert_range "$(figure 'PMU.counter[0]')" 1 1e9
	assert_eq "$(figure 'PMU.counter[1]')" n/a
	status_has 'instructions_2: n/a, perf or another tool holds the counter'
	assert_eq "$(total instructions_2)" ""
	wait
	sleep 1.5
	assert_range "$(figure 'PMU.counter[1]')" 1 1e9
}

off_leaves_the_whole_pmu_to_perf()
{
	load_module evlist=8,8,8,8
	set_parameter evlist off
	perf stat -a -x, -o "$tmp/perf" -e cycles,r8,r8,r8,r8 ./spin 100
	assert_eq "$(grep -c ',100.00,' "$tmp/perf")" 5
}

check_each perf_agrees a_held_counter_reads_na_until_it_is_free \
	off_leaves_the_whole_pmu_to_perf
finish
