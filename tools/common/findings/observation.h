/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules may know of a run, a phase or a region. Zeros mean "not measured". */
#ifndef COMMON_OBSERVATION_H
#define COMMON_OBSERVATION_H

#include "common/rows/ceiling.h"
#include "common/rows/conditions.h"
#include "common/rows/metrics.h"

/* A mean needs this many periods if an edge splits one, and else this much time. */
#define LEAST_PERIODS 5
#define LEAST_RUN_NS 50000000
/* One period is a peak from this utilisation on. */
#define DDR_PEAK_PCT 85
/* More than this shows that the controller's two counters have different clocks. */
#define DDR_MOST_PCT 102
#define LATE_NS 1000000
#define MAX_NAMED_EVENTS 3

struct figure {
	const char *name; /* of its column, or NULL if it was not measured */
	double value;
	double error; /* of its scaling, as a share; it may be infinite */
	bool estimate;
};

/* The period in which the DDR was busiest, of those that reach DDR_PEAK_PCT. */
struct ddr_peak {
	struct figure util;
	uint64_t time, length; /* its end, and how long it was */
	uint64_t periods, ns; /* of all that reach it */
};

struct lateness {
	uint64_t rows, sum_ns;
	uint64_t late_rows; /* by LATE_NS or more */
	uint64_t worst_ns, time;
	char task[17]; /* empty if the timer found no thread */
};

struct uncounted {
	unsigned int nr;
	const char *name[MAX_NAMED_EVENTS];
	/* Of the first: why, or NULL, and for how much of the time. */
	const char *reason;
	double percent;
	bool dead_stalls;
};

/* A region's slowest instance. */
struct slow_instance {
	const char *region;
	uint64_t number; /* from 1; or 0 if the order is not known */
	uint64_t count, median_ns; /* of all its instances */
	uint64_t step_ns; /* of their clock */
	struct figure run_util, run_mb_s; /* the DDR over the whole run */
};

struct observation {
	const char *phase; /* NULL for the whole run */
	const char *work; /* whose counts the CPUs' are; NULL for the board's */
	uint64_t zero, start, ns; /* times are shown from @zero */
	uint64_t period_ns; /* of a row, if an edge may split one */
	/* Of the phases with this label: its place, their number, and those found. */
	uint64_t number, nr_alike, nr_found;
	/* Of a phase that someone waited for: the length of the run. */
	uint64_t run_ns;

	unsigned int nr_cpus;
	struct figure busy; /* the mean of the CPUs, in percent */
	struct figure thread; /* the busiest one, in percent of the time */
	double cycles_per_s;
	struct figure ipc, memory, frontend;
	struct figure ddr_util, ddr_mb_s, ddr_cpu_reads;
	struct figure ddr_read_size, ddr_write_size; /* bytes per access */
	struct figure cpu_mem; /* all of the CPUs' traffic, or else their reads */
	struct ceiling ceiling;
	struct throttling throttling;
	struct ddr_peak peak;
	struct lateness late;
	struct uncounted uncounted;
	struct slow_instance slow;

	struct busiest {
		const char *process, *function; /* either may be NULL */
		uint32_t pid;
		uint64_t samples,
			of_samples; /* the function's, and the process's */
	} busiest;
};

/* @name is kept. The result is empty if @cell is absent. */
struct figure figure_of(const char *name, struct cell cell, double error);
/* Whether observe_metric() has a use for @metric. */
bool metric_is_observed(const struct metric *metric,
			const struct peemu_info *info);
/* Takes the mean of @metric, whose inputs were counted all of the time. */
void observe_metric(struct observation *seen, const struct metric *metric,
		    const struct peemu_info *info, struct figure mean);
/* Takes @ceiling, unless the DDR's clock has changed since. @ddr_hz may be 0. */
void observe_ceiling(struct observation *seen, const struct ceiling *ceiling,
		     double ddr_hz);
/* Notes that the event @name had no counter for @percent of the time. */
void observe_uncounted(struct observation *seen, const char *name,
		       const char *reason, double percent);

/* Looks at single rows, for what a mean hides. */
struct row_watch {
	struct metric util;
	bool has_util;
	bool times_timer; /* lateness is that of an interrupt, not of a thread */
	uint64_t row_ns;
	struct ddr_peak peak;
	struct lateness late;
};

void row_watch_init(struct row_watch *watch, const struct peemu_info *info,
		    const struct peemu_cpu_info *cpus);
void row_watch_timer(struct row_watch *watch, const struct row *row);
void row_watch_ddr(struct row_watch *watch, const struct row *row);
void ddr_peak_merge(struct ddr_peak *all, const struct ddr_peak *more);

#endif /* COMMON_OBSERVATION_H */
