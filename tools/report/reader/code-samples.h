/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pass over the samples that have a program counter. shares.c works out what
 * each one weighs, and frames.c finds its callers and their names.
 */
#ifndef REPORT_CODE_SAMPLES_H
#define REPORT_CODE_SAMPLES_H

#include "report/reader/report.h"

#define NOT_SAMPLED "[not sampled]"

/**
 * struct code_frame - one level of a sample's stack
 * @function: never NULL
 * @space: the kernel's or the process's; NULL if that is not known
 * @address: a caller's is inside its call. It is 0 for a label, such as [idle],
 *	[truncated], [interrupt] or [not sampled].
 */
struct code_frame {
	const struct function *function;
	const struct space *space;
	uint64_t address;
};

/**
 * struct code_sample - a place in the code, and what is charged to it
 * @time: when it was taken
 * @cpu: and where
 * @flags: PEEMU_LOCATION_*, which give the first frame's instruction set
 * @phase: as for report_phase_name() with --phases, or else 0
 * @thread: never NULL. It lasts as long as the report.
 * @pid: of the process that it counts for, also if it found an interrupt
 * @shown: it belongs to the work that the report shows
 * @frames: innermost first; there is at least one
 * @nr_frames: how many
 * @path: a hash of their functions. It finds a known stack in one step, where a walk
 *	down a tree would miss the CPU's cache at each level.
 * @absent: bit N says that @weight[N] is not known
 * @weight: for each measure of report->sampled. The last is the number of
 *	samples: 1, or 0 for the counts that no sample caught, which come last.
 * @square: what it adds to node_squares()
 */
struct code_sample {
	uint64_t time;
	unsigned int cpu;
	uint32_t flags;
	size_t phase;
	const struct thread *thread;
	uint32_t pid;
	bool shown;
	const struct code_frame *frames;
	unsigned int nr_frames;
	uint64_t path;
	uint32_t absent;
	const uint64_t *weight;
	const double *square;
};

/* @sample lasts only for the call. Anything but 0 ends the pass. */
typedef int code_sample_fn(void *context, const struct code_sample *sample);

/*
 * Gives the samples that lie inside the cut and belong to the work that is shown.
 * Those of one CPU are in order of time. Returns as the passes of report.h do.
 */
int report_code_samples(struct report *report, code_sample_fn *fn,
			void *context);
/* The same, also with those of other processes than the recorded command's. */
int report_every_code_sample(struct report *report, code_sample_fn *fn,
			     void *context);

/*
 * Asks for those that report_code_samples() gives. Unwinding is slow, so all requests
 * that wait are served in one pass: the next of report_sampled() or report_functions().
 */
void report_request_samples(struct report *report, code_sample_fn *fn,
			    void *context);
/* Serves the requests. Returns the profile of the samples, or NULL after a message. */
const struct profile *report_sampled(struct report *report);

/* Says that the samples have over MAX_PATHS stacks. Returns -ECANCELED. */
int refuse_stacks(const struct report *report);

/* Adds @sample to the node's self, or to its @total. */
void node_add_sample(struct node *node, bool total,
		     const struct code_sample *sample,
		     const struct profile *profile);

#endif /* REPORT_CODE_SAMPLES_H */
