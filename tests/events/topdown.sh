#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -e topdown on the emulated boards, whose stall events stay at zero.
. ./lib.sh

dead_events_give_no_shares()
{
	run peemu stat -e topdown -- sleep 0.01
	assert_status 0
	assert_match "$err" '^stall_neon_mrc +0 '
	assert_match "$err" '^stall_frontend_pct +n/a +no stall event moved'
	assert_no_match "$err" '_pct +[0-9]'
}

the_same_with_the_module()
{
	load_module
	dead_events_give_no_shares
}

a_core_with_no_stall_events_refuses()
{
	load_module
	run peemu stat -e topdown -- true
	[ "$status" != 0 ]
	assert_match "$err" 'this core has no event of the set topdown'
}

if [ "$PEEMU_BOARD" = a8 ]; then
	check_each dead_events_give_no_shares the_same_with_the_module
else
	check_each a_core_with_no_stall_events_refuses
fi
finish
