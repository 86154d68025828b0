/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of one CPU, or of the DDR. Only this folder uses this. */
#ifndef COMMON_STREAM_H
#define COMMON_STREAM_H

#include <stddef.h>

#include "common/rows/queue.h"
#include "common/rows/rows.h"

/* A stream's running totals at one of its samples. They never fall. */
struct position {
	uint64_t time_ns;
	uint64_t samples, missed, lost;
	uint64_t run_ns, switches;
	__u64 value[PEEMU_MAX_VALUES];
};

struct sample_stream {
	unsigned int offset, nr_values; /* its place in struct counts */
	bool ddr;
	uint32_t rotating; /* a mask of its values that take turns */
	struct turns *turns; /* those of the open row, if any value does */
	bool of_targets; /* its turns come from thread records */
	bool expected; /* it was running from the start */
	bool started; /* it has a baseline */
	bool stopped; /* it has had its last sample, as when its CPU goes offline */
	bool silent; /* its samples have stopped for no known reason */

	uint64_t period;
	struct position first, now;
	uint64_t gaps;
	uint32_t flags;
	/* Stretches in which a value was absent are kept out of its total. */
	uint32_t absent;
	uint64_t absent_ns[PEEMU_MAX_VALUES], absent_count[PEEMU_MAX_VALUES];

	/* rows.c writes these, for the row that is being put together. */
	struct position row_start;
	bool in_row;
	uint32_t row_absent, row_flags;
	const struct peemu_sample
		*row_sample; /* NULL unless it is of this period */

	struct queue waiting; /* samples that wait for a SYNC */
};

/* Moves stream->now on to @sample. Returns 0 or -EBADMSG. */
int stream_advance(struct sample_stream *stream,
		   const struct peemu_sample *sample);

/* The values that @sample lacks for another cause than a group's turn. */
uint32_t stream_faults(const struct sample_stream *stream,
		       const struct peemu_sample *sample);

/* Adds what the thread records of the next sample say. */
void stream_add_threads(struct sample_stream *stream, uint64_t run_ns,
			uint64_t switches, uint32_t row_flags);

/*
 * Call this after stream_advance() to @sample. It skips the regular samples
 * that follow before @end, except the last one, whose totals include them all.
 * Returns the next record to process.
 */
const void *stream_skip(struct sample_stream *stream,
			const struct peemu_sample *sample, const char *end);

/*
 * Adds the stream to @totals, whose first_ns and last_ns are the run's. The values
 * that rotate come from @turns, and are left out if that is NULL.
 */
void stream_add_totals(const struct sample_stream *stream,
		       const struct turns *turns, struct totals *totals,
		       uint32_t *never);

static inline uint32_t stream_mask(const struct sample_stream *stream)
{
	return ((1U << stream->nr_values) - 1) << stream->offset;
}

#endif /* COMMON_STREAM_H */
