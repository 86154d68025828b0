/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_THREAD_UNPACK_H
#define REPORT_THREAD_UNPACK_H

#include "report/reader/report.h"

/* The record has report->info.nr_values values. Anything but 0 ends the pass. */
typedef int thread_fn(void *context, const struct peemu_thread_counts *record);

/* Each thread's last whole record, by its ID. All zeros to start with. */
struct thread_unpacker {
	struct map known;
};

/* Gives the records of a REC_THREADS part, or returns -EBADMSG. */
int unpack_threads(const struct report *report,
		   struct thread_unpacker *unpacker, const struct part *part,
		   thread_fn *fn, void *context);
void thread_unpacker_free(struct thread_unpacker *unpacker);

#endif /* REPORT_THREAD_UNPACK_H */
