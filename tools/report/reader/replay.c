// SPDX-License-Identifier: GPL-2.0
/* Replays the call streams, event by event. This is the reader's inner loop. */
#include <errno.h>

#include "report/reader/stack.h"

#define ADDRESS_MASK (UINT64_MAX >> REC_ADDRESS_SHIFT)

void replay_refuse(struct replay *r, unsigned int limit, const char *what,
		   const char *remedy)
{
	if (!r->pass->result)
		r->pass->result = report_refuse(r->pass->report, limit, what,
						remedy);
}

static void check_paths(struct replay *r, size_t nr)
{
	if (nr > MAX_PATHS)
		replay_refuse(r, MAX_PATHS, "different call stacks", LESS_DEEP);
}

struct call_path *replay_alloc_path(struct replay *r)
{
	r->nr_paths++;
	check_paths(r, ++r->pass->nr_paths);
	return pool_zalloc(&r->pool, sizeof(struct call_path) +
					     (r->nr + 1) * sizeof(uint64_t));
}

void replay_emit(struct replay *r, struct slice *slice)
{
	struct replay_pass *pass = r->pass;

	slice->time = MIN(MAX(slice->time, pass->report->from),
			  pass->report->to);
	if (!pass->result)
		pass->result = pass->fn(pass->context, slice);
}

static struct replay *get_replay(struct replay_pass *pass,
				 const struct call_stream *stream)
{
	struct replay *r = pass->replays[stream->index];

	if (r)
		return r;
	r = zalloc(1, sizeof(*r));
	r->pass = pass;
	r->stream = stream;
	r->nr = 1 + stream->rec.nr_counters;
	r->ticks = stream->rec.start;
	r->segment = streams_segment(pass->report->streams, stream, r->ticks);
	pool_init(&r->pool);
	charge_init(r);
	stack_switch_task(r, 0);
	pass->replays[stream->index] = r;
	return r;
}

static void finish(struct replay *r)
{
	struct replay_pass *pass = r->pass;

	stack_unwind_all(r);
	/* Free these first: folding the paths is what takes the most memory. */
	stack_free(&r->stacks);
	map_free(&r->region_ids);
	free(r->meter.switches.heap);
	if (!pass->fn && !pass->result) {
		fold_stream(r);
		check_paths(r, pass->report->profile.nr_nodes);
	}
	pass->nr_paths -= r->nr_paths;
	pass->replays[r->stream->index] = NULL;
	pool_free(&r->pool);
	free(r);
}

__hot_inline void charge(struct replay *r, const uint64_t *counters,
			 unsigned int nr, bool costs)
{
	uint64_t now = r->ticks, before = r->meter.now;

	if (r->stream->rec.clock == REC_CLOCK_TICKS) {
		if (unlikely(now >= r->segment.until))
			r->segment = streams_segment(r->pass->report->streams,
						     r->stream, now);
		now = segment_time(&r->segment, now);
	}
	if (unlikely(!charge_fast(r, now, counters, nr)) &&
	    charge_slow(r, now, counters))
		stack_forget_addresses(&r->stacks);
	if (costs)
		costs_emit(r, before);
}

static void control(struct replay *r, unsigned int op, uint64_t arg)
{
	switch (op) {
	case REC_OP_NOP:
	case REC_OP_READ:
		break;
	case REC_OP_TIME:
		r->ticks = rec_time(r->ticks, arg);
		break;
	case REC_OP_HIGH:
		r->high = arg << (64 - REC_ADDRESS_SHIFT);
		break;
	case REC_OP_LOST:
	case REC_OP_FINISH:
		r->lost_events += op == REC_OP_LOST ? arg : 0;
		stack_unwind_all(r);
		charge_control(r, op, arg);
		break;
	case REC_OP_ABSENT:
	case REC_OP_PAUSE:
	case REC_OP_RESUME:
		charge_control(r, op, arg);
		break;
	case REC_OP_UNWIND:
		stack_unwind(r, arg, stream_is_timed(r->stream));
		break;
	case REC_OP_OPEN:
		stack_push(r, r->high | (arg & ADDRESS_MASK), false, r->nr);
		break;
	case REC_OP_HIDDEN:
		charge_hidden_calls(r, arg);
		break;
	case REC_OP_BEGIN:
		region_begin(r, arg);
		break;
	case REC_OP_END:
		region_end(r, arg);
		break;
	case REC_OP_TASK:
		stack_switch_task(r, arg);
		break;
	default:
		report_warn(r->pass->report, true,
			    "events of an unknown kind (%u) were skipped; a newer peemu may show them",
			    op);
	}
}

/* The recorder copies words from memory that the traced program can overwrite. */
static void skip_damaged_event(struct replay *r)
{
	r->damaged = true;
	report_warn(r->pass->report, true,
		    "the calls of thread %u are damaged, and its figures cannot be trusted; the program may have overwritten its trace buffer",
		    r->stream->rec.tid);
	control(r, REC_OP_FINISH, 0);
}

__hot_inline void replay_events(struct replay *r, const uint64_t *at,
				const uint64_t *end, uint32_t flags,
				unsigned int nr, bool costs)
{
	const struct replay_pass *pass = r->pass;
	uint64_t wide[REC_MAX_COUNTERS];

	while (at < end && !pass->result) {
		struct rec_event event = rec_decode(at, flags, nr - 1);

		if (event.words > 1 && event.words > (size_t)(end - at)) {
			skip_damaged_event(r);
			return;
		}
		at += event.words;
		if (unlikely(event.kind == REC_CONTROL)) {
			if (event.totals)
				charge(r, event.totals, nr, costs);
			control(r, event.op, event.arg);
			/* A task that runs again is charged for its wait. */
			if (costs)
				costs_emit(r,
					   event.op == REC_OP_TASK ?
						   r->stacks.task->charges.left :
						   r->meter.now);
			continue;
		}
		for (unsigned int i = 0; event.is_short && i < nr - 1; i++)
			wide[i] = rec_event_total(&event, i,
						  r->meter.totals[1 + i]);
		r->ticks += event.ticks;
		charge(r, event.is_short ? wide : event.totals, nr, costs);
		charge_resume(&r->meter);
		if (event.kind == REC_EXIT) {
			stack_pop(r, r->high | event.arg);
			continue;
		}
		if (unlikely(event.kind == REC_JUMP))
			stack_unwind(r, 1, false);
		stack_push(r, r->high | event.arg, event.kind == REC_ENTER, nr);
		if (costs)
			costs_emit_call(r);
	}
}

static int replay_calls(struct replay_pass *pass, const struct part *part)
{
	const struct rec_calls *rec = part->data;
	const struct call_stream *stream = map_get(&pass->report->streams->ids,
						   rec->stream, 0);
	const uint64_t *words = part->data, *end = words + part->size / 8;
	struct replay *r;

	if (!stream || part->size < sizeof(*rec))
		return -EBADMSG;
	if (stream->left_out)
		return 0;
	r = get_replay(pass, stream);
	/* Constant arguments give each kind of stream a faster loop of its own. */
	if (pass->cost_fn)
		replay_events(r, words + 1, end,
			      stream->rec.flags & REC_STREAM_SHORT, r->nr,
			      true);
	else if (r->nr == 1)
		replay_events(r, words + 1, end, 0, 1, false);
	else if (stream->rec.flags & REC_STREAM_SHORT)
		replay_events(r, words + 1, end, REC_STREAM_SHORT, r->nr,
			      false);
	else
		replay_events(r, words + 1, end, 0, r->nr, false);
	if (!pass->result && part->offset == stream->last_part)
		finish(r);
	return pass->result;
}

/* Gives a switch to the last streams of its thread that began before it. */
static void queue_switch(struct replay_pass *pass,
			 const struct rec_switch *change, uint64_t offset)
{
	const struct tid_streams *own = map_get(&pass->report->streams->tids,
						change->tid, 0);
	size_t nr;

	if (!own)
		return;
	nr = count_up_to(own->all, own->nr, sizeof(*own->all), change->time_ns);
	for (size_t i = 1; i <= nr && i <= MAX_STREAMS_SWITCHED; i++) {
		const struct call_stream *stream = own->all[nr - i].stream;

		if (stream->last_part >= offset && !stream->left_out)
			charge_queue_switch(get_replay(pass, stream), change);
	}
}

static int replay_part(void *context, const struct part *part)
{
	const struct rec_switch *change = part->data;
	struct replay_pass *pass = context;

	if (part->type == REC_CALLS)
		return replay_calls(pass, part);
	for (size_t n = part->size / sizeof(*change); n--; change++) {
		if (change->kind <= REC_SWITCH_OUT)
			queue_switch(pass, change, part->offset);
		else if (change->kind == REC_SWITCH_LOST)
			pass->lost_switches += change->tid;
	}
	return pass->result;
}

static int run_pass(struct replay_pass *pass)
{
	size_t nr = pass->report->streams->nr;

	if (!nr)
		return 0;
	pass->replays = zalloc(nr, sizeof(*pass->replays));
	pass->result = report_parts(pass->report, REC_SWITCHES, REC_CALLS,
				    replay_part, pass);
	for (size_t i = 0; i < nr; i++)
		if (pass->replays[i])
			finish(pass->replays[i]);
	free(pass->replays);
	return pass->result;
}

int replay_into_profile(struct report *report)
{
	struct replay_pass pass = { .report = report };

	if (!run_pass(&pass))
		profile_finish(report, pass.lost_switches);
	return pass.result;
}

int report_call_costs(struct report *report, slice_fn *fn,
		      call_cost_fn *cost_fn, void *context)
{
	return run_pass(&(struct replay_pass){ report, fn, context,
					       .cost_fn = cost_fn });
}

int report_slices(struct report *report, slice_fn *fn, void *context)
{
	return report_call_costs(report, fn, NULL, context);
}
