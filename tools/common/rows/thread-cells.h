/* SPDX-License-Identifier: GPL-2.0 */
/* Threads or processes as the table of peemu stat --per-thread or --per-process. */
#ifndef COMMON_THREAD_CELLS_H
#define COMMON_THREAD_CELLS_H

#include "common/rows/metrics.h"
#include "common/rows/threads.h"

#define MAX_THREAD_COLUMNS (10 + PEEMU_MAX_VALUES + MAX_METRICS)

struct thread_cells {
	const struct peemu_info *info;
	bool per_thread; /* tid and thread, after pid and process */
	bool timed; /* time_s, before all others */

	struct metrics metrics;
	unsigned int nr_columns;
	struct column columns[MAX_THREAD_COLUMNS];
};

/* Sets the columns. The caller has filled in the members above the gap. */
void thread_cells_init(struct thread_cells *cells);

/*
 * Writes a row for each thread of @threads, or for each process, the busiest
 * first. @row_flags are those of the time that it covers. Returns 0 or -errno.
 */
int thread_cells_write(const struct thread_cells *cells, struct table *table,
		       struct thread_table *threads, struct cell time,
		       uint32_t row_flags);

/* Fills in all but the rates. In a flood, a thread may lack some of its counts. */
void thread_row_counts(const struct thread_row *row, bool flood,
		       struct counts *counts);

/*
 * Writes counted_pct and error_pct, which are the worst of the row's scaled values.
 * Returns the next cell.
 */
struct cell *thread_accuracy_cells(struct cell *cell,
				   const struct thread_row *row,
				   const struct counts *counts);

#endif /* COMMON_THREAD_CELLS_H */
