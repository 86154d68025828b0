// SPDX-License-Identifier: GPL-2.0
/* Numbers for people: with separators or a scale, and no needless decimals. */
#include <string.h>

#include "common/table/conventions.h"

/* A count under this is as short with all its digits as with a scale. */
#define SCALE_FROM 99999.5
/* An instant has microseconds, until it would be longer than "999.999999". */
#define INSTANT_DECIMALS 6
#define INSTANT_DIGITS 9

/* Copies a number that has no sign, with a comma between the thousands. */
static char *put_grouped(char *to, const char *from, const char *end)
{
	const char *point = memchr(from, '.', end - from) ?: end;

	while (from < end) {
		*to++ = *from++;
		if (from < point && (point - from) % 3 == 0)
			*to++ = ',';
	}
	return to;
}

static unsigned int useful_decimals(double value, unsigned int most)
{
	unsigned int decimals = value >= 999.995 ? 0 : value >= 10 ? 2 : 3;

	/* A small value keeps three digits, so that it never reads as 0. */
	while (decimals && decimals < most && value > 0 &&
	       value * power_of_ten(decimals) < 100)
		decimals++;
	return decimals < most ? decimals : most;
}

/* @size is the value of @cell without its sign. */
static char *put_number(char *to, const struct cell *cell, double size,
			bool scaled)
{
	unsigned int decimals = useful_decimals(size, cell->decimals);
	char digits[NUMBER_LEN];

	if (scaled && size >= SCALE_FROM)
		return strchr(human_count(to, size), '\0');
	if (cell->type == CELL_U64)
		return put_grouped(to, digits, put_u64(digits, cell->u64));
	if (!cell->decimals)
		return put_grouped(to, digits + (cell->fixed < 0),
				   put_cell(digits, cell));
	return put_grouped(to, digits,
			   put_fixed(digits, to_fixed(size, decimals),
				     decimals));
}

static char *put_instant(char *to, double seconds, unsigned int most)
{
	unsigned int decimals = most < INSTANT_DECIMALS ? most :
							  INSTANT_DECIMALS;

	while (decimals && seconds >= power_of_ten(INSTANT_DIGITS - decimals))
		decimals--;
	return put_fixed(to, to_fixed(seconds, decimals), decimals);
}

/* Sizes of buffers and caches are whole numbers of KiB. Returns NULL if not. */
static char *put_binary_size(char *to, uint64_t bytes)
{
	static const char *const units[] = { " KiB", " MiB", " GiB" };

	for (unsigned int i = 0; i < 3 && bytes && !(bytes % 1024); i++) {
		bytes /= 1024;
		if (bytes < 1024)
			return stpcpy(put_u64(to, bytes), units[i]);
	}
	return NULL;
}

char *put_readable(char to[READABLE_LEN], const struct cell *cell,
		   enum column_kind kind, bool scaled)
{
	double size;

	if (cell->type == CELL_ABSENT)
		return stpcpy(to, "n/a");
	if (cell->estimate)
		*to++ = '~';
	if (kind == KIND_ID)
		return put_cell(to, cell);
	size = cell->type == CELL_U64 ?
		       (double)cell->u64 :
		       (double)cell->fixed / power_of_ten(cell->decimals);
	if (size < 0) {
		*to++ = '-';
		size = -size;
	}
	if (kind == KIND_INSTANT && size < 1e18)
		return put_instant(to, size, cell->decimals);
	if (kind >= KIND_SECONDS && kind <= KIND_NANOSECONDS)
		return strchr(human_time(to,
					 size * power_of_ten(3 *
							     (KIND_NANOSECONDS -
							      kind))),
			      '\0');
	if (kind == KIND_BYTES && cell->type == CELL_U64)
		return put_binary_size(to, cell->u64) ?:
			       put_number(to, cell, size, scaled);
	return put_number(to, cell, size, scaled);
}
