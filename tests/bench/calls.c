// SPDX-License-Identifier: GPL-2.0
/* "calls COUNT" calls a function that does next to nothing. */
#include <stdlib.h>

__attribute__((noinline)) long step(long value)
{
	asm volatile("");
	return value + 1;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 0;

	for (long done = 0; done < count;)
		done = step(done);
	return 0;
}
