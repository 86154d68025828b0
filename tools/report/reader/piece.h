/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a row that lies inside a cut or a phase. Nothing is known of what
 * happened between two samples, so a part gets its share of the row by time,
 * and that share is an estimate.
 */
#ifndef REPORT_PIECE_H
#define REPORT_PIECE_H

#include <stddef.h>

#include "common/rows/rows.h"

/* How long a row's CPUs ran threads, of their @total_ns. That is 0 if unknown. */
struct cpu_load {
	uint64_t busy_ns, total_ns;
	bool estimate;
};

/* A row, or a part of one. */
struct piece {
	const struct row *row; /* the whole row, which ends at its time_ns */
	uint64_t row_start;
	uint64_t online; /* its CPUs ran from here on; usually @row_start */
	uint64_t start, end; /* of the piece */
	bool after_skew; /* the row before had ROW_SKEW: the CPUs' starts differ */
	bool split; /* it is not the whole row, so its counts are estimates */
	struct cpu_load load; /* of the whole row */
};

/* A result other than 0 ends the pass. */
typedef int piece_fn(void *context, const struct piece *piece);

/* The end of the last row of one CPU, or of the sum. It starts as zeros. */
struct row_edge {
	uint64_t time;
	bool skew;
};

/*
 * A CPU that comes back is sampled at the next deadline. So the counts of a gap
 * from @start to @end are from its last @period. Returns when that began.
 */
uint64_t online_since(uint64_t start, uint64_t end, uint64_t period);

/* Makes a piece of all of @row, which follows @edge, and moves @edge on. */
void piece_init(struct piece *piece, const struct row *row,
		struct row_edge *edge, uint64_t period);
/* Keeps what lies from @from to @to. Returns false if that is nothing. */
bool piece_clip(struct piece *piece, uint64_t from, uint64_t to);

/* The share of @count, counted evenly from @start to @end, from @from to @to. */
uint64_t count_between(uint64_t count, uint64_t start, uint64_t end,
		       uint64_t from, uint64_t to);

/* Its share of one of the row's counts. The shares of all pieces add up. */
uint64_t piece_share(const struct piece *piece, uint64_t count);

static inline uint64_t piece_count(const struct piece *piece, uint64_t count)
{
	return piece->split ? piece_share(piece, count) : count;
}

/*
 * Whether the row sums CPUs of which one went offline or came online. Their
 * rates then cover different times, so the sum of those is not the rate of the
 * row.
 */
static inline bool piece_is_uneven(const struct piece *piece)
{
	const struct row *row = piece->row;

	return row->flags & (PEEMU_SAMPLE_GAP | PEEMU_SAMPLE_LAST) &&
	       row->counts.nr_cpus > 1 && piece->online == piece->row_start &&
	       row->time_ns > piece->row_start;
}

static inline bool piece_is_offline(const struct piece *piece)
{
	return piece->end <= piece->online && piece->row_start < piece->online;
}

/* The row's rate of the CPUs' value @i. */
static inline double piece_cpu_rate(const struct piece *piece, unsigned int i)
{
	const struct row *row = piece->row;

	if (!piece_is_uneven(piece))
		return row->counts.rate[i];
	return 1e9 * row->counts.count[i] / (row->time_ns - piece->row_start);
}

/* Its share of the row's time. */
static inline double piece_time(const struct piece *piece)
{
	const struct row *row = piece->row;

	if (piece_is_uneven(piece))
		return piece->end - piece->start;
	if (!piece->split)
		return row->interval_ns;
	return (double)row->interval_ns * (piece->end - piece->start) /
	       (row->time_ns - piece->row_start);
}

/* Its share of the time that the DDR's rates are over. That read may be late. */
static inline double piece_ddr_time(const struct piece *piece)
{
	const struct row *row = piece->row;

	if (!piece->split)
		return row->ddr_interval_ns;
	return (double)row->ddr_interval_ns * (piece->end - piece->start) /
	       (row->time_ns - piece->row_start);
}

#endif /* REPORT_PIECE_H */
