#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# More events than counters, with --icount. QEMU counts only instructions and
# cycles, so the lists repeat those. sw_incr stays 0 unless a turn leaks into it.
. ./lib.sh
. ./helpers.sh

ten=r8,r8,r11,r0,r8,r11,r8,r0,r11,r8
# With these, no counter is left to count instructions all the time.
twelve=r8,r8,r8,r8,r8,r8,r8,r8,r8,r8,r8,r8

has_driver()
{
	ls /sys/bus/event_source/devices/arm* >/dev/null 2>&1
}

# with_each_source FUNCTION
with_each_source()
{
	load_module
	"$1"
	has_driver || return 0
	unload_module
	"$1"
}

# assert_fields WANTED PERCENT|stated: the counts in the fields of -x in $err.
assert_fields()
{
	echo "$err" | awk -F, -v want="$1" -v limit="$2" '
	$3 == "" || $3 == "cycles" || NF != 8 { next }
	{ nr++; scaled += $5 < 100; off = 100 * ($1 > want ? $1 - want : want - $1) }
	($5 < 100) != ($8 ~ /scaled/) { bad = 1 }
	$3 ~ /^sw_incr/ { if ($1 != "0") bad = 1; next }
	limit == "stated" && $5 < 100 && ($6 == "" || $6 > 50 || off > $6 * $1) { bad = 1 }
	limit != "stated" && off > limit * want { bad = 1 }
	END { exit bad || nr < 10 || scaled < 5 }' || fail "not $1, within $2: $err"
}

steady()
{
	run peemu stat -x, -e "$ten" ./work threads 500
	assert_fields 5.02e8 1
	assert_match "$err" '^[0-9]+,,instructions,[0-9]+,100.00,,,$'
	assert_fields "$(echo "$err" | awk -F, '$3 == "instructions" { print $1 }')" stated
}

ten_events_are_within_1_percent()
{
	need_cycles_twice
	with_each_source steady
}

beside_a_busy_process()
{
	need_cycles_twice
	background ./work threads 100000
	with_each_source steady
}

# The sampler and the kernel add a little to the known work, and perf adds more.
bursts_are_within_the_stated_error()
{
	load_module
	run peemu stat -a -x, -e "$twelve" ./bursts 200 2000 15000 random
	assert_fields 4.1e8 stated
}

# A round is 8 or 12 ms. In a fixed order, one group would see all of each burst.
work_that_repeats_with_the_rounds_is_too()
{
	load_module evdelay=240
	run peemu stat -a -x, -e "$twelve" ./bursts 300 2000 12000
	assert_fields 6.1e8 stated
}

threads()
{
	peemu stat --per-thread -o "$tmp/rows.csv" -e "$ten" ./work threads 400 200
	for name in instructions_5 cpu_cycles_3; do
		assert_near "$(column "$tmp/rows.csv" "$name" | sed -n 1p)" 4e8 1
		assert_near "$(column "$tmp/rows.csv" "$name" | sed -n 2p)" 2e8 1
	done
	assert_eq "$(column "$tmp/rows.csv" flags | sed -n 1p)" scaled
	assert_range "$(column "$tmp/rows.csv" counted_pct | sed -n 1p)" 20 55
	assert_range "$(column "$tmp/rows.csv" error_pct | sed -n 1p)" 0.01 1
}

each_thread_is_scaled_by_its_own_time()
{
	need_cycles_twice
	with_each_source threads
}

rows_are_as_long_as_asked()
{
	load_module
	background ./work threads 100000
	peemu stat -I 50 --duration 0.2 -e "$ten" -o "$tmp/rows.csv"
	assert_eq "$(column "$tmp/rows.csv" time_s | xargs printf '%.3f ')" "0.050 0.100 0.150 0.200 "
	for count in $(column "$tmp/rows.csv" instructions_5); do
		assert_near "$count" 5e7 1
	done
	run peemu stat -I 1 -n 2 -e "$ten"
	assert_match "$err" 'a row is [23] ms'
	assert_match "$out" ' ~[0-9]+ .* scaled$'
}

what_fits_stays_exact()
{
	load_module
	for events in r8,r8,r11,r0 cache cache,branch; do
		run peemu stat -e "$events" ./work threads 20
		assert_status 0
		assert_no_match "$err" '~|turns'
	done
}

the_modules_list_never_rotates()
{
	need_cycles_twice
	load_module evlist=8,8,8,8
	run peemu record --functions -e r8,r11,r11,r11 -I 100 -o "$tmp/file" -- sleep 0.25
	assert_match "$err" 'every 100 ms'
	assert_no_match "$err" '~|turns'
}

a_value_with_no_turn_says_so()
{
	load_module
	run peemu stat -e "$ten" true
	assert_match "$err" 'n/a +it had no turn'
}

repeated_runs_are_marked()
{
	load_module
	run peemu stat -r 2 -e "$ten" ./work threads 50
	assert_match "$err" '^instructions_5 +~5[0-9]{7} .* scaled from [2-5][0-9.]+% of the time$'
}

too_many_are_refused()
{
	load_module
	run peemu set evlist="$ten"
	assert_match "$err" 'too many events: the core has . counters'
	run peemu stat -e "$ten,$ten" true
	assert_status 1
	assert_match "$err" 'give at most 15'
}

check_each ten_events_are_within_1_percent beside_a_busy_process \
	bursts_are_within_the_stated_error work_that_repeats_with_the_rounds_is_too \
	each_thread_is_scaled_by_its_own_time rows_are_as_long_as_asked \
	what_fits_stays_exact a_value_with_no_turn_says_so repeated_runs_are_marked \
	the_modules_list_never_rotates too_many_are_refused
finish
