// SPDX-License-Identifier: GPL-2.0
/* deep MILLIONS: as "spin", but under 16 frames of 64 bytes. */

#include <stdio.h>
#include <stdlib.h>

#include "../module/spin.h"

#define FRAMES 16

static __attribute__((noipa)) void descend(unsigned int frames,
					   unsigned long turns)
{
	char locals[64 - 2 * sizeof(void *)] = {};

	if (frames > 1)
		descend(frames - 1, turns);
	else
		spin(turns);
	/* This keeps the locals, and keeps the calls from becoming jumps. */
	asm volatile("" : : "r"(locals) : "memory");
}

int main(int argc, char **argv)
{
	unsigned long long start = now_ns();

	if (argc != 2 || atoi(argv[1]) <= 0) {
		fputs("usage: deep MILLIONS\n", stderr);
		return 2;
	}
	descend(FRAMES, atoi(argv[1]) * (1000000UL / SPIN_TURN));
	printf("%llu\n", now_ns() - start);
	return 0;
}
