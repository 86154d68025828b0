# SPDX-License-Identifier: GPL-2.0
# The cases of board.sh, for the board's shell: "sh -e board.inc PART...".
# shellcheck shell=sh disable=SC2317 # the parts are called by name

proc=/proc/driver/peemuperf
parameters=/sys/module/peemuperf/parameters
# Instructions, and the misses of both L1 caches and of the L2.
events=8,1,3,68

busy()
{
	./busy "$@" 2>/tmp/errors || { cat /tmp/errors >&2; exit 1; }
}

# once NAME COMMAND...: the least of three, since a timer tick may fall in one.
once()
{
	name=$1
	shift
	for _ in 1 2 3; do busy "$@"; done >/tmp/tries
	echo "$name|$(sort -n /tmp/tries | head -n 1)"
}

# scaled NAME SIZE FUNCTION [ARG]...: FUNCTION gets the size, then ARGs.
scaled()
{
	name=$1 size=$2 function=$3
	shift 3
	"$function" "$size" "$@" >/tmp/usual
	"$function" $((size * 10)) "$@" >/tmp/large
	echo "$name|$size $(cat /tmp/usual) $((size * 10)) $(cat /tmp/large)"
}

unload()
{
	[ ! -d $proc ] || rmmod peemuperf
}

load()
{
	unload
	insmod peemuperf.ko emifcnt=1 evlist=$events "$@"
}

loading()
{
	unload
	busy insmod peemuperf.ko emifcnt=1 evbuffer="$1"K
}

unloading()
{
	load evbuffer="$1"K
	busy rmmod peemuperf
}

setting()
{
	load evbuffer="$1"K
	shift
	busy "$@"
}

commands()
{
	once "an empty program: the floor" ./empty
	once "peemu --version" peemu --version
	once "insmod and rmmod of a tiny module: the floor" sh -c 'insmod floor.ko; rmmod floor'
	scaled "insmod, KiB of evbuffer" 256 loading
	scaled "rmmod, KiB of evbuffer" 256 unloading
	scaled "echo to evdelay, KiB of evbuffer" 256 setting sh -c "echo 200 >$parameters/evdelay"
	scaled "peemu set of one, KiB of evbuffer" 256 setting peemu set evdelay=200
	scaled "peemu set of three, KiB of evbuffer" 256 setting \
		peemu set evdelay=200 evlist=branch emiflist=reads,writes
	load
	once "peemu set" peemu set
	once "peemu list" peemu list
	once "peemu list --format json" peemu list --format json
	once "peemu list miss" peemu list miss
	# Its verdict is 1: the emulator counts no cache event.
	echo "peemu doctor|$(./busy peemu doctor)"
	grep -q '^Checks:' /tmp/output
	once "peemu bench memory, 3 rows of 3 x 1 ms" peemu bench memory --sizes 32K --time 1ms
	scaled "peemu bench offload, calls" 100 offload
}

offload()
{
	busy peemu bench offload --sizes 0 -n "$1"
}

# Fills a history of $1 periods, of 112 bytes a sample, from the DDR's model.
fill()
{
	unload
	insmod ddr-sim.ko
	load evdelay=5 evkeep=first evbuffer=$(($1 * 112))
	sleep $(($1 / 200 + 1))
	rmmod ddr_sim
}

reading()
{
	fill "$1"
	busy cat $proc/history
	[ "$(wc -l </tmp/output)" = $((2 * $1 - 1)) ]
	echo "$1 $(busy peemu capture -o /tmp/history.rec)" >>/tmp/captures
	rm /tmp/history.rec
}

reading_lines()
{
	fill "$1"
	busy ./lines $proc/history
}

marking()
{
	load evbuffer=$(($1 * 512))
	seq "$1" | sed 's/.*/frame & of the clip/' >/tmp/marks
	busy awk "{ print >\"$proc/mark\"; fflush() }" /tmp/marks
	echo "$1 $(busy awk '{ print >"/dev/null"; fflush() }' /tmp/marks)" >>/tmp/nulls
	echo "$1 $(busy cat $proc/history)" >>/tmp/marked
	[ "$(grep -c 'of the clip' /tmp/output)" = "$1" ]
}

files()
{
	load
	sleep 2
	once "cat /proc/version: the floor" cat /proc/version
	for file in /proc/peemuperf $proc/status $proc/metrics; do
		once "cat ${file##*/}" cat "$file"
	done
	scaled "cat history, periods" 2340 reading
	echo "peemu capture, periods|$(xargs </tmp/captures)"
	scaled "history as bash reads it, periods" 100 reading_lines
	scaled "writes to mark" 512 marking
	echo "the same writes to /dev/null: the floor|$(xargs </tmp/nulls)"
	echo "cat history, marks|$(xargs </tmp/marked)"
}

idling()
{
	busy sleep $(($1 / 50))
}

resting()
{
	load evdelay=1s
	busy sleep "$1"
	load evdelay=3600s
}

counting()
{
	rows=$1
	shift
	busy peemu stat -I 20ms -n "$rows" "$@"
}

watching()
{
	busy -t peemu top -n "$1"
}

recording()
{
	busy peemu record -I 20ms --duration $(($1 / 50)) -o /tmp/samples.rec
	rm /tmp/samples.rec
}

tracing()
{
	busy peemu record --functions -o /tmp/calls.rec -- ./calls "$1"
	rm /tmp/calls.rec
}

sampling()
{
	load evdelay=20
	scaled "the module alone at 20 ms: the floor" 500 idling
	load evdelay=3600s
	once "peemu stat -I 1ms -n 1" peemu stat -I 1ms -n 1
	for format in table csv json; do
		scaled "peemu stat --format $format, rows" 500 counting --format $format
	done
	scaled "the same with cycles and the DDR alone" 500 counting --format json -e none
	scaled "the module alone at 1 s: the floor" 20 resting
	scaled "peemu top, frames" 20 watching
	once "peemu record -- ./empty" peemu record -o /dev/null -- ./empty
	scaled "peemu record, periods" 500 recording
	scaled "peemu record --functions, calls" 20000 tracing
}

# What perf's cases count: the same events, and no DDR.
alike()
{
	unload
	insmod floor.ko period_us=20000
	scaled "an empty hrtimer at 20 ms" 500 idling
	rmmod floor
	load evdelay=20 emifcnt=0
	scaled "no DDR: the module alone at 20 ms" 500 idling
	load evdelay=3600s emifcnt=0
	scaled "no DDR: peemu stat, rows" 500 counting
	scaled "no DDR: peemu record, periods" 500 recording
}

# Prints the interrupts of 100 s on the idle board, once it has settled.
interrupts()
{
	sleep 10
	before=$(awk '$1 == "intr" { print $2 }' /proc/stat)
	sleep 100
	echo "$1|$(awk -v before="$before" '$1 == "intr" { print $2 - before }' /proc/stat)"
}

wakeups()
{
	unload
	interrupts "no module"
	insmod peemuperf.ko
	interrupts "the module's defaults"
}

perf_events=cycles,r8,r1,r3,r44

perf_counting()
{
	busy perf stat -a -e $perf_events -I 20 --interval-count "$@" -o /tmp/perf.out
}

perf_recording()
{
	busy perf record -B -a -o /tmp/perf.data -e "{cpu-clock/period=20000000/,$perf_events}:S" \
		-- sleep $(($1 / 50))
	rm /tmp/perf.data
}

peers()
{
	unload
	once "perf --version" perf --version
	once "perf list" perf list
	once "perf stat -I 1 --interval-count 1" perf stat -a -e $perf_events -I 1 --interval-count 1
	scaled "perf stat, rows" 500 perf_counting
	scaled "perf stat -x, rows" 500 perf_counting -x,
	scaled "perf record, periods" 500 perf_recording
}

# The boot's own work ends, and the model's probes would be counted as ours.
sleep 40
rmmod ddr_sim
for part; do
	$part
done
