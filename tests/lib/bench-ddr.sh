#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Bytes per count. The model cannot see the CPU's accesses, so this feeds it the
# counts that a stream at the measured speed would make.
. ./lib.sh
. ./columns.sh

rate=/sys/module/ddr_sim/parameters/rate
# The model also counts while the sampler starts and stops, so a trial must be
# much longer than that.
stream="--time 10 --sizes 16M -e none"

does_not_guess()
{
	load_module emifcnt=1
	# shellcheck disable=SC2086
	bench memory $stream
	assert_status 0
	assert_match "$err" 'does not stand out'
	assert_eq "$(value read 16777216 ddr_bytes_per_count)" n/a
	value read 16777216 mb_s >"$tmp/speed"
	assert_near "$(value read 16777216 ddr_reads_per_kib)" \
		"$(calc "4 * 1024 / $(cat "$tmp/speed")")" 3
}

# stream_beside BYTES IDLE: a count is BYTES, and the idle board makes IDLE times
# as many counts as the stream.
stream_beside()
{
	own=$(calc "$(cat "$tmp/speed") * 1e6 / $1")
	echo "0 $(calc "int($own * $2)") 0" >"$rate"
	: >"$tmp/err"
	# shellcheck disable=SC2086
	peemu bench memory --format csv $stream >"$tmp/out" 2>"$tmp/err" &
	until [ -s "$tmp/err" ] && grep -q 'idle traffic' "$tmp/err"; do
		sleep 0.002
	done
	echo "0 $(calc "int($own * (1 + $2))") 0" >"$rate"
	wait $!
	out=$(cat "$tmp/out")
	err=$(cat "$tmp/err")
}

# derives BYTES IDLE MESSAGE
derives()
{
	stream_beside "$1" "$2"
	assert_near "$(value read 16777216 ddr_bytes_per_count)" "$1" 3
	assert_match "$err" "$3"
}

is_drowned_out()
{
	stream_beside 64 2
	assert_eq "$(value read 16777216 ddr_bytes_per_count)" n/a
	assert_match "$err" 'does not stand out'
}

# The times alone would take 160 MB.
keeps_no_more_times_than_fit()
{
	mkdir "$tmp/ballast"
	mount -t tmpfs none "$tmp/ballast"
	free=$(awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo)
	fallocate -l "$((free - 300))M" "$tmp/ballast/file"
	run timeout 1 peemu bench offload -n 10M --sizes 0
	umount "$tmp/ballast"
	assert_status 1
	assert_match "$err" 'give a smaller -n'
}

says_how_to_turn_counting_on()
{
	load_module
	bench memory --time 1 --sizes 1K
	assert_status 0
	assert_match "$err" 'emifcnt=1'
	assert_eq "$(value read 1024 ddr_reads_per_kib)" "no column"
}

check_each does_not_guess
check "confirms the factor" derives 16 0 'emifbytes=16 is right'
check "corrects the factor, beside other traffic" derives 64 0.5 'peemu set emifbytes=64'
check_each is_drowned_out keeps_no_more_times_than_fit says_how_to_turn_counting_on
finish
