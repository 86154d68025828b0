/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways to a PMU, and the choice between them. */
#ifndef PEEMU_PMU_BACKEND_H
#define PEEMU_PMU_BACKEND_H

#include <peemu/regs.h>

#include "pmu/pmu.h"

/* The event type for @code. With @filter alone, it would count both modes. */
static inline u32 peemu_event_type(u32 filter, u32 code)
{
	if (code & PEEMU_CODE_USER)
		filter = (filter & ~PEEMU_TYPE_EL2) | PEEMU_TYPE_NO_KERNEL;
	if (code & PEEMU_CODE_KERNEL)
		filter |= PEEMU_TYPE_NO_USER;
	return filter | (u16)code;
}

extern const struct peemu_backend_ops peemu_perf_ops, peemu_direct_ops;

/* 0 if perf drives this PMU, which then gets its name; -ENOENT if not. */
int peemu_perf_probe(struct peemu_pmu *pmu);

/* Has peemu_perf_ops read @event as @counter. */
void peemu_perf_attach(struct peemu_counter *counter, struct perf_event *event);

/* Why perf would have no driver for a CPU. */
enum peemu_driver peemu_missing_driver(void);

/* For idle that powers the core down. On the PMU's CPU, interrupts off. */
void peemu_direct_sleep(struct peemu_pmu *pmu);
void peemu_direct_wake(struct peemu_pmu *pmu);

#endif /* PEEMU_PMU_BACKEND_H */
