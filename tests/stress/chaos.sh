#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Everything at once, in a seeded random order. ROUNDS of it.
# A report from the kernel stops the board, and so fails the run.
# shellcheck source=tests/module/module.sh
. ./module.sh

: "${SEED:=1}" "${ROUNDS:=1}" "${STEPS:=24}"

debug=/sys/kernel/debug

# An object is a leak once two scans, 5 s after its birth, have missed it.
assert_no_leak()
{
	[ -e "$debug/kmemleak" ] || return 0
	sleep 6
	echo scan >"$debug/kmemleak"
	echo scan >"$debug/kmemleak"
	assert_eq "$(cat "$debug/kmemleak")" "" leaks
	assert_match "$(cat /proc/lockdep_stats)" 'debug_locks: +1'
}

# pick WORD...: sets $picked.
pick()
{
	SEED=$(((SEED * 1103515245 + 12345) % 2147483648))
	shift $((SEED / 65536 % $#))
	picked=$1
}

change()
{
	pick evdelay=2 evdelay=10 evdelay=100 evdelay=1s evlist=8,17 evlist=8,8,8,8,8,8 \
		evlist=8 evlist=bad evdebug=1 evdebug=0 emifcnt=1 emifcnt=0 emiflist=3,2 \
		emiflist=2,3 evtrigger=cycles:1 evtrigger=late:1us evtrigger=none evbuffer=4K evbuffer=32K \
		evdirect=0 evdirect=1
	set_parameter "${picked%=*}" "${picked#*=}" 2>/dev/null || [ "$picked" = evlist=bad ]
}

plug()
{
	pick 0 1
	echo "$picked" >/sys/devices/system/cpu/cpu1/online
	pick change nap tool plug_back
	"$picked"
}

plug_back()
{
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

nap()
{
	sleep 0.05
}

# Drivers take an open /dev/snapshot for a sleep. The real one costs a minute.
suspend()
{
	if [ "$ROUNDS" -gt 1 ]; then
		echo core >/sys/power/pm_test
		echo disk >/sys/power/state
	else
		change 3</dev/snapshot
	fi
}

tool()
{
	pick 0 17,17,17 8,0 none 8,8,8,8,17,17,17,17 ddr_writes,8 ddr topdown 8,l2c_310/drreq/
	events=$picked
	pick -a --switches -g --call-graph=dwarf
	peemu record -I 5ms -e "$events" "$picked" -o "$tmp/full/data" 2>/dev/null &
	nap
	pick KILL TERM
	kill "-$picked" $! 2>/dev/null || :
	wait $! 2>/dev/null || :
}

# Counts by thread, while threads come and go and CPU 1 does too.
count_a_command()
{
	peemu stat -e 8 --per-process -o /dev/null -- sh -c "
		/bin/true & echo 0 >/sys/devices/system/cpu/cpu1/online
		/bin/true; echo 1 >/sys/devices/system/cpu/cpu1/online; wait" 2>/dev/null
}

# A program's own counters, which the module reads while CPU 1 comes and goes.
count_in_a_program()
{
	./counted &
	counted=$!
	nap
	echo 0 >/sys/devices/system/cpu/cpu1/online
	change
	plug_back
	kill -KILL "$counted"
	wait "$counted" 2>/dev/null || :
}

capture()
{
	peemu capture --rearm -o "$tmp/caught" >/dev/null 2>&1 || :
}

fill_the_disk()
{
	run peemu record -I 2ms -e 8 -o "$tmp/full/data"
	assert_status 1
	assert_match "$err" 'No space left'
}

# Under the reader and perf. $tmp/load names the load, and is empty between two.
reload()
{
	: >"$tmp/load"
	pick evdelay=2 evdelay=200 evcpus=0 evdirect=0 evdebug=1 evtrigger=late:1us
	load_module evlist=8,17 evbuffer=16K emifcnt=1 "$picked"
	echo "$SEED" >"$tmp/load"
}

read_everything()
{
	echo mark >"$proc/mark" &&
		cat /proc/peemuperf "$proc/status" "$proc/history" >/dev/null &&
		cat "$proc/metrics" >"$tmp/scrape"
}

reader()
{
	while [ ! -e "$tmp/stop" ]; do
		load=$(cat "$tmp/load")
		status=0
		read_everything 2>"$tmp/why" || status=$?
		if [ -n "$load" ] && [ "$load" = "$(cat "$tmp/load")" ]; then
			assert_eq "$status" 0 "$(cat "$tmp/why")"
			sed "s/^/$load:/" "$tmp/scrape" >>"$tmp/metrics"
		fi
		sleep 0.2
	done
}

peer()
{
	while [ ! -e "$tmp/stop" ] && command -v perf >/dev/null; do
		perf stat -a -o /dev/null -e r8:D,r8:D,cycles sleep 2 || :
	done
}

assert_no_total_fell()
{
	awk '/:peemu_events_total.*"(cycles|instructions)"/ {
		if ($2 + 0 < last[$1]) { print "fell:", $0, "from", last[$1]; exit 1 }
		last[$1] = $2 + 0; seen++
	} END { exit !seen }' "$tmp/metrics"
}

round()
{
	rm -f "$tmp/stop" "$tmp/metrics"
	load_module evlist=8,17 evdelay=10 evbuffer=16K emifcnt=1
	echo first >"$tmp/load"
	reader &
	reading=$!
	peer &
	for step in $(seq "$STEPS"); do
		pick change change change plug plug tool tool capture nap reload \
			count_a_command count_in_a_program
		[ "$step" != 5 ] || picked=fill_the_disk
		[ "$step" != 10 ] || picked="suspend"
		"$picked"
		# Reloads can spoil every one of the reader's scrapes.
		sed "s/^/step-$(cat "$tmp/load"):/" "$proc/metrics" >>"$tmp/metrics"
	done
	plug_back
	touch "$tmp/stop"
	wait "$reading"
	wait
	assert_no_total_fell

	set_parameter evdirect 1
	set_parameter evlist 8
	set_parameter evdelay 100
	sleep 1.5
	assert_range "$(figure 'PMU.counter[0]')" 1 1e12 "counting at the end"
	status_has '^tools: 0'
	unload_module
}

survives_everything_at_once()
{
	. ./ddr-model.sh
	insmod ./uncore-sim.ko
	# A disk that a recorder soon fills.
	mkdir "$tmp/full"
	mount -t tmpfs -o size=8k full "$tmp/full"
	for round in $(seq "$ROUNDS"); do
		echo "round $round, SEED=$SEED"
		round
	done
	umount "$tmp/full"
	assert_no_leak
}

check_each survives_everything_at_once
finish
