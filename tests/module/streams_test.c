// SPDX-License-Identifier: GPL-2.0
/*
 * Properties of the module's rings and totals, under seeded random histories
 * that an emulator would take days over. SEED in the environment picks others.
 */
#include <kselftest_harness.h>

#include "module/core/marks.h"
#include "module/ui/reader.h"
#include "tests/harness/shim/board.h"

#define ROUNDS 150
#define STEPS 300
#define DDR_STREAM SHIM_CPUS

#define CHECK(condition)                              \
	do {                                          \
		if (!(condition))                     \
			broken(#condition, __LINE__); \
	} while (0)

struct stream {
	u64 records, lost, exact, absent;
	u64 first_period, period, time_ns, value[PEEMU_MAX_VALUES];
};

/* What a reader has been given. */
static struct {
	struct stream stream[SHIM_CPUS + 1];
	u64 synced, next_mark, marks_lost, first_mark_ns;
	bool has_marks;
} seen;

static struct {
	u64 exact, absent, lost;
} totals;

static unsigned int seed, ddr_units;
static u64 period_ns, marks;

static void broken(const char *condition, int line)
{
	fprintf(stderr, "# line %d: %s; SEED=%u repeats it\n", line, condition,
		seed);
	abort();
}

static u64 below(u64 limit)
{
	return ((u64)random() << 31 | random()) % limit;
}

static void set_number(const struct kernel_param *param, u64 number,
		       const char *unit)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu%s", number, unit);
	CHECK(!shim_set(param, text));
}

static void load_a_board(unsigned int round)
{
	static const u64 longest_us[] = { 1000, 20000, 400000, 5000000 };

	seed = atoi(getenv("SEED") ?: "1") + round;
	srandom(seed);
	shim_reset();
	shim_board.offset = below(BIT_ULL(32));
	shim_board.khz = 300000 + below(3200000);
	shim_board.events_per_ms = below(4ULL * shim_board.khz);
	shim_board.ddr_per_ms = below(1066000);

	period_ns = (50 + below(longest_us[below(4)])) * NSEC_PER_USEC;
	ddr_units = 1 + below(2);
	set_number(&shim_evdelay, period_ns, "ns");
	set_number(&shim_evbuffer, PEEMU_MIN_BUFFER + below(8192), "");
	set_number(&shim_emifcnt, below(4) > 0, "");
	set_number(&shim_emifunits, ddr_units, "");
	CHECK(!shim_set(&shim_evlist, below(2) ? "instructions" : "cache"));
	CHECK(!shim_load());
	memset(&seen, 0, sizeof(seen));
	marks = 0;
}

static void add_marks(unsigned int count)
{
	char label[32];

	while (count--) {
		snprintf(label, sizeof(label), "%llu", marks++);
		peemu_marks_add(label);
	}
}

static void live_a_little(void)
{
	switch (below(16)) {
	case 0:
		shim_stall(below(3 * period_ns));
		break;
	case 1:
		/* Long enough for any counter to wrap. */
		shim_stall(
			below(below(2) ? 2 * NSEC_PER_SEC : 20 * NSEC_PER_SEC));
		break;
	case 2:
		shim_plug(1 + below(SHIM_CPUS - 1), below(3));
		break;
	case 3:
		add_marks(below(8) ? 1 : below(100));
		break;
	default:
		shim_run(below((below(16) ? 4 : 100) * period_ns));
	}
}

static u64 true_count(const struct peemu_sample *sample, unsigned int value,
		      u64 since_ns)
{
	bool ddr = sample->header.type == PEEMU_RECORD_DDR;
	u32 rate = value ? shim_board.events_per_ms : shim_board.khz;

	if (ddr)
		rate = shim_board.ddr_per_ms;
	return (shim_count(rate, sample->header.time_ns) -
		shim_count(rate, since_ns)) *
	       (ddr ? ddr_units : 1);
}

/* A count is exact, or says that it is not. A total never falls. */
static void check_counts(struct stream *stream,
			 const struct peemu_sample *sample)
{
	const struct peemu_sampler_config *config = &peemu_monitor()->config;
	unsigned int i, count = sample->header.type == PEEMU_RECORD_DDR ?
					config->ddr.nr_values :
					config->values.count;

	CHECK(!(sample->overflow & ~sample->absent));
	for (i = 0; i < count; i++) {
		CHECK(sample->value[i] >= stream->value[i]);
		if (sample->flags & (PEEMU_SAMPLE_FIRST | PEEMU_SAMPLE_GAP)) {
			/* Its CPU was not there for all of the time. */
		} else if (sample->absent & BIT(i)) {
			totals.absent++;
		} else {
			CHECK(sample->value[i] - stream->value[i] ==
			      true_count(sample, i, stream->time_ns));
			totals.exact++;
		}
		stream->value[i] = sample->value[i];
	}
}

static void check_sample(const struct peemu_sample *sample)
{
	bool ddr = sample->header.type == PEEMU_RECORD_DDR;
	struct stream *stream = &seen.stream[ddr ? DDR_STREAM : sample->cpu];

	CHECK(!stream->records == !!(sample->flags & PEEMU_SAMPLE_FIRST));
	if (stream->records) {
		CHECK(sample->period > stream->period + sample->header.lost);
		CHECK(sample->period > seen.synced);
		CHECK(sample->header.time_ns >= stream->time_ns);
	} else {
		stream->first_period = sample->period;
	}
	check_counts(stream, sample);
	stream->records++;
	stream->lost += sample->header.lost;
	stream->period = sample->period;
	stream->time_ns = sample->header.time_ns;
	totals.lost += sample->header.lost;
}

static void check_mark(const struct peemu_mark *mark)
{
	u64 number = atoll(mark->label);

	if (seen.has_marks) {
		CHECK(number == seen.next_mark + mark->header.lost);
	} else {
		seen.first_mark_ns = mark->header.time_ns;
		seen.marks_lost = number - mark->header.lost;
	}
	seen.has_marks = true;
	seen.next_mark = number + 1;
}

static void read_some(struct peemu_reader *reader)
{
	static u64 buffer[4096];
	size_t room = PEEMU_MIN_READ +
		      below(below(2) ? 512 : sizeof(buffer) - PEEMU_MIN_READ);
	ssize_t size = peemu_reader_read(reader, (char *)buffer, room);
	const struct peemu_header *record;
	const void *at = buffer;

	CHECK(size >= 0 && (size_t)size <= room);
	for (; size; size -= record->size, at += record->size) {
		record = at;
		CHECK(seen.synced != U64_MAX && record->size <= size);
		if (record->type == PEEMU_RECORD_MARK) {
			check_mark(at);
		} else if (record->type == PEEMU_RECORD_SYNC) {
			CHECK(((struct peemu_sync *)at)->period > seen.synced);
			seen.synced = ((struct peemu_sync *)at)->period;
		} else {
			check_sample(at);
		}
	}
}

static void read_the_rest(struct peemu_reader *reader)
{
	peemu_reader_stop(reader);
	while (seen.synced != U64_MAX)
		read_some(reader);
	kfree(reader);
}

static struct stream *seen_of(const struct peemu_stream *stream)
{
	const struct peemu_source_info *info = &stream->source->info;

	return &seen.stream[info->type == PEEMU_RECORD_DDR ? DDR_STREAM :
							     info->cpu];
}

static void read_a_snapshot(void)
{
	struct peemu_snapshot *snapshot =
		peemu_snapshot_create(peemu_monitor());

	read_the_rest(peemu_reader_of_snapshot(snapshot));
	peemu_snapshot_destroy(snapshot);
}

static void ignore_notice(struct peemu_sampler *sampler)
{
}

static struct peemu_sampler *start_a_tool(void)
{
	struct peemu_sampler_config config = peemu_monitor()->config;
	struct peemu_sampler *sampler;
	struct peemu_error error;

	config.keep = PEEMU_KEEP_UNREAD;
	config.flags = below(2) ? PEEMU_CONFIG_JITTER : 0;
	sampler = peemu_sampler_create(&config, ignore_notice, NULL, &error);
	peemu_lock();
	peemu_core_add(sampler, NULL);
	peemu_unlock();
	return sampler;
}

TEST(a_tool_gets_each_record_in_order_or_hears_of_its_loss)
{
	struct peemu_sampler *sampler;
	struct peemu_reader *reader;
	struct peemu_stream *each;
	unsigned int round, step;

	for (round = 0; round < ROUNDS; round++) {
		load_a_board(round);
		sampler = start_a_tool();
		reader = peemu_reader_of_sampler(sampler, 0);
		for (step = 0; step < STEPS; step++) {
			live_a_little();
			if (!below(1 + round % 16))
				read_some(reader);
		}
		peemu_lock();
		peemu_core_remove(sampler);
		peemu_unlock();
		read_the_rest(reader);

		peemu_for_each_periodic(each, sampler)
			CHECK(seen_of(each)->records + seen_of(each)->lost ==
			      peemu_buffer_total(&each->buffer));
		CHECK(!seen.marks_lost && seen.next_mark == marks);
		peemu_sampler_destroy(sampler);
		shim_unload();
	}
	/* The histories reach each case, and most counts are usable. */
	EXPECT_GT(totals.lost, 1000);
	EXPECT_GT(totals.absent, 1000);
	EXPECT_GT(totals.exact, 10 * totals.absent);
}

static void sample_meanwhile(void)
{
	if (!below(64))
		shim_run(below(below(8) ? 2 * period_ns : 300 * period_ns));
}

TEST(a_history_is_a_stretch_with_no_hole)
{
	unsigned int round, step;
	struct stream *first;

	for (round = 0; round < ROUNDS; round++) {
		load_a_board(round);
		for (step = below(STEPS); step; step--)
			live_a_little();
		shim_run(period_ns);
		shim_preempt = round & 1 ? sample_meanwhile : NULL;
		read_a_snapshot();

		first = &seen.stream[0];
		CHECK(!first->lost && seen.next_mark == marks);
		/* No CPU that has gone offline cuts the others' history short. */
		CHECK(shim_preempt ||
		      first->period + 1 >=
			      peemu_monitor()->streams->timer.done);
		if (!shim_preempt && peemu_monitor()->ddr)
			CHECK(seen.stream[DDR_STREAM].period == first->period);
		shim_unload();
	}
	EXPECT_GT(totals.exact, 10000);
}

/* The first period and the number of records that the history has of CPU 0. */
static void read_history(u64 *first_period, u64 *records)
{
	memset(&seen, 0, sizeof(seen));
	read_a_snapshot();
	CHECK(!seen.stream[0].lost && seen.next_mark == marks);
	*first_period = seen.stream[0].first_period;
	*records = seen.stream[0].records;
}

TEST(a_larger_buffer_keeps_the_history_and_goes_on)
{
	u64 first, records, first_after, records_after;
	unsigned int round, step;

	for (round = 0; round < ROUNDS; round++) {
		load_a_board(round);
		for (step = below(STEPS); step; step--)
			live_a_little();
		shim_run(period_ns);
		read_history(&first, &records);

		shim_preempt = round & 1 ? sample_meanwhile : NULL;
		set_number(&shim_evbuffer, 128, "K");
		shim_preempt = NULL;
		shim_run(3 * period_ns);
		read_history(&first_after, &records_after);
		CHECK(round & 1 || first_after == first);
		CHECK(round & 1 || records_after > records);
		shim_unload();
	}
	EXPECT_GT(totals.exact, 10000);
}

TEST(a_cpu_that_leaves_after_an_early_sample_cuts_no_history)
{
	u64 first, records;

	shim_reset();
	ASSERT_EQ(0, shim_load());
	marks = 0;
	/* From 3 ms after a tick, the first work runs 2 ms before its deadline. */
	shim_run(TICK_NSEC - shim_now % TICK_NSEC + 3 * NSEC_PER_MSEC);
	ASSERT_EQ(0, shim_set(&shim_evdelay, "103"));
	while (!peemu_monitor()->streams->timer.done)
		shim_run(100 * NSEC_PER_USEC);
	ASSERT_EQ(0, peemu_sampler_period(peemu_monitor()));
	shim_plug(1, false);
	shim_run(1050 * NSEC_PER_MSEC);
	read_history(&first, &records);
	EXPECT_EQ(12, records);
	shim_unload();
}

TEST_HARNESS_MAIN
