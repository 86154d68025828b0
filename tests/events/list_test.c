// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include <peemu/event-list.h>

#include "cores.h"

/* The entries as NAME=CODE, or the error as KIND:WORD. */
static const char *parse_n(const struct peemu_pmu_id *id, const char *text,
			   unsigned int max)
{
	static const char *const kinds[] = { "empty", "name", "number",
					     "many" };
	/* Of the exact size, so that the sanitizer sees one entry too many. */
	struct peemu_event *list = calloc(max, sizeof(*list));
	struct peemu_event_error err;
	int i, count = peemu_event_list_parse(id, text, list, max, &err);
	static char result[1024];
	char *end = result;

	*end = '\0';
	if (count < 0)
		sprintf(end, "%s:%.*s", kinds[err.kind], (int)err.len,
			err.word);
	for (i = 0; i < count; i++)
		end += sprintf(end, "%s%s=%d", i ? " " : "", list[i].name ?: "",
			       (int)list[i].code);
	free(list);
	return result;
}

static const char *parse(enum part part, const char *text)
{
	return parse_n(core(part), text, 15);
}

TEST(codes_as_people_type_them)
{
	static const char *const lists[] = {
		"1,68,3,4",	     " 1, 68 ,3,\t4,\r\n", "1;68;3;4",
		"1\r\n68\r\n3\r\n4", "01,068,003,4",	   "0x1,0X44,0x03,4",
		"r1,R44,r0x3,r004",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lists); i++)
		EXPECT_STREQ("=1 =68 =3 =4", parse(A8, lists[i]));
	EXPECT_STREQ("=0 =8 =8 =192", parse(A8, "0,8,8,rC0"));
}

TEST(names_resolve_on_the_core)
{
	EXPECT_STREQ("l2d_cache_refill=68", parse(A8, "L2-MISS"));
	EXPECT_STREQ("l2d_cache_refill=23", parse(A53, "l2_miss"));
	EXPECT_STREQ("l2d_cache_refill=-1", parse(A9, "l2_miss"));
	EXPECT_STREQ("cycles=-1 replay=71", parse(A8, "cycles replay"));
	EXPECT_STREQ("br_retired=33", parse(A55, "branches"));
	EXPECT_STREQ("pc_write_retired=12", parse(A8, "branches"));
	EXPECT_STREQ("br_pred=18", parse(A72, "branches"));
}

TEST(the_default_list_is_the_originals_on_an_a8)
{
	EXPECT_STREQ("l1i_cache_refill=1 l2d_cache_refill=68 l1d_cache_refill=3 l1d_cache=4",
		     parse(A8, "default"));
	EXPECT_STREQ("l1i_cache_refill=1 l1d_cache_refill=3 l1d_cache=4",
		     parse(A9, "default"));
	EXPECT_STREQ("l1i_cache_refill=0 l1d_cache_refill=11",
		     parse(ARM1176, "default"));
}

TEST(sets_share_the_counters_that_are_left)
{
	EXPECT_STREQ("=8 l1d_cache_refill=3 l1d_cache=4 =9 cycles=-1",
		     parse(A8, "8,cache,9,cycles"));
	EXPECT_STREQ("l1d_cache_refill=3 l1d_cache=4 br_mis_pred=16 br_pred=18",
		     parse(A8, "cache,branch"));
	EXPECT_STREQ("l1d_cache=4 =3", parse(A5, "cache,3"));
	EXPECT_STREQ("l1d_cache_refill=3 l1d_cache=4",
		     parse_n(core(A53), "cache", 2));
	/* Left for the caller to refuse, rather than dropped. */
	EXPECT_STREQ("=1 =2 instructions=8", parse(A5, "1,2,ipc"));
}

TEST(a_set_with_no_member)
{
	struct peemu_pmu_id none = {};

	EXPECT_STREQ("empty:tlb", parse_n(stranger(1), "0,tlb", 8));
	EXPECT_STREQ("", parse_n(stranger(1), "default", 8));
	EXPECT_STREQ("", parse_n(&none, "cache", 8));
}

TEST(a_fault_names_its_word)
{
	EXPECT_STREQ("empty:", parse(A8, ""));
	EXPECT_STREQ("empty:", parse(A8, " ,;\r\n"));
	EXPECT_STREQ("name:l2_mis", parse(A8, "1,l2_mis,3"));
	EXPECT_STREQ("name:r", parse(A8, "r"));
	EXPECT_STREQ("number:-1", parse(A8, "-1"));
	EXPECT_STREQ("number:0x", parse(A8, "0x"));
	EXPECT_STREQ("number:1a", parse(A8, "1a"));
	EXPECT_STREQ("number:1.5", parse(A8, "1.5"));
	EXPECT_STREQ("number:4294967297", parse(A8, "4294967297"));
	EXPECT_STREQ("number:0x100000008", parse(A8, "0x100000008"));
	EXPECT_STREQ("many:3", parse_n(core(A8), "1,2,3", 2));
	EXPECT_STREQ("many:tlb", parse_n(core(A8), "1,2,tlb", 2));
}

TEST(no_mixture_of_words_overruns_the_list)
{
	static const char *const words[] = { "1",   "cache",  "memory",	 "ipc",
					     "r44", "cycles", "default", "" };
	unsigned int round, max, entries, i;
	char text[128], *end;
	const char *result;

	for (round = 0; round < 20000; round++) {
		end = text;
		for (i = 1 + rand() % 8; i--;)
			end += sprintf(end, "%s,", words[rand() % 8]);
		max = 1 + rand() % 8;
		result = parse_n(core(round & 1 ? A5 : A55), text, max);
		for (entries = 0; *result; result++)
			entries += *result == '=';
		ASSERT_LE(entries, max);
	}
}

TEST_HARNESS_MAIN
