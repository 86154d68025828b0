#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What is particular to one emulated board.
. ./module.sh

partial()
{
	load_module evlist=instructions evdelay=100
	status_has '^cpu0: .*backend perf'
	status_has '^cpu1: .*backend direct \(the pmu node does not cover this CPU\)'
	assert_counts 0
	assert_counts 1
	set_parameter evdirect 0
	assert_eq "$(figure PMU.CCNT)" n/a "a sum that lacks a CPU"
	set_parameter evcpus 0
	assert_range "$(figure PMU.CCNT)" 1 1e9
}

biglittle()
{
	load_module evlist=instructions evdelay=100
	status_has '^cpu0: .*backend perf \(armv8_cortex_a53\)'
	status_has '^cpu1: .*backend perf \(armv8_cortex_a72\)'
	assert_counts 0
	assert_counts 1
}

a9()
{
	load_module evdelay=100
	assert_eq "$(cat "$parameters/evlist")" 1,3,4
	assert_range "$(figure PMU.CCNT)" 1 1e9
	assert_eq "$(figure 'PMU.counter[0]')" n/a "a dead counter"
	status_has 'n/a, the counter fails on known work'
	grep -q '^peemu_up{source="pmu"} 0' "$proc/metrics"
}

arm1176()
{
	load_module evdelay=100
	status_has '^cpu0: ARM1176 .*2 counters, backend perf'
	assert_eq "$(figure PMU.CCNT) $(figure 'PMU.counter[0]')" "n/a n/a" nonsense
	refute set_parameter evlist 1,68,3,4
	status_has 'the core has 2 counters'
}

# Without --icount the emulator counts no instructions.
a8()
{
	load_module evdelay=100 evlist=instructions,cpu_cycles
	wait_for grep -q '^PMU.counter.1.= [1-9]' /proc/peemuperf
	assert_eq "$(figure 'PMU.counter[0]')" n/a
	status_has 'instructions: n/a, the counter fails on known work'
	status_has '^clock: delayed work, resolution 4[012] ns'
}

check_each "$PEEMU_BOARD"
finish
