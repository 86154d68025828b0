// SPDX-License-Identifier: GPL-2.0
/* Passes on each charge of a replay with its time, where fold.c would sum them. */
#include "report/reader/stack.h"

static void emit(struct replay *r, uint64_t start, bool of_caller, bool is_call)
{
	const struct report *report = r->pass->report;
	const struct call_stream *stream = r->stream;
	unsigned int nr = report->profile.nr_measures;
	struct call_task *task = r->stacks.task;
	struct call_path *path = task->frames[task->depth - of_caller].path;
	bool any = is_call;
	struct call_cost cost;

	cost.absent = ~stream->measures & report->profile.of_calls;
	for (unsigned int i = 0; i < nr; i++)
		if (!(stream->measures & BIT(i)))
			cost.amount[i] = 0;
	cost.amount[nr] = is_call;
	for (unsigned int i = 0; i <= r->nr; i++) {
		unsigned int measure = stream->measure[i];
		bool absent;
		int64_t amount = charge_take(path, i, &absent);

		if (measure == NO_MEASURE)
			continue;
		cost.amount[measure] = (double)amount / AMOUNT_ONE;
		cost.absent |= absent ? BIT(measure) : 0;
		any |= amount != 0;
	}
	if (!any || (!path->function && !(stream->rec.flags & REC_STREAM_IDLE)))
		return;
	stack_emit_entries(r, task);
	cost.thread = task->thread;
	cost.of_caller = of_caller;
	cost.end = MIN(r->meter.now, report->to);
	cost.start = MIN(MAX(start, report->from), cost.end);
	if (!r->pass->result && task->emitted == task->depth)
		r->pass->result = r->pass->cost_fn(r->pass->context, &cost);
}

void costs_emit(struct replay *r, uint64_t start)
{
	emit(r, start, false, false);
}

void costs_emit_call(struct replay *r)
{
	if (r->pass->result)
		return;
	emit(r, r->meter.now, true, false);
	emit(r, r->meter.now, false, top_frame(r->stacks.task)->whole);
}
