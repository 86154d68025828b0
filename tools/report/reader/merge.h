/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins each sample with its thread records and its stack, which the file keeps in
 * other parts. They wait here only until a sync point covers their period.
 */
#ifndef REPORT_MERGE_H
#define REPORT_MERGE_H

#include "report/reader/sample-records.h"
#include "report/reader/thread-unpack.h"

/**
 * struct interval - what a CPU or the DDR did from one sample to the next
 * @sample: the one at its end
 * @location: that sample's, or NULL
 * @stack: that sample's, or NULL if it has none or that is not known
 * @own: the sum of the records of that sample's thread, or NULL if it has none
 * @start: the time of the sample before
 * @rise: of each value
 */
struct interval {
	const struct peemu_sample *sample;
	const struct peemu_location *location;
	const struct peemu_stack *stack;
	const struct peemu_thread_counts *own;
	uint64_t start;
	uint64_t rise[PEEMU_MAX_VALUES];
};

/* Whether samples are missing, so that the last one says little of the rest. */
static inline bool interval_has_gap(const struct interval *interval)
{
	return interval->sample->header.lost ||
	       interval->sample->flags & PEEMU_SAMPLE_GAP;
}

/* Whether its sample found anything but the idle task's own loop. */
static inline bool interval_is_busy(const struct interval *interval)
{
	return interval->sample->pid || in_interrupt(interval->location);
}

/**
 * struct merge_ops - what a pass wants. A callback may be NULL.
 * @record: gets each thread record, also those that a sample stands for. The
 *	interval is the one that it is part of, with no @own yet, or else NULL.
 * @period: gets the @nr CPUs' intervals that end in one period, after their
 *	records, and the DDR's or NULL. The periods come in order.
 * @stacks: the intervals need their stacks
 */
struct merge_ops {
	int (*record)(void *context, const struct peemu_thread_counts *record,
		      const struct interval *interval);
	int (*period)(void *context, const struct interval *const *cpus,
		      unsigned int nr, const struct interval *ddr);
	bool stacks;
};

/* A pass over the whole file, whatever the cut. Returns as those of report.h do. */
int report_merge(struct report *report, const struct merge_ops *ops,
		 void *context);

#endif /* REPORT_MERGE_H */
