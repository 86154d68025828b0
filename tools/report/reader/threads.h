/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sums the thread records over the cut, or over each phase. Where an edge splits
 * a record, each side gets its share by time, which is an estimate.
 */
#ifndef REPORT_THREADS_H
#define REPORT_THREADS_H

#include "common/rows/threads.h"
#include "report/reader/phases.h"
#include "report/reader/thread-records.h"

/* Among a row's PEEMU_THREAD_* flags: it has a share of a split record. */
#define THREAD_SPLIT 0x8000
#define THREAD_ESTIMATE (THREAD_SPLIT | PEEMU_THREAD_SAMPLED)

/*
 * Whether a row with @flags has only an estimate of its time, and no switches.
 * If only the targets were counted, PEEMU_THREAD_SAMPLED is about the events alone.
 */
static inline bool time_is_sampled(const struct report *report, uint32_t flags)
{
	return flags & PEEMU_THREAD_SAMPLED && report_has_board(report);
}

/* What is summed for a command: these two, then the events. */
enum {
	COMMAND_RUN_NS,
	COMMAND_SWITCHES,
	COMMAND_EVENTS,
};

/* The records with PEEMU_THREAD_TARGET. */
struct command_sum {
	uint32_t flags, absent; /* as in a record */
	bool lost; /* perf dropped switches, so the time is unknown too */
	struct turns *turns; /* in the report's pool, if values rotate */
	struct command_count {
		uint64_t total;
		uint64_t least,
			most; /* without the split records, and with all of them */
	} count[COMMAND_EVENTS + PEEMU_MAX_VALUES];
};

/* The names are those that the threads had last in this interval. */
struct thread_sums {
	size_t phase; /* as for report_phase_name(), or 0 */
	struct thread_table threads, processes;
	struct command_sum command;
};

/* @sums lasts only for the call. */
typedef int thread_sums_fn(void *context, struct thread_sums *sums);

/*
 * Calls @fn once for the cut, or with @by_phase for each phase in order. Returns
 * as the passes of report.h do.
 */
int report_threads(struct report *report, bool by_phase, thread_sums_fn *fn,
		   void *context);

/* The part of @record that lies in @phase, or NULL. It may be made in @room. */
const struct peemu_thread_counts *
record_in_phase(const struct report *report, size_t nr_marks, size_t phase,
		const struct peemu_thread_counts *record,
		union rec_thread *room);
/* Says that the recording is past MAX_THREAD_ROWS. Returns -ECANCELED. */
int refuse_threads(const struct report *report);

#endif /* REPORT_THREADS_H */
