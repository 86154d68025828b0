#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The kernel's own DDR PMUs. Those that count bytes see 32 for an access.

. ./ddr.sh

teardown()
{
	unload_module
	sim rival none
	sim tree / compatible none
	silence
	# It is refused while an event is left.
	sim pmu none || tap_status=1
}

no_pmu_is_refused()
{
	refused 'no known DDR controller.*load that driver'
}

an_mmdc_counts_bytes()
{
	sim pmu mmdc0 0
	load
	assert_burst 33600 9824
	assert_mb_s 192 exact
	echo busy,r02 >"$parameters"/emiflist
	steady_traffic
	sample
	assert_near "$(column ddr_util_pct | tail -n 1)" 12 1
	assert_rate ddr_r02 4000000
}

an_mmdc_gives_bytes_per_access()
{
	sim pmu mmdc0 0
	load emifcnt=0
	steady_traffic
	sample -e ddr
	assert_rate ddr_write_accesses 2e6
	assert_near "$(column ddr_read_bytes_per_access | tail -n 1)" 32 1
	assert_near "$(column ddr_util_pct | tail -n 1)" 12 1
	assert_no_match "$(column flags) none" 'scaled|estimate'
	sim mmdc_write_bytes 8
	sample -e ddr
	sim mmdc_write_bytes 32
	assert_near "$(column ddr_write_bytes_per_access | tail -n 1)" 8 1
}

perf_on_an_mmdc_gives_no_wrong_row()
{
	sim pmu mmdc0 0
	load
	during sim rival 2 0
	assert_only_gap 128
	during sim rival none
	assert_only_gap 128
}

a_held_counter_is_absent_until_it_is_free()
{
	sim pmu mmdc0 0
	sim rival 4 1
	load
	settle
	assert_eq "$(counts)" "n/a n/a"
	assert_match "$(cat /proc/driver/peemuperf/metrics)" '^peemu_up\{source="ddr"\} 0$'
	starting sim rival none
	sleep 2
	assert_burst 33600 9824
}

each_imx8_has_its_events_and_factor()
{
	sim pmu imx8_ddr0 0
	for soc in mq:96 mm:96 mn:48; do
		sim tree / compatible "fsl,imx8${soc%:*}"
		load
		assert_mb_s "${soc#*:}" estimate
	done
	sim tree / compatible fsl,imx8mp
	load
	assert_burst 33600 9824
	assert_mb_s 192 estimate
	sim tree / compatible fsl,imx8qxp
	load
	assert_burst 1050 307
	assert_no_mb_s
}

two_pmus_are_summed()
{
	sim pmu imx8_ddr0 0
	sim pmu imx8_ddr1 0
	refused 'emifunits=1 does not fit this board, which has 2' emifunits=1
	load
	assert_burst 3150 921
}

totals_are_exact_across_wraps()
{
	sim pmu mmdc0 0
	assert_exact_at 99999999 70000001 32
}

counting_goes_on_after_a_resume()
{
	sim pmu mmdc0 0
	load
	during sleep_and_resume
	assert_only_gap 128
}

the_driver_stays_while_it_is_in_use()
{
	sim pmu imx8_ddr0 0
	load
	refute rmmod ddr_sim
}

unknown_events_are_refused()
{
	sim pmu mmdc0 0
	for list in 1 r06 reads@0x20; do
		refused 'mmdc lacks entry 1 of emiflist.*r00 to r05' emiflist="$list"
	done
	refused 'always counts r00' emiflist=r0
}

a_rockchip_counts_bytes_unless_on_rt()
{
	sim pmu rockchip_ddr 0
	if is_rt; then
		refused 'can hang a PREEMPT_RT kernel'
		return
	fi
	load
	assert_burst 33600 9824
	assert_mb_s 192 exact
	refused 'rockchip_ddr lacks entry 2' emiflist=2,r0c
	refused 'rockchip_ddr lacks entry 1' emiflist=busy
}

check_each \
	no_pmu_is_refused \
	an_mmdc_counts_bytes \
	an_mmdc_gives_bytes_per_access \
	perf_on_an_mmdc_gives_no_wrong_row \
	a_held_counter_is_absent_until_it_is_free \
	each_imx8_has_its_events_and_factor \
	two_pmus_are_summed \
	totals_are_exact_across_wraps \
	counting_goes_on_after_a_resume \
	the_driver_stays_while_it_is_in_use \
	unknown_events_are_refused \
	a_rockchip_counts_bytes_unless_on_rt
finish
