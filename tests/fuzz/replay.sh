#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each harness builds, and survives its seeds and the inputs that once failed.
. ./lib.sh
top=$TOP
build=$PWD/bin
. "$top/tests/fuzz/lib/fuzz.sh"

# The build takes most of the time, so it is not optimized.
replays()
{
	build_harness "$1" -O0
	make_seeds "$1" "$tmp/seeds"
	run run_harness "$1" "$tmp/seeds"/*
	assert_status 0
	assert_eq "$(echo "$err" | grep -c '^Executed ')" \
		"$(find "$tmp/seeds" -type f | wc -l)" "inputs that ran"
}

for name in $(all_harnesses); do
	check "$name" replays "$name"
done
finish
