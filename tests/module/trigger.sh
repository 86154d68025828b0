#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The flight recorder.
. ./module.sh

sim=/sys/module/ddr_sim/parameters
load_meddle

stall_2ms()
{
	sh -c "printf culprit >/proc/self/comm; echo 2000 >$meddle/stall_us"
}

fired()
{
	grep ,trigger "$proc/history"
}

catches_interrupts_off()
{
	load_module evdelay=500us evlist=8 evtrigger=late:1ms evbuffer=64K
	sleep 2
	status_has '^trigger: late:1ms, armed'
	forget_log
	stall_2ms
	sleep 2
	stall_2ms
	status_has 'fired on CPU 0, history held'
	assert_eq "$(log | wc -l)" 1
	assert_match "$(log)" '^evtrigger=late:1ms fired .* in culprit\[[0-9]+\]: [12][0-9]{6} ns late'
	assert_match "$(fired)" ',"culprit",'

	# 744 records of 88 bytes, with the event in their middle.
	cat "$proc/history" >"$tmp/held"
	assert_range "$(grep -n ,trigger "$tmp/held" | cut -d: -f1)" 357 387
	assert_eq "$(wc -l <"$tmp/held")" 744
	sleep 1
	cmp "$proc/history" "$tmp/held"
	assert_range "$(figure PMU.CCNT)" 7000 9000 "/proc meanwhile"
	grep -q '^peemu_trigger_fired 1' "$proc/metrics"
}

catches_a_ddr_burst()
{
	load_module evdelay=1 emifcnt=1 evtrigger=ddr_reads:50000
	sleep 1
	status_has armed
	echo '0x18 60000 0' >"$sim/burst"
	sleep 0.1
	assert_range "$(fired | cut -d, -f9)" 63900 64100
	assert_eq "$(fired | cut -d, -f3)" ddr
}

cpu_and_ddr_cover_the_same_time()
{
	load_module evdelay=1 emifcnt=1 evbuffer=16K
	sleep 1
	cat "$proc/history" >"$tmp/history"
	assert_range "$(column "$tmp/history" time_s | wc -l)" 140 150
	assert_eq "$(column "$tmp/history" time_s ddr | wc -l)" \
		"$(column "$tmp/history" time_s | wc -l)"
}

catches_a_count()
{
	load_module evdelay=200 evlist=instructions evtrigger=INST_RETIRED:150000000
	./spin 100
	sleep 1
	status_has armed
	./spin 500
	assert_match "$(fired)" ',"spin",'
}

a_late_sample_is_no_burst()
{
	load_module evdelay=1 emifcnt=1 evtrigger=ddr_reads:6000
	echo 20000 >"$meddle/stall_us"
	sleep 0.1
	status_has armed
}

a_change_keeps_what_was_caught()
{
	load_module evdelay=500us evtrigger=late:1ms
	stall_2ms
	sleep 0.1
	set_parameter evdelay 500
	set_parameter evlist none
	forget_log
	echo 600000 >"$meddle/stall_us"
	sleep 1
	assert_eq "$(log)" "" "a second firing"
	assert_match "$(fired)" ',"culprit",'
	set_parameter evtrigger late:1ms
	status_has armed
	refute fired
}

capture_can_rearm()
{
	load_module evdelay=500us evtrigger=late:1ms evbuffer=16K
	for _ in 1 2; do
		stall_2ms
		sleep 0.5
		assert_eq "$(fired | wc -l)" 1
		peemu capture --rearm -o "$tmp/caught"
		status_has armed
		refute fired
		assert_range "$(figure PMU.CCNT)" 7000 9000
		sleep 0.5
	done
}

first_and_a_trigger_exclude_each_other()
{
	load_module evtrigger=late:1ms
	refute set_parameter evkeep first
	status_has 'evtrigger needs evkeep=last'
}

check_each catches_interrupts_off catches_a_ddr_burst \
	cpu_and_ddr_cover_the_same_time catches_a_count \
	a_late_sample_is_no_burst a_change_keeps_what_was_caught \
	capture_can_rearm first_and_a_trigger_exclude_each_other
finish
