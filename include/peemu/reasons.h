/* SPDX-License-Identifier: GPL-2.0 */
/* The words for a missing value, the same in /proc and in the tools. */
#ifndef PEEMU_REASONS_H
#define PEEMU_REASONS_H

#ifndef __KERNEL__
#include <stddef.h>
#endif
#include <uapi/peemuperf.h>

static inline const char *peemu_state_reason(unsigned int state)
{
	switch (state) {
	case PEEMU_STATE_COUNTING:
		return "counting";
	case PEEMU_STATE_OFF:
		return "evlist is off";
	case PEEMU_STATE_OFFLINE:
		return "the CPU is offline";
	case PEEMU_STATE_NO_EVENT:
		return "this core does not implement the event";
	case PEEMU_STATE_BUSY:
		return "perf or another tool holds the counter";
	case PEEMU_STATE_BORROWED:
		return "a tool has borrowed the counter";
	case PEEMU_STATE_DEAD:
		return "the counter fails on known work; run peemu doctor";
	case PEEMU_STATE_NO_PMU:
		return "the CPU has no PMU";
	case PEEMU_STATE_NO_DRIVER:
		return "no PMU driver, and no direct access (evdirect)";
	case PEEMU_STATE_WAITING:
		return "the PMU node waits for its driver";
	case PEEMU_STATE_CYCLES_ONCE:
		return "this kernel counts cycles on one counter only";
	default:
		return "the kernel refused the counter";
	}
}

/* Why the DDR's values are absent, by its PEEMU_DDR_* @flags; or NULL. */
static inline const char *peemu_ddr_reason(unsigned int flags)
{
	if (flags & PEEMU_DDR_DEAD)
		return "the counter misses known traffic; run peemu doctor";
	if (flags & PEEMU_DDR_BORROWED)
		return "another tool has borrowed the DDR's counters for other events";
	return NULL;
}

static inline const char *peemu_driver_reason(unsigned int driver)
{
	switch (driver) {
	case PEEMU_DRIVER_PRESENT:
		return "perf drives the PMU";
	case PEEMU_DRIVER_NO_OPTION:
		return "the kernel lacks CONFIG_HW_PERF_EVENTS";
	case PEEMU_DRIVER_NO_NODE:
		return "the device tree has no pmu node";
	case PEEMU_DRIVER_NO_MATCH:
		return "the kernel has no driver for the pmu node";
	case PEEMU_DRIVER_NOT_BOUND:
		return "the pmu node's driver has not bound";
	default:
		return "the pmu node does not cover this CPU";
	}
}

#endif /* PEEMU_REASONS_H */
