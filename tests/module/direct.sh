#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The direct backend, on a board whose device tree has lost its PMU node.
. ./module.sh

load_meddle

names_the_missing_node()
{
	load_module
	status_has 'backend direct \(the device tree has no pmu node\)'
}

leaves_the_registers_as_found()
{
	echo scribble >"$meddle/pmu"
	found=$(cat "$meddle/pmu")
	load_module evlist=8,17 evdelay=100
	assert_near "$(figure PMU.CCNT)" 1562500 5 "with the divider off"
	[ "$(cat "$meddle/pmu")" != "$found" ]
	assert_eq "$(cut -d ' ' -f 3 "$meddle/pmu")" 0 "interrupts enabled"
	set_parameter evlist 8,8,8,8,8,8
	unload_module
	assert_eq "$(cat "$meddle/pmu")" "$found"
}

evdirect_0_touches_nothing()
{
	echo scribble >"$meddle/pmu"
	found=$(cat "$meddle/pmu")
	load_module evdirect=0 evdelay=100
	assert_eq "$(figure PMU.CCNT)" n/a
	status_has 'cycles: n/a, no PMU driver.*evdirect'
	grep -q '^peemu_up{source="pmu"} 0' "$proc/metrics"
	assert_eq "$(cat "$meddle/pmu")" "$found"

	set_parameter evdirect 1
	assert_range "$(figure PMU.CCNT)" 1 1e9
	set_parameter evdirect 0
	assert_eq "$(cat "$meddle/pmu")" "$found"
}

# power_down HOW: between two runs, within one period.
power_down()
{
	load_module evlist=8 evdelay=2s
	./spin 100
	echo "$1" >"$meddle/pmu"
	./spin 100
	sleep 2
}

idle_power_down_loses_nothing()
{
	power_down idle
	assert_near "$(figure 'PMU.counter[0]')" 2e8 5
	refute grep -q reset "$proc/history"
}

a_silent_wipe_is_flagged_and_mended()
{
	power_down wipe
	assert_eq "$(figure 'PMU.counter[0]')" n/a
	grep -q ',reset,' "$proc/history"
	./spin 100
	sleep 2
	assert_near "$(figure 'PMU.counter[0]')" 1e8 10
}

check_each names_the_missing_node leaves_the_registers_as_found \
	evdirect_0_touches_nothing idle_power_down_loses_nothing \
	a_silent_wipe_is_flagged_and_mended
finish
