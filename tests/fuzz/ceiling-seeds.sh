#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
printf '%s %s\n' cpu_mb_s 3100 ddr_mb_s 3300 ddr_bytes 32 ddr_khz 0 ddr_sum 1 board_sum 2 \
	setup_sum 3 speed_sum 4 file_sum 4294967295 >plain
tr '[:lower:] ' '[:upper:]\t' <plain | sed 's/$/\r/' >sloppy
sed 's/ / -99999999999999999999/; 4,$d' plain >short
