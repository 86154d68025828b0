// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/rows/thread-stream.h"
#include "common/rows/threads.h"

struct period_sum {
	uint64_t period;
	uint64_t cycles; /* of all threads; the rest is of those counted */
	uint32_t row_flags, absent;
	uint64_t run_ns, switches;
	__u64 value[PEEMU_MAX_VALUES];
};

struct thread_stream *thread_streams_new(const struct rows_config *config)
{
	const struct peemu_info *info = config->info;
	struct thread_stream *streams = calloc(info->nr_cpus + 1,
					       sizeof(*streams));
	size_t values = info->nr_values * sizeof(uint64_t);
	unsigned int cpu;

	for (cpu = 0; streams && cpu < info->nr_cpus; cpu++) {
		streams[cpu].config = config;
		streams[cpu].sums.size = offsetof(struct period_sum, value) +
					 values;
		streams[cpu].records.size = sizeof(struct peemu_thread_counts) +
					    values;
	}
	return streams;
}

void thread_streams_free(struct thread_stream *streams, unsigned int nr)
{
	while (streams && nr--) {
		queue_free(&streams[nr].sums);
		queue_free(&streams[nr].records);
	}
	free(streams);
}

int thread_stream_add(struct thread_stream *threads,
		      const struct peemu_thread_counts *record)
{
	const struct rows_config *config = threads->config;
	struct period_sum *sum = queue_last(&threads->sums);
	unsigned int i;

	if (!sum || sum->period != record->period) {
		int err = queue_push(&threads->sums,
				     &(struct period_sum){
					     .period = record->period });

		if (err)
			return err;
		sum = queue_last(&threads->sums);
	}
	sum->cycles += record->value[0];
	/* Any thread's record shows this, even if no sample found a target. */
	if (record->flags & PEEMU_THREAD_SAMPLED)
		sum->row_flags |= ROW_SAMPLED;
	if (config->targets && !(record->flags & PEEMU_THREAD_TARGET))
		return 0;
	if (record->flags & PEEMU_THREAD_UNKNOWN)
		sum->row_flags |= ROW_FLOOD;
	if (!(record->flags & PEEMU_THREAD_IDLE))
		sum->run_ns += record->run_ns;
	sum->switches += record->switches;
	sum->absent |= record->absent;
	for (i = 0; i < config->info->nr_values; i++)
		sum->value[i] += record->value[i];
	return config->threads ? queue_push(&threads->records, record) : 0;
}

static int take_records(struct thread_stream *threads,
			const struct sample_stream *stream, uint64_t period)
{
	for (;;) {
		const struct peemu_thread_counts *record =
			queue_peek(&threads->records);

		if (!record || record->period > period)
			return 0;
		if (!thread_table_count(threads->config->threads, record,
					stream->turns ?
						stream->turns->rotation :
						NULL))
			return -ENOMEM;
		queue_pop(&threads->records);
	}
}

/* The targets' time in one period is one turn. Returns the values that it lacks. */
static uint32_t add_turn(struct sample_stream *stream,
			 const struct period_sum *sum)
{
	static const __u64 zeros[PEEMU_MAX_VALUES];
	bool mixed = sum->row_flags & ROW_FLOOD &&
		     !(stream->rotating & ~sum->absent);

	if (!stream->rotating || !stream->of_targets)
		return sum->absent;
	if (sum->run_ns || sum->absent)
		turns_add(stream->turns, sum->absent, mixed, sum->run_ns, zeros,
			  sum->value);
	return stream->turns->absent;
}

/* Returns the values that are absent in the sums up to @period. */
static uint32_t take_sums(struct thread_stream *threads,
			  struct sample_stream *stream, uint64_t period)
{
	uint32_t absent = 0;

	for (;;) {
		const struct period_sum *sum = queue_peek(&threads->sums);

		if (!sum || sum->period > period)
			return absent;
		for (unsigned int i = 0; i < stream->nr_values; i++)
			threads->value[i] += sum->value[i];
		threads->cycles += sum->cycles;
		stream_add_threads(stream, sum->run_ns, sum->switches,
				   sum->row_flags);
		absent |= add_turn(stream, sum);
		queue_pop(&threads->sums);
	}
}

int thread_stream_advance(struct thread_stream *threads,
			  struct sample_stream *stream,
			  const struct peemu_sample *sample)
{
	union {
		struct peemu_sample sample;
		char room[sizeof(*sample) + sizeof(threads->value)];
	} targets = { .sample = *sample };

	if (stream->started)
		targets.sample.absent = stream_faults(stream, sample) |
					take_sums(threads, stream,
						  sample->period);
	else
		threads->cycles = sample->value[0];
	/* While the ring is full, counts come with a later period. */
	threads->behind = threads->cycles < sample->value[0];
	if (threads->behind)
		stream_add_threads(stream, 0, 0, ROW_FLOOD);
	if (threads->config->targets) {
		memcpy(targets.sample.value, threads->value,
		       sizeof(threads->value));
		sample = &targets.sample;
	}
	return take_records(threads, stream, sample->period) ?:
		       stream_advance(stream, sample);
}
