#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Amlogic's PMU, which counts reads and writes together, in units of 16 bytes.

. ./ddr.sh

has_probes || skip_all "without kprobes the model cannot see the module's accesses"
sim pmu meson_ddr_bw 0

teardown()
{
	unload_module
	sim rival none
	sim meson_irq_us 5
	sim meson_race 0
	silence
}

the_default_list_is_accesses()
{
	load
	assert_eq "$(cat "$parameters/emiflist")" 0
	assert_mb_s 192 estimate
	assert_eq "$(column ddr_read_mb_s)" "" "reads that nothing counted"
	load emifcnt=0
	steady_traffic
	sample -e ddr
	assert_last ddr_mb_s 192
	refused 'reads and writes together; emiflist takes accesses' emiflist=2,3
}

# Each read of the module makes one read and one write.
an_idle_bus_is_not_a_stopped_monitor()
{
	load
	sample -n 10
	assert_eq "$(column ddr_accesses | grep -c '^[0-9][0-9]\{0,1\}$')" 10
}

perf_gives_no_wrong_row()
{
	load
	for step in '1 0' none; do
		during sim rival "$step"
		assert_match "$(column ddr_accesses)" '^-$'
		assert_no_wrong_row 192 ddr_mb_s
	done
}

# Half of the windows end in a pause that a sample meets.
the_pause_between_windows_is_no_stop()
{
	sim meson_irq_us 500
	load
	steady_traffic
	sample -I 1ms -n 600
	if is_rt; then
		assert_range "$(column ddr_accesses | grep -c -- -)" 1 6 "rows that end in a pause"
		return
	fi
	assert_no_match "$(column ddr_accesses)" -
	assert_range "$(column ddr_mb_s | sort -n | head -n 1)" 90 150 "the row with the pause"
	assert_eq "$(column flags | grep -c ddr_estimate)" 600
}

a_read_during_the_interrupt_counts_no_window_twice()
{
	sim meson_race 1
	load
	steady_traffic
	sample -I 5ms -n 100
	assert_no_match "$(column ddr_accesses)" -
	assert_no_wrong_row 192 ddr_mb_s
}

check_each the_default_list_is_accesses an_idle_bus_is_not_a_stopped_monitor \
	perf_gives_no_wrong_row the_pause_between_windows_is_no_stop \
	a_read_during_the_interrupt_counts_no_window_twice
sim pmu none
finish
