// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <peemu/parse.h>

#include "common/rows/scope.h"
#include "common/rows/thread-stream.h"
#include "common/util/util.h"

/* Streams that miss periods in turn may never align, so limit a row's wait. */
#define MAX_TRIES 4
/* Rows stop waiting for a silent stream once both of these have passed. */
#define SILENT_NS NSEC_PER_SEC
#define SILENT_STEPS 8

struct rows {
	struct rows_config config;
	bool exact; /* the samples hold the targets' counts, so no sum is estimated */
	uint64_t coarse_ns;
	uint64_t row_end_ns; /* of the last row */
	uint64_t lost_marks;
	unsigned int steps, tries; /* periods that the open row has taken in */
	uint64_t row_due; /* the period with which the open row should end */
	int result;
	struct rotation rotation[2]; /* of the CPUs, and of the DDR */
	/* If values rotate, each stream's turns: in the open row, and before it. */
	struct turns *turns, *past_turns;
	struct turns targets; /* in the open row, on all CPUs */
	struct row row;
	struct counts *each;
	struct thread_stream *threads; /* for each CPU, if with_threads */
	struct sample_stream *ddr;
	struct sample_stream stream[]; /* the CPUs, then the DDR */
};

static void init_stream(struct sample_stream *stream, unsigned int offset,
			unsigned int nr_values, bool expected)
{
	stream->offset = offset;
	stream->nr_values = nr_values;
	stream->waiting.size = sizeof(struct peemu_sample) +
			       nr_values * sizeof(uint64_t);
	stream->expected = expected;
}

static bool init_turns(struct rows *rows)
{
	const struct rows_config *config = &rows->config;
	unsigned int i, nr = config->info->nr_cpus + 1;

	rotation_init(&rows->rotation[0], config->info, config->cpus, false);
	rotation_init(&rows->rotation[1], config->info, config->cpus, true);
	if (!rows->rotation[0].rotating && !rows->rotation[1].rotating)
		return true;
	rows->turns = calloc(2 * nr, sizeof(*rows->turns));
	if (!rows->turns)
		return false;
	rows->past_turns = rows->turns + nr;
	for (i = 0; i < nr; i++) {
		struct sample_stream *stream = &rows->stream[i];

		rows->turns[i].rotation = &rows->rotation[stream->ddr];
		rows->past_turns[i].rotation = rows->turns[i].rotation;
		stream->turns = &rows->turns[i];
		stream->rotating = stream->turns->rotation->rotating;
		stream->of_targets = config->targets && !stream->ddr;
	}
	return true;
}

struct rows *rows_new(const struct rows_config *config)
{
	const struct peemu_info *info = config->info;
	struct rows *rows;
	unsigned int cpu;

	if (info->nr_cpus > MAX_CPUS || info->nr_values > PEEMU_MAX_VALUES ||
	    info->ddr.nr_values > PEEMU_MAX_DDR_VALUES) {
		errno = EINVAL;
		return NULL;
	}
	rows = calloc(1, sizeof(*rows) + (info->nr_cpus + 1) *
						 sizeof(struct sample_stream));
	if (!rows)
		return NULL;
	rows->config = *config;
	rows->exact = config->targets &&
		      counts_targets_only(info, config->cpus);
	rows->row_due = info->rotation.row_periods;
	rows->coarse_ns = (uint64_t)FINE_TICKS * info->resolution_ns;
	rows->ddr = &rows->stream[info->nr_cpus];
	for (cpu = 0; cpu < info->nr_cpus; cpu++)
		init_stream(&rows->stream[cpu], 0, info->nr_values,
			    cpu_is_running(&config->cpus[cpu]));
	init_stream(rows->ddr, info->nr_values, info->ddr.nr_values,
		    info->ddr.nr_values);
	rows->ddr->ddr = true;
	if (config->with_each)
		rows->each = calloc(info->nr_cpus + 1, sizeof(*rows->each));
	if (config->with_threads)
		rows->threads = thread_streams_new(&rows->config);
	if ((config->with_each && !rows->each) ||
	    (config->with_threads && !rows->threads) || !init_turns(rows)) {
		rows_free(rows);
		return NULL;
	}
	return rows;
}

void rows_free(struct rows *rows)
{
	struct sample_stream *stream;

	if (!rows)
		return;
	for (stream = rows->stream; stream <= rows->ddr; stream++)
		queue_free(&stream->waiting);
	thread_streams_free(rows->threads, rows->ddr - rows->stream);
	free(rows->each);
	free(rows->turns);
	free(rows);
}

static void begin_row(struct rows *rows, int cpu)
{
	unsigned int nr = nr_counts(rows->config.info);
	struct row *row = &rows->row;

	memset(row, 0, offsetof(struct row, counts.count));
	memset(row->counts.count, 0, nr * sizeof(row->counts.count[0]));
	memset(row->counts.rate, 0, nr * sizeof(row->counts.rate[0]));
	row->cpu = cpu;
	if (!rows->turns)
		return;
	row->turns = rows->turns;
	memset(row->counts.base, 0, sizeof(row->counts.base));
	rows->targets = (struct turns){ .rotation = rows->rotation };
}

static void name_task(struct row *row, const struct peemu_sample *sample)
{
	if (row->flags & PEEMU_SAMPLE_TRIGGER)
		return;
	if (sample->flags & PEEMU_SAMPLE_TRIGGER || !row->comm[0] ||
	    sample->late_ns > row->late_ns) {
		row->late_ns = sample->late_ns;
		row->pid = sample->pid;
		memcpy(row->comm, sample->comm, sizeof(sample->comm));
	}
}

static void add_counts(const struct rows *rows,
		       const struct sample_stream *stream,
		       struct counts *counts)
{
	const struct position *start = &stream->row_start, *now = &stream->now;
	uint64_t interval = now->time_ns - start->time_ns;
	double per_second = 1e9 / interval;
	unsigned int i;

	for (i = 0; i < stream->nr_values; i++) {
		uint64_t count = now->value[i] - start->value[i];

		if (stream->rotating & BIT(i))
			continue;
		counts->count[stream->offset + i] += count;
		counts->rate[stream->offset + i] += count * per_second;
	}
	if (stream->rotating && !stream->of_targets)
		turns_scale(stream->turns, per_second, counts);
	counts->absent |= stream->row_absent << stream->offset;
	counts->coarse |= interval < rows->coarse_ns;
	counts->nr_cpus += !stream->ddr;
	counts->run_ns += now->run_ns - start->run_ns;
	counts->switches += now->switches - start->switches;
}

/* Says in @counts whose they are, and how exact by the rows' @flags. */
static void mark_counts(const struct rows *rows, struct counts *counts,
			uint32_t flags)
{
	counts_settle(counts);
	counts->of_threads = rows->config.targets;
	counts->flood = counts->of_threads && !rows->exact && flags & ROW_FLOOD;
	counts->sampled = flags & ROW_SAMPLED && !counts->switches;
	counts->estimate = counts->of_threads && !rows->exact &&
			   flags & (ROW_SAMPLED | ROW_FLOOD);
}

/*
 * The time for which a CPU was offline does not lengthen a summed row. The
 * CPU's rates still divide by that time, since we do not know when it came
 * back.
 */
static uint64_t row_interval(const struct rows *rows,
			     const struct sample_stream *stream)
{
	uint64_t from = stream->row_start.time_ns, to = stream->now.time_ns;

	if (stream->row_flags & PEEMU_SAMPLE_GAP && !rows->config.per_cpu &&
	    from < rows->row_end_ns && rows->row_end_ns < to)
		from = rows->row_end_ns;
	return to - from;
}

/* Moves @stream's new counts into the row. Add the CPUs before the DDR. */
static void add_stream(struct rows *rows, struct sample_stream *stream)
{
	struct position *start = &stream->row_start, *now = &stream->now;
	struct row *row = &rows->row;

	add_counts(rows, stream, &row->counts);
	/* A target may be on one CPU too briefly to meet each group there. */
	if (stream->of_targets)
		turns_merge(&rows->targets, stream->turns, 1);
	if (stream->ddr)
		row->ddr_interval_ns = now->time_ns - start->time_ns;
	if (!stream->ddr || !row->counts.nr_cpus) {
		row->interval_ns += row_interval(rows, stream);
		row->samples += now->samples - start->samples;
		row->missed += now->missed - start->missed;
		row->lost += now->lost - start->lost;
	}
	if (now->time_ns > row->time_ns)
		row->time_ns = now->time_ns;
	if (stream->row_sample)
		name_task(row, stream->row_sample);
	else if (!stream->stopped)
		row->flags |= ROW_SKEW;
	row->flags |= stream->row_flags;

	memcpy(start, now,
	       offsetof(struct position, value) +
		       stream->nr_values * sizeof(now->value[0]));
	stream->in_row = false;
	stream->row_absent = 0;
	stream->row_flags = 0;
}

static int emit_row(struct rows *rows)
{
	struct row *row = &rows->row;

	if (row->counts.nr_cpus > 1)
		row->interval_ns /= row->counts.nr_cpus;
	if (!row->counts.nr_cpus)
		row->counts.absent |= BIT(rows->config.info->nr_values) - 1;
	if (rows->exact && !rows->config.threads)
		row->flags &= ~(ROW_SAMPLED | ROW_FLOOD);
	if (rows->turns && rows->config.targets)
		turns_scale(&rows->targets, 1e9 / row->interval_ns,
			    &row->counts);
	mark_counts(rows, &row->counts, row->flags);
	rows->row_end_ns = row->time_ns;
	return rows->config.emit(rows->config.context, row);
}

/* Follows the rows that end with @period. */
static int close_rows(struct rows *rows, uint64_t period, int result)
{
	uint32_t periods = rows->config.info->rotation.row_periods;

	if (periods > 1)
		rows->row_due = period - period % periods + periods;
	for (unsigned int i = 0; rows->turns && i <= rows->config.info->nr_cpus;
	     i++) {
		struct turns *turns = &rows->turns[i];

		if (rows->stream[i].in_row)
			continue;
		turns_merge(&rows->past_turns[i], turns, 1);
		*turns = (struct turns){ .rotation = turns->rotation };
	}
	return result;
}

/* The CPU whose row takes the DDR's values, or NULL. */
static struct sample_stream *ddr_row_cpu(struct rows *rows)
{
	struct sample_stream *stream, *reader;

	if (!rows->ddr->in_row || !rows->ddr->row_sample)
		return NULL;
	reader = &rows->stream[rows->ddr->row_sample->cpu];
	for (stream = rows->stream; !reader->started && stream < rows->ddr;
	     stream++)
		if (stream->in_row)
			return stream;
	return reader;
}

static int emit_each_cpu(struct rows *rows)
{
	struct sample_stream *stream, *last = NULL, *host = ddr_row_cpu(rows),
				      *ddr = rows->ddr;
	int err = 0;

	for (stream = rows->stream; stream < ddr; stream++)
		if (stream->in_row || stream == host)
			last = stream;
	for (stream = rows->stream; last && stream <= last && !err; stream++) {
		if (!stream->in_row && stream != host)
			continue;
		begin_row(rows, stream - rows->stream);
		rows->row.more = stream != last;
		if (stream->in_row)
			add_stream(rows, stream);
		if (stream == host)
			add_stream(rows, ddr);
		else
			rows->row.counts.absent |= stream_mask(ddr);
		err = emit_row(rows);
	}
	return err;
}

/* Whether @stream is known to have nothing to count at present. */
static bool is_offline(const struct sample_stream *stream)
{
	const struct peemu_sample *next = queue_peek(&stream->waiting);

	if (!stream->started)
		return !stream->expected;
	return stream->stopped ||
	       (!stream->in_row && next && next->flags & PEEMU_SAMPLE_GAP &&
		!next->header.lost);
}

static void fill_each(struct rows *rows)
{
	const struct sample_stream *stream = rows->stream;
	struct counts *counts = rows->each;

	for (; stream < rows->ddr; stream++, counts++) {
		*counts = (struct counts){ .absent = ~0U };
		if (!stream->in_row)
			continue;
		counts->absent = stream_mask(rows->ddr);
		add_counts(rows, stream, counts);
		counts_settle(counts);
	}
	rows->row.each = rows->each;
}

static int emit_sum(struct rows *rows)
{
	struct sample_stream *stream;

	begin_row(rows, ROW_ALL_CPUS);
	if (rows->each)
		fill_each(rows);
	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		if (stream->in_row)
			add_stream(rows, stream);
		else if (stream->ddr || !is_offline(stream))
			rows->row.counts.absent |= stream_mask(stream);
	}
	rows->steps = 0;
	rows->tries = 0;
	return emit_row(rows);
}

static bool has_new_counts(const struct rows *rows)
{
	const struct sample_stream *stream;

	for (stream = rows->stream; stream <= rows->ddr; stream++)
		if (stream->in_row)
			return true;
	return false;
}

/* Whether the summed row can end with the period that was just taken in. */
static bool sum_is_ready(struct rows *rows, uint64_t now_ns)
{
	bool missing = false, aligned = true, running = false;
	struct sample_stream *stream;

	rows->steps++;
	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		if (!stream->started || stream->silent || is_offline(stream))
			continue;
		running = true;
		if (stream->row_sample)
			continue;
		if (!queue_peek(&stream->waiting) &&
		    rows->steps >= SILENT_STEPS &&
		    now_ns > stream->now.time_ns + SILENT_NS) {
			stream->silent = true;
			continue;
		}
		aligned = false;
		missing |= !stream->in_row;
	}
	if (!running || aligned)
		return true;
	return !missing && ++rows->tries >= MAX_TRIES;
}

static int take_sample(struct rows *rows, struct sample_stream *stream,
		       const struct peemu_sample *sample)
{
	/* Earlier rows were emitted without these counts, so they fit no row. */
	if (stream->silent)
		stream->row_absent = BIT(stream->nr_values) - 1;
	stream->silent = false;
	stream->in_row = stream->started;
	stream->row_sample = sample;
	queue_pop(&stream->waiting);
	if (rows->threads && !stream->ddr)
		return thread_stream_advance(&rows->threads[sample->cpu],
					     stream, sample);
	return stream_advance(stream, sample);
}

static int take_period(struct rows *rows, uint64_t period)
{
	struct sample_stream *stream;
	bool due = period >= rows->row_due;
	uint64_t now_ns = 0;
	int err;

	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		const struct peemu_sample *sample =
			queue_peek(&stream->waiting);

		stream->row_sample = NULL;
		if (!sample || sample->period != period)
			continue;
		now_ns = sample->header.time_ns;
		due |= sample->flags & PEEMU_SAMPLE_LAST;
		err = take_sample(rows, stream, sample);
		if (err)
			return err;
	}
	if (!due)
		return 0;
	if (rows->config.per_cpu)
		return close_rows(rows, period, emit_each_cpu(rows));
	return has_new_counts(rows) && sum_is_ready(rows, now_ns) ?
		       close_rows(rows, period, emit_sum(rows)) :
		       0;
}

static bool next_period(const struct rows *rows, uint64_t *period)
{
	const struct sample_stream *stream;
	bool found = false;

	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		const struct peemu_sample *sample =
			queue_peek(&stream->waiting);

		if (sample && (!found || sample->period < *period)) {
			*period = sample->period;
			found = true;
		}
	}
	return found;
}

static int take_until(struct rows *rows, uint64_t last)
{
	uint64_t period = 0;

	while (!rows->result && next_period(rows, &period) && period <= last)
		rows->result = take_period(rows, period);
	return rows->result;
}

static bool is_sample(const struct peemu_header *header)
{
	return header->type == PEEMU_RECORD_CPU ||
	       header->type == PEEMU_RECORD_DDR;
}

static struct sample_stream *stream_of(struct rows *rows,
				       const struct peemu_sample *sample)
{
	return sample->header.type == PEEMU_RECORD_DDR ?
		       rows->ddr :
		       &rows->stream[sample->cpu];
}

static int add_thread(struct rows *rows,
		      const struct peemu_thread_counts *record)
{
	const struct peemu_info *info = rows->config.info;

	if (record->header.size <
		    sizeof(*record) +
			    info->nr_values * sizeof(record->value[0]) ||
	    record->cpu >= info->nr_cpus)
		return -EBADMSG;
	return rows->result ?:
		       thread_stream_add(&rows->threads[record->cpu], record);
}

int rows_add(struct rows *rows, const struct peemu_header *header)
{
	const struct peemu_sample *sample = (const void *)header;
	struct sample_stream *stream;

	if (header->type == PEEMU_RECORD_SYNC) {
		const struct peemu_sync *sync = (const void *)header;

		if (header->size < sizeof(*sync))
			return -EBADMSG;
		return take_until(rows, sync->period);
	}
	if (header->type == PEEMU_RECORD_MARK)
		rows->lost_marks += header->lost;
	if (header->type == PEEMU_RECORD_THREAD && rows->threads)
		return add_thread(rows, (const void *)header);
	if (!is_sample(header))
		return 0;
	if (header->size < sizeof(*sample) ||
	    sample->cpu >= rows->config.info->nr_cpus)
		return -EBADMSG;
	stream = stream_of(rows, sample);
	if (header->size < stream->waiting.size)
		return -EBADMSG;
	/* In a history, other CPUs may have been online than are online now. */
	if (!stream->started && !queue_peek(&stream->waiting))
		stream->expected = stream->ddr ||
				   !(sample->flags & PEEMU_SAMPLE_GAP);
	if (!rows->config.emit)
		return stream_advance(stream, sample);
	return rows->result ? rows->result :
			      queue_push(&stream->waiting, sample);
}

int rows_add_all(struct rows *rows, const void *records, size_t size)
{
	const char *at = records, *end = at + size;

	while (at < end) {
		const struct peemu_sample *sample = (const void *)at;
		int result = rows_add(rows, &sample->header);

		if (result)
			return result;
		if (!rows->config.emit && is_sample(&sample->header))
			at = stream_skip(stream_of(rows, sample), sample, end);
		else
			at += sample->header.size;
	}
	return 0;
}

int rows_finish(struct rows *rows)
{
	struct sample_stream *stream;

	if (take_until(rows, UINT64_MAX) || !has_new_counts(rows))
		return rows->result;
	/* The queues may have been reused since the row's last period. */
	for (stream = rows->stream; stream <= rows->ddr; stream++)
		stream->row_sample = NULL;
	if (rows->config.per_cpu)
		rows->result = close_rows(rows, 0, emit_each_cpu(rows));
	if (!rows->result && has_new_counts(rows))
		rows->result = close_rows(rows, 0, emit_sum(rows));
	return rows->result;
}

static void find_span(const struct rows *rows, struct totals *totals)
{
	const struct sample_stream *stream;
	bool found = false;

	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		if (!stream->started)
			continue;
		if (!found || stream->first.time_ns < totals->first_ns)
			totals->first_ns = stream->first.time_ns;
		if (stream->now.time_ns > totals->last_ns)
			totals->last_ns = stream->now.time_ns;
		found = true;
	}
}

/* Adds all of @stream's turns to @sum. */
static struct turns *sum_turns(const struct rows *rows,
			       const struct sample_stream *stream,
			       struct turns *sum)
{
	turns_merge(sum, &rows->past_turns[stream - rows->stream], 1);
	turns_merge(sum, stream->turns, 1);
	return sum;
}

void rows_totals(const struct rows *rows, int cpu, struct totals *totals)
{
	struct counts *counts = &totals->counts;
	const struct sample_stream *stream;
	struct turns targets = {};
	uint32_t never = 0, have = 0, inexact = ROW_SAMPLED;

	memset(totals, 0, sizeof(*totals));
	totals->lost_marks = rows->lost_marks;
	find_span(rows, totals);
	for (stream = rows->stream; stream <= rows->ddr; stream++) {
		const struct turns *turns = NULL;
		struct turns own = {};

		if (cpu != ROW_ALL_CPUS &&
		    (stream->ddr || stream - rows->stream != cpu))
			continue;
		if (!stream->expected && !stream->now.samples)
			continue;
		have |= stream_mask(stream);
		if (stream->of_targets)
			sum_turns(rows, stream, &targets);
		else if (stream->rotating)
			turns = sum_turns(rows, stream, &own);
		stream_add_totals(stream, turns, totals, &never);
		/* A flood changes no total, once its counts have arrived. */
		if (rows->threads && !stream->ddr &&
		    rows->threads[stream - rows->stream].behind)
			inexact |= ROW_FLOOD;
		if (stream->ddr && counts->nr_cpus)
			continue;
		counts->nr_cpus += !stream->ddr;
		totals->samples += stream->now.samples;
		totals->missed += stream->now.missed;
		totals->lost += stream->now.lost;
		totals->gaps += stream->gaps;
	}
	if (targets.rotation) {
		turns_scale(&targets,
			    1e9 / (totals->last_ns - totals->first_ns), counts);
		turns_accuracy(&targets, totals->accuracy);
	}
	never |= (BIT(nr_counts(rows->config.info)) - 1) & ~have;
	totals->partial = counts->absent & ~never;
	counts->absent |= never;
	mark_counts(rows, counts, totals->flags & inexact);
	counts->coarse = totals->last_ns - totals->first_ns < rows->coarse_ns;
}
