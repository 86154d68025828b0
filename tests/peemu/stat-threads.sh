#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu stat for commands, processes, threads and cgroups, with --icount.
# shellcheck disable=SC2016
. ./lib.sh
. ./helpers.sh
. ./beside-perf.sh

busy()
{
	./work threads 1000000 &
	echo $! >>"$tmp/pids"
}

# of CSV KEY VALUE NAME: column NAME in the rows whose column KEY is VALUE.
of()
{
	awk -F, -v key="$2" -v value="$3" -v name="$4" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		$at[key] == value { print $at[name] }' "$1"
}

a_command_is_counted_alone()
{
	load_module evlist=sw_incr
	busy
	busy
	run peemu stat sh -c './work threads 100 200; ./work threads 700'
	assert_status 0
	assert_match "$err" "^Totals for 'sh' and its children over "
	assert_no_match "$err" 'time_s|~'
	assert_near "$(total "$err" ipc)" 1 0.1
	assert_near "$(total "$err" mhz)" 1000 0.1
	assert_range "$(total "$err" instructions)" 1e9 1.02e9
	assert_range "$(total "$err" task-clock)" 1000 1020
	assert_range "$(total "$err" context-switches)" 20 2000
	run peemu stat -a -e instructions ./work threads 100
	assert_match "$err" '^Totals for the whole board over '
	assert_range "$(total "$err" instructions)" 2.5e8 4e8
}

agrees_with_perf()
{
	load_module evlist=off
	busy
	like_perf 0.5 instructions ./work threads 300 700
	assert_near "$ours" 1e9 0.5
}

agrees_with_perf_over_many_processes()
{
	like_perf_over_processes 100
}

rows_add_up_for_a_command()
{
	load_module evlist=8
	busy
	run peemu stat -I 10 -o "$tmp/rows.csv" ./work threads 100 100
	assert_eq "$(head -n 1 "$tmp/rows.csv")" \
		time_s,interval_s,cpu,cycles,instructions,mhz,ipc,run_ns,switches,flags
	assert_eq "$(column "$tmp/rows.csv" instructions | sum)" "$(total "$err" instructions)"
	assert_eq "$(column "$tmp/rows.csv" switches | sum)" "$(total "$err" context-switches)"
	assert_near "$(total "$err" instructions)" 2e8 2
	assert_range "$(column "$tmp/rows.csv" run_ns | sort -n | tail -n 1)" 4e6 10.1e6
	assert_no_match "$(cat "$tmp/rows.csv")" 'flood|sampled'
}

each_process_and_thread_has_a_row()
{
	load_module evlist=8
	busy
	run peemu stat --per-thread -o "$tmp/threads.csv" ./work threads 100 300
	assert_eq "$(head -n 1 "$tmp/threads.csv")" \
		pid,process,tid,thread,run_ns,switches,cycles,instructions,mhz,ipc,flags
	assert_eq "$(column "$tmp/threads.csv" thread | xargs)" "t300 t100 work"
	assert_near "$(of "$tmp/threads.csv" thread t100 instructions)" 1e8 1
	assert_eq "$(column "$tmp/threads.csv" instructions | sum)" "$(total "$err" instructions)"
	run peemu stat -a --per-process -o "$tmp/all.csv" sleep 0.3
	assert_eq "$(column "$tmp/all.csv" cycles | sum)" "$(total "$err" cycles)"
	assert_eq "$(column "$tmp/all.csv" pid | grep -c '^$')" 0 "rows with no pid"
	assert_near "$(of "$tmp/all.csv" pid "$(cat "$tmp/pids")" run_ns)" 3e8 10
	run peemu stat --per-process -I 50 -n 3 -o "$tmp/timed.csv"
	assert_eq "$(of "$tmp/timed.csv" process work time_s | cut -c 1-4 | xargs)" "0.05 0.10 0.15"
	peemu stat --per-process -o "$tmp/many.csv" ./work forks 100 0
	assert_eq "$(column "$tmp/many.csv" pid | sort -u | wc -l)" 101
	assert_eq "$(stat -c %a "$tmp/all.csv")" 600
}

a_name_stays_text()
{
	load_module evlist=8
	rename='printf "=1|\033[2J" >/proc/$$/comm'
	run peemu stat --per-process sh -c "$rename"
	assert_match "$err" ' =1\|\\x1b\[2J '
	run peemu stat --per-process --format json sh -c "$rename"
	assert_match "$out" '"process":"=1\|\\u001b\[2J"'
	run peemu stat --per-process -x '|' sh -c 'printf "a|b" >/proc/$$/comm'
	assert_match "$err" '^[0-9]+\|"a\|b"\|[0-9]+\|'
}

# attached OPTION ID: counts the rest of the "work late" that reads the FIFO.
attached()
{
	peemu stat -e instructions -o "$tmp/totals" "$@" &
	wait_for test -e "$tmp/totals"
	echo >&4
	wait $!
	out=$(cat "$tmp/totals")
	rm "$tmp/totals" "$tmp/fifo"
}

start_late()
{
	mkfifo "$tmp/fifo"
	exec 4<>"$tmp/fifo"
	./work late 100 <&4 &
	late=$!
	wait_for sh -c "grep -q t100 /proc/$late/task/*/comm"
}

a_running_process_or_thread()
{
	load_module evlist=8
	busy
	start_late
	attached -p "$late"
	assert_match "$out" "^Totals for process $late over"
	assert_near "$(total "$out" instructions)" 3e8 1
	start_late
	attached -t "$late"
	assert_near "$(total "$out" instructions)" 2e8 1
}

a_cgroup()
{
	load_module evlist=8
	busy
	mkdir -p /sys/fs/cgroup
	mount -t cgroup2 none /sys/fs/cgroup
	mkdir /sys/fs/cgroup/job
	run peemu stat -G job sh -c \
		'./work threads 100; echo 0 >/sys/fs/cgroup/job/cgroup.procs; exec ./work threads 500'
	rmdir /sys/fs/cgroup/job
	umount /sys/fs/cgroup
	assert_match "$err" '^Totals for cgroup job over'
	assert_near "$(total "$err" instructions)" 5e8 2
}

# Three runs of 200, 400 and 600 million: the standard error is 28.87% of the mean.
repeats_give_mean_and_spread()
{
	load_module evlist=8
	echo 0 >"$tmp/n"
	grow="read n <$tmp/n; n=\$((n + 200)); echo \$n >$tmp/n; exec ./work threads \$n"
	run peemu stat -r 3 sh -c "$grow"
	assert_match "$err" "^Means of 3 runs for 'sh' and its children"
	assert_near "$(total "$err" instructions)" 4e8 2
	assert_near "$(total "$err" instructions 3)" 28.87 2
	assert_near "$(total "$err" elapsed)" 400 5
	run peemu stat -r 2 -x, sh -c 'grep SigIgn /proc/self/status; exit 3'
	assert_status 3
	assert_eq "$(echo "$out" | uniq -c | xargs)" "2 $(grep SigIgn /proc/self/status | xargs)"
	assert_match "$err" '^[0-9]+,,instructions,[0-9.]+%,[0-9]+,100.00,,,$'
	run peemu stat -r 1 --format json true
	assert_match "$out" '^\{"name":"ipc","mean":1.000,"spread_pct":null,'
}

user_and_kernel_mode()
{
	need_cycles_twice
	load_module evlist=off
	run peemu stat -x, -e instructions:u,cycles:u,instructions:k,instructions ./work threads 200
	if [ "$(uname -m)" != aarch64 ]; then
		# The Cortex-A8 cannot tell the modes apart.
		assert_status 1
		assert_match "$err" 'mode'
		return
	fi
	assert_near "$(field "$err" instructions:u)" 2e8 0.5
	assert_near $(($(field "$err" instructions:u) + $(field "$err" instructions:k))) \
		"$(field "$err" instructions)" 0.05
	assert_match "$err" '^,,,,,1\.000,ipc:u,$'
	assert_no_match "$err" 'ipc:k|task-clock'
}

events_that_need_no_counter()
{
	load_module evlist=off
	run peemu stat -x, -e Task_Clock ./work threads 200
	assert_no_match "$err" context-switches
	assert_match "$err" '^20[0-9]\.[0-9]{3},msec,task-clock,20[0-9]{7},100.00,,,$'
	run peemu stat -x, -e cs sh -c 'for i in 1 2 3 4 5; do usleep 1000; done'
	assert_range "$(field "$err" context-switches)" 10 40
}

a_flood_costs_names_and_no_counts()
{
	load_module evlist=8
	# The command stops peemu, so that nothing empties the buffer.
	run peemu stat --buffer 4K --per-process -o "$tmp/rows.csv" \
		sh -c 'kill -STOP $PPID; ./work forks 200 1000; kill -CONT $PPID'
	assert_match "$err" 'warning: some counts could not be given to a thread'
	assert_range "$(of "$tmp/rows.csv" process '[unknown]' instructions)" 1e8 1e9
	assert_eq "$(column "$tmp/rows.csv" flags | uniq)" flood
	assert_eq "$(column "$tmp/rows.csv" instructions | sum)" "$(total "$err" instructions)"
}

check_each a_command_is_counted_alone agrees_with_perf \
	agrees_with_perf_over_many_processes rows_add_up_for_a_command \
	each_process_and_thread_has_a_row a_name_stays_text \
	a_running_process_or_thread a_cgroup repeats_give_mean_and_spread \
	user_and_kernel_mode events_that_need_no_counter \
	a_flood_costs_names_and_no_counts
finish
