#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A 32-bit peemu on a 64-bit kernel: the device's records and ioctls must agree.
. ./lib.sh

is_a_32_bit_program_on_arm64()
{
	assert_eq "$(uname -m)" aarch64
	assert_eq "$(od -An -tu1 -j 4 -N 1 "$(command -v peemu)" | xargs)" 1 "ELF class"
}

# Under --icount a cycle is a nanosecond.
counts()
{
	load_module
	run peemu stat -I 10ms -n 3 -e instructions --format csv
	assert_status 0
	assert_match "$out" '^time_s,interval_s,cpu,cycles,instructions'
	assert_near "$(echo "$out" | awk -F , 'NR == 3 { print $4 }')" 10000000 0.1
}

records()
{
	load_module
	run peemu record -I 10ms --duration 1 -o "$tmp/recording"
	assert_status 0
	assert_match "$out$err" '10[01] samples, 0 missed, 0 lost'
}

check_each is_a_32_bit_program_on_arm64 counts records
finish
