// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <string.h>

#include "report/reader/streams.h"
#include "report/reader/timestamps.h"

/* They take 256 MB. A viewer gives up well before that many. */
#define MAX_TIMESTAMPS 16000000

struct loader {
	struct report *report;
	struct timestamps *all;
};

static void add_stamp(const struct loader *loader, struct source_times *source,
		      const struct rec_timestamp *stamp)
{
	const struct rec_timestamp *last = &source->last;

	if (!source->seen++) {
		source->first = *stamp;
	} else if (stamp->value < last->value || stamp->clock < last->clock) {
		source->falls = true;
	} else if (stamp->clock > last->clock) {
		/* Up to a tick more may have passed than the two values show. */
		double rate = (stamp->value - last->value + 1.0) /
			      (stamp->clock - last->clock);

		source->rate = source->rate ? fmin(source->rate, rate) : rate;
	}
	source->last = *stamp;

	if (source->falls ||
	    (source->nr &&
	     source->stamps[source->nr - 1].clock > loader->report->to))
		return;
	if (source->nr && stamp->clock < loader->report->from) {
		source->stamps[0] = *stamp;
		return;
	}
	array_add(source->stamps, source->nr, *stamp);
	loader->all->nr_kept++;
}

static int add_part(void *context, const struct part *part)
{
	const struct rec_trace_timestamps *head = part->data;
	const struct rec_timestamp *stamp = (const void *)(head + 1);
	const struct loader *loader = context;
	struct timestamps *all = loader->all;
	const struct call_stream *stream;

	if (part->size < sizeof(*head) ||
	    (part->size - sizeof(*head)) % sizeof(*stamp))
		return -EBADMSG;
	stream = map_get(&loader->report->streams->ids, head->stream, 0);
	if (!stream)
		return -EBADMSG;
	all->hz = head->hz;
	for (size_t n = (part->size - sizeof(*head)) / sizeof(*stamp); n--;)
		add_stamp(loader, &all->sources[stream->index], stamp++);
	if (all->nr_kept <= MAX_TIMESTAMPS)
		return 0;
	return report_refuse(loader->report, MAX_TIMESTAMPS, "timestamps",
			     "cut it with --from and --to");
}

/* The axis starts with the earliest source, whatever the cut. */
static void find_start(struct timestamps *all)
{
	const struct source_times *end = all->sources + all->nr_sources,
				  *source;
	double lead = 0;

	all->base = UINT64_MAX;
	for (source = all->sources; source < end; source++) {
		if (!source_is_usable(source))
			continue;
		all->nr_usable++;
		all->base = MIN(all->base, source->first.value);
	}
	for (source = all->sources; source < end; source++) {
		double before = (double)source->first.clock - source->start;

		if (source_is_usable(source))
			lead = fmax(lead,
				    before * source->rate -
					    (source->first.value - all->base));
	}
	all->lead = ceil(fmin(lead, 9e18));
}

int timestamps_load(struct timestamps *all, struct report *report)
{
	const char *kind = report_meta(report, REC_META_SOURCE);
	const struct streams *streams = report->streams;
	struct loader loader = { report, all };
	int err;

	*all = (struct timestamps){};
	if (!kind || strcmp(kind, TRACE_SOURCE_CORESIGHT))
		return 0;
	all->own_clocks = streams->nr > 1;
	all->nr_sources = streams->nr;
	all->sources = zalloc(streams->nr, sizeof(*all->sources));
	for (size_t i = 0; i < streams->nr; i++) {
		all->sources[i].thread = &streams->all[i]->thread;
		all->sources[i].start = streams->all[i]->start;
	}
	err = report_parts(report, REC_TRACE_TIMESTAMPS, REC_TRACE_TIMESTAMPS,
			   add_part, &loader);
	find_start(all);
	return err;
}

void timestamps_free(struct timestamps *all)
{
	for (size_t i = 0; i < all->nr_sources; i++)
		free(all->sources[i].stamps);
	free(all->sources);
}

const struct source_times *timestamps_source(const struct timestamps *all,
					     const struct thread *thread)
{
	/* The streams' threads come first, and have their streams' indexes. */
	if (thread->index >= all->nr_sources ||
	    !source_is_usable(&all->sources[thread->index]))
		return NULL;
	return &all->sources[thread->index];
}

double source_ticks(const struct timestamps *all,
		    const struct source_times *source, uint64_t clock,
		    bool last)
{
	const struct rec_timestamp *near = source->stamps;
	double rate = source->rate;
	size_t before = 0;

	if (last || clock)
		before = count_up_to(near, source->nr, sizeof(*near),
				     clock - !last);
	if (before)
		near += before - 1;
	if (before && before < source->nr)
		rate = (double)(near[1].value - near->value) /
		       (near[1].clock - near->clock);
	return timestamp_ticks(all, near->value) +
	       rate * (int64_t)(clock - near->clock);
}
