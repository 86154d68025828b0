// SPDX-License-Identifier: GPL-2.0
/* Ten frames of TURNS turns each, at two arm64 instructions a turn. */
#include <peemu.h>

int main(void)
{
	for (int frame = 0; frame < 10; frame++) {
		unsigned long left = TURNS;

		peemu_region_begin("decode");
		asm volatile("1: subs %0, %0, 1; bne 1b" : "+r"(left) : : "cc");
		peemu_region_end("decode");
	}
	return 0;
}
