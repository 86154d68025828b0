#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Tracing past its limits, and with a program or a recorder that goes wrong.
. ./lib.sh
. ./views.sh

# These sleep for over 10 s, so they run beside the rest.
for scene in waits_in_vain suspended; do
	timeout -s KILL 60 peemu record --functions -o "$tmp/$scene" -- \
		./subject-mishaps "$scene" 100000 2>"$tmp/$scene.err" &
done

counts_the_threads_past_the_limit()
{
	trace --call-buffer 64K -- ./subject-mishaps crowds 4100
	assert_status 0
	assert_match "$err" ' 5 threads were not recorded: the limit is 4096'
	assert_calls member 4095
}

runs_on_with_no_memory_for_a_deeper_stack()
{
	trace -- ./subject-mishaps runs_out 3000
	assert_status 0
	assert_match "$err" 'deepest calls are missing'
	assert_calls after 1
}

keeps_2048_calls_of_a_handler_in_a_hook()
{
	clean -- ./subject-mishaps interrupts 2048
	assert_calls leaf 2048
	trace -- ./subject-mishaps interrupts 2148
	assert_match "$err" 'warning: 200 entries'
	assert_calls leaf 2048
}

does_not_hang_a_child_on_the_loaders_lock()
{
	clean -- ./subject-mishaps forks_beside_the_loader 10
	assert_stack "main;forks_beside_the_loader;calls;twice 10"
}

ends_a_function_at_its_exec()
{
	LD_PRELOAD=./slow-mmap.so clean -- ./subject-mishaps execs_at_once
	assert_calls replaced 1
	assert_range "$(cell functions replaced self_off_ns)" 0 1e9
}

spares_a_programs_own_hooks()
{
	assert_eq "$(./own-hooks)" "1 0"
}

has_a_word_left_after_many_warnings()
{
	trace -- ./subject-mishaps complains 100
	assert_eq "$(echo "$err" | grep -c trouble)" 8
	assert_match "$err" '1 thread was not recorded'
}

makes_a_readable_recording_whatever_is_overwritten()
{
	for seed in $(seq 100); do
		echo "seed $seed"
		timeout 60 peemu record --functions -o "$tmp/rec" -- \
			./subject-mishaps scribbles "$seed"
		timeout 60 peemu report "$tmp/rec" >/dev/null
	done
}

says_when_it_was_overwritten()
{
	trace -- ./subject-mishaps overruns 64
	assert_status 0
	assert_match "$err" "overwrote the tracer's memory"
}

gives_up_once_on_a_stopped_recorder()
{
	rec=$tmp/waits_in_vain
	assert_match "$(cat "$rec.err")" 'were lost; the recorder was stopped'
	assert_match "$(cat "$rec.err")" 'threads waited 10[.0-9]* s'
	assert_calls waits_in_vain 1
}

loses_nothing_to_ctrl_z()
{
	rec=$tmp/suspended
	assert_no_match "$(cat "$rec.err")" warning
	assert_calls leaf 200000
}

check_each counts_the_threads_past_the_limit \
	runs_on_with_no_memory_for_a_deeper_stack \
	keeps_2048_calls_of_a_handler_in_a_hook \
	does_not_hang_a_child_on_the_loaders_lock ends_a_function_at_its_exec \
	spares_a_programs_own_hooks has_a_word_left_after_many_warnings \
	makes_a_readable_recording_whatever_is_overwritten says_when_it_was_overwritten
wait
check_each gives_up_once_on_a_stopped_recorder loses_nothing_to_ctrl_z
finish
