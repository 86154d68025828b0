#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu doctor on any sound board: every cluster counts, and is labelled.
. ./lib.sh

every_cpu_passes()
{
	run peemu doctor
	assert_status 0
	assert_eq "$(echo "$out" | grep -c '^  ok    cycles: ')" "$(nproc)"
	for cpus in /sys/bus/event_source/devices/*/cpus; do
		pmu=$(basename "${cpus%/*}")
		assert_match "$out" "^CPU $(grep -Eo '^[0-9]+' "$cpus"): .*, $pmu\$"
	done
}

check 'passes through perf' every_cpu_passes
load_module
check 'passes through the module' every_cpu_passes
finish
