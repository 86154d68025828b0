#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The events of other PMUs in peemu stat and list. The model's event N happens N million
# times a second.
. ./lib.sh
# shellcheck source=../peemu/helpers.sh
. ./helpers.sh

model=/sys/module/uncore_sim/parameters
cpus=/sys/devices/system/cpu

start()
{
	[ ! -e "$cpus/cpu0/online" ] || echo 1 >"$cpus/cpu0/online"
	echo 1 >"$cpus/cpu1/online"
	[ -d "$model" ] || insmod ./uncore-sim.ko
	echo 1 >"$model/speed"
	load_module evlist=instructions
}

rows()
{
	peemu stat --format csv "$@" >"$tmp/csv" 2>"$tmp/totals"
}

# rate EVENT: from the totals in $err.
rate()
{
	total "$err" "$1" 3
}

# each_near COLUMN WANTED PERCENT
each_near()
{
	has_lines "$tmp/csv" 3
	for cell in $(column "$tmp/csv" "$1" | sed 's/^$/absent/'); do
		assert_near "$cell" "$2" "$3" "$1"
	done
}

# refuses EVENTS REGEX
refuses()
{
	run peemu stat -e "$1" -- touch "$tmp/ran"
	[ "$status" = 1 ] || assert_status 2
	assert_match "$err" "$2"
	refute test -e "$tmp/ran"
}

rows_have_the_known_rates_with_and_without_the_module()
{
	start
	for _ in module perf; do
		rows -a -I 90 -n 4 -e l2c_310/drreq/,vendor/read-bytes/
		each_near l2c_310/drreq/ 270000 1
		each_near vendor/read-bytes/_MB 2.88 1
		assert_eq "$(column "$tmp/csv" flags | xargs)" ''
		rows -a -I 100 -n 3 --rates -e l2c_310/drreq/
		each_near l2c_310/drreq/_per_s 3e6 0.1
		unload_module
	done
}

rows_add_up_to_the_total_and_a_burst_stays_in_its_row()
{
	start
	echo 0 >"$model/speed"
	rows -a -I 100 -e l2c_310/co/ -- sh -c \
		"sleep 0.22; echo 100 >$model/speed; sleep 0.03; echo 0 >$model/speed; sleep 0.2"
	assert_match "$(column "$tmp/csv" l2c_310/co/ | xargs)" '^0 0 3[0-9]{6} 0 0$'
	assert_eq "$(column "$tmp/csv" l2c_310/co/ | sum)" \
		"$(total "$(cat "$tmp/totals")" l2c_310/co/)"
}

# The model counts only while the command runs, so both must see the very same events.
# The event that is per package is left out, since perf 6.1 counts it once for each CPU.
perf_stat_counts_the_same()
{
	start
	echo 0 >"$model/speed"
	events=l2c_310/drhit/,vendor_cpus/own/,arm_dsu_1/bus_access/
	events=$events,CCI_400_r1/si_wrq_hs_any,source=3,name=writes/
	perf stat -a -x ';' -o "$tmp/perf" -e "$events" -- \
		peemu stat -x ';' -o "$tmp/ours" -e "$events" -- \
		sh -c "echo 1 >$model/speed; sleep 0.5; echo 0 >$model/speed"
	for event in l2c_310/drhit/ vendor_cpus/own/ arm_dsu_1/bus_access/ writes; do
		theirs=$(grep -F ";$event;" "$tmp/perf" | cut -d ';' -f 1)
		assert_range "$theirs" 1e6 1e8 "$event"
		assert_eq "$(grep -F ";$event;" "$tmp/ours" | cut -d ';' -f 1)" "$theirs" "$event"
	done
}

terms_fill_the_bits_that_the_format_names()
{
	start
	run peemu stat -e 'CCI_400_r1/si_wrq_hs_any,source=3/,vendor/event=1,port=5/' \
		-e 'l2c_310/config=0xe/ l2c_310/r7/;vendor/read-bytes,event=2,name=mine/' \
		-e vendor/port/,arm_dsu_0/event=cycles/ -- sleep 0.1
	assert_near "$(rate CCI_400_r1/si_wrq_hs_any,source=3/)" $((3 * 32 + 12))e6 0.1
	assert_near "$(rate vendor/event=1,port=5/)" $((1 + 0x21))e6 0.1
	assert_near "$(rate l2c_310/config=0xe/)" 14e6 0.1
	assert_near "$(rate l2c_310/r7/)" 7e6 0.1
	assert_near "$(rate mine)" 2 0.1
	assert_near "$(rate vendor/port/)" 1e6 0.1
	assert_near "$(rate arm_dsu_0/cycles/)" 17e6 0.1
}

sloppy_spelling_gives_the_same_names()
{
	start
	rows -I 10 -n 1 -e 'none, VENDOR/Read_Bytes/, cci_400_r1/ Source = 1, SI_RRQ_HS_ANY /' \
		-e 'arm_dsu/cycles/,arm_dsu_1/cycles/,l2c*/co/'
	assert_match "$(head -n 1 "$tmp/csv")" ',vendor/read-bytes/_MB,"CCI_400_r1/si_rrq_hs_any,source=1/",arm_dsu_0/cycles/,arm_dsu_1/cycles/,l2c_310/co/,flags$'
}

each_counter_is_read_once()
{
	start
	run peemu stat -e vendor/event=1/,vendor_cpus/own/,vendor_cpus/shared/ \
		-e software/config=0/ -- sleep 0.1
	assert_near "$(rate vendor/event=1/)" 1e6 0.1 "no cpumask"
	assert_near "$(rate vendor_cpus/own/)" 2e6 0.1 "two CPUs in the cpumask"
	assert_near "$(rate vendor_cpus/shared/)" 2e6 0.1 "per package"
	assert_near "$(rate software/config=0/)" 2e9 0.1 "each CPU's clock"
	rows -A -I 50 -n 2 -e l2c_310/co/
	assert_near "$(column "$tmp/csv" l2c_310/co/ | sum)" 1e5 1
	assert_match "$(column "$tmp/csv" flags | tr '\n' ,)" '^,pmu_board,,pmu_board,$'
}

a_snapshot_is_a_level()
{
	start
	echo 40 >"$model/level"
	rows -a -I 100 -e vendor/queue/ -- sh -c "sleep 0.25; echo 7 >$model/level; sleep 0.2"
	assert_eq "$(column "$tmp/csv" vendor/queue/ | xargs)" '40 40 7 7 7'
}

events_that_take_turns_are_scaled_and_say_so()
{
	start
	events=l2c_310/co/,l2c_310/drhit/,l2c_310/drreq/
	run peemu stat -e "$events" -- sleep 0.5
	assert_match "$err" '^l2c_310/drreq/ +~.*scaled from 6[5-8]\.[0-9]+% of the time'
	assert_near "$(total "$err" l2c_310/drreq/ | tr -d '~')" 1.5e6 1
	rows -I 90 -n 3 -e "$events"
	each_near l2c_310/drreq/ 270000 1
	assert_eq "$(column "$tmp/csv" flags | xargs)" 'scaled scaled scaled'
	run peemu stat -x , -e "$events" -- sleep 0.5
	assert_match "$err" '^[0-9]+,,l2c_310/co/,3[0-9]{8},6[5-8]\.[0-9]+,,,estimate scaled pmu_board$'
}

an_event_with_no_counter_is_absent()
{
	start
	run perf stat -a -o /dev/null -e l2c_310/co/D,l2c_310/drhit/D -- \
		peemu stat -e l2c_310/drreq/ -- sleep 0.1
	assert_match "$err" '^l2c_310/drreq/ +n/a +n/a .*got no counter'
}

totals_say_whose_they_are()
{
	start
	run peemu stat -e vendor/read-bytes/,vendor/dead/ -- sleep 0.1
	assert_match "$err" "^vendor/read-bytes/ +3\.2[0-9]{5} +(32\.0|31\.9)[0-9]+ +MB; the whole board's$"
	assert_match "$err" '^vendor/dead/ +0 +0 .*never moved'
	run peemu stat -r 2 -x , -e vendor/read-bytes/ -- sleep 0.1
	assert_match "$err" '^3\.2[0-9]+,MB,vendor/read-bytes/,[0-9.]+%,10[0-9]{7},100.00,,,pmu_board$'
}

# perf would give the count up to the moment when the CPU left, with no mark.
a_stopped_event_is_absent_and_then_goes_on()
{
	start
	rows -C 0 -I 100 --rates -e arm_dsu_1/cycles/ -- sh -c \
		"sleep 0.25; echo 0 >$cpus/cpu1/online; sleep 0.4; echo 1 >$cpus/cpu1/online; sleep 0.6"
	assert_match "$(column "$tmp/csv" arm_dsu_1/cycles/_per_s |
		awk '{ printf "%s", $0 == "" ? "-" : ($0 > 16.9e6 && $0 < 17.1e6) ? "y" : "N" }')" \
		'^yy-{4,8}y{3,}$'
	assert_match "$(cat "$tmp/totals")" '^arm_dsu_1/cycles/ +n/a +n/a .*stopped for a time'
	echo 0 >"$cpus/cpu1/online"
	refuses arm_dsu_1/cycles/ 'all CPUs of arm_dsu_1 are offline'
}

an_event_that_its_driver_moves_goes_on()
{
	start
	echo 0 >"$cpus/cpu1/online"
	echo 1 >"$cpus/cpu1/online"
	run peemu stat -a -e l2c_310/co/ -- sh -c "sleep 1; echo 0 >$cpus/cpu0/online; sleep 2"
	assert_eq "$(cat /sys/bus/event_source/devices/l2c_310/cpumask)" 1
	assert_near "$(rate l2c_310/co/ | tr -d '~')" 1e6 0.5
}

a_cpu_that_joins_the_cpumask_is_counted()
{
	start
	echo 0 >"$cpus/cpu1/online"
	rows -C 0 -I 100 --rates -e vendor_cpus/own/ -- sh -c \
		"sleep 0.25; echo 1 >$cpus/cpu1/online; sleep 0.5"
	assert_near "$(column "$tmp/csv" vendor_cpus/own/_per_s | head -n 1)" 1e6 1
	assert_near "$(column "$tmp/csv" vendor_cpus/own/_per_s | tail -n 2 | head -n 1)" 2e6 1
}

a_cpu_that_leaves_and_returns_is_counted_again()
{
	start
	rows -C 0 -I 100 --rates -e vendor_cpus/own/ -- sh -c \
		"sleep 0.25; echo 0 >$cpus/cpu1/online; sleep 0.6; echo 1 >$cpus/cpu1/online; sleep 0.6"
	assert_match "$(column "$tmp/csv" vendor_cpus/own/_per_s |
		awk '{ printf "%s", $0 == "" ? "-" : int($0 / 1e6 + 0.5) }')" '^22-+1+-2{3,}$'
}

a_ddr_pmu_is_left_to_the_module_while_that_counts()
{
	start
	ddr=/sys/module/ddr_sim/parameters
	[ -d "$ddr" ] || insmod ./ddr-sim.ko
	echo 0 3000000 1000000 >"$ddr/rate"
	echo 0x18 0 0 >"$ddr/rate"
	echo mmdc0 0 >"$ddr/pmu"
	load_module emifcnt=1
	refuses mmdc0/config=2/ 'the module counts the DDR with mmdc0; .*emifcnt=0'
	peemu set emifcnt=0
	run peemu stat -e mmdc0/config=2/,mmdc0/config=3/ -- sleep 0.1
	assert_near "$(rate mmdc0/config=2/)" 3e6 0.1
	assert_near "$(rate mmdc0/config=3/)" 1e6 0.1
	for event in imx8_ddr0/config=0x2a/ imx9_ddr0/config=0/ meson_ddr_bw/config=0/; do
		echo none >"$ddr/pmu"
		echo "${event%%/*} 0" >"$ddr/pmu"
		run peemu stat -e "$event" -- sleep 0.1
		assert_match "$err" "^$event +~.*the driver loses some counts"
	done
	unload_module
	rmmod ddr_sim
}

faults_name_the_cause_and_the_remedy()
{
	start
	refuses CCI_400_r1/si_rrq_hs_any/ 'needs a value for source, as in CCI_400_r1/si_rrq_hs_any,source=1/'
	refuses CCI_400_r1/si_rrq_hs_any,source=8/ 'source is at most 0x7'
	refuses 'CCI_400_r1/si_rrq_hs_any,source=?/' 'source needs a number'
	refuses l2c_310/config=16/ 'the driver of l2c_310 refuses it'
	refuses l2c_310/hits/ "no event or term 'hits'; 'peemu list l2c_310'"
	refuses l2c_310/co,drhit/ 'two events'
	refuses l2c_310// 'name an event'
	refuses l2c_220/co/ "no PMU 'l2c_220'"
	refuses l2c_310/co 'with both slashes'
	refuses l2c_310/co/u 'takes no :u'
	refuses '{l2c_310/co/,l2c_310/drhit/}' 'leave out the braces'
	refuses 'armv*/event=0x11/' "is a CPU's own PMU"
	refuses arm_dsu/cycles,name=both/ 'two events would be named both'
	refuses l2c_310/co,name=cycles/ 'the name of another column'
	refuses "$(seq 17 | sed 's|.*|vendor/event=&/|')" 'at most 16'
	run peemu set evlist=l2c_310/co/
	assert_match "$err" 'the module counts no other PMU; give that event to -e'
}

a_user_needs_perf_event_paranoid_0()
{
	start
	before=$(sysctl -n kernel.perf_event_paranoid)
	sysctl -qw kernel.perf_event_paranoid=1
	run su user -c 'peemu stat -e l2c_310/co/ -- true'
	sysctl -qw kernel.perf_event_paranoid=0
	allowed=$(su user -c 'peemu stat -e l2c_310/co/ -- sleep 0.5' 2>&1 || :)
	sysctl -qw "kernel.perf_event_paranoid=$before"
	assert_status 1
	assert_match "$err" 'needs root while kernel.perf_event_paranoid is 1; .*paranoid=0'
	assert_near "$(total "$allowed" l2c_310/co/ 3)" 1e6 0.1
}

the_list_has_what_e_takes()
{
	start
	run peemu list /
	assert_match "$out" '^l2c_310, for -e$'
	assert_match "$out" '^CCI_400_r1/si_rrq_hs_any,source=\?/ +yes +source=\?,event=0x0$'
	assert_match "$out" '^vendor/read-bytes/ .*scale 0.000001; unit MB$'
	assert_match "$out" '^vendor/port=\?/ .*config1:0,4-5$'
	assert_no_match "$out" '^(armv[78]|[ku]probe)|bytes\.(scale|unit)'
	run peemu list --format csv drhit
	assert_eq "$(echo "$out" | tail -n +2)" ',l2c_310,event,l2c_310/drhit/,,yes,config=0x2,'
}

check_each rows_have_the_known_rates_with_and_without_the_module \
	rows_add_up_to_the_total_and_a_burst_stays_in_its_row perf_stat_counts_the_same \
	terms_fill_the_bits_that_the_format_names sloppy_spelling_gives_the_same_names \
	each_counter_is_read_once a_snapshot_is_a_level events_that_take_turns_are_scaled_and_say_so \
	an_event_with_no_counter_is_absent totals_say_whose_they_are \
	a_stopped_event_is_absent_and_then_goes_on a_cpu_that_leaves_and_returns_is_counted_again \
	a_cpu_that_joins_the_cpumask_is_counted faults_name_the_cause_and_the_remedy \
	a_ddr_pmu_is_left_to_the_module_while_that_counts \
	a_user_needs_perf_event_paranoid_0 the_list_has_what_e_takes
# A 32-bit board's first CPU cannot go offline.
[ ! -e "$cpus/cpu0/online" ] || check_each an_event_that_its_driver_moves_goes_on
start
unload_module
rmmod uncore_sim
finish
