#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu list on the emulated boards.
. ./lib.sh

case $PEEMU_BOARD in
a53)
	heading='CPU 0-1: Cortex-A53, 6 counters'
	# QEMU's PMCEID has no cache events.
	l2_miss='0x17,no'
	;;
a8) heading='CPU 0: Cortex-A8, 4 counters' l2_miss='0x44,yes' ;;
nopmu) heading='CPU 0-1: Cortex-A15, 6 counters' l2_miss='0x17,yes' ;;
esac

knows_the_core_without_the_module()
{
	run su user -c 'peemu list'
	assert_status 0
	assert_eq "$(echo "$out" | grep ^CPU)" "$heading besides cycles"
	assert_match "$(peemu list --format csv)" ",alias,l2_miss,$l2_miss,"
}

the_module_gives_the_same_list()
{
	peemu list >"$tmp/before"
	load_module
	peemu list | diff "$tmp/before" -
}

every_listed_name_is_taken_by_the_module()
{
	load_module
	# A core that counts no stalls has no event to put in that set. A row
	# with no CPUs is for -e alone.
	peemu list --format csv | sed '1d; /^,/d; /,topdown,,no,this core/d' |
		cut -d , -f 4 >"$tmp/names"
	assert_range "$(wc -l <"$tmp/names")" 60 200
	while read -r name; do
		echo "$name" >/sys/module/peemuperf/parameters/evlist
	done <"$tmp/names"
}

# Of the sets' members, QEMU's A53 has instructions and the stalls only.
a_set_is_available_only_if_its_subject_counts()
{
	run peemu list
	assert_match "$out" '^ipc +yes '
	for set in branch tlb; do
		if [ "$PEEMU_BOARD" = a53 ]; then
			assert_match "$out" "^$set +no .*instructions.* this chip lacks "
		else
			assert_match "$out" "^$set +yes "
		fi
	done
}

lists_only_the_cpus_asked_for()
{
	assert_match "$(peemu list -C 0)" '^CPU 0: '
	assert_eq "$(peemu list -C 0 -C 1 | grep ^CPU)" "$heading besides cycles"
	run peemu list -C 7
	assert_status 2
}

check_each knows_the_core_without_the_module the_module_gives_the_same_list \
	every_listed_name_is_taken_by_the_module lists_only_the_cpus_asked_for \
	a_set_is_available_only_if_its_subject_counts
finish
