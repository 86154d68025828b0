/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a stream's records come from. Each kind of source embeds struct
 * peemu_source at its start, and differs from the others by its operations.
 * The functions need the stream's lock, unless the stream is stopped.
 */
#ifndef PEEMU_SOURCE_H
#define PEEMU_SOURCE_H

#include <linux/bitops.h>
#include <linux/compiler.h>

#include "stream/record.h"
#include "stream/wakeup.h"

struct peemu_source;

/**
 * struct peemu_source_ops - one kind of source
 * @read: stores each value's running total, and returns a mask of the values
 *	that should be counting and are not. @previous is the stream's latest sample.
 * @poll: reads the hardware between two samples, so that it sees every wrap
 * @poll_ns: how long the counters can go unread with no risk of an unseen wrap
 * @start: prepares to be read again, after a time in which it was not
 * @zero: makes the totals of @values count from 0. They were just read as @total.
 * @inherit: goes on with the total of value @old of a stopped source, @from
 * @counted: the total of one @unit, less the samples in which it was absent
 * @rotate: counts the group of this @turn from now on. @total were just read.
 * @type: the enum peemu_record_type of its records
 * @size: their size, without the values
 * @outlives_cpu: events happen even while the CPU that samples them is offline
 *
 * The operations run on the stream's CPU with interrupts off, but for @inherit
 * and @counted. A source of events that come at their own time, such as marks,
 * has none: it calls peemu_sample_write_event().
 */
struct peemu_source_ops {
	unsigned int (*read)(struct peemu_source *source, u64 *total,
			     const struct peemu_sample *previous, u64 now);
	void (*poll)(struct peemu_source *source,
		     const struct peemu_sample *previous, u64 now);
	u32 (*poll_ns)(const struct peemu_source *source);
	void (*start)(struct peemu_source *source, u64 now);
	void (*zero)(struct peemu_source *source, unsigned int values,
		     const u64 *total);
	void (*inherit)(struct peemu_source *source, unsigned int value,
			struct peemu_source *from, unsigned int old);
	u64 (*counted)(const struct peemu_source *source, unsigned int unit,
		       unsigned int value, const struct peemu_sample *latest);
	void (*rotate)(struct peemu_source *source, unsigned int turn,
		       const u64 *total);
	u16 type;
	u16 size;
	bool outlives_cpu;
};

/* What readers are told of a source. A snapshot has a copy. */
struct peemu_source_info {
	u16 type;
	u16 cpu; /* on which it is read */
	unsigned int nr_values;
	u8 state[PEEMU_MAX_VALUES]; /* enum peemu_state */
	u16 code[PEEMU_MAX_VALUES];
};

/* Running totals over the samples in which one value was absent. */
struct peemu_uncounted {
	u64 ns;
	u64 count; /* what was counted in a part of those samples */
	u32 samples;
	u32 overflows; /* the samples among them that may have lost a wrap */
};

/**
 * struct peemu_source - what all kinds of source have
 * @ops: its kind
 * @info: its CPU and its values
 * @pending: flags for the next sample
 * @interrupted: the values of @pending.absent that the observer has not seen
 * @stopped: a mask of the values whose hardware must be set up again
 * @resting: a mask of the values that are absent since it is not their turn
 * @inherited: a mask of the values that go on from an earlier sampler's totals
 * @name: the names of the values, PEEMU_NAME_LEN bytes apart
 * @wakeup: wakes the owner of the stream
 * @uncounted: for each value
 */
struct peemu_source {
	const struct peemu_source_ops *ops;
	struct peemu_source_info info;
	struct peemu_pending pending;
	u16 interrupted;
	u16 stopped;
	u16 resting;
	u16 inherited;
	const char *name;
	struct peemu_wakeup *wakeup;
	struct peemu_uncounted uncounted[PEEMU_MAX_VALUES];
};

/* Allocates @size bytes that begin with a source, for kfree() to free. */
void *peemu_source_alloc(size_t size, const struct peemu_source_ops *ops,
			 unsigned int nr_values,
			 const char name[][PEEMU_NAME_LEN],
			 struct peemu_wakeup *wakeup);

static inline const char *peemu_source_name(const struct peemu_source *source,
					    unsigned int value)
{
	return source->name + value * PEEMU_NAME_LEN;
}

static inline u16 peemu_source_all_values(const struct peemu_source *source)
{
	return BIT(source->info.nr_values) - 1;
}

static inline u32 peemu_source_poll_ns(const struct peemu_source *source)
{
	return source->ops->poll_ns(source);
}

static inline void peemu_source_set_cpu(struct peemu_source *source, u16 cpu)
{
	source->info.cpu = cpu;
}

static inline void peemu_source_set_code(struct peemu_source *source,
					 unsigned int value, u16 code)
{
	source->info.code[value] = code;
}

static inline void peemu_source_set_resting(struct peemu_source *source,
					    u16 resting)
{
	source->resting = resting;
}

/* Sets the state of each value in the mask @values. Needs no lock. */
void peemu_source_set_state(struct peemu_source *source, unsigned int values,
			    enum peemu_state state);

/* Adds to the flags and masks of the next sample. */
void peemu_source_flag(struct peemu_source *source, u16 flags, u16 absent,
		       u16 overflow);

/* The values whose counting was interrupted since the previous call. */
static inline u16 peemu_source_take_interrupted(struct peemu_source *source)
{
	u16 values = source->interrupted;

	source->interrupted = 0;
	return values;
}

/* Sets the mask of values whose hardware must be set up again. */
void peemu_source_set_stopped(struct peemu_source *source, u16 stopped);

void peemu_source_apply_flags(struct peemu_source *source,
			      struct peemu_sample *sample,
			      const struct peemu_sample *previous);

/* Fills in the values and the flags of @sample, whose time is set. */
static __always_inline void
peemu_source_read(struct peemu_source *source, struct peemu_sample *sample,
		  const struct peemu_sample *previous, u64 now)
{
	sample->absent = source->ops->read(source, sample->value, previous,
					   now);
	if (unlikely(sample->absent | source->pending.absent |
		     source->pending.flags))
		peemu_source_apply_flags(source, sample, previous);
	sample->absent |= source->resting;
}

/* Makes the totals that are not inherited count from the first sample. */
void peemu_source_zero(struct peemu_source *source, struct peemu_sample *first);

/* Goes on with the totals of the values of @from that have the same names. */
void peemu_source_inherit(struct peemu_source *source,
			  struct peemu_source *from);

#endif /* PEEMU_SOURCE_H */
