/* SPDX-License-Identifier: GPL-2.0 */
/*
 * DDR controllers that have a PMU driver in the kernel. uncore-plan.c knows what
 * each SoC counts, and chooses its counters. uncore.c runs them through perf.
 */
#ifndef PEEMU_DDR_UNCORE_H
#define PEEMU_DDR_UNCORE_H

#include "ddr/driver.h"

#define UNCORE_MAX_COUNTERS 10

enum uncore_model {
	/* Any other user of the PMU resets or freezes our counters. */
	MMDC,
	/* It clears a counter after each read, and loses what came between. */
	IMX8,
	/* The same, but it counts bytes, through one filter of bus masters. */
	IMX8MP,
	/* It clears its counters too, and has no event for writes. */
	IMX9,
	/* It counts reads and writes together. Any other user resets or stops it. */
	MESON,
	/* On PREEMPT_RT its read can sleep, on a lock that its timer holds. */
	ROCKCHIP,
	K3,
};

/**
 * struct uncore_kind - how to count on one SoC's PMUs
 * @pmu: the PMUs' name, less the number
 * @machine: the root's compatible, or empty for any. The first match wins.
 * @driver: enum uncore_model
 * @bytes: per count, or 0 if unknown. All but 1 assume the width of the bus.
 * @counters: for events
 * @wrap_ms: the drivers extend their counters from an interrupt, which a stalled
 *	CPU does not take. After this long, a counter may have wrapped or stopped.
 * @codes: the events that take one counter each
 */
struct uncore_kind {
	char pmu[13];
	char machine[11];
	u8 driver;
	u8 bytes;
	u8 counters;
	u16 wrap_ms;
	struct peemu_ddr_codes codes;
};

/* It ends with an empty name. */
extern const struct uncore_kind peemu_uncore_kinds[];

/**
 * struct uncore_plan - the counters of each controller
 * @nr: how many there are
 * @counter: each of them
 * @counter.config: its event
 * @counter.weight: what one count adds to a value
 * @counter.values: the values that it adds to, as a mask
 * @counter.filtered: whether it counts through the filter
 * @filter: the filter's config1 during each group's turn, or [0] with no groups
 */
struct uncore_plan {
	unsigned int nr;
	struct uncore_use {
		u16 config;
		s8 weight;
		u8 values;
		bool filtered;
	} counter[UNCORE_MAX_COUNTERS];
	u32 filter[PEEMU_DDR_MAX_EVENTS + 1];
};

/* Fills in @plan, which starts as zeros, and describes the values in @ddr. */
int peemu_uncore_plan(struct uncore_plan *plan, struct peemu_ddr *ddr,
		      const struct uncore_kind *kind,
		      struct peemu_error *error);

#endif /* PEEMU_DDR_UNCORE_H */
