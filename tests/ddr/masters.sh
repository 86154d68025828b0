#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The bus masters of an i.MX8MP, by name. An access is 32 bytes.

. ./ddr.sh

sim pmu imx8_ddr0 0
sim tree / compatible fsl,imx8mp

# ID:THOUSANDS of reads a second. Each makes half as many writes.
engines="0x70:1000 0x71:200 0x7c:300 0x7e:400 0x73:500 0x6d:600 0x6e:800 0x68:900 0x69:100 0x75:1100 0x6c:5000"

# run_engines 1|0
run_engines()
{
	for engine in $engines; do
		sim rate "${engine%:*}" $((${engine#*:} * 1000 * $1)) $((${engine#*:} * 500 * $1))
	done
}

teardown()
{
	unload_module
	sim rival none
	run_engines 0
	silence
}

emiflist_takes_a_name()
{
	load emiflist=reads@GPU,writes@gpu
	settle
	sim burst 0x70 100 10
	sim burst 0x71 5 1
	sim burst 0x73 7 7
	burst
	settle
	assert_eq "$(counts)" "3360 352"
	assert_match "$(cat /proc/driver/peemuperf/metrics)" 'event="ddr_reads@gpu"'
	starting peemu set emiflist=accesses@cpu,reads@0
	assert_burst 41600 32000
}

one_run_gives_each_engine()
{
	load emifcnt=0
	steady_traffic
	run_engines 1
	sample -e ddr_masters -I 200ms
	for engine in gpu:1200 vpu:700 npu:500 isp1:600 isp2:800 lcdif:1000 hdmi:1100; do
		assert_last "ddr_mb_s@${engine%:*}" "${engine#*:} * 1.5 * 0.032"
	done
	assert_match "$(column flags)" scaled
	assert_eq "$(column ddr_mb_s)" "" "a total that nothing counted"
}

a_master_has_its_share_of_all()
{
	load emifcnt=0
	steady_traffic
	sample -e ddr
	assert_last ddr_mb_s 192
	assert_last ddr_read_share_pct@cpu 75
	run_engines 1
	sample -e ddr_accesses,ddr_accesses@display,ddr_reads@isp,ddr_r2a -I 200ms
	assert_last ddr_share_pct@hdmi "100 * 1100 * 1.5 / (10900 * 1.5 + 6000)"
	assert_last ddr_mb_s@lcdif 48
	assert_last ddr_read_mb_s@isp2 25.6
	assert_rate ddr_r2a 14900000
	sample -e ddr_reads@isi3
	assert_last ddr_read_mb_s@isi3 160
}

one_master_takes_no_turns()
{
	load emifcnt=0
	steady_traffic
	run_engines 1
	sample -e ddr_reads@npu,ddr_writes@0x73,ddr_accesses@npu
	assert_last ddr_mb_s@npu 24
	assert_last ddr_write_mb_s@0x73 8
	assert_no_match "$(column flags)" scaled
}

# Its event can start only in the turn of all masters, and then holds the filter.
perf_on_the_filter_gives_no_wrong_row()
{
	load emifcnt=0
	steady_traffic
	run_engines 1
	sample -e ddr_reads,ddr_reads@npu -n 80 &
	sleep 0.5
	for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
		sim rival 65 1 0xffff0000
		sleep 0.057
	done
	sim rival none
	wait $!
	assert_match "$(column ddr_reads@npu)" '^-$'
	assert_no_wrong_row 16 ddr_read_mb_s@npu
}

refusals_name_the_remedy()
{
	refused 'one filter.*the same bus master' emiflist=reads,reads@gpu
	refused 'one event twice' emiflist=reads@npu,reads@0x73
	load emifcnt=0
	while read -r events message; do
		run peemu stat -n 1 -e "$events"
		assert_status 1
		assert_match "$err" "$message"
	done <<-'END'
		ddr_reads@displax did you mean display
		ddr_activates@gpu only reads, writes and accesses
		ddr_reads,ddr_writes,ddr_r2a,ddr_r2b more than the 3 counters
	END
}

other_socs_have_no_names()
{
	load emifcnt=0
	assert_match "$(peemu list ddr)" '^ddr_accesses@npu +yes +the neural'
	sim tree / compatible fsl,imx8mm
	assert_no_match "$(peemu list ddr)" @
	run peemu stat -n 1 -e ddr_masters
	assert_match "$err" 'i.MX8MP only'
	refused 'with no bus master' emiflist=reads@gpu
}

check_each emiflist_takes_a_name one_run_gives_each_engine a_master_has_its_share_of_all \
	one_master_takes_no_turns perf_on_the_filter_gives_no_wrong_row \
	refusals_name_the_remedy other_socs_have_no_names
sim tree / compatible none
sim pmu none
finish
