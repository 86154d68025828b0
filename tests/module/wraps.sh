#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A counter has 32 bits and here wraps every 4.3 s. Under --icount a busy CPU
# counts one cycle and one instruction each nanosecond.
. ./module.sh

sim=/sys/module/ddr_sim/parameters

a_minute_under_full_load_is_exact()
{
	need_cycles_twice
	ddr=0
	if [ -d "$sim" ]; then
		ddr=1
		echo '0 400000000 150000000' >"$sim/rate"
	fi
	load_module evdelay=60000 evlist=8,17 emifcnt="$ddr"
	./spin 61000
	cat "$proc/history" >"$tmp/history"
	ns=$(calc "$(column "$tmp/history" interval_s) * 1e9")
	assert_near "$ns" 6e10 0.02 period
	# A lost wrap would be 7%.
	assert_near "$(figure 'PMU.counter[0]')" "$ns" 0.02 instructions
	assert_near "$(figure 'PMU.counter[1]')" "$ns" 0.0001 "cycles by event"
	assert_near "$(calc "$(figure PMU.CCNT) * 64")" "$ns" 0.0001 cycles
	assert_eq "$(figure PMU.overflow)" 0
	[ "$ddr" = 1 ] || return 0

	seconds=$(column "$tmp/history" interval_s ddr)
	assert_near "$(figure EMIF.readcount)" "$seconds * 401e6" 0.0001 reads
	assert_near "$(figure EMIF.writecount)" "$seconds * 151e6" 0.0001 writes
	echo '0 3000000 1000000' >"$sim/rate"
}

# stall SECONDS: with interrupts off, inside a period of 20 s.
stall()
{
	load_meddle
	load_module evdelay=20s evlist=8,0
	./spin 1000
	echo "${1}000000" >"$meddle/stall_us"
	sleep $((20 - $1))
}

a_stall_shorter_than_a_wrap_loses_nothing()
{
	stall 3
	assert_eq "$(figure PMU.overflow)" 0
	assert_near "$(figure 'PMU.counter[0]')" 4e9 2
}

a_lost_wrap_is_flagged()
{
	stall 10
	assert_eq "$(figure PMU.overflow)" $((1 << 31 | 1))
	assert_eq "$(figure 'PMU.counter[0]') $(figure PMU.CCNT)" "n/a n/a"
	assert_eq "$(figure 'PMU.counter[1]')" 0 "the event that never happens"
	grep -q ',overflow,' "$proc/history"
	sleep 20
	assert_eq "$(figure PMU.overflow)" 0 "in the next period"
}

check_each a_minute_under_full_load_is_exact \
	a_stall_shorter_than_a_wrap_loses_nothing a_lost_wrap_is_flagged
finish
