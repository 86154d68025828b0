// SPDX-License-Identifier: GPL-2.0
#include "report/reader/merge.h"
#include "report/reader/thread-records.h"

/* From this period on, the module samples with delayed work, unless a trigger is set. */
#define DELAYED_WORK_NS (100 * NSEC_PER_MSEC)

struct record_pass {
	struct report *report;
	struct thread_unpacker unpacker;
	thread_fn *fn;
	void *context;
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

static int on_merged(void *context, const struct peemu_thread_counts *record,
		     const struct interval *interval __maybe_unused)
{
	struct record_pass *pass = context;

	return pass->fn(pass->context, record);
}

int report_thread_records(struct report *report, thread_fn *fn, void *context)
{
	static const struct merge_ops ops = { .record = on_merged };
	struct record_pass pass = { report, .fn = fn, .context = context };
	int ret = 0;

	/* With no locations, no sample stands for a record. */
	if (report->has_threads && !report->has_locations)
		ret = report_parts(report, REC_THREADS, REC_THREADS, on_part,
				   &pass);
	else if (report_knows_threads(report))
		ret = report_merge(report, &ops, &pass);
	thread_unpacker_free(&pass.unpacker);
	return ret;
}
