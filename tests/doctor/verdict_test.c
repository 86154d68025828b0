// SPDX-License-Identifier: GPL-2.0
/*
 * The doctor's verdicts on counts that QEMU cannot give: a model of a board
 * whose caches and DDR answer to the work stands in for the meter.
 */
#include "peemu/doctor/doctor.h"

#include <kselftest_harness.h>

#define MEMORY (32U << 20)
#define LOADS (MEMORY / WALK_STRIDE)
#define STREAM (MEMORY * STREAM_PASSES)

static struct {
	unsigned int divider, stuck_counter, bytes_per_count, preempted;
	uint64_t instructions, refills, background;
	size_t memory;
	bool other_tasks, user_only;
} board = { .divider = 1,
	    .bytes_per_count = 16,
	    .instructions = LOOP_INSTRUCTIONS + 3000,
	    .refills = LOADS - 200,
	    .memory = MEMORY };

static struct core a8 = { .pmu.id = { 0x413fc082, PEEMU_PMU_V1, 4 },
			  .pmu.name = "armv7_cortex_a8" };
static struct peemu_ddr_info emif = { .nr_values = 2,
				      .units = 1,
				      .bytes = 16,
				      .name = { "ddr_reads", "ddr_writes" } };
static struct pmu_node node = { .found = true, .path = "/pmu" };
static char said[4096];
static const char *doing;

#define DEFINE_WORK(name)      \
	void work_##name(void) \
	{                      \
		doing = #name; \
	}

DEFINE_WORK(loop)
DEFINE_WORK(walk)
DEFINE_WORK(read)
DEFINE_WORK(write)
DEFINE_WORK(kernel)
DEFINE_WORK(nothing)

size_t work_memory(void)
{
	return board.memory;
}

const struct pmu_node *pmu_node(const struct core *core)
{
	return &node;
}

bool peemu_read_text(const char *path, char *text, size_t size)
{
	*text = '\0';
	return false;
}

static uint64_t event_count(unsigned int code)
{
	bool walk = !strcmp(doing, "walk");

	if (code == 0x11)
		return LOOP_TURNS;
	if (code == 0x08 && board.preempted) {
		board.preempted--;
		return 2 * board.instructions;
	}
	if (code == 0x08)
		return board.instructions;
	if (code == 0x04)
		return walk * LOADS;
	return walk * board.refills;
}

int meter_run(const struct core *core, const unsigned int *codes,
	      unsigned int nr_codes, void (*work)(void),
	      struct measurement *reading)
{
	uint64_t stream = STREAM / board.bytes_per_count;
	unsigned int i;

	work();
	*reading = (struct measurement){ .ns = 5 * NSEC_PER_MSEC };
	reading->other_tasks = board.other_tasks;
	reading->count[0] = LOOP_TURNS / board.divider;
	for (i = 1; i <= nr_codes; i++)
		if (i != board.stuck_counter)
			reading->count[i] = event_count(codes[i - 1]);
	if (nr_codes)
		return 0;
	reading->count[1] = board.background + !strcmp(doing, "read") * stream;
	reading->count[2] = board.background + !strcmp(doing, "write") * stream;
	return 0;
}

void meter_run_on_perf(const struct core *core, unsigned int code,
		       void (*work)(void), struct measurement *reading)
{
	meter_run(core, &code, 1, work, reading);
	if (board.user_only && !strcmp(doing, "kernel"))
		reading->count[1] = 2000;
}

/* @text if the doctor said it, else all that it said. */
static const char *heard(const char *text)
{
	return strstr(said, text) ? text : said;
}

#define EXPECT_SAID(text) expect_said(_metadata, text)

static void expect_said(struct __test_metadata *_metadata, const char *text)
{
	EXPECT_STREQ(text, heard(text));
}

FIXTURE(doctor){};

/* Each test has a process of its own, and the harness logs to stderr. */
FIXTURE_SETUP(doctor)
{
	stdout = fmemopen(said, sizeof(said), "w");
	ASSERT_NE(NULL, stdout);
}

FIXTURE_TEARDOWN(doctor)
{
}

TEST_F(doctor, a_sound_core_passes_through_memory_too)
{
	ASSERT_EQ(0, check_counters(&a8));
	EXPECT_SAID("ok    cycles: 5000000 in 5 ms, 1000 MHz");
	EXPECT_SAID("ok    l1d_cache: 524288 for 524288 scattered loads");
	EXPECT_SAID("ok    l2d_cache_refill: 524088 for ");
	EXPECT_EQ(NULL, strstr(said, "FAIL"));
}

TEST_F(doctor, a_divided_cycle_counter_fails)
{
	board.divider = 64;
	check_counters(&a8);
	EXPECT_SAID("FAIL  cycles: counted 78125");
}

TEST_F(doctor, one_stuck_counter_is_not_the_secure_state)
{
	board.stuck_counter = 3;
	check_counters(&a8);
	EXPECT_SAID("ok    3 of 4 event counters");
	EXPECT_SAID("FAIL  1 of 4 event counters: counted 0");
	EXPECT_SAID("cause: something else programs the PMU");
}

TEST_F(doctor, counters_that_all_stand_still_name_the_secure_state)
{
	a8.pmu.id.counters = 1;
	board.stuck_counter = 1;
	check_counters(&a8);
	EXPECT_SAID("FAIL  1 of 1 event counter: counted 0");
	EXPECT_SAID("add secure-reg-access");
}

TEST_F(doctor, a_property_that_is_there_is_not_asked_for)
{
	a8.pmu.id.counters = 1;
	board.stuck_counter = 1;
	node.secure_access = true;
	check_counters(&a8);
	EXPECT_SAID("remedy: have the boot loader enable non-invasive debug");
	EXPECT_EQ(NULL, strstr(said, "add secure-reg-access"));
	EXPECT_EQ(NULL, strstr(said, "ERR006259"));
}

TEST_F(doctor, an_imx6s_second_cpu_is_told_of_the_erratum_not_the_property)
{
	a8.pmu.id.counters = 1;
	*a8.pmu.name = '\0';
	board.stuck_counter = 1;
	node.imx6 = true;
	check_counters(&a8);
	EXPECT_SAID("remedy: on an i.MX6, erratum ERR006259");
	EXPECT_SAID("remedy: secure-reg-access is no help here");
}

TEST_F(doctor, events_that_leave_the_kernel_out_fail)
{
	board.user_only = true;
	check_counters(&a8);
	EXPECT_SAID("ok    instructions: ");
	EXPECT_SAID("cause: events count in user mode only");
}

TEST_F(doctor, master_0_is_not_judged_on_a_keystone)
{
	strcpy(emif.controller, "Keystone 2 EMIF");
	strcpy(emif.name[0], "ddr_reads@0x00");
	check_ddr(&a8, &emif);
	EXPECT_SAID("skip  ddr_reads@0x00: ");
}

TEST_F(doctor, too_few_or_too_many_instructions_fail)
{
	board.instructions = LOOP_INSTRUCTIONS * 0.95;
	check_counters(&a8);
	EXPECT_SAID("FAIL  instructions: counted 9500000");
	board.instructions = LOOP_INSTRUCTIONS * 2;
	check_counters(&a8);
	EXPECT_SAID("FAIL  instructions: counted 20000000");
}

TEST_F(doctor, a_disturbed_try_is_repeated)
{
	board.preempted = 2;
	check_counters(&a8);
	EXPECT_SAID("ok    instructions: 10003000");
}

TEST_F(doctor, other_tasks_may_add_instructions)
{
	board.other_tasks = true;
	board.instructions = LOOP_INSTRUCTIONS * 2;
	check_counters(&a8);
	EXPECT_SAID(
		"ok    instructions: 20000000 for a loop of 10000000, and other");
}

TEST_F(doctor, too_few_misses_fail)
{
	board.refills = LOADS / 50;
	check_counters(&a8);
	EXPECT_SAID("FAIL  l1d_cache_refill: counted 10485");
	EXPECT_SAID("FAIL  l2d_cache_refill: counted 10485");
}

TEST_F(doctor, a_board_short_of_memory_skips_the_walk_and_the_stream)
{
	board.memory = 0;
	check_counters(&a8);
	check_ddr(&a8, &emif);
	EXPECT_SAID("skip  l1d_cache: too little memory");
	EXPECT_SAID("skip  too little memory is free for a stream");
}

TEST_F(doctor, the_bytes_of_a_count_are_measured_less_the_background)
{
	board.background = STREAM / 64;
	ASSERT_EQ(0, check_ddr(&a8, &emif));
	EXPECT_SAID(
		"ok    ddr_reads: 10485760 for a stream of 134 MB, 16.0 bytes");
	EXPECT_SAID("ok    ddr_writes: 10485760 for a stream of 134 MB, 16.0 ");
}

TEST_F(doctor, emifbytes_out_by_two_either_way_fails_with_the_right_value)
{
	board.bytes_per_count = 32;
	check_ddr(&a8, &emif);
	EXPECT_SAID("FAIL  ddr_reads: 4194304 counts make 50% of a stream");
	EXPECT_SAID("if it is right, peemu set emifbytes=32");
	board.bytes_per_count = 8;
	check_ddr(&a8, &emif);
	EXPECT_SAID("remedy: peemu set emifbytes=8");
	emif.bytes = 8;
	check_ddr(&a8, &emif);
	EXPECT_SAID("ok    ddr_reads: 16777216 for a stream");
}

TEST_F(doctor, background_traffic_does_not_cover_for_a_wrong_emifbytes)
{
	board.bytes_per_count = 32;
	board.background = STREAM / 40;
	check_ddr(&a8, &emif);
	EXPECT_SAID("peemu set emifbytes=32");
}

TEST_F(doctor, an_unknown_emifbytes_is_measured)
{
	emif.bytes = 0;
	board.bytes_per_count = 64;
	check_ddr(&a8, &emif);
	EXPECT_SAID(
		"ok    ddr_reads: 2097152 for a stream of 134 MB, 64.0 bytes");
}

TEST_HARNESS_MAIN
