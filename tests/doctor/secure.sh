#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor on a Cortex-A9 whose events read zero, as on an i.MX6.
. ./lib.sh

# names_the_property FINDING
names_the_property()
{
	run peemu doctor
	assert_status 1
	assert_match "$out" 'ok    cycles: '
	assert_match "$out" "FAIL  $1"
	assert_match "$out" 'cause: cycles run while events do not'
	assert_match "$out" 'remedy: .*add secure-reg-access'
}

check 'names secure-reg-access' names_the_property \
	'all 3 events that were tried stay at 0'
load_module
check 'names it through the module too' names_the_property \
	"6 of 6 event counters: failed the module's own test"
finish
