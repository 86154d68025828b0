/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A quick way for a thread to read perf events of its own. read(2) on them takes
 * over 2,000 instructions, and ARMv7 cannot give a program safe access to the
 * registers. The events stay perf's, and read(2) gives the same totals.
 */
#ifndef PEEMU_PMU_BOUND_H
#define PEEMU_PMU_BOUND_H

#include <linux/err.h>
#include <uapi/peemuperf.h>

struct peemu_bound;

#ifdef CONFIG_PERF_EVENTS
/* For the calling thread, under peemu_lock(). Returns an ERR_PTR() if it fails. */
struct peemu_bound *peemu_bound_create(const struct peemu_perf_fds *fds);
void peemu_bound_destroy(struct peemu_bound *bound);
int peemu_bound_read(struct peemu_bound *bound, void __user *to);
#else
#define peemu_bound_create(fds) ERR_PTR(-ENODEV)
#define peemu_bound_destroy(bound) ((void)0)
#define peemu_bound_read(bound, to) (-ENODEV)
#endif

#endif /* PEEMU_PMU_BOUND_H */
