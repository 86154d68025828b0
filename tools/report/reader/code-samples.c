// SPDX-License-Identifier: GPL-2.0
#include "report/reader/frames.h"
#include "report/reader/shares.h"

struct code_pass {
	struct report *report;
	code_sample_fn *fn;
	void *context;
};

static uint64_t hash_path(const struct frames *frames)
{
	uint64_t hash = 0;

	for (unsigned int i = 0; i < frames->nr; i++)
		hash = hash_pointer(hash, frames->all[i].function);
	return hash;
}

static int on_share(void *context, const struct share *share)
{
	const struct interval *interval = share->interval;
	struct code_pass *pass = context;
	struct frames frames = frames_find(pass->report, interval,
					   report_unwinds(pass->report));
	double square[MAX_MEASURES];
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
		.path = hash_path(&frames),
		.absent = share->absent,
		.weight = share->weight,
		.square = square,
	};
	unsigned int last = samples_measure(pass->report);

	/* What no sample caught is known exactly, so it adds no error. */
	for (unsigned int i = 0; i <= last; i++)
		square[i] = interval ? (double)share->weight[i] *
					       share->weight[i] :
				       0;
	return pass->fn(pass->context, &sample);
}

static int give_samples(struct report *report, bool every, code_sample_fn *fn,
			void *context)
{
	struct code_pass pass = { report, fn, context };

	if (!report->has_locations)
		return 0;
	return report_shares(report, every, on_share, &pass);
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
