// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "common/rows/queue.h"
#include "report/reader/merge.h"

/* The kernel has no such ID. */
#define INTERRUPT_ID (UINT32_MAX - 2)

/* A CPU, or the DDR. */
struct merge_stream {
	unsigned int nr_values;
	struct queue samples, records, blocks;
	bool started;
	uint64_t time, value[PEEMU_MAX_VALUES]; /* of the latest sample */
	struct interval interval;
	struct peemu_stack *stack;
	bool stack_known;
	union rec_thread own; /* it keeps its identity until the next switch */
};

struct merge {
	struct report *report;
	const struct merge_ops *ops;
	void *context;
	struct sample_reader samples;
	struct thread_unpacker threads;
	struct merge_stream *streams; /* the CPUs', then the DDR's */
	const struct interval **cpus; /* of the current period */
};

static int give_record(struct merge *m,
		       const struct peemu_thread_counts *record,
		       const struct interval *interval)
{
	return m->ops->record ? m->ops->record(m->context, record, interval) :
				0;
}

static void add_to_own(struct merge_stream *stream,
		       const struct peemu_thread_counts *record, bool first)
{
	struct peemu_thread_counts *own = &stream->own.counts;
	uint64_t run_ns = first ? 0 : own->run_ns;

	*own = *record;
	own->run_ns += run_ns;
	for (unsigned int i = 0; i < stream->nr_values; i++)
		own->value[i] = (first ? 0 : own->value[i]) + record->value[i];
}

/* The file does not keep a record's period, but its time shows that. */
static int give_stored_records(struct merge *m, struct merge_stream *stream)
{
	const struct peemu_sample *sample = stream->interval.sample;
	const struct peemu_thread_counts *record;
	bool found = false;
	int ret = 0;

	while (!ret && (record = queue_peek(&stream->records)) &&
	       record->header.time_ns <= sample->header.time_ns) {
		if (record->id == sample->pid &&
		    !(record->flags & PEEMU_THREAD_UNKNOWN)) {
			add_to_own(stream, record, !found);
			found = true;
		}
		ret = give_record(m, record, &stream->interval);
		queue_pop(&stream->records);
	}
	if (found)
		stream->interval.own = &stream->own.counts;
	return ret;
}

/*
 * A sample has a thread's ID and its name, and nothing of its process. The name
 * stands in for the start time, so a reused ID does not join two programs.
 */
static void guess_thread(struct peemu_thread_counts *record,
			 const struct interval *interval)
{
	const struct peemu_sample *sample = interval->sample;
	char name[sizeof(sample->comm) + 1] = INTERRUPT_NAME;

	*record = (struct peemu_thread_counts){ .flags = PEEMU_THREAD_SAMPLED };
	/* One sample cannot speak for the periods that were lost before it. */
	if (sample->header.lost || !sample->comm[0]) {
		record->flags |= PEEMU_THREAD_UNKNOWN;
		return;
	}
	if (in_interrupt(interval->location)) {
		record->id = INTERRUPT_ID;
	} else if (sample->pid) {
		record->id = sample->pid;
		record->tid = sample->pid;
		memcpy(name, sample->comm, sizeof(sample->comm));
	} else {
		record->flags |= PEEMU_THREAD_IDLE;
		return;
	}
	record->process_id = record->id;
	record->pid = record->tid;
	record->start_ns = text_hash(name) | 1;
	record->process_start_ns = record->start_ns;
	memcpy(record->comm, name, sizeof(record->comm));
}

/* The thread has run on from its last record, unless damage has hidden that. */
static void continue_thread(struct peemu_thread_counts *record,
			    const struct peemu_sample *sample)
{
	if (record->id != sample->pid || !record->header.time_ns)
		*record = (struct peemu_thread_counts){
			.flags = sample->pid ? PEEMU_THREAD_UNKNOWN :
					       PEEMU_THREAD_IDLE,
		};
	memcpy(record->comm, sample->comm, sizeof(record->comm));
}

/* Gives all of the interval's counts to the thread that @stream->own names. */
static int give_whole_interval(struct merge *m, struct merge_stream *stream)
{
	struct peemu_thread_counts *record = &stream->own.counts;
	struct interval *interval = &stream->interval;
	const struct peemu_sample *sample = interval->sample;
	int ret;

	record->header.time_ns = sample->header.time_ns;
	record->begin_ns = interval->start;
	if (sample->flags & PEEMU_SAMPLE_GAP && !sample->header.lost)
		record->begin_ns = online_since(interval->start,
						sample->header.time_ns,
						m->report->info.period_ns +
							sample->late_ns);
	record->run_ns = sample->header.time_ns - record->begin_ns;
	record->switches = 0;
	record->cpu = sample->cpu;
	record->absent = sample->absent & (BIT(stream->nr_values) - 1);
	for (unsigned int i = 0; i < stream->nr_values; i++)
		record->value[i] = interval->rise[i];
	ret = give_record(m, record, interval);
	interval->own = record->flags & PEEMU_THREAD_UNKNOWN ? NULL : record;
	return ret;
}

static int give_records(struct merge *m, struct merge_stream *stream)
{
	const struct interval *interval = &stream->interval;
	int ret;

	if (!m->report->has_threads) {
		guess_thread(&stream->own.counts, interval);
		return give_whole_interval(m, stream);
	}
	ret = give_stored_records(m, stream);
	/* After damage the rise covers more than the period with no switch. */
	if (ret || !interval->location || interval->sample->header.lost ||
	    !(interval->location->flags & PEEMU_LOCATION_NO_SWITCH))
		return ret;
	continue_thread(&stream->own.counts, interval->sample);
	return give_whole_interval(m, stream);
}

/* Applies the blocks up to @period. Returns NULL if the stack is not known. */
static const struct peemu_stack *update_stack(struct merge_stream *cpu,
					      uint32_t period)
{
	const struct rec_stack_block *block;

	while ((block = queue_peek(&cpu->blocks)) &&
	       (int32_t)(block->period - period) <= 0) {
		size_t index = block->index & ~REC_BLOCK_CLEAR;

		if (block->index & REC_BLOCK_CLEAR) {
			memset(cpu->stack, 0, sizeof(*cpu->stack));
			cpu->stack_known = true;
		}
		memcpy((char *)cpu->stack + index * PEEMU_BLOCK_SIZE,
		       block->data, PEEMU_BLOCK_SIZE);
		queue_pop(&cpu->blocks);
	}
	return cpu->stack_known ? cpu->stack : NULL;
}

/* Returns 1 if @sample ends an interval, 0 if it is a baseline, or -EBADMSG. */
static int advance(struct merge *m, struct merge_stream *stream,
		   const struct peemu_sample *sample)
{
	struct interval *interval = &stream->interval;
	bool fell = sample->header.time_ns < stream->time;
	bool started = stream->started;

	interval->sample = sample;
	interval->location = rec_sample_location(sample, stream->nr_values);
	interval->start = stream->time;
	interval->own = NULL;
	interval->stack = NULL;
	if (m->ops->stacks && interval->location &&
	    interval->location->flags & PEEMU_LOCATION_STACK)
		interval->stack = update_stack(&m->streams[sample->cpu],
					       sample->period);
	for (unsigned int i = 0; i < stream->nr_values; i++) {
		fell |= sample->value[i] < stream->value[i];
		interval->rise[i] = sample->value[i] - stream->value[i];
		stream->value[i] = sample->value[i];
	}
	stream->time = sample->header.time_ns;
	stream->started = true;
	return fell ? -EBADMSG : started;
}

static int merge_period(struct merge *m, uint64_t period)
{
	unsigned int nr_cpus = m->report->info.nr_cpus, nr = 0;
	const struct interval *ddr = NULL;

	for (unsigned int i = 0; i <= nr_cpus; i++) {
		struct merge_stream *stream = &m->streams[i];
		const struct peemu_sample *sample =
			queue_peek(&stream->samples);
		int ret;

		if (!sample || sample->period != period)
			continue;
		queue_pop(&stream->samples);
		ret = advance(m, stream, sample);
		if (ret > 0 && i == nr_cpus) {
			ddr = &stream->interval;
		} else if (ret > 0) {
			m->cpus[nr++] = &stream->interval;
			ret = give_records(m, stream);
			if (ret)
				return ret;
		} else if (ret) {
			return ret;
		}
	}
	return m->ops->period ? m->ops->period(m->context, m->cpus, nr, ddr) :
				0;
}

static int merge_up_to(struct merge *m, uint64_t last)
{
	int ret = 0;

	while (!ret) {
		uint64_t period = last;
		bool any = false;

		for (unsigned int i = 0; i <= m->report->info.nr_cpus; i++) {
			const struct peemu_sample *sample =
				queue_peek(&m->streams[i].samples);

			if (sample && sample->period <= period) {
				period = sample->period;
				any = true;
			}
		}
		if (!any)
			break;
		ret = merge_period(m, period);
	}
	return ret;
}

static int hold(struct queue *queue, const void *item)
{
	int ret = queue_push(queue, item);

	if (ret == -ENOMEM)
		out_of_memory();
	return ret ? -EBADMSG : 0;
}

static int on_record(void *context, const struct peemu_header *record)
{
	const struct peemu_sample *sample = (const void *)record;
	const struct peemu_sync *sync = (const void *)record;
	struct merge *m = context;
	unsigned int nr_cpus = m->report->info.nr_cpus;
	struct merge_stream *stream;

	if (record->type == PEEMU_RECORD_SYNC)
		return merge_up_to(m, sync->period);
	if (!is_sample(record))
		return 0;
	if (sample->cpu >= nr_cpus)
		return -EBADMSG;
	stream = &m->streams[record->type == PEEMU_RECORD_DDR ? nr_cpus :
								sample->cpu];
	if (record->size < sizeof(*sample) + 8 * stream->nr_values)
		return -EBADMSG;
	return hold(&stream->samples, sample);
}

static int on_thread(void *context, const struct peemu_thread_counts *record)
{
	struct merge *m = context;

	return hold(&m->streams[record->cpu].records, record);
}

static int hold_blocks(struct merge *m, const struct part *part)
{
	const struct rec_stack_block *block = part->data;
	int ret = 0;

	for (size_t n = part->size / sizeof(*block); !ret && n--; block++) {
		struct merge_stream *cpu;

		if (block->cpu >= m->report->info.nr_cpus ||
		    (block->index & ~REC_BLOCK_CLEAR) >=
			    (int)(sizeof(*cpu->stack) / PEEMU_BLOCK_SIZE))
			return -EBADMSG;
		cpu = &m->streams[block->cpu];
		if (!cpu->stack)
			cpu->stack = zalloc(1, sizeof(*cpu->stack));
		ret = hold(&cpu->blocks, block);
	}
	return ret;
}

/* Blocks may be missing, also of the samples that are waiting. */
static void forget_stacks(struct merge *m)
{
	for (unsigned int i = 0; i < m->report->info.nr_cpus; i++) {
		while (queue_peek(&m->streams[i].blocks))
			queue_pop(&m->streams[i].blocks);
		m->streams[i].stack_known = false;
	}
}

static int on_part(void *context, const struct part *part)
{
	struct merge *m = context;

	if (sample_reader_reach(&m->samples, part))
		forget_stacks(m);
	if (part->type == REC_SAMPLES)
		return sample_reader_part(&m->samples, part);
	if (part->type == REC_THREADS)
		return unpack_threads(m->report, &m->threads, part, on_thread,
				      m);
	if (part->type == REC_STACKS && m->ops->stacks)
		return hold_blocks(m, part);
	return 0;
}

/* A file that is cut off ends in samples and records that no sync point covers. */
static int finish(struct merge *m)
{
	const struct peemu_thread_counts *record;
	int ret;

	forget_stacks(m);
	ret = merge_up_to(m, UINT64_MAX);
	for (unsigned int i = 0; i < m->report->info.nr_cpus; i++) {
		while (!ret && (record = queue_peek(&m->streams[i].records))) {
			ret = give_record(m, record, NULL);
			queue_pop(&m->streams[i].records);
		}
	}
	return ret == -EBADMSG ? report_bad_ending(m->report) : ret;
}

static void start_stream(struct merge_stream *stream, unsigned int nr_values)
{
	stream->nr_values = nr_values;
	stream->samples.size = sizeof(struct peemu_sample) + 8 * nr_values +
			       sizeof(struct peemu_location);
	stream->records.size = sizeof(struct peemu_thread_counts) +
			       8 * nr_values;
	stream->blocks.size = sizeof(struct rec_stack_block);
}

int report_merge(struct report *report, const struct merge_ops *ops,
		 void *context)
{
	struct merge m = { report, ops, context,
			   .samples = { report, on_record, .context = &m } };
	unsigned int last = ops->stacks ? REC_STACKS : REC_THREADS;
	const struct peemu_info *info = &report->info;
	int ret;

	if (!report->cpus)
		return 0;
	m.streams = zalloc(info->nr_cpus + 1, sizeof(*m.streams));
	m.cpus = zalloc(info->nr_cpus + 1, sizeof(*m.cpus));
	for (unsigned int i = 0; i < info->nr_cpus; i++)
		start_stream(&m.streams[i], info->nr_values);
	start_stream(&m.streams[info->nr_cpus], info->ddr.nr_values);
	ret = report_parts(report, REC_SAMPLES, last, on_part, &m);
	if (!ret)
		ret = finish(&m);
	for (unsigned int i = 0; i <= info->nr_cpus; i++) {
		queue_free(&m.streams[i].samples);
		queue_free(&m.streams[i].records);
		queue_free(&m.streams[i].blocks);
		free(m.streams[i].stack);
	}
	sample_reader_free(&m.samples);
	thread_unpacker_free(&m.threads);
	free(m.streams);
	free(m.cpus);
	return ret;
}
