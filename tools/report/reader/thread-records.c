// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/reader/merge.h"
#include "report/reader/phases.h"
#include "report/reader/thread-records.h"

/* From this period on, the module samples with delayed work, unless a trigger is set. */
#define DELAYED_WORK_NS (100 * NSEC_PER_MSEC)

/* A CPU's latest record, to which those that continue it are added. */
struct open_record {
	uint64_t limit; /* it may grow up to this time; 0 if there is none */
	union rec_thread room;
};

struct record_pass {
	struct report *report;
	struct thread_unpacker unpacker;
	thread_fn *fn;
	void *context;
	struct open_record *open; /* of each CPU */
};

bool report_knows_threads(const struct report *report)
{
	return report->has_threads ||
	       (report->has_samples && report->info.nr_values &&
		(report->info.period_ns < DELAYED_WORK_NS ||
		 report->info.trigger[0]));
}

const char *threads_estimate_note(const struct report *report)
{
	if (!report->has_threads)
		return "estimates: each period is charged to the thread that its sample "
		       "found, and each thread is shown as a process";
	if (report->threads_sampled && !report_has_board(report))
		return "estimates: the command's threads were counted together, so each one's events "
		       "are a share by its time; the sums are exact";
	if (report->threads_sampled)
		return "estimates: context switches could not be followed, so counts are "
		       "charged to the thread that a timer found running";
	return NULL;
}

static int on_part(void *context, const struct part *part)
{
	struct record_pass *pass = context;

	return unpack_threads(pass->report, &pass->unpacker, part, pass->fn,
			      pass->context);
}

/* The first edge of the cut, or the first mark, that comes after @time. */
static uint64_t next_edge(const struct report *report, uint64_t time)
{
	uint64_t from, to;

	phase_edges(report, report->nr_marks,
		    phase_at(report, report->nr_marks, time), &from, &to);
	if (time < from)
		return from;
	return time < to ? to : UINT64_MAX;
}

static bool continues(const struct open_record *open,
		      const struct peemu_thread_counts *record)
{
	const struct peemu_thread_counts *sum = &open->room.counts;

	return record->header.time_ns < open->limit &&
	       record->begin_ns == sum->header.time_ns &&
	       record->id == sum->id && record->start_ns == sum->start_ns &&
	       record->flags == sum->flags && record->absent == sum->absent &&
	       !record->switches &&
	       !memcmp(record->comm, sum->comm, sizeof(sum->comm)) &&
	       !memcmp(record->process, sum->process, sizeof(sum->process));
}

static int close_record(struct record_pass *pass, struct open_record *open)
{
	if (!open->limit)
		return 0;
	open->limit = 0;
	return pass->fn(pass->context, &open->room.counts);
}

static void extend(struct peemu_thread_counts *sum,
		   const struct peemu_thread_counts *record,
		   unsigned int nr_values)
{
	sum->header.time_ns = record->header.time_ns;
	sum->run_ns += record->run_ns;
	for (unsigned int i = 0; i < nr_values; i++)
		sum->value[i] += record->value[i];
}

/* Most periods have no switch. Joining their records saves the caller time. */
static int on_merged(void *context, const struct peemu_thread_counts *record,
		     const struct interval *interval)
{
	struct record_pass *pass = context;
	struct open_record *open = &pass->open[record->cpu];
	unsigned int nr_values = pass->report->info.nr_values;
	int ret = 0;

	if (continues(open, record)) {
		extend(&open->room.counts, record, nr_values);
	} else {
		ret = close_record(pass, open);
		memcpy(&open->room, record, sizeof(*record) + 8 * nr_values);
		open->limit = next_edge(pass->report, record->begin_ns);
	}
	/* An offline CPU's record would keep all later phases in memory. */
	if (!ret && interval && interval->sample->flags & PEEMU_SAMPLE_LAST)
		ret = close_record(pass, open);
	return ret;
}

static int on_period(void *context, const struct peemu_thread_counts *record,
		     const struct interval *interval __maybe_unused)
{
	struct record_pass *pass = context;

	return pass->fn(pass->context, record);
}

static int give_merged(struct record_pass *pass, bool join)
{
	const struct merge_ops ops = { .record = join ? on_merged : on_period };
	unsigned int nr_cpus = pass->report->info.nr_cpus;
	int ret;

	pass->open = zalloc(nr_cpus, sizeof(*pass->open));
	ret = report_merge(pass->report, &ops, pass);
	for (unsigned int i = 0; !ret && i < nr_cpus; i++)
		ret = close_record(pass, &pass->open[i]);
	free(pass->open);
	return ret;
}

static int give_records(struct report *report, bool join, thread_fn *fn,
			void *context)
{
	struct record_pass pass = { report, .fn = fn, .context = context };
	int ret = 0;

	/* With no locations, no sample stands for a record. */
	if (report->has_threads && !report->has_locations)
		ret = report_parts(report, REC_THREADS, REC_THREADS, on_part,
				   &pass);
	else if (report_knows_threads(report))
		ret = give_merged(&pass, join);
	thread_unpacker_free(&pass.unpacker);
	return ret;
}

int report_thread_records(struct report *report, thread_fn *fn, void *context)
{
	return give_records(report, true, fn, context);
}

int report_thread_periods(struct report *report, thread_fn *fn, void *context)
{
	return give_records(report, false, fn, context);
}
