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
	events=$(repeat $(($(counters) - 1)) r8:D)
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

# repeat COUNT WORD: a list of events.
repeat()
{
	yes "$2" | head -n "$1" | xargs | tr ' ' ,
}

# Perf schedules the older of two pinned events first, and never ours again.
a_displaced_counter_is_picked_up_again()
{
	load_module evlist=none evdelay=100
	events=$(repeat "$(counters)" r8:D)
	perf stat -a -D 2000 -o /dev/null -e "$events" -- sh -c "touch $tmp/made; exec sleep 5" &
	wait_for test -e "$tmp/made"
	set_parameter evlist 8
	assert_range "$(figure 'PMU.counter[0]')" 1 1e9
	sleep 3
	assert_eq "$(figure 'PMU.counter[0]')" n/a
	status_has 'instructions: n/a, perf or another tool holds the counter'
	wait
	sleep 1.5
	assert_range "$(figure 'PMU.counter[0]')" 1 1e9
	status_has 'instructions .0x08.: counting'
}

a_full_pmu_is_logged_once_with_remedies_that_work()
{
	load_module evlist=none
	count=$(counters)
	forget_log
	load_module evlist="$(repeat "$count" 8)" evdelay=100
	set_parameter evdelay 200
	assert_match "$(log)" "^evlist takes all $count counters .*'peemu lend -- perf"
	assert_eq "$(log | wc -l)" 1

	peemu lend -- perf stat -x, -o "$tmp/perf" -e "cycles,$(repeat "$count" r8)" \
		sh -c "./spin 500; cat $proc/status >$tmp/status"
	assert_eq "$(grep -c '^5[0-9]\{8\},.*,100.00,' "$tmp/perf")" $((count + 1))
	assert_eq "$(grep -c 'a tool has borrowed' "$tmp/status")" $((count + 1))
	sleep 0.5
	assert_no_match "$(cat /proc/peemuperf)" n/a

	forget_log
	peemu set evlist="$(repeat $((count - 1)) 8)"
	assert_eq "$(log)" ""
	need_cycles_twice
	perf stat -x, -o "$tmp/perf" -e r11 ./spin 100
	assert_match "$(cat "$tmp/perf")" '^1[0-9]{8},.*,100.00,'
}

lend_leaves_the_command_as_it_is()
{
	run peemu lend echo "no module"
	assert_eq "$status $out$err" "0 no module"
	load_module
	run peemu lend -- sh -c 'ls -l /proc/self/fd; exit 7'
	assert_status 7
	assert_no_match "$out" peemuperf
	run peemu lend -- no_such_command
	assert_status 127
	run su user -c "peemu lend -- echo ran"
	assert_eq "$status $out" "1 "
	assert_match "$err" root

	peemu lend -- sh -c "echo \$\$ >$tmp/pid; exec sleep 100" &
	wait_for test -s "$tmp/pid"
	kill -KILL $!
	wait_for status_has '^tools: 0'
	kill "$(cat "$tmp/pid")"
}

check_each a_displaced_counter_is_picked_up_again \
	a_full_pmu_is_logged_once_with_remedies_that_work \
	lend_leaves_the_command_as_it_is perf_agrees a_held_counter_reads_na_until_it_is_free \
	off_leaves_the_whole_pmu_to_perf
finish
