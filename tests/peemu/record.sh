#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu record and capture on a8-emif with --icount. files.sh reads the files.
. ./lib.sh
. ./helpers.sh

size()
{
	stat -c %s "$1"
}

# The last part of a closed file is REC_END.
assert_closed()
{
	assert_eq "$(tail -c 16 "$1" | od -An -N8 -tx1 | xargs)" "5e a5 01 00 00 00 00 00" "the end of $1"
}

resident_kb()
{
	awk '$1 == "Rss:" { kb += $2 } END { print kb }' "/proc/$pid/smaps"
}

ten_seconds_at_100_us_ride_out_a_stall()
{
	load_module evlist=8,8,8,8
	background peemu record -I 100us --duration 10 -o "$tmp/f"
	recording_has_begun
	sleep 1
	early=$(resident_kb)
	kill -STOP "$pid"
	sleep 5
	kill -CONT "$pid"
	sleep 2
	assert_range "$(resident_kb)" "$early" $((early + 64)) "peak memory"
	collect
	assert_status 0
	assert_match "$err" ' 100000 samples, 0 missed, 0 lost'
	assert_near "$(total "$err" cycles)" 1e10 0.01
	assert_range "$(size "$tmp/f")" 4000000 6400000
	hourly=$(echo "$err" | sed -n 's/.*about \(.*\) GB an hour.*/\1e9/p')
	assert_range "$(calc "$(size "$tmp/f") * 360 / $hourly")" 0.5 1 "the share of the forecast"
}

a_stalled_pipe_costs_resolution_only()
{
	load_module emifcnt=1
	run sh -c "peemu record -I 1ms --buffer 16K --duration 5 -o - | { sleep 4; cat >$tmp/f; }"
	assert_range "$(total_of "$err" lost)" 1000 4000
	assert_eq "$(all_periods "$err")" 5000
	assert_near "$(total "$err" ddr_writes)" 1e7 0.01
	assert_closed "$tmp/f"
	assert_match "$err" 'a larger --buffer or a longer -I'
	for remedy in "-I 1ms --buffer 512K" "-I 50ms --buffer 16K"; do
		run sh -c "peemu record $remedy --duration 5 -o - | { sleep 4; cat >$tmp/f; }"
		assert_eq "$(total_of "$err" lost)" 0 "$remedy"
	done
}

# stalled_for MARKS: the recorder sleeps through them, and then gets one more.
stalled_for()
{
	background peemu record -o "$tmp/f"
	recording_has_begun
	kill -STOP "$pid"
	for n in $(seq "$1"); do echo "frame $n"; done >/proc/driver/peemuperf/mark
	kill -CONT "$pid"
	sleep 2
	echo end >/proc/driver/peemuperf/mark
	kill "$pid"
	collect
}

a_stall_keeps_a_mark_for_each_frame_or_says_so()
{
	load_module
	stalled_for 360
	assert_eq "$(strings "$tmp/f" | grep -c 'frame [0-9]')" 360
	assert_no_match "$err" marks
	stalled_for 600
	assert_match "$err" "warning: $((600 - $(strings "$tmp/f" | grep -c 'frame [0-9]'))) marks were lost"
}

closes_cleanly_on()
{
	load_module
	background peemu record -o "$tmp/f"
	recording_has_begun
	assert_match "$(cat "$tmp/bg.err")" 'every 10 ms'
	kill "-$1" "$pid"
	collect
	assert_status 0
	assert_match "$err" '^cycles +[0-9]'
	assert_closed "$tmp/f"
}

outlives_the_console_under_nohup()
{
	load_module
	background sh -c "trap '' HUP; exec peemu record --duration 1 -o $tmp/f"
	recording_has_begun
	kill -HUP "$pid"
	collect
	assert_eq "$(all_periods "$err")" 100
}

a_signal_reaches_the_command()
{
	load_module
	background peemu record -o "$tmp/f" -- \
		sh -c "trap 'exit 9' TERM; echo up; while sleep 0.1; do :; done"
	wait_for has_lines "$tmp/bg.out" 1
	kill "$pid"
	collect
	assert_status 9
	assert_closed "$tmp/f"
}

several_tools_leave_proc_alone()
{
	load_module evdelay=200
	background peemu record -I 1 -e instructions -o "$tmp/killed"
	recording_has_begun
	assert_match "$(cat "$tmp/bg.err")" borrowed
	run peemu record -I 7 --duration 700ms -o "$tmp/f"
	assert_eq "$(all_periods "$err")" 100
	assert_near "$(sed -n 's/PMU.CCNT= //p' /proc/peemuperf)" "2e8 / 64" 6
	kill -KILL "$pid"
	collect
	sleep 0.5
	assert_eq "$(grep -c '^PMU.counter.*= [0-9]' /proc/peemuperf)" 4
	assert_near "$(sed -n 's/PMU.CCNT= //p' /proc/peemuperf)" "2e8 / 64" 6
}

a_closed_stderr_is_not_the_recording()
{
	load_module
	peemu record --duration 30ms -o "$tmp/f" 2>&-
	refute grep -q sampling "$tmp/f"
	assert_closed "$tmp/f"
	peemu stat -I 1 -n 2 -o "$tmp/rows.csv" <&- >&- 2>&-
	assert_eq "$(column "$tmp/rows.csv" cpu | xargs)" "all all"
}

an_old_file_is_kept()
{
	load_module
	echo precious >"$tmp/kept"
	run peemu record -e nonsense -o "$tmp/kept"
	assert_status 1
	assert_eq "$(cat "$tmp/kept")" precious
	peemu record --duration 20ms -o "$tmp/kept"
	assert_eq "$(cat "$tmp/kept.old")" precious
}

short_memory_shrinks_only_the_default_buffer()
{
	load_module evlist=8,8,8,8
	mkdir "$tmp/hog"
	mount -t tmpfs -o size=100% hog "$tmp/hog"
	fallocate -l $(($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) - 30000))K "$tmp/hog/file"
	run peemu record -I 50us --duration 10ms --buffer 16M -o "$tmp/none"
	refused=$err
	run peemu record -I 50us --duration 10ms -o "$tmp/f"
	umount "$tmp/hog"
	assert_match "$refused" 'smaller --buffer'
	refute test -e "$tmp/none"
	assert_status 0
	assert_match "$err" 'memory is short'
}

a_full_disk_spares_the_command()
{
	load_module
	mkdir "$tmp/small"
	mount -t tmpfs -o size=32k small "$tmp/small"
	run peemu record -I 1 -o "$tmp/small/f" -- sh -c 'sleep 4; echo finished'
	umount "$tmp/small"
	assert_status 1
	assert_eq "$out" finished
	assert_eq "$(echo "$err" | grep -c 'No space left')" 1
}

writes_past_4_gb()
{
	load_module
	truncate -s 4294967000 "$tmp/large"
	peemu record -I 1 --duration 1 -o - >>"$tmp/large"
	assert_range "$(size "$tmp/large")" 4294980000 4295100000
	assert_closed "$tmp/large"
	peemu record --duration 10ms -o "$tmp/large"
	assert_range "$(size "$tmp/large.old")" 4294980000 4295100000
	rm "$tmp/large.old"
}

syncs_every_few_seconds()
{
	load_module
	trace=/sys/kernel/debug/tracing
	[ -d "$trace/events/syscalls" ] || skip "the kernel lacks CONFIG_FTRACE_SYSCALLS"
	: >"$trace/trace"
	echo 1 >"$trace/events/syscalls/sys_enter_fdatasync/enable"
	peemu record --duration 10 -o "$tmp/f"
	echo 0 >"$trace/events/syscalls/sys_enter_fdatasync/enable"
	assert_range "$(grep -c 'peemu.*fdatasync' "$trace/trace")" 3 6
}

has_fired()
{
	grep -q '^peemu_trigger_fired 1' /proc/driver/peemuperf/metrics
}

a_capture_says_what_a_full_history_lacks()
{
	# 4K hold 51 samples of cycles alone.
	load_module evdelay=20 evlist=none evbuffer=4K
	sleep 1
	run peemu capture -o "$tmp/f"
	assert_no_match "$err" full
	sleep 2
	run peemu capture -o "$tmp/f"
	assert_match "$err" 'has the last (0\.9[89]|1(\.0[0-9])?) s, and lacks the (1\.9[0-9]*|2(\.[0-2][0-9]*)?) s before'
	peemu set evkeep=first
	sleep 3
	run peemu capture -o "$tmp/f"
	assert_status 0
	assert_match "$err" 'full after (0\.9[89]|1(\.0[0-9])?) s, and lacks the (1\.9[0-9]*|2(\.[0-2][0-9]*)?) s since'
	for remedy in "evdelay=20 evbuffer=16K" "evdelay=100 evbuffer=4K"; do
		# shellcheck disable=SC2086
		load_module evlist=none $remedy
		sleep 3
		run peemu capture -o "$tmp/f"
		assert_no_match "$err" full
	done
}

rearms_only_once_the_file_is_safe()
{
	load_module evdelay=1 emifcnt=1 evbuffer=16K evtrigger=ddr_reads:50000
	run peemu capture --rearm -o "$tmp/f"
	assert_match "$err" 'has not fired'
	echo 0 100000 0 >/sys/module/ddr_sim/parameters/burst
	wait_for has_fired
	sleep 0.3
	run peemu capture -o "$tmp/f"
	assert_match "$err" 'held until'
	for place in /dev/full "$tmp/nowhere/f"; do
		run peemu capture --rearm -o "$place"
		assert_status 1
		has_fired
	done
	run peemu capture --rearm -o "$tmp/f"
	assert_status 0
	assert_match "$err" 'armed again'
	assert_closed "$tmp/f"
	refute has_fired
}

check_each ten_seconds_at_100_us_ride_out_a_stall \
	a_stalled_pipe_costs_resolution_only a_stall_keeps_a_mark_for_each_frame_or_says_so
for signal in INT TERM HUP; do
	check "closes cleanly on SIG$signal" closes_cleanly_on $signal
done
check_each outlives_the_console_under_nohup a_signal_reaches_the_command \
	several_tools_leave_proc_alone an_old_file_is_kept \
	a_closed_stderr_is_not_the_recording short_memory_shrinks_only_the_default_buffer \
	a_full_disk_spares_the_command writes_past_4_gb syncs_every_few_seconds \
	rearms_only_once_the_file_is_safe \
	a_capture_says_what_a_full_history_lacks
finish
