// SPDX-License-Identifier: GPL-2.0
/* A copy of a sampler's rings, for a reader who may take any time over it. */

#include <linux/sched.h>
#include <linux/string.h>

#include "snapshot.h"

/* One record at a time, since the lock keeps interrupts off. */
static void copy_lane(struct peemu_lane *to, struct peemu_lane *from)
{
	struct peemu_ring *ring = &to->ring;
	u64 number = from->tail, skipped = 0, end;
	struct peemu_header *first;

	peemu_lane_lock(from);
	memcpy(to->state, from->state, sizeof(to->state));
	memcpy(to->code, from->code, sizeof(to->code));
	for (end = from->ring.written; number < end; number++) {
		/* Where the writer has overtaken us, leave no hole. */
		if (number < peemu_ring_oldest(&from->ring)) {
			number = peemu_ring_oldest(&from->ring);
			skipped = number - from->tail;
			peemu_ring_clear(ring);
		}
		memcpy(peemu_ring_push(ring),
		       peemu_ring_at(&from->ring, number), ring->size);
		peemu_lane_unlock(from);
		cond_resched();
		peemu_lane_lock(from);
	}
	peemu_lane_unlock(from);

	first = ring->data;
	first->lost = min_t(u64, first->lost + skipped, U32_MAX);
}

static struct peemu_sample *first_sample(const struct peemu_lane *lane)
{
	return lane->tail < lane->ring.written ?
		       peemu_ring_at(&lane->ring, lane->tail) :
		       NULL;
}

static struct peemu_sample *last_sample(const struct peemu_lane *lane)
{
	return lane->tail < lane->ring.written ?
		       peemu_ring_at(&lane->ring, lane->ring.written - 1) :
		       NULL;
}

/* Returns when the lane now begins. Its first sample becomes its baseline. */
static u64 cut_lane(struct peemu_lane *lane, u64 begin, u64 end)
{
	struct peemu_sample *sample;

	while ((sample = last_sample(lane)) && sample->period > end)
		peemu_ring_pop(&lane->ring);
	while ((sample = first_sample(lane)) && sample->period < begin)
		lane->tail++;
	if (!sample)
		return U64_MAX;
	sample->flags |= PEEMU_SAMPLE_FIRST;
	sample->header.lost = 0;
	return sample->header.time_ns;
}

/* Of the marks before @begin_ns the last stays, to name the first phase. */
static void cut_marks(struct peemu_lane *marks, u64 begin_ns)
{
	struct peemu_header *mark;
	u64 number;

	for (number = 0; number < marks->ring.written; number++) {
		mark = peemu_ring_at(&marks->ring, number);
		if (mark->time_ns >= begin_ns)
			break;
		marks->tail = number;
		mark->lost = 0;
	}
}

/*
 * Totals over the history must all be of one stretch of time: that which every
 * lane has, unless its CPU was offline.
 */
static void cut(struct peemu_sampler *copy)
{
	u64 begin = 0, end = U64_MAX, begin_ns = U64_MAX;
	const struct peemu_sample *first, *last;
	struct peemu_lane **lane;

	for_each_lane(lane, copy) {
		first = first_sample(*lane);
		last = last_sample(*lane);
		if (first && !(first->flags & PEEMU_SAMPLE_GAP))
			begin = max(begin, first->period);
		if (last && !(last->flags & PEEMU_SAMPLE_LAST))
			end = min(end, last->period);
	}
	/* A lane that has stalled for a whole ring must not cost the others all. */
	if (end < begin)
		end = U64_MAX;
	for_each_lane(lane, copy)
		begin_ns = min(begin_ns, cut_lane(*lane, begin, end));
	cut_marks(copy->marks, begin_ns);
}

struct peemu_sampler *peemu_sampler_copy(struct peemu_sampler *sampler)
{
	struct peemu_sampler *copy;
	struct peemu_why why;
	unsigned int i;

	copy = peemu_sampler_create(&sampler->setup, &why);
	if (!copy)
		return NULL;
	copy->start_ns = sampler->start_ns;
	copy->start_real_ns = sampler->start_real_ns;
	if (peemu_trigger_fired(&sampler->firing))
		copy->firing = sampler->firing;
	for (i = 0; sampler->lane[i]; i++)
		copy_lane(copy->lane[i], sampler->lane[i]);
	cut(copy);
	return copy;
}
