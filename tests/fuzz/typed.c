// SPDX-License-Identifier: GPL-2.0
/*
 * Text as a user may type it: as a time, a size, a count, a CPU list, a
 * sampler's option, an argument of peemu list, and a cell in each kind of table.
 */
#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <peemu/parse.h>
#include <peemu/utf8.h>

#include "common/util/escape.h"
#include "common/table/table.h"
#include "common/util/util.h"
#include "peemu/cmd/commands.h"
#include "peemu/loop/options.h"

#define MAX_TEXT 600

typedef const char *(*parse_fn)(const char *text, uint64_t *value);

static const char *parse_ns(const char *text, uint64_t *ns)
{
	return peemu_parse_time(text, 1, ns);
}

/* @sloppy is @text in capitals, with spaces and a CRLF around it. */
static void check_number(parse_fn parse, const char *text, const char *sloppy)
{
	uint64_t value, again, unit;
	const char *why = parse(text, &value);
	char other[MAX_TEXT + 2], *rest;
	double number;

	assert(why == parse(sloppy, &again));
	if (why)
		return;
	assert(value == again);
	sprintf(other, "%" PRIu64, value);
	assert(!parse(other, &again) && value == again);

	/* One number and its unit must come to what libc makes of them. */
	number = strtod(text, &rest);
	if (strpbrk(rest, "0123456789"))
		return;
	sprintf(other, "1%s", rest);
	assert(!parse(other, &unit));
	assert(fabs(number * unit - value) <= 1 + value * 1e-15);
}

static void check_cpus(const char *text, const char *sloppy)
{
	struct cpu_list cpus, again, none = {};
	const char *why = peemu_parse_cpus(text, &cpus);

	assert(why == peemu_parse_cpus(sloppy, &again));
	assert(why || !memcmp(&cpus, &again, sizeof(cpus)));
	assert(why || memcmp(&cpus, &none, sizeof(cpus)));
}

static void check_options(const char *text)
{
	static const int letters[] = { 'I', 'e', 'C', OPT_DURATION,
				       OPT_BUFFER };
	struct sampler_options options = {};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(letters); i++)
		sampler_option(&options, letters[i / 2], text);
	assert(memchr(options.config.events, 0, PEEMU_TEXT_LEN));
	assert(memchr(options.config.cpus, 0, PEEMU_TEXT_LEN));
	assert(memchr(options.pmus, 0, PMU_WORDS_LEN));
	assert(options.config.period_ns <= PEEMU_MAX_PERIOD_NS);
	assert(options.config.buffer <= PEEMU_MAX_BUFFER);
}

/* Returns the number of lines, in which nothing may steer a terminal. */
static unsigned int harmless_lines(const char *text)
{
	unsigned int lines = 0;

	while (*text) {
		uint32_t c = utf8_next(&text);

		assert(c == '\n' || (c != UTF8_INVALID && !is_control(c)));
		lines += c == '\n';
	}
	return lines;
}

static void check_copy(const char *text, size_t size)
{
	char whole[4 * MAX_TEXT + 1], *cut = malloc(size);
	bool fitted = escape_terminal_copy(cut, size, text);

	assert(escape_terminal_copy(whole, sizeof(whole), text));
	assert(fitted == (strlen(whole) < size));
	assert(!strncmp(whole, cut, strlen(cut)) && !harmless_lines(cut));
	free(cut);
}

/* No line is wider than @width, and none holds what a terminal would obey. */
static void check_lines(char *written, unsigned int width)
{
	char *line;

	harmless_lines(written);
	while ((line = strsep(&written, "\n")))
		assert(escape_terminal(NULL, line) <= width);
}

static void check_table(const struct table_ops *ops, const char *text,
			unsigned int screen_columns)
{
	const struct column columns[] = { { .name = text },
					  { .name = "b", .left = true },
					  { .name = "function", .left = true },
					  { .name = "note", .left = true },
					  { .name = "c" } };
	const struct cell cells[] = { cell_u64(UINT64_MAX), cell_text(text),
				      cell_text(text), cell_text(text),
				      cell_fixed(INT64_MIN, 9) };
	struct table table = { .ops = ops,
			       .columns = columns,
			       .nr_columns = ARRAY_SIZE(columns),
			       .live = screen_columns % 2,
			       .screen_columns = screen_columns };
	char *written;
	size_t size;

	table.out = open_memstream(&written, &size);
	table_begin(&table);
	table_row(&table, cells);
	assert(!table_end(&table) && !fclose(table.out));
	if (screen_columns)
		check_lines(written, screen_columns);
	else
		assert(harmless_lines(written) ==
		       1U + (ops != &table_json_lines));
	free(written);
}

static void run_list(char *core, char *pattern)
{
	optind = 0;
	cmd_list(pattern ? 5 : 4,
		 (char *[]){ "list", "--core", core, "--", pattern, NULL });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char sloppy[MAX_TEXT + 5], *text;

	if (size > MAX_TEXT)
		return 0;
	text = strndup((const char *)data, size);
	sprintf(sloppy, " %s \r\n", text);
	for (char *c = sloppy; *c; c++)
		*c = toupper((unsigned char)*c);

	check_number(parse_ns, text, sloppy);
	check_number(peemu_parse_size, text, sloppy);
	check_number(peemu_parse_count, text, sloppy);
	check_cpus(text, sloppy);
	check_options(text);
	check_copy(text, size + 1);
	check_table(&table_text, text, 0);
	check_table(&table_text, text, 39 + size % 100);
	check_table(&table_csv, text, 0);
	check_table(&table_json_lines, text, 0);
	/* A listing takes a hundred times as long as all of the above. */
	if (*text == '/') {
		run_list(text + 1, NULL);
		run_list("a8", text + 1);
	}
	free(text);
	return 0;
}
