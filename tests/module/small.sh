#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A kernel with no perf, whose timers run on its 4 ms tick.
. ./module.sh

counts_directly()
{
	load_module evlist=instructions evdelay=100
	status_has 'backend direct \(the kernel lacks CONFIG_HW_PERF_EVENTS\)'
	assert_counts 0
}

a_period_under_the_tick_misses_samples_and_no_counts()
{
	load_module evlist=instructions evdelay=1
	./spin 1000
	assert_near "$(tally samples)" 250 10
	assert_near "$(tally missed)" 750 10
	assert_eq "$(figure PMU.CCNT)" n/a
	assert_near "$(column "$proc/history" instructions | sum)" 1e9 3
}

a_period_between_ticks_keeps_its_rate()
{
	load_module evlist=instructions evdelay=10
	./spin 1000
	assert_eq "$(tally missed)" 0
	assert_near "$(tally samples)" 100 5
}

the_tools_work()
{
	load_module evlist=instructions
	run peemu doctor
	assert_match "$out" 'ok +cycles'
	run peemu stat -a -I 20 --format csv -o - -- ./spin 1000
	assert_status 0
	assert_near "$(echo "$out" | sed 1d | cut -d, -f5 | sum)" 1e9 3
	peemu record -g -o "$tmp/recording" -- ./spin 100
}

# The kernel has no tracepoints, so the timer says which thread runs.
threads_are_estimates()
{
	load_module evlist=instructions
	cp spin "$tmp/other"
	"$tmp/other" 2000 >/dev/null &
	run peemu stat --per-process --format csv -o - -- ./spin 2000
	wait
	assert_status 0
	assert_match "$err" estimates
	row=$(echo "$out" | grep ,spin,)
	assert_match "$row" ',sampled$'
	assert_near "$(echo "$row" | cut -d, -f6)" 2e9 10
	refute sh -c "echo '$out' | grep ,other,"
}

# With no probes, only the stack can name the code.
the_trigger_names_a_system_call()
{
	load_meddle
	load_module evdelay=4 evtrigger=late:10ms
	forget_log
	sh -c "printf culprit >/proc/self/comm; echo 30000 >$meddle/stall_us"
	sleep 0.1
	assert_match "$(log)" 'in culprit\[[0-9]+\]: [0-9]+ ns late, in '
}

check_each threads_are_estimates the_trigger_names_a_system_call counts_directly a_period_under_the_tick_misses_samples_and_no_counts \
	a_period_between_ticks_keeps_its_rate the_tools_work
finish
