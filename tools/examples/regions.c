// SPDX-License-Identifier: MIT
/*
 * Which part of a frame is the slow one?
 *
 *	cc -O2 regions.c $(pkg-config --cflags --libs peemu)
 *	./a.out
 *	peemu record -o frames.rec -- ./a.out
 */
#include <stdio.h>
#include <stdlib.h>

#include <peemu.h>

#define FRAMES 20
#define ITEMS 2000

static unsigned int items[ITEMS];

static int compare(const void *a, const void *b)
{
	const unsigned int *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

int main(void)
{
	unsigned int frame, i, noise = 1;

	for (frame = 0; frame < FRAMES; frame++) {
		peemu_region_begin("frame");

		peemu_region_begin("fill");
		for (i = 0; i < ITEMS; i++) {
			noise = noise * 1664525 + 1013904223;
			items[i] = noise;
		}
		peemu_region_end("fill");

		peemu_region_begin("sort");
		qsort(items, ITEMS, sizeof(*items), compare);
		peemu_region_end("sort");

		peemu_region_end("frame");
	}
	return peemu_regions_print(stdout) ? 1 : 0;
}
