#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Function tracing and regions, from the program to the report, by time alone.
. ./lib.sh
. ./views.sh

counts_calls_in_16_bytes_each()
{
	clean -- ./subject calls 200000
	assert_stacks "main 1" "main;calls 1" "main;calls;twice 200000" \
		"main;calls;twice;leaf 400000"
	assert_range "$(wc -c <"$tmp/rec")" 9600000 9800000
}

takes_any_size_of_buffer()
{
	for size in 64K '100 kb' 16M; do
		clean --call-buffer "$size" -- ./subject calls 300000
		assert_calls leaf 600000
	done
}

charges_no_time_switched_out()
{
	clean -- ./subject sleeps 100
	assert_range "$(cell functions work self_ns)" 90e6 200e6 work
	assert_range "$(cell functions nap self_ns)" 0 50e6 nap
	assert_range "$(cell functions nap self_off_ns)" 250e6 1e11 asleep
}

keeps_inlined_calls_in_their_place()
{
	for subject in subject subject-clang; do
		clean -- "./$subject" inlines 7
		assert_stack "main;inlines;inlined;leaf 7"
		assert_stack "main;inlines;after 7"
	done
}

follows_deep_recursion()
{
	clean -- ./subject recursion 50000
	assert_calls descend 50000
	assert_calls leaf 1
}

keeps_threads_apart()
{
	clean --call-buffer 64K -- ./subject threads 20000
	assert_stacks "main 1" "main;threads 1" "worker 8" "worker;calls 8" \
		"worker;calls;twice 160000" "worker;calls;twice;leaf 320000"
	assert_eq "$(report --view functions --threads --format csv | grep -c 'worker.*,leaf,40000,')" 8
}

reuses_the_slots_of_ended_threads()
{
	clean -- ./subject churn 5000
	assert_stacks "main 1" "main;churn 1" "brief 5000" "brief;quitter 5000" \
		"brief;quitter;leaf 5000" "key_destructor 5000" "key_destructor;after 5000"
}

follows_fork()
{
	clean -- ./subject forks 10
	assert_calls main 1
	assert_stack "main;forks;calls;twice 10"
	assert_stack "main;forks;in_child;calls;twice 10"
	assert_stack "main;forks;after 1"
	clean -- ./subject vforks
	assert_stacks "main 1" "main;vforks 1" "main;vforks;after 1"
}

follows_exec()
{
	clean -- sh -c './subject execs 10; ./subject-static calls 5'
	assert_calls main 3
	assert_stack "main;execs;calls;twice 10"
	assert_stack "main;calls;twice 15"
}

survives_a_daemon_closing_its_descriptors()
{
	clean -- ./subject closes 10
	assert_eq "$out" ""
	assert_calls twice 100
}

names_plugins_that_share_an_address()
{
	clean -- ./subject plugins 10
	assert_eq "$(echo "$out" | sort -u | wc -l)" 1 addresses
	assert_plugins 10
}

follows_longjmp()
{
	for subject in subject subject-clang subject-static; do
		clean -- "./$subject" jumps 100
		assert_jumps 100
	done
}

# Without the linker's wrappers, only the stack pointer tells of a jump.
notices_a_jump_that_nobody_reports()
{
	clean -- ./subject-bare jumps 100
	assert_stack "main;jumps;jump_then;after 100"
	assert_stack "main;jumps;jump_then 200"
	assert_calls big_frame 100
}

follows_exceptions()
{
	for subject in throws throws-clang; do
		clean -- "./$subject"
		assert_throws
	done
}

loses_no_call_of_a_signal_handler()
{
	for scene in signals altstack; do
		clean -- ./subject "$scene" 200
		assert_storm "$out"
	done
	clean --depth 50 -- ./subject signals 200
	assert_storm "$out"
}

recovers_from_a_jump_out_of_a_hook()
{
	for subject in subject subject-bare; do
		clean -- "./$subject" timeouts 100
		assert_calls jumping_handler "$out"
		assert_stack "main;timeouts;after 1"
	done
}

keeps_errno()
{
	clean --call-buffer 64K -- ./subject keeps_errno 2000
}

keeps_everything_after_a_crash()
{
	trace -- ./subject crashes 1000
	assert_status 139
	assert_calls leaf 2000
}

keeps_everything_after_sigkill()
{
	trace -- ./subject killed 1000
	assert_status 137
	assert_calls leaf 2000
	assert_range "$(cell functions doomed self_ns)" 90e6 200e6 "time up to the kill"
}

counts_what_it_drops()
{
	trace --no-wait --call-buffer 64K -- ./subject floods 100000
	assert_status 0
	lost=$(echo "$err" | sed -n 's/.*warning: \([0-9]*\) entries.*/\1/p')
	kept=$(stacks 2>"$tmp/said" | awk '{ sum += $NF } END { print sum }')
	assert_match "$(cat "$tmp/said")" "$lost entries"

	# A call at either edge of a gap keeps one of its two events.
	assert_range $((2 * 300203 - lost - 2 * kept)) -8 8 "events unaccounted for"
	assert_range "$lost" 500000 600406
	assert_match "$(stacks)" '^main;floods;after [1-9]'
}

outlives_the_recorder()
{
	assert_eq "$(peemu record --functions -o "$tmp/rec" -- ./subject orphaned 1000000)" "done"
}

limits_depth()
{
	clean --depth 3 -- ./subject calls 1000
	assert_stacks "main 1" "main;calls 1" "main;calls;twice 1000"
	clean --depth 4 -- ./subject jumps 10
	assert_stacks "main 1" "main;jumps 1" "main;jumps;jump_then 20" \
		"main;jumps;jump_then;thrower 20" "main;jumps;jump_then;after 10" \
		"main;jumps;jump_then;big_frame 10"
}

turns_off_and_on()
{
	clean -- ./subject-linked switches 5
	assert_stacks "main 1" "main;switches 1" "main;switches;turns_off 5" \
		"main;switches;turns_on;leaf 5" "main;switches;after 5"
	clean --paused -- ./subject-linked starts_late
	assert_stacks "main;starts_late;turns_on;leaf 1"
	clean -- ./subject-linked switches_all
	assert_stacks "main 1" "main;switches_all 1" "bystander 1" "bystander;leaf 2"
}

gives_each_task_its_stack()
{
	clean -- ./subject-linked schedules 5
	assert_stacks "main 1" "main;schedules 1" "main;schedules;schedule 2" \
		"main;schedules;schedule;yield 20" "schedule 1" "schedule;yield 10" \
		"first_task 1" "first_task;leaf 15" "first_task;yield 15" \
		"second_task 1" "second_task;after 15" "second_task;yield 15"
}

records_regions()
{
	for option in --functions --no-wait; do
		run peemu record "$option" -o "$tmp/rec" -- ./subject-linked regions 10
		assert_status 0
		assert_match "$out" '^ +60 .* tile$'
		assert_eq "$(cell regions tile count)" 90
		assert_eq "$(cell regions frame count)" 30
		assert_eq "$(cell regions whole count)" 1
		assert_near "$(cell regions nap total_ns)" \
			"$(echo "$out" | awk '$NF == "nap" { print $2 }')" 1
	done
}

runs_alone()
{
	for scene in switches schedules regions jumps; do
		./subject-linked "$scene" 5
		./subject-static "$scene" 5
	done
	PEEMU_RECORDER=1:0:0 ./subject-linked regions
}

says_why_nothing_was_traced()
{
	trace -- true
	assert_status 0
	assert_match "$err" 'no call was traced: build .* -finstrument-functions'
	trace --paused -- ./subject calls
	assert_match "$err" 'no call was traced: .*peemu_trace_on'
}

refuses_bad_options()
{
	trace --depth 0 -- true
	assert_status 2
	assert_match "$err" "depth '0': give 1 to"
	trace --call-buffer 1K -- true
	assert_status 2
	assert_match "$err" '64K to 64M'
	trace -e cyclez -- true
	assert_status 1
	assert_match "$err" 'did you mean cycles'
}

works_from_a_folder_with_a_space()
{
	mkdir "$tmp/a b"
	tools=$(dirname "$(command -v peemu)")
	cp "$tools/peemu" "$tools/libpeemu-preload.so" "$tmp/a b"
	"$tmp/a b/peemu" record --functions -o "$tmp/rec" -- ./subject calls 3
	assert_calls leaf 6
}

# The seed also picks how many counters there are, and so each event's length.
matches_a_model_across_every_wrap()
{
	for seed in 0 1 2 3 14 15; do
		clean --call-buffer 64K -- ./model "$seed"
		assert_range "$(echo "$out" | wc -l)" 500 20000 "facts of seed $seed"
		for view in functions regions; do
			report --view "$view" --format csv | tr -d '\r' |
				awk -F, -v key="${view%s}" '
				NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
				{ for (column in at) print $at[key], column, $at[column] }'
		done >"$tmp/facts"
		assert_eq "$(echo "$out" | grep -Fvxf "$tmp/facts" | head)" "" "seed $seed"
	done
}

agrees_with_uftrace_on_bzip2()
{
	head -c 30000 "$TOP/COPYING" >"$tmp/text"
	clean -- ./bzip2 -k "$tmp/text"
	rm "$tmp/text.bz2"
	uftrace record --no-libcall --no-event -d "$tmp/uftrace" ./bzip2 -k "$tmp/text"
	uftrace report -d "$tmp/uftrace" -f call |
		awk '$1 ~ /^[0-9]+$/ { print $2, $1 }' | sort >"$tmp/theirs"
	report --view functions --format csv |
		awk -F, 'NR > 1 { print $2, $3 }' | sort >"$tmp/ours"
	diff "$tmp/theirs" "$tmp/ours"
	assert_range "$(wc -l <"$tmp/ours")" 40 200 functions
}

check_each counts_calls_in_16_bytes_each takes_any_size_of_buffer \
	charges_no_time_switched_out keeps_inlined_calls_in_their_place \
	follows_deep_recursion keeps_threads_apart \
	reuses_the_slots_of_ended_threads follows_fork follows_exec \
	survives_a_daemon_closing_its_descriptors \
	names_plugins_that_share_an_address follows_longjmp \
	notices_a_jump_that_nobody_reports follows_exceptions \
	loses_no_call_of_a_signal_handler recovers_from_a_jump_out_of_a_hook \
	keeps_errno keeps_everything_after_a_crash keeps_everything_after_sigkill \
	counts_what_it_drops outlives_the_recorder limits_depth turns_off_and_on \
	gives_each_task_its_stack records_regions runs_alone \
	says_why_nothing_was_traced refuses_bad_options \
	works_from_a_folder_with_a_space matches_a_model_across_every_wrap \
	agrees_with_uftrace_on_bzip2
finish
