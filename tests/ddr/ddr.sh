# SPDX-License-Identifier: GPL-2.0
# What the DDR tests share. They run with --icount, so a sleep is guest time.
# shellcheck shell=sh disable=SC2034,SC2154

. ./lib.sh

model=/sys/module/ddr_sim/parameters
parameters=/sys/module/peemuperf/parameters

# sim FILE WORD...: see Documentation/reference/ddr.rst.
sim()
{
	sim_file=$model/$1
	shift
	echo "$*" >"$sim_file"
}

silence()
{
	sim rate 0 0 0
	sim rate 0x18 0 0
}

steady_traffic()
{
	sim rate 0 3000000 1000000
	sim rate 0x18 1000000 1000000
}

# 1050 reads and 307 writes on the first controller.
burst()
{
	sim burst 0 1000 300
	sim burst 0x18 50 7
}

# A kernel without kprobes has no debug-sim.ko either.
has_probes()
{
	[ -e debug-sim.ko ]
}

# starting COMMAND...: one that makes the module try the counters. Without
# kprobes the model cannot see that trial's traffic, so it makes its own.
starting()
{
	if has_probes; then
		"$@"
		return
	fi
	steady_traffic
	"$@"
	sleep 1.5
	silence
}

# load [PARAMETER]...
load()
{
	starting load_module evdelay=100 emifcnt=1 "$@"
}

# Waits until /proc shows all that has happened.
settle()
{
	sleep 0.35
}

# Prints the two totals.
counts()
{
	awk '/^EMIF/ { printf "%s%s", gap, $2; gap = " " }' /proc/peemuperf
}

# assert_burst FIRST SECOND: what one burst adds to the two totals.
assert_burst()
{
	settle
	before=$(counts)
	burst
	settle
	assert_eq "$(echo "$before $(counts)" |
		awk '/n\/a/ { print; next } { print $3 - $1, $4 - $2 }')" "$1 $2" "a burst"
}

# assert_exact_at READS WRITES UNIT: 19 s of those rates in one period, on a
# controller that counts UNIT for an access.
assert_exact_at()
{
	has_probes || skip "without kprobes, the trial's traffic is in the totals"
	read -r reads writes _ <"$model"/totals
	load evdelay=20000
	sim rate 0 "$1" "$2"
	sleep 19
	silence
	sleep 2
	read -r reads_now writes_now _ <"$model"/totals
	assert_near $((writes_now - writes)) "19 * $2" 2 "the model's writes"
	assert_eq "$(counts)" "$(($3 * (reads_now - reads))) $(($3 * (writes_now - writes)))"
}

# assert_dead: every output has n/a, with the reason, under the steady traffic.
assert_dead()
{
	steady_traffic
	settle
	silence
	assert_eq "$(counts)" "n/a n/a"
	assert_match "$(sed '1,/^ddr: /d' /proc/driver/peemuperf/status)" 'n/a, the counter fails on known work'
	assert_match "$(cat /proc/driver/peemuperf/metrics)" '^peemu_up\{source="ddr"\} 0$'
}

# stall MS: with interrupts off.
stall()
{
	[ -d /sys/module/meddle ] || insmod ./meddle.ko
	echo "${1}000" >/sys/module/meddle/parameters/stall_us
}

# refused REGEX [PARAMETER]...: the load fails with one line, and leaves nothing.
refused()
{
	reason=$1
	shift
	unload_module
	dmesg -c >/dev/null
	refute insmod ./peemuperf.ko emifcnt=1 "$@"
	assert_match "$(dmesg)" "peemuperf: .*$reason"
	refute test -e /proc/peemuperf
}

# mapped ADDRESS: whether anyone besides the model maps that page.
mapped()
{
	[ "$(grep -Ec "phys=(0x)?0*$1 " /proc/vmallocinfo)" -gt 1 ]
}

# sample [OPTION]...: rows of peemu stat, for column().
sample()
{
	peemu stat --format csv -I 50ms -n 2 "$@" >"$tmp/rows"
}

# column NAME: its cell in each row, with "-" for an empty one.
column()
{
	awk -F , -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
		at { print $at == "" ? "-" : $at }' "$tmp/rows"
}

# assert_last NAME VALUE: in the last row, within 1%.
assert_last()
{
	assert_near "$(column "$1" | tail -n 1)" "$2" 1 "$1"
}

# assert_rate NAME PER_SECOND: in each row, within 1%.
assert_rate()
{
	column "$1" >"$tmp/counts"
	[ -s "$tmp/counts" ] || fail "no column $1: $(cat "$tmp/rows")"
	column interval_s | paste "$tmp/counts" - | awk -v want="$2" '
		$1 / $2 < want * 0.99 || $1 / $2 > want * 1.01 { print; bad = 1 }
		END { exit bad }' || fail "$1 is not $2 a second"
}

# assert_mb_s MB_S exact|estimate: of the steady traffic.
assert_mb_s()
{
	steady_traffic
	sample
	silence
	assert_near "$(column ddr_mb_s | tail -n 1)" "$1" 1 MB/s
	if [ "$2" = estimate ]; then
		assert_match "$(column flags)" estimate
	else
		assert_no_match "$(column flags)" estimate
	fi
}

assert_no_mb_s()
{
	sample
	assert_match "$(column ddr_reads)" '^[0-9]+$'
	assert_eq "$(column ddr_mb_s)" "" "MB/s with no known factor"
}

# during COMMAND...: runs it amid 3 s of rows, under the steady traffic.
during()
{
	steady_traffic
	sample -n 60 &
	sleep 0.52
	"$@"
	wait $!
	silence
}

# assert_no_wrong_row MB_S [COLUMN]: of reads, by default. Each row has that or n/a, and
# the last has it.
assert_no_wrong_row()
{
	assert_last "${2:-ddr_read_mb_s}" "$1"
	column "${2:-ddr_read_mb_s}" | awk -v want="$1" '
		$1 != "-" && ($1 < want * 0.99 || $1 > want * 1.01) { exit 1 }' ||
		fail "a row is not $1 MB/s: $(cat "$tmp/rows")"
}

# assert_only_gap READ_MB_S: the same, and some row is n/a.
assert_only_gap()
{
	assert_match "$(column ddr_reads)" '^-$'
	assert_no_wrong_row "$1"
}

is_rt()
{
	uname -v | grep -q PREEMPT_RT
}

set_cpu()
{
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# offline_in_turn CPUS COMMAND...: it checks the counts after each change.
offline_in_turn()
{
	cpus=$1
	shift
	for cpu in $cpus; do
		starting set_cpu "$cpu" 0
		sleep 1
		"$@"
		starting set_cpu "$cpu" 1
		sleep 1
		"$@"
	done
}

# Opening and closing this file sends the notices of a hibernation and of the
# resume, at which the model wipes its registers. pm_test would spin for 5 s.
sleep_and_resume()
{
	sleep 0.3 3</dev/snapshot
}

[ -d "$model" ] || insmod ./ddr-sim.ko
silence
