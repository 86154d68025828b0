#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. ./lib.sh

shows_counts_and_ends_in_a_report()
{
	rm -f "$TOP"/build/demo/bzip2.* "$TOP"/build/demo/lua.*
	run make -s -C "$TOP" demo
	assert_status 0
	assert_match "$out" '^PMU.CCNT= [1-9]'
	assert_match "$out" '^EMIF.readcount= [1-9]'
	assert_match "$out" 'mainSort'
	sed -n 's/^<script id="data"[^>]*>\([^<]*\).*/\1/p' "${out##* }" | base64 -d | gunzip |
		grep -q mainSort
	assert_match "$out" '^lua5.4 +luaV_execute '
	assert_match "$out" '^\[kernel\] +[a-z_]'
	assert_match "$out" '^ltable.c +[1-9]'
	for function in lua_pcallk luaV_execute vfs_write; do
		grep -q "$function" "$TOP/build/demo/lua.svg"
	done
}

check_each shows_counts_and_ends_in_a_report
finish
