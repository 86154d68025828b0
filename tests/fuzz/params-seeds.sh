#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
set -eu

# seed NAME BOARD LINE...
seed()
{
	name=$1 board=$2
	shift 2
	{
		printf %s "$board"
		printf '%s\n' "$@"
	} >"$name"
}

seed original 30 evdelay=500 evlist=1,68,3,4 evdebug=1 emifcnt=1 emifunits=1 insmod \
	emiflist=reads@0,writes@0x10 emifbytes=32 'evdelay=1.5 ms' evdebug=off
seed clusters '71' evbuffer=4KiB insmod 'evlist=cache; L2-miss r0x11 cycles' evcpus=0,2 \
	emifcnt=yes emiflist=r01,r23 evlist=none evlist=off evdirect=n
seed trigger '=2' evbuffer=0.1m evdelay=50us evtrigger=cycles:1 insmod evkeep=first \
	evlist=ipc,tlb,0x4003 evtrigger=none evkeep=first emifunits=4 emifcnt=on
seed masters 30 emifcnt=1 emifunits=1 insmod emiflist=reads@gpu,accesses@cpu \
	emiflist=read_accesses
seed refused '>3' evlist=instructons insmod evlist=default insmod emifcnt=1 evbuffer=64M
