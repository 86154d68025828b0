// SPDX-License-Identifier: GPL-2.0
/* The plan of the groups, and scaling, on counts that QEMU cannot give. */
#include <math.h>

#include "peemu/source/groups.c"

#include <kselftest_harness.h>

#define MS 1000000ULL
#define RUNS 1000

static const struct turn_limits limits = { MS, 4 * MS };

/* Returns each event's group as a digit. An event that starts with "-" is missing. */
static const char *plan(unsigned int counters, const char *events)
{
	struct peemu_cpu_info cpu = { .flags = PEEMU_CPU_SAMPLED |
					       PEEMU_CPU_ONLINE,
				      .counters = counters };
	struct device trial = { .cpus = &cpu,
				.info = { .period_ns = 100 * MS,
					  .nr_cpus = 1,
					  .nr_values = 1,
					  .name = { "cycles" } } };
	static char groups[PEEMU_MAX_VALUES];
	struct peemu_rotation rotation = {};
	unsigned int *nr = &trial.info.nr_values;
	struct peemu_config config = { .events = "given" };
	int len;

	for (; sscanf(events, "%39s%n", trial.info.name[*nr], &len) == 1;
	     events += len) {
		cpu.state[*nr] = trial.info.name[*nr][0] == '-' ?
					 PEEMU_STATE_NO_EVENT :
					 0;
		++*nr;
	}
	groups_plan(&trial, &config, &limits, &rotation);
	memset(groups, 0, sizeof(groups));
	for (unsigned int i = 1; i < *nr; i++)
		groups[i - 1] = '0' + rotation.group[i];
	return groups;
}

TEST(a_missing_event_takes_no_counter)
{
	EXPECT_STREQ("00000", plan(4, "a -b c d e"));
}

TEST(free_counters_keep_events_exact)
{
	EXPECT_STREQ("00120", plan(4, "a b c d instructions"));
}

TEST(the_inputs_of_a_ratio_share_a_group)
{
	EXPECT_STREQ("1231230",
		     plan(4, "l1d_cache l2d_cache br_pred l1d_cache_refill"
			     " l2d_cache_refill br_mis_pred instructions"));
	EXPECT_STREQ("1221",
		     plan(2,
			  "l1d_cache l2d_cache l2d_cache_refill l1d_cache_refill"));
}

TEST(instructions_rotate_if_they_would_cost_a_group)
{
	EXPECT_STREQ("11112222", plan(4, "instructions a b c d e f g"));
}

/* Cycles, and two values that take turns. */
FIXTURE(cpu)
{
	struct peemu_info info;
	struct peemu_cpu_info cpu;
	struct rows *rows;
	struct totals totals;
	struct counts last_row;
	union {
		struct peemu_sample sample;
		char room[sizeof(struct peemu_sample) + 3 * 8];
	};
};

static int keep_row(void *context, const struct row *row)
{
	*(struct counts *)context = row->counts;
	return 0;
}

static void start(FIXTURE_DATA(cpu) * self)
{
	rows_free(self->rows);
	self->rows =
		rows_new(&(struct rows_config){ .info = &self->info,
						.cpus = &self->cpu,
						.emit = keep_row,
						.context = &self->last_row });
	memset(self->room, 0, sizeof(self->room));
	self->sample.header = (struct peemu_header){ PEEMU_RECORD_CPU,
						     sizeof(self->room) };
	rows_add(self->rows, &self->sample.header);
}

FIXTURE_SETUP(cpu)
{
	self->info = (struct peemu_info){
		.period_ns = MS,
		.nr_cpus = 1,
		.nr_values = 3,
		.name = { "cycles", "stall_backend", "other" },
		.rotation = { .row_periods = 2,
			      .turns = 2,
			      .group = { 0, 1, 2 } },
	};
	self->cpu.flags = PEEMU_CPU_SAMPLED | PEEMU_CPU_ONLINE;
	start(self);
}

FIXTURE_TEARDOWN(cpu)
{
	rows_free(self->rows);
}

/* One period, in which @value has its turn. For 0, none is counted. */
static void turn(FIXTURE_DATA(cpu) * self, unsigned int value, uint64_t cycles,
		 uint64_t count)
{
	self->sample.period++;
	self->sample.header.time_ns += MS;
	self->sample.absent = 6 & ~BIT(value);
	self->sample.value[0] += cycles;
	self->sample.value[value] += count;
	rows_add(self->rows, &self->sample.header);
}

static const struct counts *finish(FIXTURE_DATA(cpu) * self)
{
	rows_finish(self->rows);
	rows_totals(self->rows, ROW_ALL_CPUS, &self->totals);
	return &self->totals.counts;
}

TEST_F(cpu, a_short_last_row_spoils_no_total)
{
	turn(self, 1, 1000, 10);
	turn(self, 2, 1000, 7);
	turn(self, 1, 1000, 30);
	EXPECT_EQ(0, finish(self)->absent);
	EXPECT_EQ(60, self->totals.counts.count[1]);
	EXPECT_EQ(21, self->totals.counts.count[2]);
	EXPECT_EQ(BIT(2), self->last_row.no_turn);
	EXPECT_EQ(0, self->last_row.scaled);
	EXPECT_TRUE(isinf(self->totals.accuracy[2].error));
}

TEST_F(cpu, a_lost_counter_is_not_scaled_away)
{
	turn(self, 1, 1000, 10);
	turn(self, 2, 1000, 7);
	turn(self, 0, 1000, 0);
	EXPECT_EQ(6, finish(self)->absent);
	EXPECT_EQ(0, self->totals.counts.no_turn);
}

TEST_F(cpu, a_group_that_the_core_lacks_harms_no_other)
{
	self->cpu.state[2] = PEEMU_STATE_NO_EVENT;
	start(self);
	turn(self, 1, 1000, 10);
	turn(self, 0, 1000, 0);
	EXPECT_EQ(BIT(2), finish(self)->absent);
	EXPECT_EQ(20, self->totals.counts.count[1]);
}

TEST_F(cpu, a_ratio_is_of_the_same_turns)
{
	struct metrics metrics;
	double share = 0;

	turn(self, 1, 1000, 900);
	turn(self, 2, 0, 0);
	metrics_find(&metrics, &self->info);
	ASSERT_STREQ("stall_backend_pct", metrics.metric[1].name);
	EXPECT_TRUE(metric_value(&metrics.metric[1], finish(self), &share));
	EXPECT_EQ(90, (int)(share + 0.5));
}

TEST_F(cpu, a_burst_between_the_turns_is_in_the_error)
{
	for (int i = 0; i < 100; i++)
		turn(self, 1 + i % 2, i == 51 ? 1000000 : 1000, 100);
	finish(self);
	EXPECT_GE(self->totals.accuracy[1].error, 99900);
}

/* The cycles are steady here, so the variance alone must cover the bursts. */
TEST_F(cpu, the_error_holds_and_is_not_far_too_wide)
{
	double misses = 0, errors = 0;
	int outside = 0;

	for (int run = 0; run < RUNS; run++) {
		double truth = 0, miss;

		start(self);
		for (int i = 0, first = 0; i < 400; i++) {
			uint64_t count = rand() % 5 ? 10 : rand() % 10000;

			first = i % 2 ? first : rand() % 2;
			turn(self, 1 + (first + i) % 2, 1000, count);
			truth += count;
		}
		miss = __builtin_fabs(finish(self)->count[1] - truth);
		outside += miss > self->totals.accuracy[1].error;
		misses += miss;
		errors += self->totals.accuracy[1].error;
	}
	EXPECT_LE(outside, RUNS / 100);
	EXPECT_LT(errors, 5 * misses);
}

TEST_HARNESS_MAIN
