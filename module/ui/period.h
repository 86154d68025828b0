/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of /proc/peemuperf and of the log line. */
#ifndef PEEMU_PERIOD_H
#define PEEMU_PERIOD_H

#include "core/core.h"

/* Each entry of evlist, then overflow, CCNT and the two EMIF totals. */
#define PEEMU_EXTRA_FIGURES 4
#define PEEMU_FIGURE_LEN 24

/* Counts summed over CPUs, and the DDR's running totals. */
struct peemu_period {
	u64 number;
	u64 count[PEEMU_MAX_VALUES];
	u64 ddr[PEEMU_EMIFLIST_EVENTS];
	u16 absent, overflow, ddr_absent;
};

/* Running totals of some streams. Nothing in it ever falls. */
struct peemu_totals {
	unsigned int streams; /* that have a baseline */
	u64 samples;
	u64 value[PEEMU_MAX_VALUES];
	u32 absent[PEEMU_MAX_VALUES];
	u32 overflows[PEEMU_MAX_VALUES];
};

/* Where a caller of peemu_period_since() has come to. */
struct peemu_period_cursor {
	struct peemu_totals cpus, ddr;
};

/* The last period that every online CPU has whole. */
void peemu_period_last(struct peemu_sampler *sampler,
		       struct peemu_period *period);

/* All that was sampled since @cursor, which then moves on to now. */
void peemu_period_since(struct peemu_sampler *sampler,
			struct peemu_period *period,
			struct peemu_period_cursor *cursor);

/* Writes one figure as digits or "n/a", and returns @text. */
char *peemu_period_figure(const struct peemu_sampler_config *config,
			  const struct peemu_period *period,
			  unsigned int figure, char text[PEEMU_FIGURE_LEN]);

#endif /* PEEMU_PERIOD_H */
