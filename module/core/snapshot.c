// SPDX-License-Identifier: GPL-2.0
/*
 * Totals over the history must all be of one stretch of time. So the copy is
 * trimmed to the periods that every stream has, but a CPU that was offline or
 * is stuck does not shorten the others' history.
 */

#include <linux/slab.h>

#include "core/snapshot.h"

/* The periods that all streams have, from @first to @last. */
struct span {
	u64 first, last;
};

/* A CPU that is offline or stuck has an old last sample, but the others go on. */
static bool ends_the_span(struct peemu_stream *stream,
			  const struct peemu_sample *last)
{
	bool ends;

	peemu_stream_lock(stream);
	/* A full ring has lost what followed, so there the history does end. */
	ends = stream->buffer.ring.written >= stream->buffer.limit ||
	       (stream->timer.running && !peemu_timer_is_stuck(&stream->timer));
	peemu_stream_unlock(stream);
	return ends && !(last->flags & PEEMU_SAMPLE_LAST);
}

static bool copy_stream(struct peemu_snapshot_stream *copy,
			struct peemu_stream *stream, struct span *span)
{
	const struct peemu_sample *first, *last;
	struct peemu_ring *ring = &copy->ring;
	struct peemu_header *oldest;
	u64 lost;

	if (!peemu_ring_alloc(ring, stream->buffer.ring.size,
			      stream->buffer.ring.capacity))
		return false;
	copy->info = stream->source->info;
	lost = peemu_stream_copy(stream, ring);
	oldest = peemu_ring_at(ring, peemu_ring_oldest(ring));
	if (oldest)
		oldest->lost = min_t(u64, oldest->lost + lost, U32_MAX);

	first = peemu_as_sample(oldest);
	if (!first)
		return true;
	last = peemu_ring_at(ring, ring->written - 1);
	if (!(first->flags & PEEMU_SAMPLE_GAP))
		span->first = max(span->first, first->period);
	if (ends_the_span(stream, last))
		span->last = min(span->last, last->period);
	return true;
}

/* Returns the time of the first sample that stays, which becomes the baseline. */
static u64 trim_samples(struct peemu_ring *ring, const struct span *span)
{
	u64 begin = peemu_ring_oldest(ring), end = ring->written;
	struct peemu_sample *sample;

	while ((sample = peemu_ring_at(ring, end - 1)) &&
	       sample->period > span->last)
		end--;
	while (begin < end &&
	       (sample = peemu_ring_at(ring, begin))->period < span->first)
		begin++;
	peemu_ring_trim(ring, begin, end);
	if (begin == end)
		return U64_MAX;
	sample->flags |= PEEMU_SAMPLE_FIRST;
	sample->header.lost = 0;
	return sample->header.time_ns;
}

/* Of the marks before @begin_ns the last one stays: it names the first phase. */
static void trim_marks(struct peemu_ring *ring, u64 begin_ns)
{
	u64 number = peemu_ring_oldest(ring);
	struct peemu_header *mark;

	while ((mark = peemu_ring_at(ring, number)) &&
	       mark->time_ns < begin_ns) {
		mark->lost = 0;
		peemu_ring_trim(ring, number++, ring->written);
	}
}

struct peemu_snapshot *peemu_snapshot_create(struct peemu_sampler *sampler)
{
	struct span span = { .last = U64_MAX };
	struct peemu_snapshot *snapshot;
	struct peemu_stream *stream;
	u64 begin_ns = U64_MAX;
	unsigned int i;

	snapshot = kzalloc(struct_size(snapshot, stream, sampler->nr_streams),
			   GFP_KERNEL);
	if (!snapshot)
		return NULL;
	peemu_sampler_describe(sampler, &snapshot->info);
	peemu_for_each_stream(stream, sampler) {
		if (!copy_stream(&snapshot->stream[snapshot->nr_streams++],
				 stream, &span)) {
			peemu_snapshot_destroy(snapshot);
			return NULL;
		}
	}

	/* One stream is a whole ring behind the others. Keep what they have. */
	if (span.last < span.first)
		span.last = U64_MAX;
	for (i = 0; snapshot->stream[i].info.type != PEEMU_RECORD_MARK; i++)
		begin_ns = min(begin_ns,
			       trim_samples(&snapshot->stream[i].ring, &span));
	trim_marks(&snapshot->stream[i].ring, begin_ns);
	return snapshot;
}

void peemu_snapshot_destroy(struct peemu_snapshot *snapshot)
{
	unsigned int i;

	for (i = 0; snapshot && i < snapshot->nr_streams; i++)
		peemu_ring_free(&snapshot->stream[i].ring);
	kfree(snapshot);
}
