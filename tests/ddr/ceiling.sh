#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu bench memory --save, and what later runs make of its file. The model cannot
# see the CPU's accesses, so this feeds it the counts that the streams would make.

. ./ddr.sh

file=/var/lib/peemu/ceiling
compatible=/sys/firmware/devicetree/base/compatible
save="peemu bench memory --save --time 5 --format csv"

field()
{
	awk -v name="$1" '$1 == name { print $2 }' "$file"
}

teardown()
{
	umount "$compatible" /proc/version 2>/dev/null
	silence
	[ ! -e "$tmp/good" ] || cp "$tmp/good" "$file"
}

# stat_at MB_S [OPTION]...: a count is 32 bytes.
stat_at()
{
	sim rate 0 $(($1 * 1000000 / 32)) 0
	shift
	run peemu stat -I 100 -n 1 "$@"
	silence
	assert_status 0
	out=$(echo "$out" | tr -s '\n ' ' ')
}

a_board_with_no_counters_has_the_cpus_ceiling()
{
	run $save
	assert_status 0
	assert_match "$err" "saved in $file: [0-9]+ MB/s for the CPUs, and nothing for the DDR"
	echo "$out" | awk -F , '$1 == "read" { print $3 + 0 }' >"$tmp/speed"
	assert_near "$(field cpu_mb_s)" "$(echo "$out" |
		awk -F , 'NR > 1 { n = $3 * ($1 == "copy" ? 2 : 1); if (n > most) most = n } END { print most }')" 0.1
	assert_eq "$(echo "$out" | cut -d , -f 2 | xargs)" "cpus 1 1 1"
}

ddr_gives_the_estimate_where_there_is_no_controller()
{
	for source in perf module; do
		[ "$source" = perf ] || load emifcnt=0
		run peemu stat -I 50 -n 1 -e none,ddr --format csv
		assert_match "$err" 'so -e ddr counts l2d_cache_refill,l2d_cache_wb'
		assert_match "$out" ',l2d_cache_refill,l2d_cache_wb,.*,cpu_mem_mb_s,'
		assert_match "$(peemu stat -e ddr true 2>&1)" '^cpu_mem_mb_s '
	done
	# QEMU's PMCEID denies them.
	assert_match "$(peemu list ddr)" '^ddr +no +l2d_cache_refill,l2d_cache_wb +.*chip lacks'
	# A thread's row has no rates, and must not show 0.
	run peemu stat -e ddr --per-process --format csv true
	assert_match "$out $err" l2d_cache_wb
	assert_no_match "$out $err" 'pid,.*cpu_mem'
	# A driver may come after the module.
	sim pmu mmdc0 0
	run peemu stat -I 50 -n 1 -e ddr --format csv
	sim pmu none
	assert_match "$out" ,ddr_mb_s,
}

counters_that_miss_the_streams_give_no_ceiling()
{
	sim pmu imx8_ddr0 0
	sim tree / compatible fsl,imx8mm
	load emifcnt=0
	steady_traffic
	run $save
	assert_match "$err" 'does not stand out'
	assert_eq "$(field ddr_mb_s) $(field ddr_bytes)" "0 0"
	stat_at 100 -e ddr
	assert_no_match "$out" 'board can do'
}

# The module takes a count for 16 bytes here.
saves_the_ddrs_ceiling_and_factor_with_emifcnt_0()
{
	# The counts of a stream of 20 ms are spread over that and the 2 ms before it.
	rate=$(calc "int($(cat "$tmp/speed") * 1e6 / 32 * 20 / 22.2)")
	# The first message comes when the idle board has been measured.
	{ $save --time 20 >"$tmp/out"; } 2>&1 | {
		read -r _
		sim rate 0 "$rate" 0
		cat >"$tmp/err"
	}
	assert_eq "$(field ddr_bytes)" 32 "$(cat "$tmp/out" "$tmp/err")"
	assert_near "$(field ddr_mb_s)" "$(cat "$tmp/speed")" 5
	cp "$file" "$tmp/good"
}

# assert_share PERCENT [OPTION]...: at 91% of the ceiling.
assert_share()
{
	share=$1
	shift
	stat_at $(($(field ddr_mb_s) * 91 / 100)) "$@"
	assert_match "$out" "The DDR moves about [0-9]+ MB/s, about $share% of what this board can do"
}

a_finding_gives_the_share()
{
	assert_share 91 -e ddr
	assert_match "$out" 'estimated at 32 bytes a count'
	stat_at $(($(field ddr_mb_s) / 2)) -e ddr
	assert_no_match "$out" 'board can do'
	sed -i 's/ /\t /; s/$/\r\n/' "$file"
	stat_at $(($(awk '$1 == "ddr_mb_s" { print $2 + 0 }' "$file") * 91 / 100)) -e ddr
	assert_match "$out" ' 91% of what'
}

the_users_factor_goes_first_and_keeps_the_share()
{
	load emifbytes=64
	assert_share 91
	assert_match "$out" 'estimated at 64 bytes a count'
	load
}

recordings_carry_it()
{
	sim rate 0 $(($(field ddr_mb_s) * 1000000 / 32)) 0
	run peemu record -o "$tmp/run.rec" -- sleep 0.2
	assert_match "$err" '100% of what'
	peemu capture -o "$tmp/history.rec"
	# The part's magic, type 12 and size, then its sum and the first figure.
	for recording in run history; do
		assert_match "$(od -An -v -tu4 "$tmp/$recording.rec" | xargs)" \
			" $((0xca55e)) 16 [0-9]+ [0-9]+ $(field cpu_mb_s) $(field ddr_mb_s) 32 0 "
	done
}

# assert_unused REASON [BYTES]: at the rate that would give 91%.
assert_unused()
{
	stat_at "$(awk '$1 == "ddr_mb_s" { print int($2 * 0.91) }' "$tmp/good")"
	assert_eq "$(echo "$err" | grep -c "is not used: .*$1.*--save")" 1 "$err"
	assert_no_match "$out" 'board can do|bench memory reached'
	assert_match "$out" "estimated at ${2:-16} bytes a count"
}

a_damaged_file_is_not_used()
{
	# shellcheck disable=SC2016 # for sed
	for damage in 's/^ddr_mb_s ./ddr_mb_s /' 's/^ddr_bytes 32/ddr_bytes 64/' '$d' '$s/.$//' d; do
		sed "$damage" "$tmp/good" >"$file"
		assert_unused damaged
	done
}

another_boards_file_is_not_used()
{
	# The model's changes to the tree do not show in sysfs.
	echo "Another board" >"$tmp/model"
	mount --bind "$tmp/model" "$compatible"
	assert_unused 'another board'
}

a_stale_file_is_not_used()
{
	echo "Linux version 9" >"$tmp/version"
	mount --bind "$tmp/version" /proc/version
	assert_unused 'the kernel.* has changed'
	umount /proc/version
	insmod ./cpufreq-sim.ko
	# A count is worth the same at any clock.
	assert_unused "clock's limit" 32
	rmmod cpufreq_sim
	assert_share 91
}

another_controller_gets_nothing()
{
	unload_module
	sim pmu imx8_ddr1 0
	load
	stat_at $(($(field ddr_mb_s) / 3))
	assert_no_match "$out" 'board can do|bench memory reached'
	assert_match "$out" 'estimated at 16 bytes a count'
	unload_module
}

a_busy_board_keeps_the_old_file()
{
	(while :; do :; done) &
	run peemu bench memory --save --time 20
	kill $!
	assert_status 1
	assert_match "$err" 'keep a CPU busy'
	cmp "$file" "$tmp/good"
}

the_variable_names_another_file()
{
	run env PEEMU_CEILING="$tmp/none" peemu stat -I 10 -n 1 -e ddr
	assert_match "$err" 'is not used: No such file'
	run env PEEMU_CEILING="$tmp/none" peemu stat -I 10 -n 1 -e instructions
	assert_no_match "$err" ceiling
	: >"$file"
	run env PEEMU_CEILING= peemu stat -I 10 -n 1 -e ddr
	assert_no_match "$err" ceiling
	# shellcheck disable=SC2086 # a command
	run env PEEMU_CEILING= $save
	assert_status 2
	run $save -o x
	assert_status 2
}

check_each a_board_with_no_counters_has_the_cpus_ceiling \
	ddr_gives_the_estimate_where_there_is_no_controller \
	counters_that_miss_the_streams_give_no_ceiling \
	saves_the_ddrs_ceiling_and_factor_with_emifcnt_0 a_finding_gives_the_share \
	the_users_factor_goes_first_and_keeps_the_share recordings_carry_it \
	a_damaged_file_is_not_used another_boards_file_is_not_used a_stale_file_is_not_used \
	another_controller_gets_nothing a_busy_board_keeps_the_old_file \
	the_variable_names_another_file
finish
