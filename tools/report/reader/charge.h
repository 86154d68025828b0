/* SPDX-License-Identifier: GPL-2.0 */
/* Charges the time and counts between two events to the function that ran. */
#ifndef REPORT_CHARGE_H
#define REPORT_CHARGE_H

#include "report/reader/replay.h"

void charge_init(struct replay *r);
/* For when charge_fast() fails. Returns true if other code has been loaded. */
bool charge_slow(struct replay *r, uint64_t now, const uint64_t *counters);
/* Makes the running task wait, and charges @next for its own wait as off_ns. */
void charge_switch_task(struct replay *r, struct call_task *next);
/* Subtracts @count times the hooks' @cost, also from @path unless it is NULL. */
void charge_hooks(struct replay *r, struct call_path *path,
		  const uint64_t *cost, uint64_t count);
/* For calls below the depth limit, of which only the number was recorded. */
void charge_hidden_calls(struct replay *r, uint64_t count);
/* Takes a REC_OP_ABSENT, _PAUSE, _RESUME, _LOST or _FINISH. */
void charge_control(struct replay *r, unsigned int op, uint64_t arg);
void charge_queue_switch(struct replay *r, const struct rec_switch *change);

/* Until the first function runs, the stream's time goes to none. */
static inline void charge_begin(struct meter *m)
{
	if (!m->began)
		m->fast_until = 0;
	m->began = true;
}

/* Returns the values that were absent since the last call of this. */
static inline uint32_t charge_take_absent(struct call_task *task)
{
	uint32_t absent = task->charges.absent;

	task->charges.absent = 0;
	return absent;
}

/* Returns what @path was charged of a value, and starts it anew. */
static inline int64_t charge_take(struct call_path *path, unsigned int value,
				  bool *absent)
{
	int64_t amount = path->charges.self[value];

	*absent = path->charges.absent & BIT(value);
	path->charges.self[value] = 0;
	path->charges.absent &= ~BIT(value);
	return amount;
}

static inline uint64_t function_time(const struct call_task *task)
{
	return task->charges.spent[0] - task->charges.paused;
}

__hot_inline void charge_visit(struct meter *m, struct call_path *path)
{
	path->charges.ran = true;
	path->charges.visits += m->visited != path->function;
	m->visited = path->function;
}

/* The usual case. @nr is r->nr, which the compiler knows if it is 1. */
__hot_inline bool charge_fast(struct replay *r, uint64_t now,
			      const uint64_t *counters, unsigned int nr)
{
	struct meter *m = &r->meter;
	struct call_task *task = r->stacks.task;
	struct call_path *path = top_frame(task)->path;
	uint64_t elapsed = now - m->now, moved = elapsed;

	for (unsigned int i = 1; i < nr; i++)
		moved |= counters[i - 1] - m->totals[i];
	if (now >= m->fast_until || (int64_t)moved < 0)
		return false;
	m->now = now;
	path->charges.self[0] += elapsed << REC_COST_SHIFT;
	task->charges.spent[0] += elapsed << REC_COST_SHIFT;
	for (unsigned int i = 1; i < nr; i++) {
		uint64_t rise = counters[i - 1] - m->totals[i];

		m->totals[i] = counters[i - 1];
		path->charges.self[i] += rise << REC_COST_SHIFT;
		task->charges.spent[i] += rise << REC_COST_SHIFT;
	}
	if (moved || stream_is_timed(r->stream))
		charge_visit(m, path);
	return true;
}

/* An entry or an exit ends a pause. */
__hot_inline void charge_resume(struct meter *m)
{
	m->paused = false;
}

/* Subtracts the cost of a call's two hooks. @path is the top frame's. */
__hot_inline void charge_call(struct replay *r, struct call_task *task,
			      struct call_path *caller, struct call_path *path,
			      unsigned int nr)
{
	const struct hook_costs *cost = &r->meter.call;

	r->meter.hook_cost += cost->inner[0] + cost->outer[0];
	for (unsigned int i = 0; i < nr; i++) {
		if (task->depth > 1)
			caller->charges.self[i] -= cost->outer[i];
		path->charges.self[i] -= cost->inner[i];
		task->charges.spent[i] -= cost->inner[i] + cost->outer[i];
	}
}

#endif /* REPORT_CHARGE_H */
