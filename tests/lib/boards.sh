#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Programs traced on the emulated boards, and reported on here.
# shellcheck disable=SC2016 # the board expands these
. ./lib.sh
. ./views.sh

prelude='
set -e
trace() {
	name=$1
	shift
	status=0
	peemu record -o "/out/$name" "$@" >"/out/$name.out" 2>"/out/$name.err" || status=$?
	echo $status >"/out/$name.status"
}
both="--functions -e cycles,instructions"
user_access() { echo "$1" >/proc/sys/kernel/perf_user_access; }
'

traps='
trace jumps $both -- ./subject jumps 20
trace static $both -- ./subject-static jumps 20
trace throws $both -- ./throws
trace plugins $both -- ./subject plugins 10
trace forks $both -- ./subject forks 10
trace closes $both -- ./subject closes 10
trace signals $both -- ./subject signals 30
trace resolves_static $both -- ./resolves-static
for scene in by_vfork by_waiting_clone by_system_call; do
	trace $scene $both -- ./children $scene 3
done
trace static_vfork $both -- ./children-static by_vfork 3
for way in deepbind dlmopen unseen; do
	trace $way $both -- ./loads $way ./plugin-a.so ./plugin-b.so ./plugin-a.so ./plugin-b.so
done
trace surrounds --functions -e instructions -- ./subject-linked surrounds 30000
'

# board NAME SCRIPT [VM OPTION]...
board()
{
	name=$1 script=$2
	shift 2
	arch=$("$TOP/scripts/vm" "$name" --arch)
	sysroot=$tmp/$arch
	rm -rf "$tmp/out"
	if [ ! -d "$sysroot" ]; then
		mkdir "$sysroot"
		"$TOP/scripts/vm" "$name" --icount --cpus 1 -- true
		env -u MAKEFLAGS make -s -C "$TOP/tests/lib" -f subjects.mk TOP="$TOP" \
			TOOLS="$TOP/build/$arch" OUTPUT="$sysroot" \
			CROSS_COMPILE="$("$TOP/scripts/vm" "$name" --cross)" subjects
	fi
	for file in "$sysroot"/*; do
		set -- "$@" --add "$file"
	done
	"$TOP/scripts/vm" "$name" --icount --out "$tmp/out" "$@" -- "$prelude $script" \
		>"$tmp/console" 2>&1 || sed 's/^/# /' "$tmp/console"
}

# Turn to the recording NAME, whose run went well.
open()
{
	rec=$tmp/out/$1
	out=$(cat "$rec.out")
	err=$(cat "$rec.err")
	status=$(cat "$rec.status")
	assert_status 0
}

# is_exact NAME COLUMN: within 1%, or 5 instructions a call.
is_exact()
{
	open "$1"
	assert_no_match "$err" warning
	assert_eq "$(echo "$out" | wc -l)" 5
	echo "$out" | while read -r function calls each; do
		slack=$((calls * each / 100 > 5 * calls ? calls * each / 100 : 5 * calls))
		assert_calls "$function" "$calls"
		assert_range "$(cell functions "$function" "$2")" \
			$((calls * each - slack)) $((calls * each + slack)) "$function"
	done
}

# Unlike the counts, these include the kernel's interrupts.
has_right_times()
{
	open timed
	assert_near "$(cell functions recursive self_ns)" $((6000 * 1007)) 2
	assert_near "$(cell functions parent self_ns)" $((2000 * 504)) 4
	assert_near "$(cell functions once self_ns)" 1e6 4
}

# The emulator's CPUs share one count, so the other's ticks add to it.
counts_on_both_clusters()
{
	open migrates
	assert_no_match "$err" warning
	assert_near "$(cell functions recursive self_instructions)" $((6000 * 1008)) 2
	assert_near "$(cell functions parent self_cycles)" $((2000 * 505)) 5
}

# The hooks of the calls left out must not count as their caller's work.
refunds_hidden_calls()
{
	open shallow
	assert_calls tiny 0
	assert_near "$(cell functions parent self_instructions)" $((2000 * 516)) 1
	assert_near "$(cell functions recursive self_instructions)" $((6000 * 1008)) 1
}

escapes_the_traps()
{
	open jumps
	assert_jumps 20
	open static
	assert_jumps 20
	open throws
	assert_throws
	open plugins
	assert_plugins 10
	open signals
	assert_storm "$out"
	open closes
	assert_no_match "$err" warning
	assert_range "$(cell functions main total_instructions)" 1 1e7
	open forks
	assert_stack "main;forks;in_child;calls;twice 10"
	assert_range "$(cell functions main total_instructions)" 1 1e7
}

escapes_the_traps_when_bound()
{
	open bound_signals
	assert_storm "$out"
	open bound_closes
	assert_no_match "$err" warning
	assert_range "$(cell functions main total_instructions)" 1 1e7
}

resolves()
{
	open "$1"
	assert_match "$err" '1 call came before libc'
	assert_stack "main;resolved;chosen 1"
}

follows_unusual_programs()
{
	resolves resolves_static
	for scene in by_vfork by_waiting_clone; do
		open "$scene"
		assert_lent "$scene" 3
		assert_match "$err" "child's calls have no counts"
		assert_range "$(cell functions wide self_instructions)" 0 1000
	done
	open static_vfork
	assert_lent by_vfork 3
	open by_system_call
	assert_copied by_system_call 3
	for way in deepbind dlmopen unseen; do
		open "$way"
		assert_loaded
	done
}

# With no hooks, a turn of the loop is 200 NOPs and about 6 other instructions.
leaves_the_hooks_out_of_regions()
{
	open "$1"
	for region in first second off; do
		own=$(echo "$out" | awk -v name="$region" '$NF == name { print $5 }')
		assert_near "$own" $((30000 * 207)) 3 "$region"
		assert_near "$(cell regions "$region" instructions)" "$own" 1 "$region in the report"
	done
}

notices_blocked_signals()
{
	open midway
	assert_match "$err" 'blocked or caught SIGILL'
	assert_calls leaf 10000
}

keeps_users_apart()
{
	open descriptors
	assert_match "$out" socket
	assert_no_match "$out" memfd
	open users
	assert_no_match "$err" warning
	assert_calls leaf 60
	assert_eq "$(echo "$out" | sort -u | wc -l)" 2 "shared files"
	open dropped
	assert_no_match "$err" warning
	assert_calls leaf 800
}

counts_nothing_that_one_kind_of_core_lacks()
{
	assert_match "$(cat "$tmp/out/mixed")" 'stall_frontend = n/a'
	assert_match "$(cat "$tmp/out/mixed")" 'instructions = [0-9]'
	assert_match "$(cat "$tmp/out/alike")" 'stall_frontend = [0-9]'
}

traces_after_2038()
{
	open future
	assert_eq "$(cat "$tmp/out/year")" 2040
	assert_calls leaf 20
}

# 250 full buffers would be 144 MB.
spares_a_small_board()
{
	open crowded
	assert_match "$err" 'had a small buffer'
	refused=$(echo "$err" | sed -n 's/.*warning: \([0-9]*\) threads were not recorded.*/\1/p')
	assert_range "$refused" 1 200
	assert_eq "$(cat "$tmp/out/too-large.status")" 1
	assert_match "$(cat "$tmp/out/too-large.err")" 'smaller --call-buffer'
	open smaller
	assert_calls leaf 2
}

says_kernel_is_included()
{
	open "$1"
	assert_match "$(report --view functions 2>&1)" 'kernel'
	assert_near "$(cell functions once self_instructions)" 1e6 3
	assert_near "$(cell functions recursive self_cycles)" $((6000 * 1006)) 5
	assert_near "$(cell functions recursive self_ns)" $((6000 * 1006)) 5
}

shares_the_timeline()
{
	open regions
	assert_eq "$(cell regions tile count)" 90
	assert_range "$(cell regions nap instructions)" 1 1e5
	assert_range "$(report --view samples --from nap --to nap --format csv | wc -l)" 5 9 \
		"samples in 50 ms"
}

# The program's own table, and the report of the same run.
counts_regions_exactly()
{
	open nested
	for wanted in "inner region:500" "outer region:1500"; do
		assert_near "$(cell regions "${wanted%:*}" instructions)" "${wanted#*:}0000" 1
		assert_near "$(echo "$out" | awk "/${wanted%:*}/ { print \$5 }")" "${wanted#*:}0000" 1
	done
}

borrows_for_the_program()
{
	assert_match "$(cat "$tmp/out/alone")" "too few counters are free.*peemu record"
	assert_match "$(cat "$tmp/out/lent")" '^ *instructions = [0-9]+'
	open borrows
	assert_match "$out" '^ *instructions = [0-9]+'
	assert_match "$err" borrowed
	assert_no_match "$(cat "$tmp/out/proc")" n/a
}

survives_losing_access()
{
	open revoked
	assert_match "$err" 'perf_user_access was withdrawn'
	assert_calls leaf 4000
}

# The program sees neither the recorder's process nor /proc.
follows_into_a_container()
{
	open hidden
	assert_no_match "$err" warning
	assert_calls leaf 40000
}

lacks_an_event()
{
	open lacking
	assert_match "$err" 'l1d_cache_refill reads n/a'
	assert_eq "$(cell functions once self_l1d_cache_refill)" n/a
	assert_near "$(cell functions once self_instructions)" 1e6 1
}

says_counts_are_missing()
{
	open migrates
	assert_match "$err" 'lost its counters'
	assert_calls tiny 2000
	assert_eq "$(cell functions tiny self_instructions)" n/a
	assert_match "$(cat "$tmp/out/uncovered")" 'does not cover CPU 1'
}

needs_no_root()
{
	assert_match "$(cat "$tmp/out/denied")" 'perf_event_paranoid'
	rec=$tmp/out/user
	assert_calls leaf 20
	assert_range "$(cell functions main total_instructions)" 1 1e5
}

board a53 '
trace asked $both -- ./known
trace timed --functions -- ./known
trace surrounds_asked --functions -e instructions -- ./subject-linked surrounds 30000
user_access 1
trace direct $both -- ./known
trace nested --functions -e instructions -- ./subject-linked nests 10000
trace shallow $both --depth 2 -- ./known
trace lacking --functions -e l1d_cache_refill,instructions,cycles -- ./known
'"$traps"'
trace hidden --functions --call-buffer 64K -- \
	unshare -pfm sh -c "mount -t tmpfs none /proc && ./subject-static calls 20000"
trace descriptors -- su user -c "ls -l /proc/self/fd"
trace users --functions -- sh -c "./children shows_inodes 10; su user -c \"./children shows_inodes 20\""
trace dropped --functions -- ./children drops_privilege 10
trace blocked $both -- ./children starts_blocked
trace midway $both -- ./children blocks_midway 5000
trace resolves $both -- ./resolves
trace revoked $both -- ./subject revokes 1000
echo 3 >/proc/sys/kernel/perf_event_paranoid
su user -c "peemu record $both -o /out/user -- ./subject calls 10" 2>/out/denied || :
echo 2 >/proc/sys/kernel/perf_event_paranoid
su user -c "peemu record $both -o /out/user -- ./subject calls 10"
insmod peemuperf.ko evlist=8,8,8,8,8,8
user_access 1
trace beside $both -- ./known
' --cpus 1
check "a53: counts by system call are exact" is_exact asked self_instructions
check "a53: direct counts are exact" is_exact direct self_instructions
check "a53: so are cycles" is_exact direct self_cycles
check "a53: and counts beside the module" is_exact beside self_instructions
check "a53: times are right" has_right_times
check "a53: regions are exact" counts_regions_exactly
check "a53: hidden calls are refunded" refunds_hidden_calls
check "a53: an event that the core lacks" lacks_an_event
check "a53: traps" escapes_the_traps
check "a53: unusual programs" follows_unusual_programs
check "a53: regions leave out the hooks" leaves_the_hooks_out_of_regions surrounds
check "a53: also by system call" leaves_the_hooks_out_of_regions surrounds_asked
check "a53: each user has their own memory" keeps_users_apart
check "a53: counts are exact with SIGILL blocked" is_exact blocked self_instructions
check "a53: SIGILL blocked midway" notices_blocked_signals
# On 32-bit ARM this program crashes alone: the resolver runs before the PLT works.
check "a53: an ifunc in a library" resolves resolves
check "a53: user access withdrawn" survives_losing_access
check "a53: another PID namespace" follows_into_a_container
check "a53: an unprivileged user" needs_no_root

board biglittle 'user_access 1; trace migrates $both -- ./known migrate'
check "biglittle: both clusters count" counts_on_both_clusters

board a15 'trace known $both -- ./known; trace timed --functions -- ./known'"$traps"'
insmod peemuperf.ko evlist=off
trace bound $both -- ./known
trace bound_closes $both -- ./subject closes 10
trace bound_signals $both -- ./subject signals 30
rmmod peemuperf
./future 2040 >/out/year
trace future --functions -- ./subject calls 10
# BusyBox cannot copy a file of that date.
./future 2030 >/dev/null
touch /out /out/*
' --cpus 1
check "a15: counts in Thumb code are exact" is_exact known self_instructions
check "a15: also when the module reads them" is_exact bound self_instructions
check "a15: traps, when the module reads" escapes_the_traps_when_bound
check "a15: times are right" has_right_times
check "a15: traps" escapes_the_traps
check "a15: unusual programs" follows_unusual_programs
check "a15: regions leave out the hooks" leaves_the_hooks_out_of_regions surrounds
check "a15: the year 2040" traces_after_2038

# One PMU covers both CPUs. They pose as two A55s, and then as an A55 and an A53.
board a53 '
pose() {
	echo "$2" >"/tmp/midr$1"
	mount --bind "/tmp/midr$1" "/sys/devices/system/cpu/cpu$1/regs/identification/midr_el1"
}
events=$(echo /sys/bus/event_source/devices/armv8*/events)
mkdir /tmp/events
cp "$events"/* /tmp/events
echo event=0x0023 >/tmp/events/stall_frontend
mount --bind /tmp/events "$events"
pose 0 0x412fd050
pose 1 0x412fd050
export EVENTS=instructions,stall_frontend
./subject-linked counts >/out/alike
pose 1 0x410fd034
./subject-linked counts >/out/mixed
'
check "a53: one PMU for two kinds of core" counts_nothing_that_one_kind_of_core_lacks

board a15 '
peemu record --functions -o - -- ./children fills_buffers 250 2>/out/crowded.err >/dev/null
echo $? >/out/crowded.status
: >/out/crowded.out
trace too-large --functions --call-buffer 64M -- ./subject calls
trace smaller --functions --call-buffer 4M -- ./subject calls
' --cpus 1 --memory 128M
check "a15: many threads in 128 MB" spares_a_small_board

board partial '
trace migrates $both -- taskset 1 ./known migrate
taskset 2 ./subject-linked counts 2>/out/uncovered || :
'
check "partial: a CPU with no PMU" says_counts_are_missing

board a8 '
insmod peemuperf.ko evlist=8,8,8,8
trace known $both -- ./known
trace regions -e instructions -- ./subject-linked regions 10
./subject-linked counts 2>/out/alone || :
peemu lend -- ./subject-linked counts >/out/lent
trace borrows -- ./subject-linked counts
sleep 2
cat /proc/peemuperf >/out/proc
'
check "a8: counts say that they include the kernel" says_kernel_is_included known
check "a8: regions lie on the samples' timeline" shares_the_timeline
check "a8: a program's own counters are borrowed" borrows_for_the_program

board nopmu '
insmod peemuperf.ko
trace nested --functions -e instructions -- ./subject-linked nests 10000
trace known $both -- ./known
' --cpus 1
check "nopmu: regions are counted through the module" counts_regions_exactly
check "nopmu: so are functions" is_exact known self_instructions
finish
