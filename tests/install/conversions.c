// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the parts of musl that scripts/lib/musl.sh changes, and prints a sum of
 * each part's results. They must be the same with the host's glibc.
 */
#define _GNU_SOURCE
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 5000

static uint64_t printed, parsed, matched;

static void add(uint64_t *sum, uint64_t value)
{
	*sum = (*sum ^ *sum >> 29) * 0x100000001b3 + value;
}

static uint64_t next_random(void)
{
	static uint64_t state = 1;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static void convert(double number)
{
	static const char *const formats[] = { "%.*f", "%.*e", "%.*g" };
	char text[512];
	uint64_t bits;
	double back;

	for (int i = 0; i < 3; i++) {
		snprintf(text, sizeof(text), formats[i],
			 (int)(next_random() % 20), number);
		for (const char *c = text; *c; c++)
			add(&printed, *c);
		back = strtod(text, NULL);
		memcpy(&bits, &back, sizeof(bits));
		add(&parsed, bits);
	}
}

static void match(const char *pattern)
{
	for (int c = 1; c < 256; c++) {
		const char name[] = { c, '\0' };

		add(&matched, !fnmatch(pattern, name, 0));
		/* For a class, the libraries differ on whether case counts. */
		if (!strchr(pattern, ':'))
			add(&matched, !fnmatch(pattern, name, FNM_CASEFOLD));
	}
}

int main(void)
{
	char patterns[] =
		"? * a Z \xe9 [a-f] [!A-F] [[:alpha:]] [[:upper:]] [[:punct:]]";
	uint64_t bits;
	double number;

	for (int i = 0; i < ROUNDS; i++) {
		bits = next_random();
		memcpy(&number, &bits, sizeof(number));
		if (isfinite(number))
			convert(number);
		/* These often lie halfway between two texts. */
		convert(i / 64.0);
		convert(i / 1000.0);
	}
	for (char *word = strtok(patterns, " "); word; word = strtok(NULL, " "))
		match(word);
	printf("printf %" PRIx64 ", strtod %" PRIx64 ", fnmatch %" PRIx64 "\n",
	       printed, parsed, matched);
	return 0;
}
