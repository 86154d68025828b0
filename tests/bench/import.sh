#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu import and the function table, beside OpenCSD's own lister and beside
# the decoder alone; then memory on a large input. IMPORT_MB sets its size.
. "$(dirname "$0")/../harness/bench.sh"

need opencsd
traces=$cache/opencsd/decoder/tests
megabytes=${IMPORT_MB:-1000}

# repeat COUNT FILE
repeat()
{
	yes "$2" | head -n "$1" | tr '\n' '\0' | xargs -0 cat
}

# time_of RUNS COMMAND: CPU milliseconds for one run.
time_of()
{
	measure sh -c "for run in \$(seq $1); do $2; done" 2>"$tmp/messages"
	calc "$cpu_s * 1000 / $1" %.1f
}

# compare SNAPSHOT BUFFER COPIES RUNS
compare()
{
	rm -rf "$tmp/snapshot"
	cp -r "$traces/$1" "$tmp/snapshot"
	chmod -R u+w "$tmp/snapshot"
	repeat "$3" "$traces/$1/$2" >"$tmp/snapshot/$2"

	import='peemu import snapshot -o trace.rec'
	peer=$(time_of "$4" 'trc_pkt_lister -ss_dir snapshot -decode_only -logfile -logfilename /dev/null')
	ours=$(time_of "$4" "$import && peemu report trace.rec --view functions || exit")
	# With nothing decoded, the import ends in an error.
	floor=$(time_of "$4" "! LD_PRELOAD=./floor.so $import || exit")
	echo "$1, its buffer $3 times"
	figure "peemu import and report" "$ours" ms
	figure "trc_pkt_lister -decode_only" "$peer" ms
	figure "the decoder alone" "$floor" ms
	target "twice as fast as trc_pkt_lister" "$peer / $ours" '>=' 2
}

# stream NAME FILE: FILE over and over, through a pipe.
stream()
{
	copies=$((megabytes * 1000000 / $(wc -c <"$2") + 1))
	repeat "$copies" "$2" | {
		measure peemu import - -o large.rec 2>messages
		echo "$1, $megabytes MB"
		figure "peemu import" "$(calc "$megabytes / $cpu_s" %.0f)" MB/s
		target "memory in MB" "$peak_kb / 1000" '<=' 64
	}
	measure peemu report large.rec --view functions 2>messages
	figure "peemu report" "$cpu_s" s
	target "memory in MB" "$peak_kb / 1000" '<=' 64
}

cd "$tmp"
cc -O2 -shared -fPIC -o floor.so "$top/tests/bench/import-floor.c"

# Made: 1000 functions, each called in turn, for one turn of the stamps.
awk 'BEGIN { for (i = 0; i < 4096; i++)
	printf "0x%08X\n0x%08X\n0x00000000\n0x%08X\n", 1 - i % 2,
		4096 + 64 * (int(i / 2) % 1000), i * 1048576 }' >elemlog.txt
stream "elemlog text" elemlog.txt

# Made: each of many functions runs once. Time must grow no faster than they do.
for count in 20000 200000; do
	seq "$count" | awk '{ printf "%x T f%d\n", 32 * $1, $1 }' >many.map
	seq "$count" | awk '{ printf "TNUM=0:PCYC=%d:PC=%x\n", $1, 32 * $1 + 4 }' >many.txt
	echo "pctrace through $count functions"
	figure "peemu import and report" "$(time_of 3 'peemu import many.txt --symbols many.map -o many.rec &&
		peemu report many.rec --view functions || exit')" ms
done

stream "DS-5 report" "$traces/snapshots/TC2/ds5-dumps/etmv3_0x10.txt"
compare snapshots/TC2 cstrace.bin 1 30
compare snapshots/juno_r1_1 cstrace.bin 1 30
compare snapshots/tc2-ptm-rstk-t32 PTM_0_2.bin 1 30
compare snapshots-ete/src_addr session1.bin 1 30
compare snapshots/TC2 cstrace.bin 100 1
compare snapshots/juno_r1_1 cstrace.bin 100 1
compare snapshots/tc2-ptm-rstk-t32 PTM_0_2.bin 100 1
compare snapshots-ete/src_addr session1.bin 1000 1
