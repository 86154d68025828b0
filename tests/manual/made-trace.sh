#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Writes trace.txt, a made-up DS-5 report of two loops over an array, and its System.map.

# row ADDRESS OPCODE CYCLES DETAIL
row()
{
	printf '0x%s\t0x%s\t%s\t%s\n' "$@"
}

# Each 16th load is of a new cache line. scale() gets it from memory, and sum() from the L2.
{
	printf 'Address\tOpcode\tCycles\tDetail\n'
	row 1000 94000040 1 'BL 0x1100'
	for i in $(seq 0 999); do
		row 1100 b9400002 $((i % 16 ? 2 : 120)) 'LDR w2,[x0]'
		row 1104 1b037c42 3 'MUL w2,w2,w3'
		row 1108 b8004402 1 'STR w2,[x0],#4'
		row 110c f1000421 1 'SUBS x1,x1,#1'
		row 1110 54ffff81 1 'B.NE 0x1100'
	done
	row 1114 d65f03c0 1 RET
	row 1004 94000045 1 'BL 0x1118'
	for i in $(seq 0 999); do
		row 1118 b84044a2 $((i % 16 ? 2 : 12)) 'LDR w2,[x5],#4'
		row 111c 0b020084 1 'ADD w4,w4,w2'
		row 1120 f10004c6 1 'SUBS x6,x6,#1'
		row 1124 54ffffa1 1 'B.NE 0x1118'
	done
	row 1128 d65f03c0 1 RET
	row 1008 d503207f 1 WFI
} >trace.txt
printf '%s T %s\n' 1000 main 1100 scale 1118 sum 112c _etext >System.map
