/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an event of another PMU counted in a stretch of time: a row, a phase or a run.
 *
 * Its readings are totals, taken from user space at their own times. An edge of the
 * stretch takes the reading that lies at it. If there is none, it takes its share by
 * time of the two around it, and the count is an estimate.
 */
#ifndef COMMON_PMU_COUNTS_H
#define COMMON_PMU_COUNTS_H

#include "common/rows/readings.h"
#include "common/table/table.h"

#define PMU_NOTE_LEN 128
#define PMU_COLUMN_LEN (SENSOR_NAME_LEN + PMU_UNIT_LEN + sizeof("_per_s"))

struct pmu_count {
	/* In the event's unit. A snapshot has its mean in both. */
	struct cell total, rate;
	double per_s; /* @rate with all its digits, or NAN if that is absent */
	bool scaled; /* it was counted for only @counted_pct of the time */
	double counted_pct;
	double error; /* the largest share by which an edge may change @total */
	const char *reason; /* why it is absent or an estimate, or NULL */
};

/* Finds what @event counted from @from until @to. */
void pmu_count(struct pmu_count *count, const struct readings *pmus,
	       unsigned int event, uint64_t from, uint64_t to);
/* What a total needs beside it: whose it is, and how far to trust it. */
char *pmu_note(char to[PMU_NOTE_LEN], const struct pmu_count *count);
/* The event's name and its unit, and with @rate "_per_s". Returns @to. */
char *pmu_column(char to[PMU_COLUMN_LEN], const struct sensor *event,
		 bool rate);
/*
 * The end of the step that begins at @from: the time of a reading about one period
 * later, or else @to.
 */
uint64_t pmu_step(const struct readings *pmus, unsigned int event,
		  uint64_t from, uint64_t to);

/* How far readings may be from the edges of a stretch of @ns, and yet lie at them. */
static inline uint64_t pmu_tolerance(uint64_t ns)
{
	return ns / 100;
}

#endif /* COMMON_PMU_COUNTS_H */
