// SPDX-License-Identifier: GPL-2.0
/* Numbers, times and sizes as people type them, and text that is safe. */

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "text.h"

/* Above every limit, and low enough that a digit more cannot overflow. */
#define MAX_NUMBER BIT_ULL(56)
#define MAX_DECIMALS 6

struct unit {
	char name[4];
	u32 scale;
};

/* Largest first, for peemu_format_time(). */
static const struct unit time_units[] = {
	{ "s", NSEC_PER_SEC }, { "ms", NSEC_PER_MSEC }, { "us", NSEC_PER_USEC },
	{ "ns", 1 },	       { "", NSEC_PER_MSEC },	{}
};

static const struct unit size_units[] = {
	{ "k", 1 << 10 },   { "kb", 1 << 10 },
	{ "kib", 1 << 10 }, { "m", 1 << 20 },
	{ "mb", 1 << 20 },  { "mib", 1 << 20 },
	{ "", 1 },	    {}
};

int peemu_refuse(struct peemu_why *why, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(why->text, sizeof(why->text), fmt, args);
	va_end(args);
	peemu_make_printable(why->text);
	return err;
}

int peemu_parse_number(const char *text, u64 *value)
{
	bool hex = text[0] == '0' && tolower(text[1]) == 'x';

	return kstrtoull(text, hex ? 16 : 10, value) ? -EINVAL : 0;
}

/* Reads "1.5 ms" and the like. */
static int parse_scaled(const char *text, const struct unit *unit, u64 *value)
{
	unsigned int digits = 0, decimals = 0;
	bool point = false;
	u32 divisor = 1;
	u64 number = 0;

	for (; isdigit(*text) || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = true;
			continue;
		}
		if (number >= MAX_NUMBER || decimals == MAX_DECIMALS)
			return -EINVAL;
		number = number * 10 + (*text - '0');
		digits++;
		if (point) {
			decimals++;
			divisor *= 10;
		}
	}

	text = skip_spaces(text);
	while (unit->scale && strcasecmp(text, unit->name))
		unit++;
	if (!digits || !unit->scale || fls64(number) + fls(unit->scale) > 64)
		return -EINVAL;
	*value = div_u64(number * unit->scale, divisor);
	return 0;
}

int peemu_parse_time(const char *text, u64 *ns)
{
	return parse_scaled(text, time_units, ns);
}

int peemu_parse_size(const char *text, u64 *bytes)
{
	return parse_scaled(text, size_units, bytes);
}

int peemu_parse_cpus(const char *text, struct cpumask *cpus,
		     struct peemu_why *why)
{
	cpumask_copy(cpus, cpu_possible_mask);
	if (!strcasecmp(text, "all"))
		return 0;
	if (cpulist_parse(text, cpus) || cpumask_empty(cpus) ||
	    !cpumask_subset(cpus, cpu_possible_mask))
		return peemu_refuse(why, -EINVAL,
				    "give all, or a list of CPUs out of %*pbl",
				    cpumask_pr_args(cpu_possible_mask));
	return 0;
}

int peemu_format_time(char *buf, size_t size, u64 ns)
{
	const struct unit *unit;
	u64 whole;
	u32 rest;

	for (unit = time_units;; unit++) {
		whole = div_u64_rem(ns, unit->scale, &rest);
		if (!rest)
			return scnprintf(buf, size, "%llu %s", whole,
					 unit->name);
	}
}

/* The length of the printable UTF-8 character at @s, or 0. */
static unsigned int printable_length(const u8 *s)
{
	static const u32 lowest[] = { 0xa0, 0x800, 0x10000 };
	unsigned int i, length;
	u32 code;

	if (*s < 0x80)
		return *s >= ' ' && *s != 0x7f;
	if (*s < 0xc0 || *s >= 0xf8)
		return 0;

	length = *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;
	code = *s & (0x7f >> length);
	for (i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	if (code < lowest[length - 2] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

void peemu_make_printable(char *text)
{
	while (*text) {
		unsigned int length = printable_length(text);

		if (length)
			text += length;
		else
			*text++ = '?';
	}
}
