#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Counting through perf on a9, whose events read zero. Only one CPU is online.
. ./lib.sh
. ./helpers.sh
. ./no-module-helpers.sh

reason='the counter fails on known work'

only_cycles_are_a_number()
{
	assert_status 0
	# The board's cycles go on while it waits for its timer, which is often late.
	assert_range "$(total "$err" cycles)" 2e8 1e9
	assert_match "$err" "^instructions +n/a +n/a +$reason"
	assert_match "$err" '^ipc +n/a'
	assert_match "$err" "n/a for instructions[a-z0-9_, ]*: $reason"
}

a_command_has_only_cycles()
{
	run peemu stat -- "$spin" 200
	only_cycles_are_a_number
	as_user 1 "peemu stat -- $spin 200"
	only_cycles_are_a_number
}

the_board_has_only_cycles()
{
	run peemu stat -a -- "$spin" 200
	only_cycles_are_a_number
}

a_recording_has_only_cycles()
{
	run peemu record -o "$tmp/dead.rec" -- "$spin" 200
	only_cycles_are_a_number
}

scripts_get_no_zero()
{
	run peemu stat -x, -e instructions -- "$spin" 200
	assert_match "$err" '^<not counted>,,instructions,'
	run peemu stat --per-thread --format csv -e instructions -- "$spin" 200
	assert_near "$(cell spin200 cycles)" 2e8 1
	assert_eq "$(cell spin200 instructions)" ""
}

check_each a_command_has_only_cycles the_board_has_only_cycles \
	a_recording_has_only_cycles scripts_get_no_zero
finish
