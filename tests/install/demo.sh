#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. ./lib.sh

shows_counts_and_ends_in_a_report()
{
	rm -f "$TOP"/build/demo/bzip2.*
	run make -s -C "$TOP" demo
	assert_status 0
	assert_match "$out" '^PMU.CCNT= [1-9]'
	assert_match "$out" '^EMIF.readcount= [1-9]'
	assert_match "$out" 'mainSort'
	grep -q mainSort "${out##* }"
}

check_each shows_counts_and_ends_in_a_report
finish
