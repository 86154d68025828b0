#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# On a board with 128 MB, no tool brings in the OOM killer.
. ./lib.sh
. ./helpers.sh

available_kb()
{
	awk '/^MemAvailable/ { kb = $2 } /^(CmaFree|SReclaimable)/ { kb -= $2 } END { print kb }' /proc/meminfo
}

# with_memory KB CHECK: $tmp/ram has no limit, and only that much is left. The
# rest goes to a tmpfs, since Linux before 4.16 counts a ramfs's files as available.
with_memory()
{
	load_module evlist=8,8,8,8
	mkdir "$tmp/ram" "$tmp/hog"
	mount -t tmpfs -o size=100% hog "$tmp/hog"
	mount -t ramfs ram "$tmp/ram"
	dd if=/dev/zero of="$tmp/hog/most" bs=1024 count=$(($(available_kb) - $1))
	$2
	refute sh -c 'dmesg | grep "Killed process"'
}

teardown()
{
	[ ! -d "$tmp/ram" ] || { umount "$tmp/ram" "$tmp/hog" && rmdir "$tmp/ram" "$tmp/hog"; }
}

# at_once COUNT COMMAND...: $tmp/errors gets their messages, and sets $passed.
at_once()
{
	count=$1 pids='' passed=0
	shift
	: >"$tmp/errors"
	for _ in $(seq "$count"); do
		"$@" >/dev/null 2>>"$tmp/errors" &
		pids="$pids $!"
	done
	for pid in $pids; do
		run wait "$pid"
		assert_range "$status" 0 1 "the exit status"
		passed=$((passed + 1 - status))
	done
}

many_recorders_share_the_memory()
{
	at_once 16 peemu record -I 1ms --duration 3 -o /dev/null
	assert_eq "$passed" 16 "$(grep -v Totals "$tmp/errors" | sort | uniq -c)"
}

many_benchmarks_stop_in_time()
{
	at_once 8 peemu bench memory -e none --time 1ms --sizes 5M
	assert_range "$passed" 0 7
	assert_match "$(cat "$tmp/errors")" '--sizes'
	peemu bench memory -e none --time 1ms --sizes 1M
}

a_file_in_ram_stops_growing()
{
	for command in record stat; do
		run peemu "$command" -I 100us --duration 100 -o "$tmp/ram/f"
		assert_status 1
		assert_match "$err" 'it is in RAM.*pipe the output'
		# Newer kernels keep free pages for each CPU, which MemAvailable leaves out.
		assert_range "$(stat -c %s "$tmp/ram/f")" 250000 20000000
		rm "$tmp/ram/f"
	done
	peemu record -I 100us --duration 1 -o - | cat >/dev/null
}

a_default_buffer_leaves_most_of_the_memory()
{
	before=$(available_kb)
	background peemu record -I 50us -o /dev/null
	recording_has_begun
	taken=$((before - $(available_kb)))
	kill "$pid"
	collect
	assert_status 0
	assert_match "$err" 'memory is short'
	assert_range "$taken" 0 $((before / 5))
}

a_refused_buffer_has_a_remedy()
{
	run peemu record --buffer 64M --duration 10ms -o "$tmp/f"
	assert_status 1
	assert_match "$err" 'smaller --buffer'
	peemu record --buffer 64K --duration 10ms -o "$tmp/f"
	run peemu bench memory -e none --time 1ms --sizes 100M
	assert_status 1
	peemu bench memory -e none --time 1ms --sizes "${err##*keep --sizes under }"
}

a_capture_without_memory_replaces_nothing()
{
	load_module evlist=8,8,8,8 evbuffer=5M
	peemu capture -o "$tmp/f"
	cp "$tmp/f" "$tmp/good"
	dd if=/dev/zero of="$tmp/hog/more" bs=1024 count=$(($(available_kb) - 4000))
	run peemu capture -o "$tmp/f"
	rm "$tmp/hog/more"
	assert_status 1
	assert_match "$err" memory
	cmp "$tmp/good" "$tmp/f"
	peemu capture -o "$tmp/f"
}

for name in a_capture_without_memory_replaces_nothing \
	many_recorders_share_the_memory many_benchmarks_stop_in_time \
	a_default_buffer_leaves_most_of_the_memory a_refused_buffer_has_a_remedy; do
	check $name with_memory 30000 $name
done
check a_file_in_ram_stops_growing with_memory 14000 a_file_in_ram_stops_growing
finish
