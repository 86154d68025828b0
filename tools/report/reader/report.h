/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader: it opens a recording, for every view and format.
 *
 *	parts.c    reads the file's parts, and checks their sums
 *	report.c   makes the first pass, which loads all that is small
 *	streams.c  keeps the descriptions of the call streams, and their clock
 *	cut.c      finds the times that --from and --to mean
 *	replay.c   replays the calls into the tree of profile.c; see replay.h
 *	samples.c  turns the samples into rows, with unpack.c and piece.c
 *	load.c     finds how busy the CPUs were in each row
 *	merge.c    joins each sample with its thread records and its stack
 *	threads.c  sums each thread's counts, which thread-records.c reads
 *	sampled.c  builds a tree from the samples of code; see code-samples.h
 *	trigger.c  finds the sample that fired a capture's trigger
 *	schedule.c follows the switches of each CPU
 *
 * Rows and slices are not kept. Each user makes a pass over the file for them,
 * and gets those inside the cut. A pass returns 0, what its callback returned,
 * or -ECANCELED after it has printed a message.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stddef.h>

#include "common/rows/ceiling.h"
#include "common/rows/conditions.h"
#include "common/rows/scope.h"
#include "report/util/options.h"
#include "report/util/order.h"
#include "report/reader/outcome.h"
#include "report/reader/parts.h"
#include "report/reader/piece.h"
#include "report/reader/profile.h"

struct meta {
	const char *key, *value;
};

struct mark {
	uint64_t time;
	const char *label;
};

struct named_total {
	const char *name;
	uint64_t value;
};

struct warning {
	const char *text;
	bool calls_only; /* it has no bearing on samples */
};

/*
 * Times are in @clock's unit: nanoseconds of CLOCK_MONOTONIC, or an imported
 * trace's cycles or instructions.
 */
struct report {
	const char *path;
	const struct report_options *options;

	enum rec_clock_kind clock; /* never REC_CLOCK_TICKS */
	uint64_t hz; /* of @clock, or 0 if unknown */
	uint64_t zero; /* time_s counts from here */
	uint64_t from, to; /* the cut, or 0 and UINT64_MAX */
	uint64_t start, end; /* the part of the recording inside the cut */
	/* The part of that from the first sample or call to the last. */
	uint64_t measured;
	bool complete; /* closed by its writer, undamaged, and with nothing lost */
	bool unreliable; /* its writer says that its counts may be wrong */
	uint64_t lost_marks;
	struct outcome outcome;

	bool has_samples, has_trace_tables;
	bool has_period; /* a sample follows the first reading of its stream */
	bool has_locations; /* samples have a program counter */
	bool has_stacks; /* not only the trigger's has a stack */
	bool has_trigger; /* a sample fired it */
	bool jittered; /* they keep no step with periodic work */
	bool has_threads; /* it has thread records */
	bool has_target; /* some of them are the command's */
	bool threads_sampled; /* some are estimates, made with no tracepoints */
	bool has_switches; /* of the CPUs, as from peemu record --switches */
	struct peemu_info info; /* all zeros without a REC_SAMPLER */
	struct peemu_cpu_info *cpus; /* info.nr_cpus, as at the start */
	struct ceiling ceiling;
	struct rotation rotation, ddr_rotation;
	struct readings readings; /* of the sensors, also outside the cut */
	struct readings pmus; /* the same of the other PMUs' events */

	struct meta *metas;
	size_t nr_metas;
	struct mark *marks; /* inside the cut, in order of time */
	size_t nr_marks;
	const char *mark_before; /* the last one before the cut, or NULL */
	bool lost_first_marks; /* there may have been more before the first */
	struct named_total *totals; /* of a whole imported trace */
	size_t nr_totals;
	struct warning *warnings;
	size_t nr_warnings;

	struct symbols *symbols;
	struct profile profile; /* of calls and regions */
	/* Its measures and its rank are set, but its tree waits for report_functions(). */
	struct profile sampled;
	bool shows_samples; /* the views of functions use @sampled */
	/* The output is a summary: it needs no callers, and no warnings about functions. */
	bool brief;

	struct obstack pool; /* for any memory that may last until the close */

	/* The rest is for the reader alone. */
	struct map texts;
	struct parts parts;
	struct streams *streams;
	struct accounts *accounts;
	struct frame_finder *finder;
	struct sites *sites;
	struct sample_request *requests; /* that wait for a pass */
	uint64_t calls_limit; /* calls from this offset on follow damage */
};

/* Returns NULL after a message. "-" is standard input. @options is kept. */
struct report *report_open(const char *path,
			   const struct report_options *options);
void report_close(struct report *report);

static inline bool report_unwinds(const struct report *report)
{
	return report->has_stacks && !report->brief;
}

/* The tree that the views of functions show, or NULL after a message. */
const struct profile *report_functions(struct report *report);

#define EVEN_SAMPLES \
	"the samples are evenly spaced, so work that repeats in step with them can be misread; peemu record avoids that, unless it has --no-jitter"

/* As map_intern_name(), with a copy that lasts as long as @report. */
const char *report_text(struct report *report, const char *text);
/* The value of a REC_META key, or NULL. */
const char *report_meta(const struct report *report, const char *key);
/* "ns", "cycles" or "instructions". */
const char *clock_unit(enum rec_clock_kind clock);
/* Adds to the warnings, unless it is there already. The command prints them. */
__printf(3, 4) void report_warn(struct report *report, bool calls_only,
				const char *format, ...);

/* Says that the recording has more than @limit of @what. Returns -ECANCELED. */
int report_refuse(const struct report *report, unsigned int limit,
		  const char *what, const char *remedy);

/* Says that the samples after the last sync point are wrong. Returns -ECANCELED. */
int report_bad_ending(const struct report *report);

static inline bool report_is_cut(const struct report *report)
{
	return report->from || report->to != UINT64_MAX;
}

/* Whether there are samples, and they count all that ran and not only a command. */
static inline bool report_has_board(const struct report *report)
{
	return report->has_samples &&
	       !counts_targets_only(&report->info, report->cpus);
}

/* Whether, when and why any CPU was throttled; see find_throttling(). */
static inline bool report_throttled(const struct report *report, uint64_t from,
				    uint64_t to, struct throttling *evidence)
{
	return find_throttling(&report->readings, ROW_ALL_CPUS, from, to,
			       evidence);
}

/* Whether the pieces of report_rows() have a load. */
static inline bool report_has_load(const struct report *report)
{
	return report->has_threads && report_has_board(report);
}

/* The marks divide the cut into nr_marks + 1 phases. This names one. */
static inline const char *report_phase_name(const struct report *report,
					    size_t phase)
{
	if (phase)
		return report->marks[phase - 1].label;
	if (report->mark_before)
		return report->mark_before;
	return report->lost_first_marks ? "[unknown]" : "[start]";
}

/*
 * A pass over the parts whose type is from @first to @last, whatever the cut.
 * If @fn returns -EBADMSG, it prints a message that names the part.
 */
int report_parts(struct report *report, unsigned int first, unsigned int last,
		 part_fn *fn, void *context);

/*
 * The rows, as far as they lie inside the cut: to @sum summed over CPUs, and to
 * @each per CPU. Either may be NULL. A row after a gap has PEEMU_SAMPLE_GAP.
 * @totals, unless it is NULL, gets the totals of the whole file.
 */
int report_rows(struct report *report, piece_fn *sum, piece_fn *each,
		void *context, struct totals *totals);

/*
 * The start or the end of a call or of a region. A thread's calls are balanced
 * and in order of time, and so are its regions. A region need not nest with the
 * calls, so give it a track of its own.
 */
struct slice {
	const struct thread *thread;
	const struct function *function; /* or the region */
	uint64_t time;
	bool begin; /* the next two are set at the end only */
	bool whole; /* both ends were seen, and are inside the cut */
	uint64_t length; /* as the function table counts it */
	/* At a call's start: room for the callback, for each stack. At first it holds NULL. */
	const void **saved;
};

typedef int slice_fn(void *context, const struct slice *slice);

int report_slices(struct report *report, slice_fn *fn, void *context);

/* What the innermost call of a thread's slices cost itself, or idle time if none. */
struct call_cost {
	const struct thread *thread;
	bool of_caller; /* it is that call's caller that is meant */
	uint64_t start, end;
	uint32_t absent;
	/* For each measure, and then the calls. The hooks' cost is negative. */
	double amount[MAX_MEASURES + 1];
};

typedef int call_cost_fn(void *context, const struct call_cost *cost);

/* As report_slices(), and gives @cost_fn the costs between them, unless it is NULL. */
int report_call_costs(struct report *report, slice_fn *fn,
		      call_cost_fn *cost_fn, void *context);

#endif /* REPORT_REPORT_H */
