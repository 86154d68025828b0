#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The files that run for each sample cannot allocate: they link to no allocator.
. ./lib.sh

allocators='alloc|_dup|get_free_page|kasprintf|kmem_cache'

calls_no_allocator()
{
	"$TOP/scripts/vm" a53 --icount --cpus 1 -- true
	cd "$TOP/build/module/6.1-arm64/module"
	assert_match "$(aarch64-linux-gnu-nm -u sampler.o)" "$allocators"
	for object in clock sample watch trigger pmu/direct pmu/perf; do
		assert_no_match "$(aarch64-linux-gnu-nm -u "$object.o")" "$allocators"
	done
}

check_each calls_no_allocator
finish
