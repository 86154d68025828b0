// SPDX-License-Identifier: GPL-2.0
/* Typed values in, and numbers, users' text and tables out. */
#include <errno.h>
#include <inttypes.h>

#include <kselftest_harness.h>
#include <peemu/parse.h>

#include "common/util/escape.h"
#include "common/table/table.h"

#define MS 1000000ULL

struct good {
	const char *text;
	uint64_t value;
};

struct bad {
	const char *text;
	const char *why;
};

static bool says(const char *why, const char *word)
{
	return why && strstr(why, word);
}

/* @word if @why has it, so that a failure shows both. */
static const char *gist(const char *why, const char *word)
{
	return says(why, word) ? word : why ?: "accepted";
}

TEST(times)
{
	static const struct good good[] = {
		{ "10", 10 * MS },
		{ "100us", 100000 },
		{ " 1.5 S\r\n", 1500 * MS },
		{ ".25ms", 250000 },
		{ "0.1", 100000 },
		{ "2min", 120000 * MS },
		{ "1h30m", 5400000 * MS },
		{ "50\xc2\xb5s", 50000 },
		{ "1.000000001s", 1000000001 },
		{ "18446744073709551615ns", UINT64_MAX },
	};
	static const struct bad bad[] = {
		{ "", "expected" },
		{ ".", "expected" },
		{ "ms", "expected" },
		{ "10 parsecs", "expected" },
		{ "1 000", "expected" },
		{ "1m30", "expected" },
		{ "-5", "negative" },
		{ "1,5s", "ambiguous" },
		{ "0.5ns", "nanosecond" },
		{ "18446744073709551616ns", "large" },
		{ "9999999999h", "large" },
	};
	const struct good *g;
	const struct bad *b;
	uint64_t ns;

	for (g = good; g < good + ARRAY_SIZE(good); g++) {
		EXPECT_EQ(NULL, peemu_parse_time(g->text, MS, &ns));
		EXPECT_EQ(g->value, ns);
	}
	for (b = bad; b < bad + ARRAY_SIZE(bad); b++)
		EXPECT_STREQ(b->why,
			     gist(peemu_parse_time(b->text, MS, &ns), b->why));
}

TEST(sizes_and_counts)
{
	uint64_t n;

	EXPECT_TRUE(!peemu_parse_size("256k", &n) && n == 262144);
	EXPECT_TRUE(!peemu_parse_size("1.5 MiB", &n) && n == 1572864);
	EXPECT_TRUE(!peemu_parse_size("0.1K", &n) && n == 102);
	EXPECT_TRUE(says(peemu_parse_size("1K2", &n), "expected"));
	EXPECT_TRUE(!peemu_parse_count("010", &n) && n == 10);
	EXPECT_TRUE(!peemu_parse_count(" 0X1f ", &n) && n == 31);
	EXPECT_TRUE(!peemu_parse_count("2.5k", &n) && n == 2500);
	EXPECT_TRUE(says(peemu_parse_count("2.5", &n), "whole"));
	EXPECT_TRUE(says(peemu_parse_count("0x", &n), "expected"));
	EXPECT_TRUE(
		says(peemu_parse_count("0x1ffffffffffffffff", &n), "large"));
}

TEST(switches)
{
	bool on;

	EXPECT_TRUE(!peemu_parse_switch(" TRUE\r\n", &on) && on);
	EXPECT_TRUE(!peemu_parse_switch("Off", &on) && !on);
	EXPECT_TRUE(says(peemu_parse_switch("", &on), "0 or 1"));
	EXPECT_TRUE(says(peemu_parse_switch("nonsense", &on), "0 or 1"));
	EXPECT_TRUE(says(peemu_parse_switch("1 0", &on), "0 or 1"));
}

TEST(cpu_lists)
{
	struct cpu_list cpus;

	EXPECT_TRUE(!peemu_parse_cpus("0, 2 - 4;7 9,", &cpus));
	EXPECT_EQ(0x29d, cpus.bits[0]);
	EXPECT_TRUE(!peemu_parse_cpus("ALL\n", &cpus) &&
		    cpu_list_has(&cpus, 1023));
	EXPECT_TRUE(says(peemu_parse_cpus("", &cpus), "expected"));
	EXPECT_TRUE(says(peemu_parse_cpus("1-", &cpus), "expected"));
	EXPECT_TRUE(says(peemu_parse_cpus("3-1", &cpus), "lower"));
	EXPECT_TRUE(says(peemu_parse_cpus("0-99999999999", &cpus), "1023"));
}

TEST(numbers_match_printf)
{
	char got[NUMBER_LEN], want[NUMBER_LEN];
	uint64_t power, n;
	int i;

	for (power = 1, i = 0; i < 20; i++, power *= 10) {
		for (n = power - 1; n <= power + 1; n++) {
			*put_u64(got, n) = '\0';
			sprintf(want, "%" PRIu64, n);
			EXPECT_STREQ(want, got);
			*put_fixed(got, n / 2, 9) = '\0';
			sprintf(want, "%" PRIu64 ".%09" PRIu64,
				n / 2 / 1000000000, n / 2 % 1000000000);
			EXPECT_STREQ(want, got);
		}
	}
	*put_fixed(got, INT64_MIN, 3) = '\0';
	EXPECT_STREQ("-9223372036854775.808", got);
	EXPECT_STREQ("1 ms", human_time(got, 999999));
	EXPECT_STREQ("21.6 MB", human_bytes(got, 21600000));
	EXPECT_EQ(CELL_ABSENT, cell_double(__builtin_nan(""), 2).type);
	EXPECT_EQ(CELL_ABSENT, cell_double(1e17, 2).type);
	EXPECT_EQ(-13, cell_double(-1.26, 1).fixed);
}

FIXTURE(output)
{
	FILE *out;
	char *text;
	size_t size;
};

FIXTURE_SETUP(output)
{
	self->out = open_memstream(&self->text, &self->size);
	ASSERT_NE(NULL, self->out);
}

FIXTURE_TEARDOWN(output)
{
	fclose(self->out);
	free(self->text);
}

static const char *written(FIXTURE_DATA(output) * self)
{
	fflush(self->out);
	return self->text;
}

/* An escape, a C1 control, a bidi override, an overlong, a surrogate, a stub. */
#define NASTY "\033[2J\xc2\x9b\xe2\x80\xae\xc0\xaf\xed\xa0\x80\xc3\xa9\xe2\x82"

TEST_F(output, terminal)
{
	char cut[8];

	EXPECT_EQ(56, escape_terminal(self->out, NASTY));
	EXPECT_STREQ("\\x1b[2J\\xc2\\x9b\\xe2\\x80\\xae\\xc0\\xaf\\xed\\xa0\\x80\xc3\xa9\\xe2\\x82",
		     written(self));
	EXPECT_FALSE(escape_terminal_copy(cut, sizeof(cut), "abcdef\xc3\xa9"));
	EXPECT_STREQ("abcdef", cut);
	EXPECT_FALSE(escape_terminal_copy(cut, sizeof(cut), "a\nbcd"));
	EXPECT_TRUE(escape_terminal_copy(cut, sizeof(cut), "a\nbc"));
	EXPECT_STREQ("a\\x0abc", cut);
}

TEST_F(output, json_string)
{
	escape_json(self->out, "\"\\\n</script>\xff\xf0\x9f\x99\x82");
	EXPECT_STREQ("\"\\\"\\\\\\u000a\\u003c/script>\xef\xbf\xbd\xf0\x9f\x99\x82\"",
		     written(self));
}

TEST_F(output, csv_formulas_stay_text)
{
	static const char *const cells[] = {
		"=1+1", " @SUM(A1)", "-2",   "+x",
		"\t=1", "a,\"b\"",   "a;=1", "a\r\nb",
	};
	const char *const *cell;

	for (cell = cells; cell < cells + ARRAY_SIZE(cells); cell++) {
		escape_csv(self->out, *cell, NULL);
		putc('|', self->out);
	}
	EXPECT_STREQ("\"'=1+1\"|\"' @SUM(A1)\"|\"'-2\"|\"'+x\"|\\x09=1|\"a,\"\"b\"\"\"|\"a;=1\"|a\\x0d\\x0ab|",
		     written(self));
}

static int write_table(FILE *out, const struct table_ops *ops, int rows)
{
	static const struct column columns[] = {
		{ .name = "n" },
		{ .name = "rate" },
		{ .name = "who", .left = true },
	};
	struct table table = {
		.ops = ops, .out = out, .columns = columns, .nr_columns = 3
	};
	struct cell guess = cell_fixed(-5, 2);

	guess.estimate = true;
	table_begin(&table);
	for (; rows > 0; rows -= 2) {
		table_row(&table, (struct cell[]){ cell_u64(1000), guess,
						   cell_text("a,b") });
		table_row(&table, (struct cell[]){ cell_u64(0), cell_absent(),
						   cell_text("") });
	}
	return table_end(&table);
}

TEST_F(output, text_table)
{
	EXPECT_EQ(0, write_table(self->out, &table_text, 2));
	EXPECT_STREQ("   n    rate  who\n1000  ~-0.05  a,b\n   0     n/a\n",
		     written(self));
}

TEST_F(output, text_table_past_the_rows_it_holds)
{
	EXPECT_EQ(0, write_table(self->out, &table_text, 3000));
	EXPECT_EQ(18 + 1500 * (18 + 13), strlen(written(self)));
}

TEST_F(output, text_table_on_a_small_screen)
{
	static const struct column columns[] = { { .name = "first" },
						 { .name = "second" },
						 { .name = "third" } };
	const struct cell row[] = { cell_u64(1), cell_u64(2), cell_u64(3) };
	struct table table = { .ops = &table_text,
			       .out = self->out,
			       .columns = columns,
			       .nr_columns = 3,
			       .live = true,
			       .screen_columns = 16,
			       .as_given = true,
			       .screen_rows = 5 };

	table_begin(&table);
	table_row(&table, row);
	table_row(&table, row);
	EXPECT_EQ(0, table_end(&table));
#define PAGE " first  second\n     third\n     1       2\n         3\n"
	EXPECT_STREQ(PAGE PAGE, written(self));
}

TEST_F(output, csv_table)
{
	EXPECT_EQ(0, write_table(self->out, &table_csv, 2));
	EXPECT_STREQ("n,rate,who\n1000,-0.05,\"a,b\"\n0,,\n", written(self));
}

#define FIRST "{\"n\":1000,\"rate\":-0.05,\"who\":\"a,b\"}"
#define SECOND "{\"n\":0,\"rate\":null,\"who\":\"\"}"

TEST_F(output, json_tables)
{
	EXPECT_EQ(0, write_table(self->out, &table_json_lines, 2));
	EXPECT_EQ(0, write_table(self->out, &table_json, 2));
	EXPECT_EQ(0, write_table(self->out, &table_json, 0));
	EXPECT_STREQ(FIRST "\n" SECOND "\n[\n" FIRST ",\n" SECOND "\n][]",
		     written(self));
}

TEST(full_disk)
{
	FILE *full = fopen("/dev/full", "w");

	ASSERT_NE(NULL, full);
	EXPECT_EQ(-ENOSPC, write_table(full, &table_csv, 2));
	fclose(full);
}

TEST_HARNESS_MAIN
