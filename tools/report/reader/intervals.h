/* SPDX-License-Identifier: GPL-2.0 */
/* The cycles and instructions between the events of an imported trace. */
#ifndef REPORT_INTERVALS_H
#define REPORT_INTERVALS_H

#include "report/reader/report.h"

/* It may reach beyond the cut. Those of one thread come in order of time. */
struct trace_interval {
	const struct thread *thread;
	uint64_t start, end;
	uint64_t instructions;
	bool paused; /* no decoded code ran */
};

typedef int interval_fn(void *context, const struct trace_interval *interval);

/* A pass over the streams that count both cycles and instructions. */
int report_intervals(struct report *report, interval_fn *fn, void *context);

#endif /* REPORT_INTERVALS_H */
