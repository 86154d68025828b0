/* SPDX-License-Identifier: GPL-2.0 */
/* The totals with which stat, record and capture end. */
#ifndef PEEMU_TOTALS_H
#define PEEMU_TOTALS_H

#include <stdio.h>

#include "common/findings/observation.h"
#include "peemu/sensors/load.h"
#include "peemu/sensors/sensors.h"
#include "peemu/source/device.h"

#define TOTAL_NOTE_LEN CONDITION_NOTE_LEN
#define MAX_TOTAL_LINES \
	(2 + MAX_COUNTS + MAX_METRICS + MAX_CONDITION_LINES + MAX_PMU_EVENTS)

struct totals_options {
	/* Whose counts they are, if the rows are those of targets; else NULL. */
	const char *targets;
	bool per_cpu;
	bool task_clock,
		switches; /* these two lines come from thread records */
	bool busy; /* and so does busy_pct, with this */
	const struct proc_load *load; /* or else from this, if it is set */
	const struct sensors *sensors, *pmus; /* or NULL */
	/* For the findings: what the rows showed, or NULL, and their time_s of 0. */
	const struct row_watch *watch;
	uint64_t zero_ns;
};

/* A count or a metric. */
struct total_line {
	char name[SENSOR_NAME_LEN];
	char unit[PMU_UNIT_LEN]; /* "msec", a PMU's own, or empty */
	struct cell total, rate;
	bool scaled; /* then these two are set, and the error may be infinite */
	double counted_pct, error_pct;
	bool metric;
	bool pmu; /* an event of another PMU */
	bool board; /* the board's, although the other lines are of targets */
	char note[TOTAL_NOTE_LEN];
};

struct total_lines {
	struct totals totals;
	unsigned int nr; /* 0 if nothing was sampled */
	struct total_line line[MAX_TOTAL_LINES];
};

/* Fills in the lines of @cpu, or of ROW_ALL_CPUS. */
void totals_find(struct total_lines *lines, const struct device *device,
		 const struct rows *rows, const struct totals_options *options,
		 int cpu);
/* Prints whose counts they are, such as "the whole board". */
void totals_print_scope(FILE *out, const struct device *device,
			const struct totals_options *options);
void totals_print_with(FILE *out, const struct device *device,
		       const struct rows *rows,
		       const struct totals_options *options);
/* Warns of missed and lost samples, with the remedy; a @history has no -I. */
void totals_warn(const struct rows *rows, bool history);

#endif /* PEEMU_TOTALS_H */
