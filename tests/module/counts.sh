#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The counts are right, and the same in every file.
. ./module.sh

on_cpu0()
{
	taskset 1 "$@"
}

# count_run COMMAND...: the instructions of CPU 0 while it runs.
count_run()
{
	before=$(total instructions)
	on_cpu0 "$@" >"$tmp/out"
	sleep 0.3
	calc "$(total instructions) - $before"
}

counts_a_known_loop()
{
	load_meddle
	load_module evlist=instructions evdelay=100 evcpus=0
	sleep 0.3
	assert_near "$(count_run sh -c "echo 20000 >$meddle/loop_millions")" 2e10 0.1
}

# A whole CPU's count holds the timer's ticks too, and on silicon other tasks.
counts_a_program()
{
	load_module evlist=instructions evdelay=100 evcpus=0
	sleep 0.3
	assert_range "$(count_run ./spin 5000)" 5e9 "5.$([ -n "${PEEMU_ICOUNT-}" ] && echo 02 || echo 15)e9"
}

periods_add_up_to_the_totals()
{
	load_module evlist=instructions evdelay="$1" evcpus=0 evbuffer=4M
	on_cpu0 ./spin 2000
	cat "$proc/metrics" >"$tmp/metrics"
	cat "$proc/history" >"$tmp/history"
	for event in cycles instructions; do
		# Some first part of the history ends at the very total.
		last=$(awk -v name="peemu_events_total{cpu=\"0\",event=\"$event\"}" \
			'$1 == name { print $2 }' "$tmp/metrics")
		column "$tmp/history" "$event" | awk -v last="$last" '
			{ sum += $1; gap = last - sum; if (gap >= 0) least = gap }
			END { print least }' >"$tmp/least"
		assert_eq "$(cat "$tmp/least")" 0 "$event left over"
	done
}

# Each read of one byte ends within a line, or just at its end.
the_history_is_the_same_in_reads_of_any_size()
{
	load_module evlist=instructions evdelay=10 evcpus=0
	sleep 0.2
	dd if="$proc/history" bs=1 of="$tmp/history"
	assert_range "$(wc -l <"$tmp/history")" 20 100 lines
	assert_eq "$(uniq -d "$tmp/history")" "" "repeated lines"
}

cycles_are_counted_twice_or_the_kernel_is_blamed()
{
	load_module evlist=cpu_cycles,instructions evdelay=100 evcpus=0
	sleep 0.3
	assert_range "$(total instructions)" 1 1e10
	if counts_cycles_once && status_has 'backend perf'; then
		status_has 'cpu_cycles: n/a, this kernel counts cycles on one counter only'
	else
		assert_range "$(total cpu_cycles)" 1 1e10
	fi
}

proc_and_log_show_the_period_of_the_history()
{
	forget_log
	load_module evlist=instructions,cycles evdelay=3000 evdebug=1 evcpus=0
	on_cpu0 ./spin 100
	wait_for status_has '^samples: 2'
	cat /proc/peemuperf >"$tmp/proc"
	cat "$proc/history" >"$tmp/history"
	cycles=$(column "$tmp/history" cycles | sed -n 2p)
	instructions=$(column "$tmp/history" instructions | sed -n 2p)
	wanted="$instructions $cycles 0 $((cycles / 64)) 0 0"
	assert_eq "$(cut -d ' ' -f 2 "$tmp/proc" | xargs)" "$wanted" /proc
	assert_eq "$(log_lines | sed -n 2p | tr '\t' ' ')" "$wanted" log
	assert_eq "$(log_lines | head -n 1 | cut -f 1)" \
		"$(column "$tmp/history" instructions | head -n 1)" "first line"
}

the_log_sums_fast_periods()
{
	load_module evlist=instructions evdelay=1 evcpus=0
	forget_log
	set_parameter evdebug 1
	took=$(on_cpu0 ./spin 3000)
	sleep 0.2
	set_parameter evdebug 0
	assert_range "$(log_lines | wc -l)" "$(calc "$took / 1.2e8")" "$(calc "$took / 1e8 + 3")"
	assert_near "$(log_lines | cut -f 1 | sum)" 3e9 3
	lines=$(log_lines | wc -l)
	sleep 0.5
	assert_eq "$(log_lines | wc -l)" "$lines" "lines after evdebug=0"
}

the_first_read_waits_two_seconds()
{
	load_module evdelay=1500 evlist=none
	assert_range "$(figure PMU.CCNT)" 1 1e10
	load_module evdelay=10s evlist=none
	start=$(cut -d ' ' -f 1 /proc/uptime)
	assert_eq "$(figure PMU.CCNT)" n/a
	assert_range "$(calc "$(cut -d ' ' -f 1 /proc/uptime) - $start")" 1.9 2.5
}

# The median over a steady load, in instructions a second.
median_rate()
{
	load_module evlist=instructions evdelay="$1" evcpus=0 evbuffer=8M
	on_cpu0 ./spin "$2" >/dev/null
	awk -F, 'NR > 1 { printf "%.0f\n", $5 / $2 }' "$proc/history" | sort -n >"$tmp/rates"
	sed -n "$((($(wc -l <"$tmp/rates") + 1) / 2))p" "$tmp/rates"
}

rates_do_not_depend_on_the_period()
{
	slow=$(median_rate 1s 5000)
	assert_near "$(median_rate 1ms 300)" "$slow" 1 "at 1 ms"
	assert_near "$(median_rate 100us 100)" "$slow" 1 "at 100 us"
}

the_peak_lasts_a_minute()
{
	load_module evlist=instructions evdelay=100 evcpus=0
	peak() { sed -n 's/^peemu_events_peak.*"instructions"} //p' "$proc/metrics"; }
	rate=$(calc "1e18 / $(on_cpu0 ./spin 1000)")
	sleep 58
	assert_near "$(peak)" "$rate" 3
	sleep 15
	assert_range "$(peak)" 1 "$(calc "$rate / 2")"
}

check "per-period values add up on delayed work" periods_add_up_to_the_totals 100
check "per-period values add up on the hrtimer" periods_add_up_to_the_totals 2
# That loop keeps interrupts off for longer than a real board should bear.
[ -z "${PEEMU_ICOUNT-}" ] || check_each counts_a_known_loop
check_each the_history_is_the_same_in_reads_of_any_size \
	cycles_are_counted_twice_or_the_kernel_is_blamed
check_each counts_a_program proc_and_log_show_the_period_of_the_history \
	the_log_sums_fast_periods the_first_read_waits_two_seconds \
	rates_do_not_depend_on_the_period the_peak_lasts_a_minute
finish
