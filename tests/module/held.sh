#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# CPU 1 is held, by a real-time task or with interrupts off; we work on CPU 0.
. ./module.sh

taskset -p 1 $$ >/dev/null
echo -1 >/proc/sys/kernel/sched_rt_runtime_us

# The emulated CPUs share one clock, so each counts a cycle a nanosecond.
a_real_time_task_costs_no_sample()
{
	need_cycles_twice
	load_module evlist=cpu_cycles evdelay=200
	taskset 2 ./hog 8 &
	sleep 1
	before=$(total cycles 1)
	peemu stat -I 200 -n 5 -A -o "$tmp/rows.csv"
	assert_eq "$(cut -d, -f3 "$tmp/rows.csv" | xargs)" "cpu 0 1 0 1 0 1 0 1 0 1"
	assert_range "$(($(total cycles 1) - before))" 8e8 1.6e9 "cycles of the held CPU"
	assert_near "$(figure 'PMU.counter[0]')" 4e8 15
	wait

	# Past the time of a wrap, and no count has become n/a.
	cat "$proc/history" >"$tmp/history"
	assert_eq "$(tally missed)" 0
	assert_no_match "$(cut -d, -f1-5,9 "$tmp/history")" 'missed|overflow|,,.'
	assert_range "$(column "$tmp/history" time_s 1 | wc -l)" 38 42 "samples of CPU 1"
	# From Linux 6.12 on, the fair server lets the work take half of them.
	assert_range "$(grep -c ',1,.*"hog"' "$tmp/history")" 15 41
}

a_stuck_cpu_shows_no_old_period()
{
	load_meddle
	load_module evlist=none evdelay=100
	sleep 0.5
	taskset 2 sh -c "echo 3000000 >$meddle/stall_us" &
	sleep 1.5
	cat /proc/peemuperf "$proc/status" "$proc/metrics" >"$tmp/files"
	cat "$proc/history" >"$tmp/history"
	wait
	for line in '^PMU.CCNT= n/a' 'sample is overdue' '^peemu_up.source="pmu". 0' \
		'^peemu_events_total.cpu="0"'; do
		assert_match "$(cat "$tmp/files")" "$line"
	done
	assert_no_match "$(cat "$tmp/files")" '^peemu_events_total.cpu="1"'
	assert_range "$(column "$tmp/history" time_s | wc -l)" 19 30 "samples of CPU 0"
	sleep 0.5
	assert_range "$(figure PMU.CCNT)" 1 1e9
}

check_each a_real_time_task_costs_no_sample a_stuck_cpu_shows_no_old_period
echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
finish
