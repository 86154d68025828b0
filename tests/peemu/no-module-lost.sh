#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Counting through perf while the kernel drops records, on a53 with --icount.
. ./lib.sh
. ./helpers.sh
. ./no-module-helpers.sh

# It stops peemu, so that the kernel's ring fills. The last thread comes after that.
cat >"$tmp/flood" <<EOF
kill -STOP \$PPID
$PWD/work forks 100 0
$spin 300
kill -CONT \$PPID
sleep 0.7
$spin 200
EOF
chmod 644 "$tmp/flood"
stat="peemu stat -e instructions,task-clock,cs"
flood="--buffer 4K -- sh $tmp/flood"
warning='perf dropped records'

a_total_needs_no_records()
{
	as_user 1 "$stat -- sh $tmp/flood"
	assert_no_match "$err" "$warning"
	whole=$err
	as_user 1 "$stat $flood"
	assert_match "$err" "$warning"
	assert_no_match "$err" '~'
	assert_near "$(total "$err" instructions)" "$(total "$whole" instructions)" 0.5
	assert_near "$(total "$err" task-clock)" "$(total "$whole" task-clock)" 0.5
	assert_near "$(total "$err" context-switches)" "$(total "$whole" context-switches)" 20
}

switches_that_only_records_tell_of_are_not_a_number()
{
	as_user 2 "$stat $flood"
	assert_match "$err" "^context-switches +n/a +n/a +$warning"
	assert_near "$(total "$err" instructions:u)" 5e8 0.5
	assert_range "$(total "$err" task-clock)" 500 550
}

shares_add_up_with_the_unknown_row()
{
	as_user 1 "$stat --per-thread --format csv $flood"
	assert_range "$(cell '[unknown]' instructions)" 3e8 3.5e8
	assert_near "$(cell spin200 instructions)" 2e8 1
	assert_match "$(cell spin200 flags)" flood
	echo "$out" >"$tmp/all.csv"
	assert_eq "$(column "$tmp/all.csv" instructions | sum)" "$(total "$err" instructions)"
}

a_total_from_the_boards_switches_is_not_a_number()
{
	# shellcheck disable=SC2086 # lists of words
	run $stat --per-thread --format csv $flood
	for name in instructions task-clock context-switches; do
		assert_match "$err" "^$name +n/a"
	done
	assert_no_match "$err" 'the totals have them'
	assert_near "$(cell spin200 instructions)" 2e8 0.5
	assert_eq "$(cell spin300 instructions)" ""
}

the_board_keeps_its_events()
{
	# shellcheck disable=SC2086 # lists of words
	run $stat -a $flood
	assert_match "$err" "$warning"
	assert_range "$(total "$err" instructions)" 5e8 5.7e8
	assert_match "$err" '^context-switches +n/a'
}

a_run_that_ends_by_its_count_tells_of_the_loss()
{
	# shellcheck disable=SC2086 # lists of words
	run $stat -a -I 100 -n 2 $flood
	assert_match "$err" "warning: $warning"
	assert_match "$err" '^context-switches +n/a'
}

check_each a_total_needs_no_records switches_that_only_records_tell_of_are_not_a_number \
	shares_add_up_with_the_unknown_row a_total_from_the_boards_switches_is_not_a_number \
	the_board_keeps_its_events a_run_that_ends_by_its_count_tells_of_the_loss
finish
