#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu bench, as far as it needs no counters.
. ./lib.sh
. ./columns.sh

rpmsg()
{
	mode=$1
	shift
	run ./echo-service "$mode" peemu bench offload --format csv "$@" --rpmsg
}

memory_takes_sizes_as_people_type_them()
{
	bench memory --time 1 --sizes ' 1k; 1.5 KiB,'
	assert_status 0
	assert_eq "$(rows)" "read,1024 read,1536 write,1024 write,1536 copy,1024 copy,1536 "
	assert_range "$(value copy 1024 mb_s)" 1 1e7
	assert_match "$err" 'no counters: '
}

json_is_valid()
{
	peemu bench memory --time 1 --sizes 1K --format JSON | /usr/bin/python3 -m json.tool
	peemu bench offload -n 2 --sizes 0 --format json | /usr/bin/python3 -m json.tool
}

offload_has_the_usual_rows()
{
	bench offload -n 2
	assert_status 0
	sizes="32768 65536 131072 1048576 4194304 8388608 16777216"
	# shellcheck disable=SC2086
	assert_eq "$(rows)" "noop,0 $(printf 'input,%s ' $sizes)$(printf 'output,%s ' $sizes)"
	assert_eq "$(value noop 0 p99_us)" n/a
	assert_match "$err" 'governor .*deep idle not held off'
}

offload_checks_each_way()
{
	for way in --check --shared; do
		bench offload -n 5 --sizes 0,1,70000 --check "$way"
		assert_status 0
		assert_eq "$(value output 70000 iterations)" 5
	done
	assert_eq "$(value noop 0 buffer)" shared
}

offload_notices_a_dead_peer()
{
	peemu bench offload -n 10M --sizes 0 2>"$tmp/err" &
	wait_for grep -q governor "$tmp/err"
	kill "$(cat "/proc/$!/task/$!/children")"
	run wait $!
	assert_status 1
	assert_match "$(cat "$tmp/err")" 'peer process was killed'
}

rpmsg_sends_every_byte_in_small_messages()
{
	for way in --check --poll; do
		rpmsg good -n 3 --sizes 0,2000 "$way"
		assert_status 0
		assert_match "$err" "^echoed $((4 * 4001)), at most 496$"
		assert_eq "$(value input 2000 peer)" "stand-in for rpmsg"
	done
	rpmsg good -n 1 --sizes 1K --message 100
	assert_match "$err" 'at most 100$'
}

rpmsg_finds_one_wrong_bit()
{
	rpmsg garbles -n 1 --sizes 8K --check
	assert_status 1
	assert_match "$err" 'echo is garbled'
	rpmsg garbles -n 1 --sizes 2K --check
	assert_status 1
	assert_match "$err" 'came back garbled'
}

# Three of the calls take 0.2 s.
ranks_the_calls_by_time()
{
	rpmsg stutters -n 100 --sizes 0
	assert_range "$(value noop 0 p50_us)" 1 100000
	assert_range "$(value noop 0 p99_us)" 199000 1e8
	assert_range "$(value noop 0 mean_us)" 5990 1e8
}

rpmsg_gives_up_on_a_mute_service()
{
	rpmsg mute --sizes 0
	assert_status 1
	assert_match "$err" 'no whole echo within'
}

rpmsg_writes_to_nothing_else()
{
	echo precious >"$tmp/file"
	for device in "$tmp/file" /dev/null; do
		bench offload --rpmsg "$device"
		assert_status 1
		assert_match "$err" 'no rpmsg endpoint'
	done
	assert_eq "$(cat "$tmp/file")" precious
}

# refused STATUS MESSAGE ARGUMENT...
refused()
{
	wanted=$1 message=$2
	shift 2
	run peemu bench "$@"
	assert_status "$wanted"
	assert_match "$err" "$message"
	assert_eq "$out" ""
}

bad_usage_is_named()
{
	refused 2 'memory or offload'
	refused 2 "unknown workload 'disk'" disk
	refused 2 'multiple of 64' memory --sizes 100
	refused 2 'the most is 1G' memory --sizes 2G
	refused 2 'commas' memory --sizes '1K 2K'
	refused 2 '1ms to 60s' memory --time 1h
	refused 2 'give 1 to' offload -n 0
	refused 2 'always copies' offload --rpmsg x --shared
	refused 2 "unexpected 'x'" offload --latency x
	refused 1 'did you mean cycles' memory -e cylces
	refused 1 'CPU 999' offload --peer-cpu 999
	refused 1 'second CPU' offload --poll -C 0 --peer-cpu 0
}

check_each memory_takes_sizes_as_people_type_them json_is_valid \
	offload_has_the_usual_rows offload_checks_each_way \
	offload_notices_a_dead_peer rpmsg_sends_every_byte_in_small_messages \
	rpmsg_finds_one_wrong_bit ranks_the_calls_by_time \
	rpmsg_gives_up_on_a_mute_service \
	rpmsg_writes_to_nothing_else bad_usage_is_named
finish
