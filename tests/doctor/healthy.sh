#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor on two Cortex-A53s that work.
. ./lib.sh

paranoid=/proc/sys/kernel/perf_event_paranoid
paranoia=$(cat $paranoid)

teardown()
{
	unload_module
	echo "$paranoia" >"$paranoid"
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

# passes CPUS
passes()
{
	assert_status 0
	assert_eq "$(echo "$out" | grep -c '^CPU .: Cortex-A53 r0p4')" "$1"
	assert_eq "$(echo "$out" | grep -c '^  ok    6 of 6 event counters')" "$1"
	assert_eq "$(echo "$out" | grep -c '^  ok    instructions: ')" "$1"
	assert_eq "$err" ''
}

passes_before_the_module_is_loaded()
{
	run peemu doctor
	passes 2
	assert_eq "$(echo "$out" | awk '/^kernel:/ { print $2 }')" "$(uname -r)"
	assert_match "$out" '^module:  not loaded'
	assert_match "$out" 'cycles: .* (9[5-9].|10[0-4].) MHz'
	assert_match "$out" 'does not implement l1d_cache, '
}

borrows_the_modules_counters_and_gives_them_back()
{
	load_module evdelay=100 evlist=0,0,0,0,0,8
	run peemu doctor
	passes 2
	assert_match "$out" '^module:  loaded, evdelay=100 evlist=0,0,0,0,0,8 '
	sleep 0.3
	assert_no_match "$(cat /proc/peemuperf)" n/a
}

tests_cpus_that_the_module_leaves_alone()
{
	load_module evlist=off evcpus=0
	run peemu doctor
	passes 2
}

other_work_is_no_fault()
{
	load_module
	taskset 1 sh -c 'while :; do :; done' &
	run peemu doctor -C 0
	kill $!
	passes 1
}

an_offline_cpu_is_skipped()
{
	echo 0 >/sys/devices/system/cpu/cpu1/online
	run peemu doctor
	passes 1
	assert_match "$out" 'skip  it is offline'
	run peemu doctor -C 1
	assert_status 1
	assert_match "$err" 'nothing could be tested'
}

a_user_whom_perf_refuses_is_told_so()
{
	need_paranoid_3
	echo 3 >"$paranoid"
	run su user -c 'peemu doctor'
	assert_status 1
	assert_match "$out" 'cause: .*perf_event_paranoid is 3'
	assert_match "$out" 'remedy: run peemu doctor as root'
}

a_held_counter_is_neither_passed_nor_failed()
{
	echo 2 >"$paranoid"
	load_module evlist=8,8,8,8
	run su user -c 'peemu doctor -C 0'
	assert_status 0
	assert_match "$out" 'testing through perf: .*needs root'
	assert_match "$out" 'ok    2 of 6 event counters'
	assert_match "$out" 'skip  4 of 6 event counters: perf or another tool holds'
	assert_match "$(peemu lend -- su user -c 'peemu doctor -C 0')" 'ok    6 of 6 event counters'
}

refuses_bad_usage()
{
	for arguments in '-C x' '-C 9' --nothing now; do
		# shellcheck disable=SC2086 # the words are arguments
		run peemu doctor $arguments
		assert_status 2
	done
}

check_each passes_before_the_module_is_loaded \
	borrows_the_modules_counters_and_gives_them_back \
	tests_cpus_that_the_module_leaves_alone other_work_is_no_fault \
	an_offline_cpu_is_skipped a_user_whom_perf_refuses_is_told_so \
	a_held_counter_is_neither_passed_nor_failed refuses_bad_usage
finish
