#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The sensors in peemu stat and record, through the kernel's cpufreq, thermal and hwmon.
. ./lib.sh
# shellcheck source=../peemu/helpers.sh
. ./helpers.sh

[ -e sensors-sim.ko ] || skip_all "the kernel has no cpufreq cooling or no hwmon"
model=/sys/module/sensors_sim/parameters
policy=/sys/devices/system/cpu/cpufreq/policy0
cooling=/sys/class/thermal/cooling_device0/cur_state

unload_model()
{
	[ ! -d "$model" ] || rmmod sensors_sim cpufreq_sim
}

# load_model [PARAMETER]...
load_model()
{
	unload_model
	load_module
	insmod ./cpufreq-sim.ko
	echo performance >"$policy/scaling_governor"
	insmod ./sensors-sim.ko "$@"
}

# cells NAME: of $tmp/csv, on one line, with - for an empty one.
cells()
{
	column "$tmp/csv" "$1" | sed 's/^$/-/' | xargs
}

rows()
{
	peemu stat --format csv "$@" >"$tmp/csv"
}

a_board_with_no_sensors_has_no_thread_and_no_columns()
{
	unload_model
	load_module
	# shellcheck disable=SC2016 # for the inner shell
	run peemu stat -a -I 100 -- sh -c 'sleep 0.3; cat /proc/$PPID/task/*/comm'
	assert_eq "$out" peemu
	assert_no_match "$err" 'busy_pct|freq_mhz|temp_c|power_w'
	run peemu list --sensors
	assert_status 1
	rows -I 100 -n 2 --sensors load
	assert_match "$(head -n 1 "$tmp/csv")" ',flags,busy_pct$'
}

rows_and_totals_have_each_sensor()
{
	load_model temp_mc=-5500
	rows -I 200 -n 3
	assert_match "$(head -n 1 "$tmp/csv")" ',flags,busy_pct,freq_mhz,temp_c,power_w$'
	assert_eq "$(cells freq_mhz) $(cells temp_c)" '1800 1800 1800 -5.5 -5.5 -5.5'
	assert_eq "$(cells power_w)" '2.000 2.000 2.000'
	run peemu stat -- sleep 2
	assert_match "$err" '^temp_c +~-5.5 .* (19|20|21) readings of cpu-thermal$'
	assert_match "$err" '^throttled_pct +~0.0 '
	assert_near "$(total "$err" energy_j | tr -d '~')" 4 1
	assert_match "$err" "^energy_j .*the board's; an estimate"
}

the_same_without_the_module()
{
	load_model
	unload_module
	rows -a -I 200 -n 2
	assert_eq "$(cells freq_mhz) $(cells power_w)" '1800 1800 2.000 2.000'
}

a_short_row_never_repeats_a_reading()
{
	load_model
	# The rounds are at 50 and 112 ms.
	rows -I 20 -n 10
	assert_eq "$(cells temp_c)" '- - 45.0 - - 45.0 - - - -'
	assert_no_match "$(head -n 1 "$tmp/csv")" busy_pct
	rows -I 20 -n 3 --sensors 'Every = 10 ms'
	assert_eq "$(cells temp_c)" '45.0 45.0 45.0'
}

a_driver_is_not_read_before_it_has_a_new_value()
{
	load_model update_ms=300
	rows -I 100 -n 9
	assert_eq "$(cells power_w)" '- - - 2.000 - - 2.000 - -'
}

a_failing_sensor_is_absent_and_gives_no_energy()
{
	load_model
	run peemu stat -a -I 200 --format csv -o "$tmp/csv" -- \
		sh -c "sleep 0.4; echo -1 >$model/power_uw; sleep 2"
	assert_match "$(cells power_w)" '^2.000 2.000( -)+$'
	assert_match "$err" '^energy_j +n/a +too few readings'
}

a_slow_sensor_delays_no_row()
{
	load_model delay_ms=700
	peemu stat -I 100 -n 12 --format csv 2>/dev/null | while read -r _; do
		cut -d ' ' -f 1 /proc/uptime
	done >"$tmp/times"
	assert_eq "$(wc -l <"$tmp/times")" 13
	assert_range "$(awk 'NR > 1 && $1 - last > most { most = $1 - last } { last = $1 }
		END { print most }' "$tmp/times")" 0.09 0.15 "longest wait for a row"
	assert_range "$(cat "$model/reads")" 3 5
}

heat_and_a_limit_are_told_from_idleness()
{
	load_model
	echo 600000 >"$policy/scaling_max_freq"
	run peemu stat -- sleep 0.3
	assert_match "$err" '^throttled_pct +~100.0 .* held to 600 of 1800 MHz, with no sign'
	echo 1800000 >"$policy/scaling_max_freq"
	run peemu stat -a -I 200 --format csv -o "$tmp/csv" -- \
		sh -c "sleep 0.4; echo 1 >$cooling; sleep 0.38"
	assert_eq "$(cells freq_mhz)" '1800 1800 600 600'
	assert_eq "$(column "$tmp/csv" flags | grep -c throttled)" 2
	assert_match "$err" '^throttled_pct +~(50.0|42.9) .*because of heat .*cpufreq.* at state 1 of 1'
}

the_load_comes_from_threads_or_from_proc_stat()
{
	load_model
	taskset 1 sh -c 'while :; do :; done' &
	echo $! >>"$tmp/pids"
	rows -C 0 -I 100 -n 1
	assert_range "$(cells busy_pct)" 85 100
	assert_match "$(cells flags)" busy_estimate
	rows -C 0 -I 10 -n 2 -e task-clock
	assert_eq "$(cells busy_pct) $(cells flags)" '100.0 100.0 - -'
	kill $!
	rows -I 100 -n 1 -e task-clock
	assert_range "$(cells busy_pct)" 0 5
}

one_rail_is_chosen_and_never_a_sum()
{
	load_model rails=VDD_IN,VDD_CPU
	run peemu list --sensors
	assert_match "$out" '^power +VDD_IN +5.000 +W +yes '
	assert_match "$out" '^temp +cpu-thermal +45.0 +C +yes '
	assert_eq "$(echo "$out" | grep -Ec '^(power|temp) ')" 5
	rows -I 100 -n 1
	assert_eq "$(cells power_w)" 5.000
	rows -I 100 -n 1 --sensors 'power=vdd_cpu, temp=gpu-thermal'
	assert_eq "$(cells power_w) $(cells temp_c)" '1.000 30.0'
	PEEMU_SENSORS=power=ina226@1-0040 rows -I 100 -n 1 --sensors temp=off
	assert_match "$(head -n 1 "$tmp/csv") $(cells power_w)" 'freq_mhz,power_w 2.000$'
}

a_doubtful_choice_is_left_to_the_user()
{
	load_model rails=twin,twin
	run peemu stat -- sleep 0.1
	assert_match "$err" 'no power is shown: .* 3 rails'
	assert_no_match "$err" power_w
	run peemu stat --sensors power=twin -- touch "$tmp/ran"
	assert_match "$err" 'two have that name; give a path, such as /sys/class/hwmon/'
	path=${err##* }
	run peemu stat --sensors power=none -- touch "$tmp/ran"
	assert_status 1
	assert_match "$err" 'no such sensor'
	[ ! -e "$tmp/ran" ]
	rows -I 100 -n 1 --sensors "power=$path"
	assert_eq "$(cells power_w)" 1.000
	for bad in power every=0 temp= fan=1; do
		run peemu stat --sensors "$bad"
		assert_status 2
	done
}

# Old readings are dropped from memory after a minute.
a_long_run_keeps_its_totals()
{
	load_model
	run peemu stat -- sh -c "sleep 100; echo 4000000 >$model/power_uw; sleep 100"
	assert_match "$err" '^power_w +~(2.999|3.00[01]) .* (1999|200[01]) readings'
}

a_recording_has_the_readings_unless_they_are_off()
{
	load_model
	run peemu record -o "$tmp/r.rec" --duration 1
	assert_match "$err" '^power_w +~2.000 .* 10 readings'
	grep -q cpu-thermal "$tmp/r.rec"
	echo 0 >"$model/reads"
	peemu record -o "$tmp/r.rec" --duration 1 --sensors off
	refute grep -q cpu-thermal "$tmp/r.rec"
	assert_eq "$(cat "$model/reads")" 0
}

check_each a_board_with_no_sensors_has_no_thread_and_no_columns \
	rows_and_totals_have_each_sensor the_same_without_the_module \
	a_short_row_never_repeats_a_reading a_driver_is_not_read_before_it_has_a_new_value \
	a_failing_sensor_is_absent_and_gives_no_energy a_slow_sensor_delays_no_row \
	heat_and_a_limit_are_told_from_idleness the_load_comes_from_threads_or_from_proc_stat \
	one_rail_is_chosen_and_never_a_sum a_doubtful_choice_is_left_to_the_user \
	a_long_run_keeps_its_totals a_recording_has_the_readings_unless_they_are_off
finish
