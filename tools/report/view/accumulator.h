/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up the rows of one interval of time into the lines of a summary. */
#ifndef REPORT_ACCUMULATOR_H
#define REPORT_ACCUMULATOR_H

#include "report/view/summary.h"

#define NOT_COUNTED "not counted"

struct accumulator;

/* @metrics is kept. */
struct accumulator *accumulator_new(struct report *report,
				    const struct metrics *metrics);
/*
 * Call it before the first piece, to save time. The lines then have no true
 * percentiles, and only the cycles and the inputs of the metrics are counted.
 */
void accumulator_keep_means_only(struct accumulator *acc);
void accumulator_free(struct accumulator *acc);

void accumulator_add(struct accumulator *acc, const struct piece *piece);
/* Notes that @time of the interval lies before or after the samples. */
void accumulator_add_unsampled(struct accumulator *acc, uint64_t time);
bool accumulator_is_empty(const struct accumulator *acc);
/* Where its last piece ended, or 0 if the CPU then stopped sampling. */
uint64_t accumulator_open_end(const struct accumulator *acc);

/* Fills in the lines of @block, whose cpu is set, and empties @acc. */
void accumulator_finish(struct accumulator *acc, struct block *block);

/* Why @value was not counted on the CPU @only, or on any for ROW_ALL_CPUS. */
const char *why_absent(const struct report *report, int only,
		       unsigned int value);

/* Marks the count @line, whose total is @count, as scaled. */
void line_set_scaled(struct line *line, const struct accuracy *accuracy,
		     uint64_t count);

#endif /* REPORT_ACCUMULATOR_H */
