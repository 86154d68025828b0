// SPDX-License-Identifier: GPL-2.0
#include "report/reader/frames.h"
#include "report/reader/shares.h"

struct code_pass {
	const struct report *report;
	struct frame_finder *finder;
	code_sample_fn *fn;
	void *context;
};

static int on_share(void *context, const struct share *share)
{
	const struct interval *interval = share->interval;
	struct code_pass *pass = context;
	struct frames frames = frames_find(pass->finder, interval,
					   report_unwinds(pass->report));
	const struct code_sample sample = {
		.time = interval ? interval->sample->header.time_ns :
				   pass->report->end,
		.cpu = interval ? interval->sample->cpu : 0,
		.flags = interval && interval->location ?
				 interval->location->flags :
				 0,
		.phase = share->phase,
		.thread = share->thread,
		.pid = share->pid,
		.shown = share->shown,
		.frames = frames.all,
		.nr_frames = frames.nr,
		.absent = share->absent,
		.weight = share->weight,
	};

	return pass->fn(pass->context, &sample);
}

static int give_samples(struct report *report, bool every, code_sample_fn *fn,
			void *context)
{
	struct code_pass pass = { report, .fn = fn, .context = context };
	int ret;

	if (!report->has_locations)
		return 0;
	pass.finder = frame_finder_new(report->symbols);
	ret = report_shares(report, every, on_share, &pass);
	frame_finder_free(pass.finder);
	return ret;
}

int report_code_samples(struct report *report, code_sample_fn *fn,
			void *context)
{
	return give_samples(report, false, fn, context);
}

int report_every_code_sample(struct report *report, code_sample_fn *fn,
			     void *context)
{
	return give_samples(report, true, fn, context);
}
