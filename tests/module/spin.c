// SPDX-License-Identifier: GPL-2.0
/* spin MILLIONS: runs that many million instructions, and prints the ns taken. */

#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

int main(int argc, char **argv)
{
	unsigned long long start;

	if (argc != 2 || atoi(argv[1]) <= 0) {
		fputs("usage: spin MILLIONS\n", stderr);
		return 2;
	}
	start = now_ns();
	spin(atoi(argv[1]) * (1000000UL / SPIN_TURN));
	printf("%llu\n", now_ns() - start);
	return 0;
}
