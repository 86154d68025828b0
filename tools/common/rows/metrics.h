/* SPDX-License-Identifier: GPL-2.0 */
/* Derived metrics. Each exists where its inputs were counted. */
#ifndef COMMON_METRICS_H
#define COMMON_METRICS_H

#include "common/rows/turns.h"
#include "common/table/table.h"

#define MAX_METRICS 32

enum metric_kind {
	METRIC_RATIO, /* a over b; needs no rates */
	METRIC_CPU_RATE, /* the rate of a, as a mean of the CPUs, or while threads ran */
	METRIC_RATE, /* the rates of a and, if it differs, b */
};

/* What the cycles of a stall metric were spent waiting for. */
enum stall_cause {
	STALL_NONE, /* the metric is not one of topdown's */
	STALL_FRONTEND, /* instructions */
	STALL_MEMORY, /* loads, stores and their addresses' translation */
	STALL_BACKEND, /* anything but instructions; the event does not say more */
	STALL_OTHER,
};

#define DEAD_STALLS_NOTE "no stall event moved, so they may not count here"

struct metric {
	char name[PEEMU_NAME_LEN];
	enum metric_kind kind;
	unsigned int a, b; /* indices in struct counts */
	double scale;
	unsigned int decimals;
	bool estimate; /* rests on a deduced bytes-per-count factor, or on cache events */
	bool ddr;
	enum stall_cause stall;
	uint32_t witnesses; /* of a stall metric: all the stall events, as bits */
	const char *about; /* what it means and what it overlaps, or NULL */
};

/* The values that must be counted at the same time, as bits. */
static inline uint32_t metric_inputs(const struct metric *metric)
{
	return 1U << metric->a | 1U << metric->b;
}

/* Whether it is the CPUs' memory traffic, as estimated from their last cache. */
static inline bool metric_is_cpu_mem(const struct metric *metric)
{
	return metric->kind == METRIC_RATE && !metric->ddr;
}

static inline bool metric_rotates(const struct metric *metric,
				  const struct peemu_info *info)
{
	return count_rotates(info, metric->a) || count_rotates(info, metric->b);
}

struct metrics {
	unsigned int nr;
	struct metric metric[MAX_METRICS];
};

/* Looks at @info's nr_values, name and ddr alone. */
void metrics_find(struct metrics *metrics, const struct peemu_info *info);
/* Returns the one named @name, or NULL. */
const struct metric *metrics_get(const struct metrics *metrics,
				 const char *name);

/* Whether the DDR value @i counts @event, for all masters or for the CPU. */
bool ddr_counts_cpu(const struct peemu_ddr_info *ddr, unsigned int i,
		    const char *event);

/*
 * How many bytes one DDR count is worth, if moving @bytes gave @count, and an
 * idle board would have given @idle in that time. Other traffic varies, so this
 * is 0 unless the work clearly outweighs it.
 */
double ddr_bytes_per_count(double bytes, double count, double idle);
/* A DDR count is a burst or a byte, so this rounds @bytes to a power of two. */
unsigned int ddr_nearest_burst(double bytes);

static inline bool metric_is_estimate(const struct metric *metric, bool coarse)
{
	return metric->estimate || (coarse && metric->kind != METRIC_RATIO);
}

/* The error of a ratio from those of its two counts. All are shares. */
static inline double ratio_error(double a, double b)
{
	return b < 1 ? (1 + a) / (1 - b) - 1 : __builtin_inf();
}

/* The same for any metric. */
static inline double metric_error_from(const struct metric *metric, double a,
				       double b)
{
	if (metric->kind == METRIC_RATIO)
		return ratio_error(a, b);
	return a > b ? a : b;
}

/*
 * Every real core stalls. So if no stall event moved, they do not count, as in
 * an emulator, and a share of 0% would be false.
 */
bool metric_is_dead(const struct metric *metric, const struct counts *counts);
/* False if an input is absent or dead, or the divisor is 0. */
bool metric_value(const struct metric *metric, const struct counts *counts,
		  double *value);
/* The same, rounded, and marked if it is an estimate. */
struct cell metric_cell(const struct metric *metric,
			const struct counts *counts);
/* The same for totals. If an input is in @partial, the result is an estimate. */
struct cell metric_total_cell(const struct metric *metric,
			      const struct counts *counts, uint32_t partial);

#endif /* COMMON_METRICS_H */
