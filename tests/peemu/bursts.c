// SPDX-License-Identifier: GPL-2.0
/*
 * Known work in bursts: COUNT times K thousand instructions, one every PERIOD us.
 * With "random", the time between two is anything up to twice that.
 *
 *	bursts COUNT K PERIOD [random]
 */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "../harness/probe/spin.h"

int main(int argc, char **argv)
{
	struct timespec next;

	if (argc < 4)
		return 2;
	clock_gettime(CLOCK_MONOTONIC, &next);
	for (int count = atoi(argv[1]); count--;) {
		int us = argc > 4 ? rand() % (2 * atoi(argv[3])) :
				    atoi(argv[3]);
		int64_t ns = next.tv_nsec + us * 1000LL;

		spin(atoi(argv[2]) * (1000UL / SPIN_TURN));
		next.tv_sec += ns / 1000000000;
		next.tv_nsec = ns % 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
	return 0;
}
