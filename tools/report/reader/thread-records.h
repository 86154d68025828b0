/* SPDX-License-Identifier: GPL-2.0 */
/* Reads what each thread counted, record by record. */
#ifndef REPORT_THREAD_RECORDS_H
#define REPORT_THREAD_RECORDS_H

#include "report/reader/thread-unpack.h"

#define WORKER_TOOK_SAMPLES \
	"with a period of 100 ms or more, a kernel worker takes the samples, so they do not show who ran; use a shorter evdelay, or peemu record"

/* Whether the recording has thread records, or samples that can stand in. */
bool report_knows_threads(const struct report *report);
/* Why all of its counts by thread are estimates, or NULL if they are not. */
const char *threads_estimate_note(const struct report *report);

/*
 * A pass over the thread records, also those that a sample with no switch stands
 * for. Some may lie outside the cut. If the recording has none, each CPU's sample
 * gives one, with the flag PEEMU_THREAD_SAMPLED. A record may cover many periods, but
 * then no mark and no edge of the cut falls inside it.
 */
int report_thread_records(struct report *report, thread_fn *fn, void *context);
/* The same, but slower: no record covers more than one period. */
int report_thread_periods(struct report *report, thread_fn *fn, void *context);

#endif /* REPORT_THREAD_RECORDS_H */
