#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. ./lib.sh

changes_and_shows()
{
	load_module evdelay=250
	run peemu set
	assert_match "$out" '^evdelay=250'
	assert_eq "$(echo "$out" | wc -l)" "$(find /sys/module/peemuperf/parameters -type f | wc -l)"
	run peemu set "$(printf ' EVDELAY = 1s\r')" evlist=instructions
	assert_status 0
	assert_eq "$out$err" ""
	assert_eq "$(cat /sys/module/peemuperf/parameters/evdelay)" 1s
	assert_eq "$(su user -c 'peemu set evlist evdelay' 2>&1 | xargs)" "evlist=instructions evdelay=1s"
}

a_refusal_changes_nothing_and_says_why()
{
	load_module
	before=$(peemu set)
	run peemu set evdelay=100 evlist=instructionz evbuffer=64K
	assert_status 1
	assert_match "$err" 'evlist=instructionz: .*instructions'
	assert_eq "$(peemu set)" "$before"
	run peemu set evdelay=
	assert_status 1
	run peemu set evdelay=100 evdelai=5
	assert_status 2
	assert_match "$err" "no parameter 'evdelai'.* evdelay,"
	run peemu set evdelay=100 evdelay=200
	assert_status 2
	run peemu set ../../printk/parameters/time=0
	assert_status 2
	run su user -c 'peemu set evdelay=100'
	assert_status 1
	assert_match "$err" 'only root'
	assert_eq "$(peemu set)" "$before"
}

the_order_does_not_matter()
{
	load_module evlist=none
	peemu set evtrigger=instructions:1000000 evlist=instructions
	peemu set evlist=none evtrigger=none
	assert_eq "$(peemu set evlist evtrigger | xargs)" "evlist=none evtrigger=none"
}

a_refusal_keeps_a_caught_event()
{
	load_module evdelay=10 evtrigger=cycles:1
	wait_for grep -q '^peemu_trigger_fired 1' /proc/driver/peemuperf/metrics
	run peemu set evtrigger=none evdelay=0
	assert_status 1
	grep -q '^peemu_trigger_fired 1' /proc/driver/peemuperf/metrics
}

check_each changes_and_shows a_refusal_changes_nothing_and_says_why \
	the_order_does_not_matter a_refusal_keeps_a_caught_event
finish
