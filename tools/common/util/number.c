// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/util/number.h"
#include "common/util/util.h"

struct display_unit {
	const char *name;
	double size;
};

static const uint32_t powers[MAX_DECIMALS + 1] = {
	1,	10,	 100,	   1000,      10000,
	100000, 1000000, 10000000, 100000000, 1000000000,
};

uint32_t power_of_ten(unsigned int decimals)
{
	return powers[decimals];
}

static char *put_digits(char *to, uint32_t value, unsigned int digits)
{
	char *p = to + digits;

	while (p > to) {
		*--p = '0' + value % 10;
		value /= 10;
	}
	return to + digits;
}

/* This works in 32-bit pieces, since a 32-bit core divides 64 bits slowly. */
char *put_u64(char *to, uint64_t value)
{
	unsigned int digits = 1;
	uint32_t low = value;

	if (value > UINT32_MAX) {
		to = put_u64(to, value / powers[9]);
		return put_digits(to, value % powers[9], 9);
	}
	while (digits < ARRAY_SIZE(powers) && low >= powers[digits])
		digits++;
	return put_digits(to, low, digits);
}

char *put_fixed(char *to, int64_t scaled, unsigned int decimals)
{
	uint64_t value = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
	unsigned int i;

	if (scaled < 0)
		*to++ = '-';
	if (!decimals)
		return put_u64(to, value);
	if (value < powers[decimals])
		to = put_digits(to, value, decimals + 1);
	else
		to = put_u64(to, value);
	for (i = 0; i < decimals; i++, to--)
		to[0] = to[-1];
	*to = '.';
	return to + decimals + 1;
}

int64_t to_fixed(double value, unsigned int decimals)
{
	value *= powers[decimals];
	/* A 32-bit core has an instruction for this cast, but not for int64. */
	if (value >= 0 && value < INT32_MAX)
		return (int32_t)(value + 0.5);
	return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/* The list @unit is sorted by size, and ends with a NULL name. */
static char *human(char *to, double value, const struct display_unit *unit)
{
	unsigned int decimals;
	int64_t scaled;

	while (unit[1].name && value >= unit[1].size * 0.9995)
		unit++;
	value /= unit->size;
	decimals = (value < 100) + (value < 10);
	scaled = to_fixed(value, decimals);
	for (; decimals && scaled % 10 == 0; decimals--)
		scaled /= 10;
	stpcpy(put_fixed(to, scaled, decimals), unit->name);
	return to;
}

char *human_time(char to[NUMBER_LEN], double ns)
{
	static const struct display_unit units[] = {
		{ " ns", 1 },
		{ " us", 1e3 },
		{ " ms", 1e6 },
		{ " s", 1e9 },
		{ " min", 60e9 },
		{ " h", 3600e9 },
		{},
	};

	return human(to, ns, units);
}

char *human_bytes(char to[NUMBER_LEN], uint64_t bytes)
{
	static const struct display_unit units[] = {
		{ " bytes", 1 }, { " kB", 1e3 },  { " MB", 1e6 },
		{ " GB", 1e9 },	 { " TB", 1e12 }, {},
	};

	return human(to, bytes, units);
}

char *human_count(char to[NUMBER_LEN], double count)
{
	static const struct display_unit units[] = {
		{ "", 1 },     { "k", 1e3 },  { "M", 1e6 },  { "G", 1e9 },
		{ "T", 1e12 }, { "P", 1e15 }, { "E", 1e18 }, {},
	};

	return human(to, count, units);
}

/* Newton's method, since the command does not link the maths library. */
double square_root(double value)
{
	double root = value + 1, last;

	if (value <= 0)
		return 0;
	do {
		last = root;
		root = (root + value / root) / 2;
	} while (root < last);
	return root;
}
