#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The trigger names the code behind a stall, and the history has program counters.
. ./module.sh

load_meddle
cp spin "$tmp/innocent"

arm_trigger()
{
	load_module evdelay=500us evlist=8 "evtrigger=${1:-late:1ms}" evbuffer=64K
	forget_log
}

fired()
{
	sed -n '1p; /,trigger/p' "$proc/history" >"$tmp/fired"
	column "$tmp/fired" "$1"
}

# The name of the kernel function that holds an address.
function_at()
{
	{
		grep ' [tT] [^$]' /proc/kallsyms
		echo "${1#0x} ~"
	} | sort | grep -B1 '~$' | awk 'NR == 1 { print $3 }'
}

names_a_system_call()
{
	arm_trigger
	sh -c "printf culprit >/proc/self/comm; echo 2000 >$meddle/stall_us"
	sleep 0.1
	assert_match "$(log)" 'in culprit\[[0-9]+\]: [0-9]+ ns late, in keep_interrupts_off \[meddle\];'
	assert_eq "$(fired task)" '"culprit"'
}

# blames_timer KIND FUNCTION
blames_timer()
{
	arm_trigger
	echo "$1" >"$meddle/slow_timer"
	"$tmp/innocent" 200 >/dev/null
	sleep 0.1
	assert_match "$(log)" "on CPU 0 in an interrupt: [12][0-9]{6} ns late, in $2 \\[meddle\\];"
	assert_eq "$(fired task)" '"[interrupt]"'
	assert_eq "$(fired pid)" ""
	assert_range "$(grep -c '"innocent"' "$proc/history")" 300 410 "the other samples"
}

names_a_timer_in_a_softirq()
{
	blames_timer softirq slow_timer
}

names_a_timer_that_is_called_with_interrupts_off()
{
	blames_timer irqsafe slow_timer
}

names_a_timer_in_a_hard_interrupt()
{
	blames_timer hrtimer slow_hrtimer
	assert_eq "$(function_at "$(fired pc)")" slow_hrtimer
}

an_earlier_handler_is_not_blamed()
{
	arm_trigger late:3ms
	echo hrtimer >"$meddle/slow_timer"
	sleep 0.1
	status_has armed
	sh -c "printf culprit >/proc/self/comm; echo 4000 >$meddle/stall_us"
	sleep 0.1
	assert_match "$(log)" 'in culprit.*, in keep_interrupts_off '
}

a_count_names_user_code()
{
	load_module evdelay=200 evlist=8 evtrigger=instructions:150000000
	forget_log
	"$tmp/innocent" 500 >/dev/null
	sleep 0.1
	assert_match "$(log)" 'in innocent\[[0-9]+\]: [0-9]+ in one period, in user code;'
}

only_the_hrtimer_gives_program_counters()
{
	load_module evdelay=10
	sleep 0.5
	cat "$proc/history" >"$tmp/history"
	assert_range "$(column "$tmp/history" pc | grep -Ec '^0x[0-9a-f]{4,16}$')" 49 55
	set_parameter evdelay 100
	sleep 0.5
	cat "$proc/history" >"$tmp/history"
	assert_eq "$(column "$tmp/history" pc | sort -u)" ""
}

check_each names_a_system_call names_a_timer_in_a_softirq \
	names_a_timer_that_is_called_with_interrupts_off \
	names_a_timer_in_a_hard_interrupt an_earlier_handler_is_not_blamed \
	a_count_names_user_code only_the_hrtimer_gives_program_counters
finish
