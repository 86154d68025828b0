/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream is one sequence of records: a CPU's samples, the DDR's, the marks,
 * or a CPU's threads or stacks. It is made of parts, each written by its own file only:
 *
 *	timer.c    says when a sample is due
 *	source.c   gives its values, through cpu-source.c or ddr-source.c
 *	buffer.c   stores it, in the rings of ring.c and the memory of memory.c
 *	peaks.c    keeps each value's highest count
 *	rotation.c lets the values take turns on too few counters
 *	trigger.c  is shared by a sampler's streams, and fires on one sample
 *
 * The parts do not know each other. sample.c joins them to take
 * one sample, and stream.c starts, stops and copies the whole.
 */
#ifndef PEEMU_STREAM_H
#define PEEMU_STREAM_H

#include <linux/spinlock.h>

#include "stream/buffer.h"
#include "stream/peaks.h"
#include "stream/rotation.h"
#include "stream/source.h"
#include "stream/timer.h"
#include "stream/trigger.h"

#define peemu_for_each_observer(observer, stream)      \
	for (observer = (stream)->observers; observer; \
	     observer = observer->next)

struct peemu_stream {
	/* Held to write a record. It guards the parts, but for the trigger. */
	raw_spinlock_t lock;
	struct peemu_source *source;
	struct peemu_timer timer; /* runs only if the source can be read */
	struct peemu_buffer buffer;
	struct peemu_trigger *trigger;
	struct peemu_observer *observers;
	bool located; /* its samples have a struct peemu_location */
	struct peemu_stream *next; /* a link in the list of core/sampler.c */
	struct peemu_rotor rotor;
	struct peemu_peaks peaks;
};

struct peemu_stream_config {
	u64 period_ns;
	bool use_hrtimer;
	bool jitter, located; /* these need @use_hrtimer */
	bool keep_peaks;
	enum peemu_keep keep;
	u32 capacity;
	u32 turns; /* of a round, or 0 if none of its values rotates */
	struct peemu_trigger *trigger;
};

struct peemu_stream_stats {
	u64 samples, missed, lost;
	u32 cost_ns; /* of one sample */
	u32 load; /* in parts of PEEMU_FULL_LOAD */
};

/* Takes over @source. Returns NULL if memory is short. */
struct peemu_stream *
peemu_stream_create(struct peemu_source *source,
		    const struct peemu_stream_config *config);
void peemu_stream_destroy(struct peemu_stream *stream);

/* Before the start. With @often, the observer's poll is called each millisecond. */
void peemu_stream_observe(struct peemu_stream *stream,
			  struct peemu_observer *observer, bool often);

/* For process context. They are out of line to save space. */
void peemu_stream_lock(struct peemu_stream *stream);
void peemu_stream_unlock(struct peemu_stream *stream);

/* The rest are for process context too, and take the lock themselves. */

/* Runs @call on the stream's CPU, with the lock held. */
void peemu_stream_call(struct peemu_stream *stream,
		       void (*call)(struct peemu_stream *stream, void *data),
		       void *data);

/* Starts the timer. If @resumed, the sampler has run without this stream. */
void peemu_stream_start(struct peemu_stream *stream, u64 start_ns,
			bool resumed);

enum peemu_stop_reason {
	PEEMU_STOP_PAUSE, /* its CPU or its hardware goes away for a while */
	PEEMU_STOP_SLEEP, /* the system is about to sleep */
	PEEMU_STOP_END,
};

/* After peemu_timer_cancel(): takes a last sample as @period, if not done. */
void peemu_stream_stop(struct peemu_stream *stream, u64 period,
		       enum peemu_stop_reason reason);

/* Whether @period is done. If not, the sampler is woken when it is. */
bool peemu_stream_reached(struct peemu_stream *stream, u64 period);
void peemu_stream_get_stats(struct peemu_stream *stream,
			    struct peemu_stream_stats *stats);
bool peemu_stream_is_stuck(struct peemu_stream *stream);

/* Fills @to with the history. Returns how many older records it has lost. */
u64 peemu_stream_copy(struct peemu_stream *stream, struct peemu_ring *to);

/* Moves the records into the larger @ring, which then describes the old one. */
void peemu_stream_grow(struct peemu_stream *stream, struct peemu_ring *ring);

#endif /* PEEMU_STREAM_H */
