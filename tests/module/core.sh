#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What must hold on each of QEMU's cores. It needs --icount.
. ./module.sh

# The event is one that only the core's table can name.
counters=6 bits=32 signs=no
case $PEEMU_BOARD in
a7) core=Cortex-A7 event=ext_snoop counters=4 ;;
a35) core=Cortex-A35 event=ld_dep_stall ;;
a55) core=Cortex-A55 event=stall_backend_ld ;;
a57) core=Cortex-A57 event=bus_access_shared ;;
a72) core=Cortex-A72 event=bus_access_shared ;;
a76) core=Cortex-A76 event=l3d_cache_rd ;;
# It has 20 counters, of which the module uses 15.
a710) core=Cortex-A710 event=fp_hp_spec bits=64 signs=yes counters=15 ;;
n1) core='Neoverse N1' event=l3d_cache_rd ;;
n2) core='Neoverse N2' event=fp_hp_spec bits=64 signs=yes ;;
v1) core='Neoverse V1' event=sve_inst_spec signs=yes ;;
pauth) core=unknown event='' bits=64 signs=yes ;;
esac

# The total of one row of peemu stat's table.
stat_total()
{
	echo "$err" | awk -v name="$1" '$1 == name { print $2 }'
}

# Linux sets PMCR.LP, bit 7, wherever the event counters have 64 bits.
the_board_is_what_the_docs_say()
{
	! kernel_before 5 7 || skip "the kernel uses only 32 bits of each counter"
	load_meddle
	pmcr=0x$(cut -d ' ' -f 1 "$meddle/pmu")
	assert_eq $((pmcr & 0x80 ? 64 : 32)) "$bits" "counter bits"
	assert_eq "$(grep -qw paca /proc/cpuinfo && echo yes || echo no)" "$signs" "pointer authentication"
}

knows_the_core()
{
	assert_match "$(peemu list)" "^CPU 0: $core"
	load_module
	assert_match "$(cat "$proc/status")" "^cpu0: $core .*$counters counters, backend perf"
	assert_match "$(peemu list)" "^CPU 0: $core.*, $counters counters besides"
}

# An event of another core must read n/a, where the hardware would give 0.
counts_its_own_events_only()
{
	run peemu stat -e "java_hw${event:+,$event}" -- true
	assert_status 0
	assert_eq "$(stat_total java_hw)" n/a
	[ -z "$event" ] || assert_eq "$(stat_total "$event")" 0 "$event"
}

counts_past_32_bits()
{
	need_cycles_twice
	run peemu stat -e instructions,cpu_cycles -- ./spin 5000
	assert_status 0
	for name in cycles instructions cpu_cycles; do
		assert_range "$(stat_total "$name")" 5e9 5.05e9 "$name"
	done
}

doctor_passes()
{
	run peemu doctor
	assert_match "$out" '^  ok    cycles: '
	assert_match "$out" '^  ok    instructions: '
	# Before ARMv8 no register tells it that QEMU lacks the cache events.
	[ "$PEEMU_BOARD" = a7 ] || assert_status 0
}

with_module()
{
	load_module evlist=none
	"$@"
}

check_each the_board_is_what_the_docs_say knows_the_core
for test in counts_its_own_events_only counts_past_32_bits doctor_passes; do
	check "$test, through perf" "$test"
	check "$test, through the module" with_module "$test"
done
finish
