#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu bench on two CPUs where an instruction takes a nanosecond.
. ./lib.sh
. ./columns.sh

memory_speed_and_counts_agree()
{
	bench memory --time 1
	assert_status 0
	assert_match "$(rows)" '^read,1024 read,2048 .* copy,16777216 $'
	for operation in read write copy; do
		each=$(value "$operation" 1048576 instructions_per_kib)
		# A KiB is 64 accesses, and 16 turns of the loop.
		assert_range "$each" 80 400
		assert_near "$(value "$operation" 1048576 mb_s)" "$(calc "1024e3 / $each")" 3
	done
	assert_eq "$(value read 1024 l1d_cache_refill_per_kib)" n/a
}

only_copying_costs_by_the_byte()
{
	bench offload -n 100 --sizes 0,32K,64K
	assert_status 0
	assert_match "$err" 'from CPU 0 to a process on CPU 1, copied, sleeping'
	assert_match "$err" 'counts include the kernel'
	noop=$(value noop 0 p50_us)
	assert_range "$noop" 1 "$(value noop 0 p99_us)"
	assert_range "$(value noop 0 instructions)" 1000 100000
	assert_near "$(value noop 0 mean_us)" "$noop" 15
	for call in input output; do
		assert_near "$(calc "$(value "$call" 65536 p50_us) - $noop")" \
			"$(calc "2 * ($(value "$call" 32768 p50_us) - $noop)")" 15
	done
	bench offload -n 100 --sizes 1M --shared
	assert_near "$(value input 1048576 p50_us)" "$noop" 15
}

leaves_out_the_cost_of_reading()
{
	bench offload -n 100 --sizes 0
	asked=$(value noop 0 instructions)
	echo 1 >/proc/sys/kernel/perf_user_access
	bench offload -n 100 --sizes 0
	echo 0 >/proc/sys/kernel/perf_user_access
	# The kernel's own switches are a little longer with user access.
	assert_near "$(value noop 0 instructions)" "$asked" 15

	# Without the kernel, a call is fewer instructions than a reading.
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	run su user -c 'peemu bench offload --format csv -n 100 --sizes 0'
	assert_match "$err" 'counts leave out the kernel'
	assert_range "$(value noop 0 instructions)" 50 250
}

polls()
{
	bench offload -n 1 --sizes 1K --poll --check
	assert_status 0
	assert_eq "$(value output 1024 wait)" polling
	assert_range "$(value output 1024 mean_us)" 0 500000
}

latency()
{
	od -An -td4 /dev/cpu_dma_latency | tr -d ' '
}

holds_off_deep_idle_while_it_runs()
{
	before=$(latency)
	peemu bench offload --latency 20 -n 1M --sizes 0 2>"$tmp/err" &
	wait_for grep -q 'held to 20 us' "$tmp/err"
	assert_eq "$(latency)" 20
	kill $!
	wait $! || :
	assert_eq "$(latency)" "$before"
}

borrows_from_the_module()
{
	load_module evlist=8,8,8,8,8,8
	bench memory --time 1 --sizes 1K
	unload_module
	assert_match "$err" borrowing
	assert_range "$(value read 1024 cycles_per_kib)" 32 400
}

spares_the_board()
{
	bench memory --sizes 1G
	assert_status 1
	assert_match "$err" 'half of the free memory'
}

check_each memory_speed_and_counts_agree only_copying_costs_by_the_byte \
	leaves_out_the_cost_of_reading polls holds_off_deep_idle_while_it_runs \
	borrows_from_the_module spares_the_board
finish
