// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "common/rows/stream.h"
#include "common/util/util.h"

/* How far apart the streams may end when all are stopped together. */
#define STOP_SKEW_NS (50 * NSEC_PER_MSEC)
/* The same limit for a stream that was not stopped, as in a history. */
#define OVERDUE_NS NSEC_PER_SEC

static void move_to(struct sample_stream *stream,
		    const struct peemu_sample *sample)
{
	stream->period = sample->period;
	stream->now.time_ns = sample->header.time_ns;
	memcpy(stream->now.value, sample->value,
	       stream->nr_values * sizeof(sample->value[0]));
}

static void set_baseline(struct sample_stream *stream,
			 const struct peemu_sample *sample)
{
	stream->started = true;
	stream->stopped = sample->flags & PEEMU_SAMPLE_LAST;
	move_to(stream, sample);
	stream->first = stream->now;
	stream->row_start = stream->now;
	/* A CPU that has come up may have run uncounted until this sample. */
	if (sample->flags & PEEMU_SAMPLE_GAP) {
		stream->absent = sample->absent & (BIT(stream->nr_values) - 1);
		/* No group has had a turn yet, so only the cycles can tell. */
		if (!(stream->absent & 1))
			stream->absent &= ~stream->rotating;
		stream->row_flags = PEEMU_SAMPLE_GAP;
		stream->flags = PEEMU_SAMPLE_GAP;
		stream->gaps++;
	}
}

/* Handles a sample's flags, losses and absent values, which are all rare. */
static void account_flags(struct sample_stream *stream,
			  const struct peemu_sample *sample, uint32_t absent)
{
	uint64_t skipped = sample->period - stream->period;
	uint32_t flags = sample->flags | (sample->overflow ? ROW_OVERFLOW : 0);
	unsigned int i;

	absent &= BIT(stream->nr_values) - 1;
	stream->now.lost += sample->header.lost;
	if (flags & PEEMU_SAMPLE_GAP)
		stream->gaps++;
	else if (skipped > sample->header.lost + 1ULL)
		stream->now.missed += skipped - sample->header.lost - 1;
	stream->stopped = flags & PEEMU_SAMPLE_LAST;
	stream->flags |= flags;
	stream->row_flags |= flags;
	stream->absent |= absent;
	stream->row_absent |= absent;
	for (i = 0; absent; i++, absent >>= 1) {
		if (!(absent & 1))
			continue;
		stream->absent_ns[i] += sample->header.time_ns -
					stream->now.time_ns;
		stream->absent_count[i] += sample->value[i] -
					   stream->now.value[i];
	}
}

/* Whether the time before @sample holds several turns, or a part with none. */
static bool is_mixed(const struct sample_stream *stream,
		     const struct peemu_sample *sample)
{
	/* That mask follows damage in a recording. */
	return sample->absent != UINT16_MAX &&
	       (sample->header.lost ||
		(sample->flags & PEEMU_SAMPLE_GAP && !stream->ddr));
}

uint32_t stream_faults(const struct sample_stream *stream,
		       const struct peemu_sample *sample)
{
	if (!stream->rotating)
		return sample->absent;
	if (is_mixed(stream, sample))
		return sample->absent & ~stream->rotating;
	return rotation_faults(stream->turns->rotation, sample->absent);
}

static void add_turn(struct sample_stream *stream,
		     const struct peemu_sample *sample)
{
	uint64_t ns = sample->header.time_ns - stream->now.time_ns;
	uint64_t period_ns = stream->turns->rotation->period_ns;

	/* A CPU counts nothing while it is offline, and is sampled soon after. */
	if (sample->flags & PEEMU_SAMPLE_GAP && !sample->header.lost &&
	    ns > period_ns)
		ns = period_ns;
	turns_add(stream->turns, sample->absent, is_mixed(stream, sample), ns,
		  stream->now.value, sample->value);
}

int stream_advance(struct sample_stream *stream,
		   const struct peemu_sample *sample)
{
	uint32_t absent = sample->absent;
	unsigned int i;

	if (!stream->started) {
		set_baseline(stream, sample);
		return 0;
	}
	if (sample->period < stream->period ||
	    sample->header.time_ns < stream->now.time_ns)
		return -EBADMSG;
	if (stream->rotating && !stream->of_targets) {
		absent = stream_faults(stream, sample);
		add_turn(stream, sample);
	}
	if (sample->period != stream->period + 1 || stream->stopped ||
	    (sample->flags | absent | sample->header.lost))
		account_flags(stream, sample, absent);
	for (i = 0; i < stream->nr_values; i++) {
		if (sample->value[i] < stream->now.value[i])
			return -EBADMSG;
		stream->now.value[i] = sample->value[i];
	}
	stream->period = sample->period;
	stream->now.time_ns = sample->header.time_ns;
	stream->now.samples++;
	return 0;
}

void stream_add_threads(struct sample_stream *stream, uint64_t run_ns,
			uint64_t switches, uint32_t row_flags)
{
	stream->now.run_ns += run_ns;
	stream->now.switches += switches;
	stream->flags |= row_flags;
	stream->row_flags |= row_flags;
}

static inline bool follows_regularly(const struct peemu_sample *sample,
				     const struct peemu_sample *like,
				     uint64_t period)
{
	return sample->header.type == like->header.type &&
	       sample->cpu == like->cpu && sample->period == period + 1 &&
	       !(sample->flags | sample->overflow | sample->header.lost);
}

/* Each turn must be summed, but the stream need only move to the last one. */
static const void *skip_turns(struct sample_stream *stream,
			      const struct peemu_sample *first, const char *end)
{
	const struct rotation *rotation = stream->turns->rotation;
	const char *at = (const char *)first + first->header.size;
	const struct peemu_sample *last = first, *sample;

	for (; at < end && !stream->stopped; at += first->header.size) {
		sample = (const void *)at;
		if (!follows_regularly(sample, last, last->period) ||
		    rotation_faults(rotation, sample->absent))
			break;
		turns_add(stream->turns, sample->absent, false,
			  sample->header.time_ns - last->header.time_ns,
			  last->value, sample->value);
		last = sample;
	}
	stream->now.samples += last->period - first->period;
	move_to(stream, last);
	return at;
}

const void *stream_skip(struct sample_stream *stream,
			const struct peemu_sample *sample, const char *end)
{
	const struct peemu_sample like = *sample;
	const char *at = (const char *)sample + like.header.size;
	uint64_t period = like.period;

	if (stream->rotating)
		return skip_turns(stream, sample, end);
	for (; at < end; at += like.header.size, period++) {
		sample = (const void *)at;
		if (!follows_regularly(sample, &like, period) ||
		    sample->absent != like.absent)
			break;
	}
	if (period == like.period)
		return at;
	stream->now.samples += period - 1 - like.period;
	stream->period = period - 1;
	return at - like.header.size;
}

void stream_add_totals(const struct sample_stream *stream,
		       const struct turns *turns, struct totals *totals,
		       uint32_t *never)
{
	const struct position *first = &stream->first, *now = &stream->now;
	/* An offline CPU counts nothing, and that time is part of the mean. */
	uint64_t from = stream->expected ? first->time_ns : totals->first_ns;
	uint64_t to = stream->stopped && !stream->ddr ? totals->last_ns :
							now->time_ns;
	struct counts *counts = &totals->counts;
	unsigned int i;

	if (!now->samples) {
		*never |= stream_mask(stream);
		return;
	}
	totals->flags |= stream->flags;
	counts->run_ns += now->run_ns;
	counts->switches += now->switches;
	counts->absent |= stream->absent << stream->offset;
	/*
	 * A stream that ends early makes its totals unknown: the DDR is still
	 * in use after its counting stops, and so is a CPU whose samples end
	 * for no known reason.
	 */
	if (totals->last_ns - to >
	    (stream->stopped ? STOP_SKEW_NS : OVERDUE_NS))
		counts->absent |= stream_mask(stream);
	/* A part of an estimate would say too little to be worth showing. */
	*never |= counts->absent & stream->rotating << stream->offset;
	if (turns) {
		turns_scale(turns, 1e9 / (to - from), counts);
		turns_accuracy(turns, totals->accuracy);
	}
	for (i = 0; i < stream->nr_values; i++) {
		uint64_t count = now->value[i] - first->value[i] -
				 stream->absent_count[i];
		unsigned int at = stream->offset + i;

		if (stream->rotating & BIT(i))
			continue;
		if (stream->absent & BIT(i) &&
		    stream->absent_ns[i] == now->time_ns - first->time_ns)
			*never |= BIT(at);
		counts->count[at] += count;
		counts->rate[at] += count * 1e9 /
				    (to - from - stream->absent_ns[i]);
	}
}
