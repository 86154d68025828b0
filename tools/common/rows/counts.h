/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted over a stretch of time: a CPU's values, then the DDR's. */
#ifndef COMMON_COUNTS_H
#define COMMON_COUNTS_H

#include <stdbool.h>
#include <stdint.h>
#include <uapi/peemuperf.h>

#define MAX_COUNTS (PEEMU_MAX_VALUES + PEEMU_MAX_DDR_VALUES)
#define FINE_TICKS 100
/* The bases of most ratios: cycles, and instructions if they are always counted. */
#define NR_BASES 2

struct counts {
	uint32_t absent; /* bit N: value N is unknown, whatever it holds */
	uint32_t no_turn; /* the bits of @absent whose only cause is rotation */
	uint32_t scaled; /* bit N: value N was counted in turns; see turns.h */
	unsigned int instructions; /* the value that is the second base, or 0 */
	unsigned int nr_cpus; /* how many CPUs the CPU values are summed over */
	bool coarse; /* see is_coarse() */
	/* The CPU values are those of some threads, and not of whole CPUs. */
	bool of_threads;
	bool estimate; /* those threads' values are not exact */
	bool flood; /* nor are @run_ns and @switches: some are in other counts */
	bool sampled; /* no switch was seen, so @run_ns is an estimate and @switches unknown */
	uint64_t run_ns, switches; /* from thread records; without idle time */
	uint64_t count[MAX_COUNTS];
	double rate[MAX_COUNTS]; /* per second; each CPU over its own time */
	/* For a scaled value: the bases, scaled from the same turns. */
	double base[PEEMU_MAX_VALUES][NR_BASES];
};

static inline unsigned int nr_counts(const struct peemu_info *info)
{
	return info->nr_values + info->ddr.nr_values;
}

static inline const char *count_name(const struct peemu_info *info,
				     unsigned int i)
{
	return i < info->nr_values ? info->name[i] :
				     info->ddr.name[i - info->nr_values];
}

/* Whether @ns is so few ticks of the clock that a rate over it is an estimate. */
static inline bool is_coarse(const struct peemu_info *info, uint64_t ns)
{
	return ns < (uint64_t)FINE_TICKS * info->resolution_ns;
}

/* Whether value @i comes from a driver that loses counts at each read. */
static inline bool count_is_inexact(const struct peemu_info *info,
				    unsigned int i)
{
	return i >= info->nr_values && info->ddr.flags & PEEMU_DDR_INEXACT;
}

#endif /* COMMON_COUNTS_H */
