/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tracker says which thread each count of one sampler belongs to. It reads the
 * sampler's counters at each context switch and at each sample, and charges
 * the difference to the thread that ran.
 *
 *	tracker.c  creates a tracker, and follows the scheduler's tracepoints
 *	account.c  charges one CPU's counts to threads, and writes their records
 *	targets.c  knows which threads the tool has asked for, and their children
 *	totals.c   keeps running totals for threads that read their own counts
 *	probes.c   attaches to tracepoints
 *
 * The rest of this folder says which code a sample found:
 *
 *	stack.c    saves its stack, with user.h and block.h
 *	culprit.c  finds the code that fired the trigger
 */
#ifndef PEEMU_TRACKER_H
#define PEEMU_TRACKER_H

#include <linux/irq_work.h>

#include "stream/stream.h"
#include "task/targets.h"
#include "task/totals.h"

struct peemu_account;

struct peemu_tracker {
	struct peemu_targets *targets;
	struct peemu_thread_totals
		*totals; /* NULL unless threads read their own */
	struct pid_namespace *pid_ns; /* the tool's, in which it sees the IDs */
	bool sampled; /* there are no probes, so the samples must serve */
	struct peemu_wakeup *wakeup;
	/* A probe holds the runqueue's lock, so it wakes the tool through this. */
	struct irq_work irq_work;
	struct peemu_account *account[]; /* by CPU; NULL if it is not sampled */
};

/*
 * Creating and destroying take the hotplug lock, so they must not be called
 * under peemu_lock(). @flags are PEEMU_CONFIG_*. @targets must outlive the
 * tracker. Returns NULL if memory is short.
 */
struct peemu_tracker *peemu_tracker_create(struct peemu_targets *targets,
					   u32 flags);
/* After the streams have stopped, and before they are destroyed. */
void peemu_tracker_destroy(struct peemu_tracker *tracker);

/*
 * Before the stream @samples starts: has its counts charged to threads, in
 * records for the stream @threads. With @switches, each switch gets a record too.
 */
bool peemu_tracker_attach(struct peemu_tracker *tracker,
			  struct peemu_stream *samples,
			  struct peemu_stream *threads,
			  struct peemu_stream *switches);

/* After the streams have ended with @period: writes the counts that still wait. */
void peemu_tracker_finish(struct peemu_tracker *tracker, u64 period);

/* The calling thread's totals, which start at its first call. */
int peemu_tracker_read_own(struct peemu_tracker *tracker,
			   struct peemu_own_counts *counts);

#endif /* PEEMU_TRACKER_H */
