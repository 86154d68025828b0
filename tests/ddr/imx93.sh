#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The i.MX93's PMU. A count is 16 bytes, so an access of the model makes two.

. ./ddr.sh

sim pmu imx9_ddr0 0

teardown()
{
	unload_module
	sim rival none
	sim imx9_first 0
	sim imx9_debug 1
	sim tree / compatible fsl,imx93
	silence
}
teardown

# with_driver FIRST
with_driver()
{
	sim imx9_first "$1"
	load
	assert_burst 2100 614
	steady_traffic
	sample -e ddr,ddr_r00
	assert_last ddr_read_mb_s 128
	assert_last ddr_write_mb_s 64
	assert_rate ddr_r00 2e8
	assert_match "$(column flags)" ddr_estimate
}

# The writes are a difference of counters that are read one after the other.
reads_alone_make_no_writes()
{
	load emifbytes=16
	sim rate 0 77777777 0
	sample -I 200us -n 100
	assert_range "$(column ddr_writes | sort -n | tail -n 1)" 0 40 "of 31000 reads"
	assert_eq "$(column flags | grep -c ddr_estimate)" 100
}

events_that_are_switched_off_are_not_zero()
{
	sim imx9_debug 0
	load
	assert_dead
	run peemu doctor
	assert_match "$out" 'cause: .*DEBUG19'
}

refusals_name_the_cause()
{
	refused 'imx9_ddr lacks entry 2.*r00 to r3f' emiflist=2,r49
	load emifcnt=0
	run peemu stat -n 1 -e ddr,ddr_r0c,ddr_r0d
	assert_match "$err" 'more than the 10 counters'
	# Its PMU has the same name, but other events.
	sim tree / compatible fsl,imx95
	refused 'no known DDR controller'
}

check "reads and writes with the driver of Linux 6.12" with_driver 0
check "and with the first driver" with_driver 1
check_each reads_alone_make_no_writes events_that_are_switched_off_are_not_zero \
	refusals_name_the_cause
sim tree / compatible none
sim pmu none
finish
