#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Counting through perf, on one CPU with --icount and --perf.
. ./lib.sh
. ./helpers.sh
. ./no-module-helpers.sh

# perf_count EVENT COMMAND...
perf_count()
{
	event=$1
	shift
	perf stat -x, -e "$event" -- "$@" 2>&1 | cut -d, -f1
}

cannot_count_user_mode()
{
	grep -q 'CPU part.*0xc08' /proc/cpuinfo
}

a_command_is_counted_as_perf_counts_it()
{
	background "$spin" 100000
	run peemu stat -e instructions -- sh -c "$spin 400 200; $spin 400"
	assert_near "$(total "$err" instructions)" 1e9 1
	assert_near "$(total "$err" instructions)" \
		"$(perf_count r08 sh -c "$spin 400 200; $spin 400")" 0.5
	assert_eq "$(echo "$err" | grep -c 'the module would add')" 1
	assert_no_match "$err" '~'
}

a_user_counts_a_command_at_level_1()
{
	background "$spin" 100000
	as_user 1 "peemu stat -e instructions -- $spin 600 400"
	assert_near "$(total "$err" instructions)" 1e9 1
	assert_near "$(total "$err" instructions)" "$(perf_count r08 "$spin" 600 400)" 0.5
	assert_no_match "$err" '~'
	as_user 1 "peemu stat -a -n 1"
	assert_status 1
	assert_match "$err" 'whole board needs root.*paranoid=0'
}

level_2_names_user_mode_or_refuses()
{
	as_user 2 "peemu stat -e instructions -- $spin 500"
	if cannot_count_user_mode; then
		assert_status 1
		assert_match "$err" 'cannot count user mode alone.*paranoid=1'
		return
	fi
	assert_near "$(total "$err" instructions:u)" 5e8 0.5
	assert_near "$(total "$err" instructions:u)" "$(perf_count r08:u "$spin" 500)" 0.5
	assert_near "$(total "$err" cycles:u)" 5e8 0.5
	assert_no_match "$err" '^(cycles|instructions) '
	as_user 2 "peemu stat -e instructions:k -- true"
	assert_status 1
	assert_match "$err" 'leave out :k'
}

level_3_gives_the_remedy()
{
	need_paranoid_3
	as_user 3 "peemu stat -- true"
	assert_status 1
	assert_match "$err" "paranoid is 3.*sysctl kernel.perf_event_paranoid=1"
	as_user 3 "peemu record -o $tmp/bare.rec -- true"
	assert_status 0
	assert_match "$err" 'no samples'
}

root_gets_exact_counts_for_each_thread()
{
	background "$spin" 100000
	run peemu stat --per-thread --format csv -e instructions -- "$spin" 600 300
	assert_near "$(cell spin600 instructions)" 6e8 0.5
	assert_near "$(cell spin300 instructions)" 3e8 0.5
	assert_no_match "$out" 'spin100000|sampled|flood'
}

a_user_gets_marked_shares_for_each_thread()
{
	as_user 1 "peemu stat --per-thread --format csv -e instructions -- $spin 600 300"
	assert_near "$(cell spin600 instructions)" 6e8 1
	assert_near "$(cell spin300 instructions)" 3e8 1
	assert_match "$(cell spin300 flags)" sampled
}

waiting_thread()
{
	grep -l "$1" /proc/"$!"/task/*/comm | cut -d/ -f5 | grep .
}

# Starts a process whose threads begin their work a second later.
start_waiting_process()
{
	rm -f "$tmp/go"
	su user -c "exec $spin -w $tmp/go 700 300" &
	wait_for waiting_thread spin300
	wait_for waiting_thread spin700
	process=$!
	thread=$(waiting_thread spin300)
	(sleep 1 && : >"$tmp/go") &
}

a_process_or_thread_is_counted_until_it_exits()
{
	start_waiting_process
	as_user 1 "peemu stat -e instructions -p $process -t $thread"
	assert_near "$(total "$out$err" instructions)" 1e9 1
	start_waiting_process
	as_user 1 "peemu stat -e instructions -t $thread"
	assert_near "$(total "$out$err" instructions)" 3e8 1
	as_user 1 "peemu stat -p 1"
	assert_status 1
	assert_match "$err" "another user's process"
	run peemu stat -p 99999
	assert_match "$err" 'no such process'
}

# count_a_cgroup MOUNT_OPTION...
count_a_cgroup()
{
	mkdir -p "$tmp/cg"
	mount "$@" none "$tmp/cg"
	# The kernel gives version 2 its perf_event controller along with the first other one.
	[ ! -e "$tmp/cg/cgroup.controllers" ] || echo +pids >"$tmp/cg/cgroup.subtree_control"
	mkdir -p "$tmp/cg/a/b"
	background "$spin" 100000
	run peemu stat -e instructions -G a -- \
		sh -c "echo 0 >$tmp/cg/a/b/cgroup.procs; exec $spin 800"
	rmdir "$tmp/cg/a/b" "$tmp/cg/a"
	umount "$tmp/cg"
}

a_cgroup_of_version_2_is_counted()
{
	count_a_cgroup -t cgroup2
	if kernel_before 4 11; then
		assert_match "$err" 'Version 2 needs Linux 4.11'
	else
		assert_near "$(total "$err" instructions)" 8e8 1
	fi
	run peemu stat -G nowhere
	assert_match "$err" 'no such cgroup'
}

a_cgroup_of_version_1_is_counted()
{
	count_a_cgroup -t cgroup -o perf_event
	assert_near "$(total "$err" instructions)" 8e8 1
}

no_wrap_is_missed()
{
	as_user 1 "peemu stat -I 20s -e instructions -- $spin 10000"
	assert_near "$(total "$err" instructions)" 1e10 0.5
}

an_event_with_no_counter_is_not_a_number()
{
	# perf's own cycles take the cycle counter, and the rest take all but one.
	events=cycles:D,r08:D,r08:D,r08:D
	cannot_count_user_mode || events=$events,r08:D,r08:D
	for scope in -e8 '-ae8'; do
		run perf stat -a -e "$events" -o /dev/null -- \
			peemu stat "$scope" -e 8,8 -- "$spin" 100
		assert_match "$err" '^instructions_3 +n/a.*another tool holds'
	done
}

# This is nearly all kernel work, and perf's own count of it varies by 5%.
many_short_processes_all_count()
{
	script='i=0; while [ $i -lt 100 ]; do /bin/true; i=$((i + 1)); done'
	# The first run of all also fills the kernel's caches.
	sh -c "$script"
	run peemu stat -e instructions -- sh -c "$script"
	assert_near "$(total "$err" instructions)" "$(perf_count r08 sh -c "$script")" 8
}

a_recorded_program_gets_the_counters_that_it_needs()
{
	need_cycles_twice
	run peemu record -e 8,8,8,8 -o "$tmp/own.rec" -- "$spin" -c cycles,8,8,8,8
	assert_status 0
	assert_near "$(echo "$out" | awk '$1 == "instructions_4" { print $3 }')" 1e8 2
	assert_match "$err" 'instructions_4 +n/a'
}

check_each a_recorded_program_gets_the_counters_that_it_needs \
	a_command_is_counted_as_perf_counts_it a_user_counts_a_command_at_level_1 \
	level_2_names_user_mode_or_refuses level_3_gives_the_remedy \
	root_gets_exact_counts_for_each_thread a_user_gets_marked_shares_for_each_thread \
	a_process_or_thread_is_counted_until_it_exits a_cgroup_of_version_2_is_counted \
	a_cgroup_of_version_1_is_counted no_wrap_is_missed \
	an_event_with_no_counter_is_not_a_number many_short_processes_all_count
finish
