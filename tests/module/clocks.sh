#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Samples come on time, none goes uncounted, and no period starves the board.
. ./module.sh

# The longest tick of any kernel that is tested.
tick_s=0.004

# no_drift PERIOD_MS CLOCK
no_drift()
{
	load_module evdelay="$1" evlist=none
	status_has "^clock: $2"
	sleep "$(calc "$1 * 1.002")"
	cat "$proc/history" >"$tmp/history"
	start=$(awk -F, 'NR == 2 { printf "%.9f\n", $1 - $2 }' "$tmp/history")
	last=$(column "$tmp/history" time_s | sed -n 1000p)
	assert_range "$(calc "($last - $start - $1) / $tick_s")" -2 2 "ticks off the deadline"
	assert_eq "$(tally missed)" 0
}

# On an idle CPU the hrtimer stands in for the work, so this one is kept busy.
the_work_samples_a_busy_cpu()
{
	load_module evdelay=101 evlist=none
	./spin 3100 >/dev/null
	cat "$proc/history" >"$tmp/history"
	start=$(awk -F, 'NR == 2 { printf "%.9f\n", $1 - $2 }' "$tmp/history")
	last=$(column "$tmp/history" time_s | sed -n 30p)
	assert_range "$(calc "($last - $start - 3.03) / $tick_s")" -2 2 "ticks off the deadline"
	assert_range "$(column "$tmp/history" task | head -n 30 | grep -c kworker)" 28 30
}

interrupts_in_100_s()
{
	sleep 10
	before=$(awk '$1 == "intr" { print $2 }' /proc/stat)
	sleep 100
	awk -v before="$before" '$1 == "intr" { print $2 - before }' /proc/stat
}

# The default period is 500 ms. The kernel's own timers vary a little.
an_idle_cpu_wakes_once_a_period()
{
	# On Linux 7, the kernel's own count varies by some hundreds between runs.
	kernel_before 7 0 || skip "this kernel's own wake-ups hide the module's"
	without=$(interrupts_in_100_s)
	load_module
	assert_range "$(($(interrupts_in_100_s) - without))" 100 300
}

# The timer wheel alone would be seconds late.
a_long_period_ends_on_time()
{
	load_module evdelay=100s evlist=none
	sleep 101
	assert_range "$(calc "($(column "$proc/history" interval_s) - 100) / $tick_s")" -2 2
}

a_stall_is_counted_as_missed()
{
	load_meddle
	load_module evdelay=1 evlist=none evbuffer=1M
	sleep 0.2
	echo 50000 >"$meddle/stall_us"
	sleep 0.2
	assert_range "$(tally missed)" 48 50
	assert_eq "$(grep -c ',missed,' "$proc/history")" 1
	assert_near "$(awk -F, '/,missed,/ { print $4 }' "$proc/history")" 5e7 3 cycles
}

a_late_sample_is_no_whole_period()
{
	load_meddle
	forget_log
	load_module evdelay=2s evlist=none evdebug=1
	sleep 3.5
	assert_near "$(figure PMU.CCNT)" 31250000 1
	echo 1500000 >"$meddle/stall_us"
	sleep 0.1
	assert_eq "$(figure PMU.CCNT)" n/a "of 3 s"
	sleep 1.5
	assert_eq "$(figure PMU.CCNT)" n/a "of 1 s"
	sleep 2
	assert_near "$(figure PMU.CCNT)" 31250000 1
	assert_eq "$(log_lines | cut -f 2 | sed 's/^[0-9]*$/N/' | xargs)" "N n/a n/a N"
}

# The stop comes at about the time of the last deadline, on either side of it.
a_stop_at_a_deadline_misses_nothing()
{
	load_module evlist=none
	for ms in 996 998 999 1000 1000 1000 1001 1002 1004; do
		run peemu stat -I 100 --duration "${ms}ms"
		assert_match "$out$err" ' 1[01] samples, 0 missed'
	done
}

# slowdown TOOLS: of a fixed loop, in percent, beside that many 50 us samplers.
slowdown()
{
	alone=$(./spin 200)
	load_module evdelay=50us evlist=8,8,8,8
	for _ in $(seq "$1"); do
		sleep 0.003
		peemu record -I 50us -o /dev/null 2>/dev/null &
	done
	wait_for status_has "^tools: $1"
	# A recorder's own work is not the samplers'.
	killall -q -STOP peemu || :
	sleep 0.2
	loaded=$(./spin 200)
	cat "$proc/status" >"$tmp/status"
	killall -q -KILL peemu || :
	wait
	calc "100 * ($loaded - $alone) / $loaded"
}

one_fast_sampler_is_left_alone()
{
	assert_range "$(slowdown 0)" 1 10
	grep -q '^missed: 0' "$tmp/status"
}

all_samplers_keep_to_a_quarter()
{
	assert_range "$(slowdown 12)" 5 25
	refute grep -q '^missed: 0' "$tmp/status"
}

check "a long period does not drift" no_drift 101 "delayed work"
check "the hrtimer does not drift" no_drift 3 hrtimer
check_each the_work_samples_a_busy_cpu an_idle_cpu_wakes_once_a_period \
	a_long_period_ends_on_time a_stall_is_counted_as_missed \
	a_late_sample_is_no_whole_period a_stop_at_a_deadline_misses_nothing \
	one_fast_sampler_is_left_alone all_samplers_keep_to_a_quarter
finish
