// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/reader/frames.h"
#include "report/reader/trigger.h"

#define FOUND 1

struct trigger_search {
	struct report *report;
	bool names;
	struct trigger *trigger;
};

static void name_trigger(struct report *report, const struct interval *interval,
			 struct trigger *trigger)
{
	struct frames frames = frames_find(report, interval, true);
	size_t size = frames.nr * sizeof(*frames.all);

	trigger->frames = memcpy(pool_zalloc(&report->pool, size), frames.all,
				 size);
	trigger->nr_frames = frames.nr;
	trigger->function = frames.all->function;
	if (interval->stack && interval->stack->head.culprit)
		trigger->function =
			symbols_find(report->symbols,
				     symbols_kernel(report->symbols),
				     interval->stack->head.culprit,
				     trigger->time);
}

static int check(struct trigger_search *search, const struct interval *interval)
{
	if (!interval || !(interval->sample->flags & PEEMU_SAMPLE_TRIGGER))
		return 0;
	*search->trigger = (struct trigger){
		.start = interval->start,
		.time = interval->sample->header.time_ns,
		.cpu = interval->sample->cpu,
		.interrupt = in_interrupt(interval->location),
	};
	if (search->names && interval->location && interval->location->pc)
		name_trigger(search->report, interval, search->trigger);
	return FOUND;
}

static int on_period(void *context, const struct interval *const *cpus,
		     unsigned int nr, const struct interval *ddr)
{
	int ret = check(context, ddr);

	while (!ret && nr--)
		ret = check(context, *cpus++);
	return ret;
}

int report_trigger(struct report *report, bool names, struct trigger *trigger)
{
	const struct merge_ops ops = { .period = on_period, .stacks = names };
	struct trigger_search search = { report, names, trigger };
	int ret = 0;

	*trigger = (struct trigger){};
	if (report->has_trigger && (report->has_locations || !names))
		ret = report_merge(report, &ops, &search);
	return ret == FOUND ? 0 : ret;
}
