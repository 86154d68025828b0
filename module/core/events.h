/* SPDX-License-Identifier: GPL-2.0 */
/* What a list of events means on the cores of this board. */
#ifndef PEEMU_MODULE_EVENTS_H
#define PEEMU_MODULE_EVENTS_H

#include <linux/cpumask.h>

#include "pmu/pmu.h"
#include "text.h"

/* A sampler's values. The first is cycles, which has no event or code. */
struct peemu_values {
	unsigned int count;
	bool off;
	char name[PEEMU_MAX_VALUES][PEEMU_NAME_LEN];
	/* A name, which each core resolves, or NULL for the raw @code. */
	const char *event[PEEMU_MAX_VALUES];
	u16 code[PEEMU_MAX_VALUES];
	u8 mode[PEEMU_MAX_VALUES]; /* enum peemu_event_mode */
	/* The value of each entry of the list, which may name cycles too. */
	unsigned int nr_entries;
	u8 entry[PEEMU_MAX_VALUES];
};

/* Unless it may @rotate, the list must fit beside @spare counters that are kept free. */
int peemu_values_parse(struct peemu_values *values, const char *text,
		       const struct cpumask *cpus, unsigned int spare,
		       bool rotate, struct peemu_error *error);

/* The value that @word means, by any of its names or its code, or -1. */
int peemu_values_find(const struct peemu_values *values, const char *word);

/* The code of a value for peemu_pmu_get(), or -1 if it is known to have none. */
int peemu_values_code(const struct peemu_values *values, unsigned int value,
		      const struct peemu_pmu *pmu);

/* Whether both lists count the same events, in the same order. */
bool peemu_values_equal(const struct peemu_values *a,
			const struct peemu_values *b);

/* Checks @pmu's event counters, with events that any work must move. */
int peemu_events_prove(struct peemu_pmu *pmu);

#endif /* PEEMU_MODULE_EVENTS_H */
