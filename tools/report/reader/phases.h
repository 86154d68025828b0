/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the phases of the cut. @nr_marks is the report's, or 0 to take the whole cut
 * as one phase.
 */
#ifndef REPORT_PHASES_H
#define REPORT_PHASES_H

#include "report/reader/report.h"

static inline size_t phase_at(const struct report *report, size_t nr_marks,
			      uint64_t time)
{
	return count_up_to(report->marks, nr_marks, sizeof(struct mark), time);
}

static inline void phase_edges(const struct report *report, size_t nr_marks,
			       size_t phase, uint64_t *from, uint64_t *to)
{
	*from = phase ? report->marks[phase - 1].time : report->from;
	*to = phase < nr_marks ? report->marks[phase].time : report->to;
}

/* Finds the phases that a stretch of time reaches into, or returns false. */
static inline bool find_phases(const struct report *report, size_t nr_marks,
			       uint64_t start, uint64_t end, size_t *first,
			       size_t *last)
{
	/* A coarse clock can give a record no length. */
	end = MIN(MAX(end, start + 1), report->to);
	start = MAX(start, report->from);
	if (start >= end)
		return false;
	*first = phase_at(report, nr_marks, start);
	*last = phase_at(report, nr_marks, end - 1);
	return true;
}

#endif /* REPORT_PHASES_H */
