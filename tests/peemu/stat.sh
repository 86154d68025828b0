#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu stat on a8-emif with --icount: 1000 MHz, and 96 MB/s in the model.
. ./lib.sh
. ./helpers.sh

columns_are_as_documented()
{
	load_module emifcnt=1 evlist=8,0
	run peemu stat -n 3 --format csv
	assert_status 0
	assert_eq "$(echo "$out" | head -n 1)" \
		time_s,interval_s,cpu,cycles,instructions,sw_incr,ddr_reads,ddr_writes,ddr_cycles,mhz,ipc,ddr_read_mb_s,ddr_write_mb_s,ddr_mb_s,flags
	assert_eq "$(echo "$out" | grep -c ',all,.*,9[56]...,ddr_estimate$')" 3
	assert_near "$(echo "$out" | tail -n 1 | cut -d, -f1)" 1.5 2 "the module's period"
	run peemu stat -n 1 -I 10
	assert_match "$out" ' all .* ~9[56]...  ddr_estimate$'
	assert_match "$out" '^ddr_mb_s +~9[56].* estimated at 16 bytes'
	peemu set emifbytes=32
	run peemu stat -n 1 -I 100 -o "$tmp/rows.JSON"
	assert_eq "$out" ""
	assert_match "$(cat "$tmp/rows.JSON")" \
		'^\{"time_s":0\.[0-9]{9},"interval_s":[0-9.]+,"cpu":"all",.*"ddr_mb_s":19[12]\...,"flags":""\}$'
}

rates_do_not_depend_on_the_period()
{
	load_module emifcnt=1
	for period in 100us 1ms 1s; do
		peemu stat -I "$period" -n 6 --rates -o "$tmp/rows.csv"
		for mb_s in $(column "$tmp/rows.csv" ddr_mb_s | tail -n 5); do
			assert_near "$mb_s" 96 1 "MB/s at $period"
		done
		assert_near "$(column "$tmp/rows.csv" cycles_per_s | tail -n 1)" 1e9 1 "cycles at $period"
	done
}

rows_add_up_to_the_totals_at_ctrl_c()
{
	load_module emifcnt=1 evlist=8
	background peemu stat -I 1ms --format csv
	wait_for has_lines "$tmp/bg.out" 200
	kill -INT "$pid"
	collect
	assert_status 0
	for name in cycles instructions ddr_reads; do
		assert_eq "$(column "$tmp/bg.out" "$name" | sum)" "$(total "$err" "$name")" "$name"
	done
	assert_eq "$(($(wc -l <"$tmp/bg.out") - 1))" "$(total_of "$err" samples)"
	assert_match "$(tail -n 1 "$tmp/bg.out")" last
}

no_period_is_skipped_or_repeated()
{
	load_module
	peemu stat -I 1ms --duration 0.5 -o "$tmp/rows.csv"
	assert_eq "$(column "$tmp/rows.csv" time_s | awk '{ printf "%d\n", $1 * 1000 + 0.5 }')" "$(seq 500)"
}

a_stopped_reader_loses_no_counts()
{
	load_module emifcnt=1
	background peemu stat -I 1ms --buffer 16K --duration 3 --format csv
	wait_for has_lines "$tmp/bg.out" 10
	kill -STOP "$pid"
	sleep 1
	kill -CONT "$pid"
	collect
	assert_range "$(total_of "$err" lost)" 700 1000
	assert_match "$err" "warning: $(total_of "$err" lost) samples were lost"
	assert_match "$out" "lost=$(total_of "$err" lost)"
	assert_eq "$(all_periods "$err")" 3000
	assert_near "$(column "$tmp/bg.out" ddr_reads | sum)" 12000000 0.01
	assert_near "$(total "$err" cycles)" 3e9 0.01
}

one_master_is_not_the_total()
{
	load_module emifcnt=1 emiflist=reads@0x18,writes
	peemu stat -I 100 -n 1 -o "$tmp/rows.csv"
	assert_near "$(column "$tmp/rows.csv" ddr_read_mb_s@0x18)" 16 1
	assert_no_match "$(head -n 1 "$tmp/rows.csv")" 'ddr_mb_s|ddr_reads,|ddr_read_mb_s,'
	peemu set emiflist=busy,reads
	peemu stat -I 100 -n 1 -o "$tmp/rows.csv"
	assert_near "$(column "$tmp/rows.csv" ddr_util_pct)" 12 1
}

a_ddr_that_stops_counting_has_no_total()
{
	load_module emifcnt=1
	run peemu stat -a -I 1h -- sh -c 'sleep 0.2; peemu set emifcnt=0; sleep 0.2'
	assert_eq "$(total "$err" ddr_reads)" n/a
	assert_match "$err" '^ddr_mb_s +(~9[56]|n/a)'
	assert_near "$(total "$err" mhz)" 1000 1
}

the_ddr_is_always_the_boards()
{
	load_module emifcnt=1
	run peemu stat sleep 0.5
	assert_match "$err" "^ddr_mb_s +~9[56].* the whole board's; estimated"
	assert_range "$(total "$err" cycles)" 1e5 5e7
	run peemu stat --format csv sleep 0.1
	assert_match "$out" 'ddr_board$'
	run peemu stat -x, sleep 0.1
	assert_match "$err" ',ddr_reads,.*,ddr_board$'
}

says_how_to_turn_the_ddr_on()
{
	load_module
	run peemu stat -I 1 -n 1
	assert_match "$err" 'peemu set emifcnt=1'
	assert_no_match "$out" ddr_
}

borrows_counters_and_gives_them_back()
{
	load_module evdelay=100 evlist=8,8,8,8
	background peemu stat -I 100 -e SW_INCR --format csv
	wait_for has_lines "$tmp/bg.out" 4
	assert_match "$(cat "$tmp/bg.err")" "1 of the module's counters is borrowed"
	assert_eq "$(grep -c n/a /proc/peemuperf)" 1
	kill -KILL "$pid"
	collect
	sleep 0.3
	assert_eq "$(grep -c '^PMU.counter.*= [1-9]' /proc/peemuperf)" 4
	assert_eq "$(peemu set evdelay)" evdelay=100
}

the_modules_refusals_come_in_words()
{
	load_module
	echo precious >"$tmp/kept"
	run peemu stat -n 1 -e 1,2,3,4,5,6,7,8 -e 1,2,3,4,5,6,7,8 -o "$tmp/kept"
	assert_status 1
	assert_match "$err" 'too many events: give at most 15'
	run peemu stat -e instructionz -o "$tmp/kept"
	assert_match "$err" instructions
	assert_match "$err" 'no event is named instructionz; did you mean instructions\?$'
	run peemu stat -C 7 -o "$tmp/kept"
	assert_status 1
	assert_eq "$(cat "$tmp/kept")" precious
	run su user -c 'peemu stat -n 1'
	assert_status 1
	assert_match "$err" root
}

a_command_keeps_its_status_and_output()
{
	load_module
	run peemu stat -I 100 -o "$tmp/rows.csv" -- sh -c 'echo chatter; sleep 0.35; exit 3'
	assert_status 3
	assert_eq "$out" chatter
	assert_eq "$(column "$tmp/rows.csv" cpu | xargs)" "all all all all"
	run peemu stat --format csv -- echo chatter
	assert_no_match "$out" chatter
	assert_match "$err" chatter
	run peemu stat -I 10 -n 2 -- sleep 600
	assert_status 0
	refute pidof sleep
}

a_closed_or_full_output_ends_it()
{
	load_module
	run sh -c "{ peemu stat -I 10; echo \$? >$tmp/status; } | head -n 2"
	assert_eq "$(cat "$tmp/status")" 0
	assert_no_match "$err" pipe
	run peemu stat -o /dev/full
	assert_status 1
	assert_match "$err" 'cannot write /dev/full: No space'
}

a_tasks_name_stays_text()
{
	load_module
	# shellcheck disable=SC2016
	peemu stat -I 1 -n 30 --tasks -o "$tmp/rows.csv" -- \
		sh -c 'printf "=1+\033[2J" >/proc/$$/comm; while :; do :; done'
	assert_match "$(cat "$tmp/rows.csv")" ",\"'=1\\+.x1b\\[2J\"\$"
}

a_missing_node_is_told_from_a_missing_module()
{
	load_module
	mv /dev/peemuperf /dev/peemuperf.moved
	run peemu stat
	mv /dev/peemuperf.moved /dev/peemuperf
	assert_status 1
	assert_match "$err" mknod
}

the_shell_monitor()
{
	load_module evdelay=100 evlist=8 emifcnt=1
	./monitor.sh 0.2 | head -n 3 >"$tmp/table"
	assert_eq "$(head -n 1 "$tmp/table" | xargs)" \
		"PMU.counter[0] PMU.overflow PMU.CCNT EMIF.readcount EMIF.writecount"
	assert_near "$(awk 'NR == 3 { print $3 * 64 }' "$tmp/table")" 1e8 10
	assert_range "$(wc -l <monitor.sh)" 1 10
	unload_module
	run ./monitor.sh
	assert_status 1
	assert_match "$err" insmod
}

check_each columns_are_as_documented rates_do_not_depend_on_the_period \
	rows_add_up_to_the_totals_at_ctrl_c no_period_is_skipped_or_repeated \
	a_stopped_reader_loses_no_counts one_master_is_not_the_total \
	a_ddr_that_stops_counting_has_no_total says_how_to_turn_the_ddr_on \
	the_ddr_is_always_the_boards borrows_counters_and_gives_them_back \
	the_modules_refusals_come_in_words a_command_keeps_its_status_and_output \
	a_closed_or_full_output_ends_it a_tasks_name_stays_text \
	a_missing_node_is_told_from_a_missing_module the_shell_monitor
finish
