/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose counts a sampler's records hold. The module always counts the whole
 * board. Without it, the command sets these in the flags of each struct
 * peemu_cpu_info, so a recording keeps them too.
 */
#ifndef COMMON_SCOPE_H
#define COMMON_SCOPE_H

#include <stdbool.h>
#include <uapi/peemuperf.h>

/* The records come from perf_event_open(), so there are none of the DDR. */
#define CPU_WITHOUT_MODULE 0x4000
/* A CPU's samples hold the targets' counts alone. The board's are unknown. */
#define CPU_TARGETS_ONLY 0x8000

/* In the DDR's flags, even with no controller: which is the CPUs' last cache. */
#define DDR_BEHIND_L2 0x4000
#define DDR_BEHIND_L3 0x8000

/* @cpus has info->nr_cpus members. */
static inline bool counts_targets_only(const struct peemu_info *info,
				       const struct peemu_cpu_info *cpus)
{
	for (unsigned int cpu = 0; cpu < info->nr_cpus; cpu++)
		if (cpus[cpu].flags & CPU_TARGETS_ONLY)
			return true;
	return false;
}

#endif /* COMMON_SCOPE_H */
