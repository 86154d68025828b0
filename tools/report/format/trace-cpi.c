// SPDX-License-Identifier: GPL-2.0
/* The cycles per instruction of each source of an instruction trace, over time. */
#include "report/format/trace.h"
#include "report/reader/intervals.h"

/* Shorter intervals are joined. Their values would say little, and be many. */
#define MIN_CYCLES 100

static const char not_traced[] = "not traced or not decoded";

struct cpi_source {
	struct cpi_source *next;
	struct trace_interval open; /* the intervals that were not sent yet */
	struct track *track; /* NULL until it has a value */
	struct track_value value; /* the last one */
};

struct cpi_walk {
	struct trace_writer *trace;
	struct map by_thread;
	struct cpi_source *sources;
};

const struct track_series *cpi_series(const struct trace_writer *trace)
{
	static const struct track_series series[] = {
		{ .name = "cpi", .unit = "" },
		{ .name = "cpi", .unit = "", .estimate = true },
	};

	return &series[trace->report->unreliable ||
		       trace->report->profile.stream_flags &
			       REC_STREAM_ESTIMATE];
}

static void send_gap(struct trace_writer *trace, const struct thread *thread,
		     uint64_t start, uint64_t end)
{
	struct track *gaps = walk_thread_track(trace, thread, TRACK_GAPS);

	trace->ops->slice(trace, gaps, axis_time(trace, gaps, start, false),
			  true, not_traced, NULL);
	trace->ops->slice(trace, gaps, axis_time(trace, gaps, end, true), false,
			  not_traced, NULL);
}

static void send_open(struct trace_writer *trace, struct cpi_source *source)
{
	const struct trace_interval *open = &source->open;
	uint64_t start = MAX(open->start, trace->report->from);
	uint64_t end = MIN(open->end, trace->report->to);

	if (end <= start)
		return;
	if (open->paused && source->track)
		send_gap(trace, open->thread, start, end);
	if (open->paused || !open->instructions)
		return;
	source->track = walk_thread_track(trace, open->thread, TRACK_CPI);
	source->value.value = (double)(open->end - open->start) /
			      open->instructions;
	source->value.weight = open->instructions;
	start = axis_time(trace, source->track, start, true);
	end = axis_time(trace, source->track, end, false);
	trace->ops->values(trace, source->track, start, end, &source->value);
}

static int take_interval(void *context, const struct trace_interval *interval)
{
	struct cpi_walk *walk = context;
	struct cpi_source *source = map_get(&walk->by_thread,
					    interval->thread->index, 0);
	struct trace_interval *open;
	bool is_full;

	if (!source) {
		source = pool_zalloc(&walk->trace->pool, sizeof(*source));
		*source = (struct cpi_source){ walk->sources,
					       .open = *interval };
		walk->sources = source;
		map_put(&walk->by_thread, interval->thread->index, 0, source);
		return 0;
	}
	open = &source->open;
	if (interval->end == interval->start && !interval->instructions)
		return 0;
	/* Instructions that took no cycle of their own belong to the last value. */
	is_full = !open->paused && open->end - open->start >= MIN_CYCLES &&
		  interval->end > interval->start;
	if (!is_full && interval->paused == open->paused) {
		open->end = interval->end;
		open->instructions += interval->instructions;
		return 0;
	}
	send_open(walk->trace, source);
	*open = *interval;
	return walk_error(walk->trace);
}

int walk_cpi(struct trace_writer *trace)
{
	struct cpi_walk walk = { .trace = trace };
	int err;

	if (!trace->report->has_trace_tables)
		return 0;
	err = report_intervals(trace->report, take_interval, &walk);
	for (struct cpi_source *at = walk.sources; at && !err; at = at->next) {
		send_open(trace, at);
		if (at->track)
			trace->ops->values(trace, at->track, at->track->time,
					   at->track->time, &at->value);
	}
	map_free(&walk.by_thread);
	return err;
}
