/* SPDX-License-Identifier: GPL-2.0 */
/* Rows as the table of peemu stat and of the samples view. */
#ifndef COMMON_ROW_TABLE_H
#define COMMON_ROW_TABLE_H

#include "common/rows/conditions.h"
#include "common/rows/metrics.h"
#include "common/rows/pmu-counts.h"
#include "common/rows/rows.h"

#define ROW_FLAGS_LEN 272
#define MAX_ROW_COLUMNS \
	(3 + MAX_COUNTS + MAX_METRICS + NR_GAUGES + MAX_PMU_EVENTS + 6)

struct row_table {
	const struct peemu_info *info;
	uint64_t zero_ns; /* the time that time_s counts from */
	bool rates; /* NAME_per_s in place of each count */
	bool tasks; /* late_us, pid and task, after flags */
	bool brief; /* for people: times to the microsecond */
	bool run_ns, switches; /* these columns, before flags */
	/* Bit N: gauge N has a column. They come last, but if @brief before flags. */
	uint32_t gauges;
	const struct readings
		*pmus; /* their events' columns follow the metrics */
	/* The caller sets these two for each row. */
	struct conditions conditions;
	uint64_t start_ns;

	struct metrics metrics;
	unsigned int nr_columns;
	struct column columns[MAX_ROW_COLUMNS];
	struct cell cells[MAX_ROW_COLUMNS];
	char rate_names[MAX_COUNTS][PEEMU_NAME_LEN + 8];
	char pmu_names[MAX_PMU_EVENTS][PMU_COLUMN_LEN];
	char flags[ROW_FLAGS_LEN];
};

/* Sets the columns. The caller has filled in the members above the gap. */
void row_table_init(struct row_table *table);
/* The cells last until the next call, and no longer than @row. */
const struct cell *row_table_cells(struct row_table *table,
				   const struct row *row);

/* The cells of run_ns and of switches. */
struct cell run_ns_cell(const struct counts *counts);
struct cell switches_cell(const struct counts *counts);

#endif /* COMMON_ROW_TABLE_H */
