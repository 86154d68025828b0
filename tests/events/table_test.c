// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

/* The size of a table is known only in the file that defines it. */
#include "common/events/names.c"
#include "cores.h"

static const char *name(const struct peemu_pmu_id *id, unsigned int code)
{
	return peemu_event_name(id, code) ?: "";
}

static const char *canonical(const char *word)
{
	return peemu_event_canonical(word) ?: "";
}

TEST(on_each_core_names_and_codes_pair_up)
{
	const struct peemu_event_row *row;
	struct peemu_pmu_id id;
	const struct peemu_core *known;
	const char *word;

	for (known = peemu_cores; known->part; known++) {
		peemu_core_id(known, &id);
		ASSERT_EQ(known, peemu_core_find(id.midr));
		row = peemu_event_rows;
		for (word = peemu_event_names; *word;
		     word = peemu_word_next(word), row++) {
			if (!peemu_event_row_applies(&id, row))
				continue;
			ASSERT_STREQ(word, name(&id, row->code));
			ASSERT_EQ(row->code, peemu_event_code(&id, word));
			ASSERT_LE(row->code, peemu_event_max(&id));
			ASSERT_FALSE(peemu_event_missing(&id, row->code));
		}
		ASSERT_EQ(ARRAY_SIZE(peemu_event_rows), row - peemu_event_rows);
	}
}

TEST(every_word_is_short_and_has_one_meaning)
{
	const char *word, *event;

	for (word = peemu_event_names; *word; word = peemu_word_next(word)) {
		ASSERT_LT(strlen(word), PEEMU_WORD_MAX);
		ASSERT_STREQ(word, canonical(word));
		ASSERT_EQ(NULL, peemu_event_set_find(word, PEEMU_WHOLE));
	}
	for (word = peemu_event_aliases; *word; word = peemu_word_next(event)) {
		event = peemu_word_next(word);
		ASSERT_LT(strlen(word), PEEMU_WORD_MAX);
		ASSERT_STREQ(event, canonical(event));
	}
	for (word = peemu_event_sets; *word;
	     word = peemu_event_set_next(word)) {
		ASSERT_STREQ("", canonical(word));
		for (event = peemu_word_next(word); *event;
		     event = peemu_word_next(event))
			ASSERT_STREQ(event, canonical(event));
	}
}

TEST(cores_are_told_by_implementer_and_part)
{
	struct peemu_pmu_id id = { .midr = 0x413fc082 };

	EXPECT_STREQ("Cortex-A8", peemu_cpu_model_name(&id));
	id.midr = 0x513fc082;
	EXPECT_EQ(NULL, peemu_cpu_model_name(&id));
}

TEST(one_code_differs_between_cores)
{
	EXPECT_STREQ("l2d_cache_refill", name(core(A8), 68));
	EXPECT_STREQ("l1d_cache_refill_inner", name(core(A55), 68));
	EXPECT_STREQ("", name(core(A53), 68));
	EXPECT_TRUE(peemu_event_missing(core(A53), 68));
	EXPECT_STREQ("instructions", name(core(A9), 0x68));
	EXPECT_TRUE(peemu_event_missing(core(A9), 8));
	EXPECT_EQ(7, peemu_event_code(core(ARM1176), "instructions"));
	EXPECT_EQ(-1, peemu_event_code(core(A9), "l2d_cache_refill"));
}

TEST(names_may_be_typed_in_many_ways)
{
	EXPECT_STREQ("l2d_cache_refill", canonical("L2-Miss"));
	EXPECT_STREQ("l1d_cache_refill", canonical("cache-misses"));
	EXPECT_STREQ("br_mis_pred", canonical("branch-misses"));
	EXPECT_STREQ("instructions", canonical("INST_RETIRED"));
	EXPECT_STREQ("cycles", canonical("Cycles"));
	EXPECT_EQ(-1, peemu_event_code(core(A8), "cycles"));
	EXPECT_STREQ("", canonical("l1d_cach"));
	EXPECT_STREQ("", canonical("l1d_caches"));
	EXPECT_STREQ("", canonical(""));
}

TEST(pmceid_overrules_the_table_where_it_speaks)
{
	struct peemu_pmu_id *id = core(A53);

	id->has_ceid = 1;
	id->ceid = 1ULL << 0x11 | 1ULL << 0x23;
	EXPECT_TRUE(peemu_event_missing(id, 3));
	EXPECT_STREQ("l1d_cache_refill", name(id, 3));
	EXPECT_FALSE(peemu_event_missing(id, 0x23));
	EXPECT_STREQ("stall_frontend", name(id, 0x23));
	EXPECT_FALSE(peemu_event_missing(id, 0xc0));
	EXPECT_TRUE(peemu_event_missing(id, 0xff));
}

TEST(an_unknown_core_has_what_pmceid_reports)
{
	struct peemu_pmu_id *id = stranger(1 << 8 | 1ULL << 0x3f);

	id->ceid_ext = 1 << 5;
	EXPECT_STREQ("instructions", name(id, 8));
	EXPECT_STREQ("stall_slot", name(id, 0x3f));
	EXPECT_EQ(0x4005, peemu_event_code(id, "stall_backend_mem"));
	EXPECT_EQ(-1, peemu_event_code(id, "l1d_cache"));
	EXPECT_TRUE(peemu_event_missing(id, 4));
	EXPECT_TRUE(peemu_event_missing(id, 0x4008));
	/* Its own codes get no guessed name, and no refusal. */
	EXPECT_STREQ("", name(id, 0x44));
	EXPECT_FALSE(peemu_event_missing(id, 0x44));
	id->has_ceid = 0;
	EXPECT_EQ(-1, peemu_event_code(id, "sve_inst_spec"));
	EXPECT_FALSE(peemu_event_missing(id, 0x8006));
}

TEST(without_pmceid_it_has_no_optional_event)
{
	struct peemu_pmu_id id = { 0x511f04d0, PEEMU_PMU_V1, 4 };

	EXPECT_STREQ("br_pred", name(&id, 0x12));
	EXPECT_STREQ("", name(&id, 0x17));
	EXPECT_FALSE(peemu_event_missing(&id, 0x17));
	id.version = PEEMU_PMU_V2;
	EXPECT_STREQ("l1d_cache_refill", name(&id, 0x03));
	EXPECT_EQ(-1, peemu_event_code(&id, "ld_retired"));
	EXPECT_EQ(-1, peemu_event_code(&id, "l2d_cache_refill"));
	EXPECT_STREQ("", name(&id, 0x21));
	id.version = PEEMU_PMU_ARM11;
	EXPECT_STREQ("", name(&id, 8));
}

TEST(the_rk3288s_core_has_the_events_of_a_cortex_a17)
{
	struct peemu_pmu_id id = { 0x410fc0d1, PEEMU_PMU_V2, 6 };

	ASSERT_NE(NULL, peemu_cpu_model_name(&id));
	EXPECT_STREQ("Cortex-A12", peemu_cpu_model_name(&id));
	EXPECT_STREQ("br_pred",
		     peemu_event_resolve(&id, "branches", PEEMU_WHOLE));
	EXPECT_TRUE(peemu_event_missing(&id, 0x06));
	EXPECT_TRUE(peemu_event_missing(&id, 0x07));
	EXPECT_TRUE(peemu_event_missing(&id, 0x0c));
	EXPECT_EQ(0x70, peemu_event_code(&id, "ld_spec"));
	EXPECT_EQ(0xeb, peemu_event_code(&id, "l2d_tlb_refill"));
}

TEST(a_core_shares_only_the_listed_events_of_a_related_one)
{
	EXPECT_STREQ("ld_dep_stall", name(core(A35), 0xe7));
	EXPECT_STREQ("l1i_throttle", name(core(A53), 0xc3));
	EXPECT_TRUE(peemu_event_missing(core(A35), 0xc3));
	EXPECT_STREQ("l2d_tlb_refill", name(core(A73), 0xeb));
	EXPECT_STREQ("l1pld_tlb", name(core(A75), 0xeb));
	EXPECT_EQ(0x2d, peemu_event_code(core(A75), "l2d_tlb_refill"));
}

TEST(the_widest_code_follows_the_version)
{
	EXPECT_EQ(0xff, peemu_event_max(core(A15)));
	EXPECT_EQ(0x3ff, peemu_event_max(core(A53)));
	EXPECT_EQ(0xffff, peemu_event_max(core(A55)));
}

TEST(each_set_fits_each_core)
{
	const char *set, *names[PEEMU_SET_MAX];
	const struct peemu_core *known;
	struct peemu_pmu_id id;
	int count;

	for (known = peemu_cores; known->part; known++) {
		peemu_core_id(known, &id);
		for (set = peemu_event_sets; *set;
		     set = peemu_event_set_next(set)) {
			count = peemu_event_set(&id, set, names, PEEMU_SET_MAX);
			ASSERT_GE(count, strcmp(set, "topdown") ? 1 : 0);
			ASSERT_LE(count, id.counters);
			while (count--)
				ASSERT_GE(peemu_event_code(&id, names[count]),
					  0);
		}
	}
	EXPECT_EQ(1, peemu_event_set(core(A53), "CACHE", names, 1));
	EXPECT_EQ(-1, peemu_event_set(core(A53), "l1d_cache", names, 8));
}

TEST(a_misspelling_gets_the_nearest_name)
{
	char long_word[5000];

	EXPECT_STREQ("instructions", peemu_event_nearest("instructzons"));
	EXPECT_STREQ("l1d_cache_refill",
		     peemu_event_nearest("L1D-CACHE-REFIL"));
	EXPECT_STREQ("cache_misses", peemu_event_nearest("cache-miss"));
	EXPECT_STREQ("cycles", peemu_event_nearest("cyclez"));
	EXPECT_STREQ("memory", peemu_event_nearest("memorz"));
	memset(long_word, 'x', sizeof(long_word));
	EXPECT_EQ(NULL, peemu_event_nearest("ddr_reads"));
	EXPECT_EQ(NULL, peemu_event_nearest_n(long_word, sizeof(long_word)));
}

TEST_HARNESS_MAIN
