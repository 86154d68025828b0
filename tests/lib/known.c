// SPDX-License-Identifier: GPL-2.0
/*
 * Functions of known length. Each prints as "NAME CALLS INSTRUCTIONS", where
 * the last is that of one call as it would be with no instrumentation.
 */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

#define CALLED __attribute__((noinline))
#define NOPS(n) asm volatile(".rept " #n "\nnop\n.endr")

#define ROUNDS 2000
#define TURNS 2000

/* Saving and restoring the return address, and returning. */
#ifdef __aarch64__
#define FRAME 4
#else
#define FRAME 2
#endif

CALLED void tiny(void)
{
	NOPS(10);
}

CALLED int valued(int value)
{
	NOPS(100);
	return value;
}

CALLED void parent(void)
{
	NOPS(300);
	tiny();
	NOPS(200);
}

CALLED void once(void)
{
	unsigned long turns = TURNS;

	asm volatile("1:\n.rept 498\nnop\n.endr\nsubs %0, %0, #1\nbne 1b"
		     : "+r"(turns)
		     :
		     : "cc");
}

CALLED void recursive(int depth)
{
	NOPS(1000);
	if (depth)
		recursive(depth - 1);
	NOPS(1);
}

/* With an argument, it changes CPU between rounds now and then. */
int main(int argc, char **argv)
{
	volatile int sink = 0;

	for (int i = 0; i < ROUNDS; i++) {
		cpu_set_t cpus;

		parent();
		sink = valued(sink);
		recursive(2);
		if (argc == 1 || i % 100)
			continue;
		CPU_ZERO(&cpus);
		CPU_SET(i / 100 % 2, &cpus);
		if (sched_setaffinity(0, sizeof(cpus), &cpus))
			return 1;
	}
	once();
	printf("tiny %d %d\n", ROUNDS, 10 + 1);
	printf("valued %d %d\n", ROUNDS, 100 + 1);
	printf("parent %d %d\n", ROUNDS, 500 + 1 + FRAME);
	printf("recursive %d %d\n", 3 * ROUNDS, 1001 + 3 + FRAME);
	printf("once 1 %d\n", TURNS * 500 + 2);
	return 0;
}
