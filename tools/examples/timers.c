// SPDX-License-Identifier: MIT
/*
 * How long does a sleep of a millisecond take, and how much of it is work?
 *
 *	cc -O2 timers.c $(pkg-config --cflags --libs peemu)
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <peemu.h>

int main(void)
{
	uint64_t hz = peemu_ticks_hz(), before = peemu_cycles();
	uint64_t us = peemu_time_us(), ticks = peemu_ticks(), after;

	usleep(1000);
	ticks = peemu_ticks() - ticks;
	us = peemu_time_us() - us;
	after = peemu_cycles();

	printf("%" PRIu64 " us\n", us);
	printf("%" PRIu64 " ticks at %" PRIu64 " Hz\n", ticks, hz);
	if (before == PEEMU_ABSENT || after == PEEMU_ABSENT)
		printf("no cycles: %s\n", peemu_error());
	else
		printf("%" PRIu64 " cycles\n", after - before);
	return 0;
}
