// SPDX-License-Identifier: MIT
/*
 * What does memcpy() cost at each size?
 *
 *	cc -O2 counters.c $(pkg-config --cflags --libs peemu)
 *	./a.out [EVENTS]
 */
#include <stdio.h>
#include <string.h>

#include <peemu.h>

char from[1 << 20], to[1 << 20];

int main(int argc, char **argv)
{
	uint64_t values[PEEMU_MAX_COUNTERS];
	struct peemu_counters *counters;
	size_t size;

	counters = peemu_counters_open(argc > 1 ? argv[1] : "cycles,cache");
	if (!counters) {
		fprintf(stderr, "%s\n", peemu_error());
		return 1;
	}

	/* Take the page faults first. */
	memset(from, 1, sizeof(from));
	memset(to, 1, sizeof(to));

	for (size = 1024; size <= sizeof(to); size *= 32) {
		peemu_counters_reset(counters);
		memcpy(to, from, size);
		peemu_counters_read(counters, values);

		printf("memcpy of %zu bytes:\n", size);
		peemu_counters_print(counters, values, stdout);
	}
	peemu_counters_close(counters);
	return 0;
}
