// SPDX-License-Identifier: GPL-2.0

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "stream/stream.h"

/*
 * A round begins with a turn that looks random. In a fixed order, work that repeats
 * with the rounds would show each group the same phase every time.
 */
static u32 first_turn(u32 round, u32 turns)
{
	round *= 0x9e3779b1;
	round = (round ^ round >> 15) * 0x85ebca77;
	round = (round ^ round >> 13) * 0xc2b2ae3d;
	return mul_u32_u32(round, turns) >> 32;
}

/* Counts the group of @period, which is the one that begins now. */
static void rotate(struct peemu_rotor *rotor, u64 period, const u64 *total)
{
	struct peemu_source *source = rotor->stream->source;
	u32 place;

	if (rotor->left && period == rotor->period + 1) {
		rotor->left--;
		rotor->turn++;
	} else {
		rotor->turn = first_turn(div_u64_rem(period - 1, rotor->turns,
						     &place),
					 rotor->turns);
		rotor->turn += place;
		rotor->left = rotor->turns - 1 - place;
	}
	if (rotor->turn >= rotor->turns)
		rotor->turn -= rotor->turns;
	rotor->period = period;
	source->ops->rotate(source, rotor->turn, total);
}

static struct peemu_rotor *to_rotor(struct peemu_observer *observer)
{
	return container_of(observer, struct peemu_rotor, observer);
}

static void on_sample(struct peemu_observer *observer,
		      const struct peemu_sample *sample)
{
	/* The baseline's totals are about to be set to zero, so on_start() follows. */
	if (!(sample->flags & (PEEMU_SAMPLE_FIRST | PEEMU_SAMPLE_LAST)))
		rotate(to_rotor(observer), sample->period + 1, sample->value);
}

static void on_start(struct peemu_observer *observer, u64 now)
{
	struct peemu_rotor *rotor = to_rotor(observer);
	struct peemu_stream *stream = rotor->stream;
	u64 total[PEEMU_MAX_VALUES];

	stream->source->ops->read(stream->source, total, stream->buffer.latest,
				  ktime_get_ns());
	rotate(rotor, stream->timer.due, total);
}

void peemu_rotor_init(struct peemu_rotor *rotor, struct peemu_stream *stream,
		      u32 turns)
{
	rotor->observer.start = on_start;
	rotor->observer.sample = on_sample;
	rotor->stream = stream;
	rotor->turns = turns;
	peemu_stream_observe(stream, &rotor->observer, false);
}
