/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPUs' load by /proc/stat, for a run with no thread records. That file counts
 * hundredths of a second, so the load is an estimate.
 */
#ifndef PEEMU_LOAD_H
#define PEEMU_LOAD_H

#include "common/rows/conditions.h"

/* A shorter row has too few ticks to show a load. */
#define LOAD_LEAST_PERIOD_NS 100000000

struct proc_load;

/* Takes the first reading. Returns NULL if there is no /proc, or no memory. */
struct proc_load *proc_load_open(const struct peemu_info *info,
				 const struct peemu_cpu_info *cpus);
/* Accepts NULL. */
void proc_load_close(struct proc_load *load);

/* Sets the load of @row, which has just ended. It sets none for an older row. */
void proc_load_row(struct proc_load *load, const struct row *row,
		   struct conditions *sum);
/* Takes the last reading. */
void proc_load_stop(struct proc_load *load);
/* Sets the load from the first reading to the last, of @cpu or ROW_ALL_CPUS. */
void proc_load_total(const struct proc_load *load, int cpu,
		     struct conditions *sum);

#endif /* PEEMU_LOAD_H */
