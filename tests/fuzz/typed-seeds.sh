#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
n=0
for text in 10 '1.5 s' 1h30m '2 minutes 3.25 msec' '50\0302\0265s' 18446744073709551615ns \
	'1.5 MiB' 4096bytes 2.5k 0x1f 1,5 -3 '0, 2-4;7' all /l2_miss /Cortex-A53 'cycles,a/b, c=1/;d/e/' \
	'=a,"b"<\\\033[2J\0342\0200\0256\0360\0237\0231\0202\0377'; do
	n=$((n + 1))
	printf %b "$text" >$n
done
