// SPDX-License-Identifier: GPL-2.0
/* This needs no stack and no names, so it reads the events without a replay. */
#include <errno.h>
#include <string.h>

#include "report/reader/intervals.h"
#include "report/reader/streams.h"

struct stream_walk {
	struct trace_interval open; /* since the last event that had counts */
	uint64_t instructions; /* the total at that event */
};

struct interval_pass {
	struct report *report;
	interval_fn *fn;
	void *context;
	struct stream_walk streams[];
};

static bool counts_both(const struct rec_stream *rec)
{
	return rec->clock == REC_CLOCK_CYCLES && rec->nr_counters == 1 &&
	       !strncmp(rec->counter[0], "instructions", REC_NAME_LEN);
}

static int take_event(struct interval_pass *pass, struct stream_walk *walk,
		      const struct rec_event *event)
{
	struct trace_interval *open = &walk->open;
	uint64_t total;
	int ret = 0;

	open->end += event->ticks;
	if (event->kind == REC_CONTROL && event->op == REC_OP_TIME)
		open->end = rec_time(open->end, event->arg);
	if (!event->totals)
		return 0;
	total = rec_event_total(event, 0, walk->instructions);
	open->instructions = total - walk->instructions;
	open->end = MAX(open->end, open->start);
	if (open->end >= pass->report->from && open->start <= pass->report->to)
		ret = pass->fn(pass->context, open);
	walk->instructions = total;
	open->start = open->end;
	if (event->kind != REC_CONTROL || event->op == REC_OP_RESUME)
		open->paused = false;
	else if (event->op == REC_OP_PAUSE)
		open->paused = true;
	return ret;
}

static int take_part(void *context, const struct part *part)
{
	const uint64_t *at = part->data, *end = at + part->size / sizeof(*at);
	const struct rec_calls *rec = part->data;
	struct interval_pass *pass = context;
	const struct call_stream *stream = map_get(&pass->report->streams->ids,
						   rec->stream, 0);
	int ret = 0;

	if (!stream)
		return -EBADMSG;
	if (stream->left_out || !counts_both(&stream->rec))
		return 0;
	for (at++; at < end && !ret;) {
		struct rec_event event = rec_decode(at, stream->rec.flags, 1);

		/* The replay has warned of this. */
		if (event.words > (size_t)(end - at))
			break;
		at += event.words;
		ret = take_event(pass, &pass->streams[stream->index], &event);
	}
	return ret;
}

int report_intervals(struct report *report, interval_fn *fn, void *context)
{
	const struct streams *streams = report->streams;
	struct interval_pass *pass =
		zalloc(1, sizeof(*pass) + streams->nr * sizeof(*pass->streams));
	int ret;

	*pass = (struct interval_pass){ report, fn, .context = context };
	for (size_t i = 0; i < streams->nr; i++)
		pass->streams[i].open = (struct trace_interval){
			.thread = &streams->all[i]->thread,
			.start = streams->all[i]->start,
			.end = streams->all[i]->start,
		};
	ret = report_parts(report, REC_CALLS, REC_CALLS, take_part, pass);
	free(pass);
	return ret;
}
