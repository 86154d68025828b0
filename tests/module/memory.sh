#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# On a board with little memory that the kernel can use, all rings stay under
# one cap, and nothing is killed.
. ./module.sh

if grep -q cma= /proc/cmdline && ! grep -Eq '^CmaTotal: +[1-9]' /proc/meminfo; then
	skip_all "the kernel lacks CONFIG_DMA_CMA"
fi

meminfo()
{
	awk -v name="$1:" '$1 == name { kb = $2 } END { print kb + 0 }' /proc/meminfo
}

usable_kb()
{
	echo $(($(meminfo MemAvailable) - $(meminfo CmaFree)))
}

assert_nothing_killed()
{
	refute sh -c 'dmesg | grep "Killed process"'
}

load_the_largest()
{
	load_module evdelay=10 evlist=none
	size=64
	until set_parameter evbuffer "${size}M" 2>/dev/null; do
		size=$((size - 1))
	done
}

copies_of_the_history_stop_at_the_cap()
{
	before=$(usable_kb)
	load_the_largest
	assert_range $((size * 1024 * 9 / 4)) $((before / 6)) $((before / 4)) "KiB of history"
	exec 3<"$proc/history"
	run cat "$proc/history"
	assert_match "$err" 'Cannot allocate memory|Out of memory'
	run peemu capture -o /dev/null
	assert_status 1
	assert_range "$(usable_kb)" $((before * 45 / 100)) "$before" "KiB left"
	exec 3<&-
	peemu capture -o /dev/null
	assert_nothing_killed
}

tools_stop_at_the_cap_and_leave_room_for_a_copy()
{
	before=$(usable_kb)
	load_module evbuffer=2M evlist=8,8,8,8
	for i in $(seq 16); do
		peemu record -I 1s --buffer 2M -o /dev/null 2>"$tmp/err.$i" &
		sleep 0.2
	done
	left=$(usable_kb)
	cat "$proc/history" >/dev/null
	killall peemu
	wait
	assert_match "$(cat "$tmp/err.16")" 'would take [0-9]+ KiB.*--buffer'
	assert_range "$left" $((before * 45 / 100)) $((before * 85 / 100)) "KiB left"
	assert_nothing_killed
}

a_tool_runs_beside_the_largest_history()
{
	load_the_largest
	peemu stat -n 1 >/dev/null
	set_parameter evdelay 20
	assert_nothing_killed
}

check_each copies_of_the_history_stop_at_the_cap \
	tools_stop_at_the_cap_and_leave_room_for_a_copy \
	a_tool_runs_beside_the_largest_history
finish
