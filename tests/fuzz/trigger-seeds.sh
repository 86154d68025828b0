#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
set -eu

number=0
for trigger in none late:1ms 'LATE : 0.02 s' cycles:1000000 inst-retired:0x3e9 \
	branches:5 r300:1000 instructions_2:7 ddr_reads@0x00:1 ddr_cycles:2000 \
	"$(printf 'late:\n2')"; do
	number=$((number + 1))
	printf %s "$trigger" >$number
done
