// SPDX-License-Identifier: MIT
/*
 * What -finstrument-functions calls. Every instruction here is paid for twice
 * in each traced call, so the rare cases leave by a tail call.
 *
 * A hook reads the clock before it looks at @limit: a signal handler that ran
 * before the reading is then always stored first.
 */
#include <string.h>

#include "lib/thread.h"

/* These would be a struct peemu_frame, if that could stay in registers. */
#define CALL_PARAMS \
	uintptr_t function, uintptr_t site, uintptr_t sp, uintptr_t from
#define CALL function, site, sp, from

static void enter_again(CALL_PARAMS);
static void exit_again(CALL_PARAMS);

static void make_step(struct peemu_step *step, CALL_PARAMS, bool enter)
{
	step->kind = enter ? PEEMU_STEP_ENTER : PEEMU_STEP_EXIT;
	step->read = false;
	step->frame = (struct peemu_frame){ function, sp, site, from };
	if (function <= PEEMU_STEP_DLCLOSE) {
		step->kind = function;
		step->frame.sp = site;
	}
}

/* @values is NULL if the hook has no reading. */
static PEEMU_NOINLINE bool clear_the_way(CALL_PARAMS, bool enter,
					 uint64_t ticks, const uint64_t *values)
{
	struct peemu_thread *t = peemu_self.traced;
	struct peemu_step step;

	make_step(&step, CALL, enter);
	if (values) {
		step.read = true;
		step.reading.ticks = ticks;
		memcpy(step.reading.value, values,
		       t->group.nr * sizeof(*values));
	}
	return peemu_stall(t, &step, true);
}

/* The second try ends as a first one does, so calibration holds for it. */
static PEEMU_NOINLINE void stall(CALL_PARAMS, bool enter, uint64_t ticks,
				 const uint64_t *values)
{
	if (!clear_the_way(CALL, enter, ticks, values))
		return;
	if (enter)
		enter_again(CALL);
	else
		exit_again(CALL);
}

static PEEMU_NOINLINE void interrupt(CALL_PARAMS, bool enter)
{
	struct peemu_step step;

	make_step(&step, CALL, enter);
	peemu_step(peemu_self.traced, &step);
}

static PEEMU_NOINLINE void start(CALL_PARAMS, bool enter)
{
	if (function <= PEEMU_STEP_DLCLOSE) {
		if (function == PEEMU_STEP_DLCLOSE)
			peemu_objects_unloaded();
		return;
	}
	if (!peemu_traces_functions() || !peemu_thread() || !peemu_self.traced)
		return;
	if (enter)
		enter_again(CALL);
	else
		exit_again(CALL);
}

PEEMU_INLINE void set_busy(struct peemu_thread *t, uintptr_t sp)
{
	signal_fence();
	store_once(&t->busy, sp);
	signal_fence();
}

PEEMU_INLINE bool is_usual(const struct peemu_thread *t,
			   const struct peemu_frame *top, CALL_PARAMS,
			   bool enter)
{
	if (!enter)
		return peemu_frame_ends(top, function, sp);
	return peemu_code_known(t, function) &&
	       peemu_frame_follows(top, sp, site, from);
}

/* Tracing is off, the call is too deep, or the ring is full: just keep track. */
static PEEMU_NOINLINE void follow(CALL_PARAMS, bool enter)
{
	struct peemu_thread *t = peemu_self.traced;
	struct peemu_frame *top = t->top;
	bool usual = enter ? top < t->stack->end &&
				     peemu_frame_follows(top, sp, site, from) :
			     peemu_frame_ends(top, function, sp);

	if (unlikely(!usual || !load_once(&t->limit)))
		return stall(CALL, enter, 0, NULL);
	if (unlikely(t->dropping) && t->on) {
		if (peemu_stream_has_room(t))
			return stall(CALL, enter, 0, NULL);
		fetch_add(&t->slot->unreported, 1);
	}
	if (enter) {
		t->top = peemu_frame_push(top, function, sp, site, from);
		t->hidden++;
	} else {
		t->top = --top;
		if (top < t->floor)
			t->floor = top;
	}
	set_busy(t, 0);
}

PEEMU_INLINE void commit(struct peemu_thread *t, struct peemu_frame *top,
			 uint64_t *pos, CALL_PARAMS, bool enter)
{
	top = enter ? peemu_frame_push(top, function, sp, site, from) : top - 1;
	signal_fence();
	t->top = top;
	peemu_publish(t, pos);
	set_busy(t, 0);
}

/* Returns where the counters go. */
PEEMU_INLINE uint64_t *put_event(struct peemu_thread *t, uint64_t *pos,
				 uintptr_t function, uint64_t now, bool enter)
{
	uint64_t ticks = now - t->last;

	if (unlikely(ticks > REC_MAX_TICKS)) {
		*pos++ = REC_OP(REC_OP_TIME, now);
		ticks = 0;
	}
	t->last = now;
	*pos++ = ((uint64_t)function << REC_ADDRESS_SHIFT) +
		 (ticks << REC_TICKS_SHIFT) + (enter ? REC_ENTER : REC_EXIT);
	return pos;
}

/* With counters, a depth limit or a clock that takes a call. */
PEEMU_INLINE void general_hook(CALL_PARAMS, bool enter)
{
	struct peemu_thread *t = peemu_self.traced;
	struct peemu_frame *top;
	uint64_t now, *pos;
	unsigned int i, nr;

	if (unlikely(!t))
		return start(CALL, enter);
	if (unlikely(load_once(&t->busy)))
		return interrupt(CALL, enter);
	set_busy(t, sp);
	top = t->top;
	if (unlikely(enter ? top >= t->ceiling : top > t->ceiling))
		return follow(CALL, enter);

	now = peemu_thread_ticks(t);
	if (unlikely(!peemu_group_peek(&t->group, t->values)))
		return stall(CALL, enter, 0, NULL);
	pos = t->pos;
	if (unlikely(pos >= load_once(&t->limit) ||
		     !is_usual(t, top, CALL, enter)))
		return stall(CALL, enter, now, t->values);

	if (!enter && unlikely(t->hidden)) {
		*pos++ = REC_OP(REC_OP_HIDDEN, t->hidden);
		t->hidden = 0;
	}
	pos = put_event(t, pos, function, now, enter);
	for (i = 0, nr = t->group.nr; i < nr; i++)
		*pos++ = t->values[i];
	commit(t, top, pos, CALL, enter);
}

static PEEMU_NOINLINE void general_enter(CALL_PARAMS)
{
	general_hook(CALL, true);
}

static PEEMU_NOINLINE void general_exit(CALL_PARAMS)
{
	general_hook(CALL, false);
}

PEEMU_INLINE void hook(CALL_PARAMS, bool enter)
{
	struct peemu_thread *t = peemu_self.plain;
	struct peemu_frame *top;
	uint64_t now, *pos;

	if (unlikely(!t || load_once(&t->busy)))
		return enter ? general_enter(CALL) : general_exit(CALL);
	set_busy(t, sp);
	now = peemu_timer();
	pos = t->pos;
	top = t->top;
	if (unlikely(pos >= load_once(&t->limit) ||
		     (enter && top >= t->ceiling) ||
		     !is_usual(t, top, CALL, enter)))
		return stall(CALL, enter, now, t->values);
	commit(t, top, put_event(t, pos, function, now, enter), CALL, enter);
}

static PEEMU_NOINLINE void enter_again(CALL_PARAMS)
{
	hook(CALL, true);
}

static PEEMU_NOINLINE void exit_again(CALL_PARAMS)
{
	hook(CALL, false);
}

/* Weak, so that a program with hooks of its own can still have regions. */
__attribute__((__weak__)) void __cyg_profile_func_enter(void *function,
							void *site)
{
	hook((uintptr_t)function, (uintptr_t)site, PEEMU_SP(),
	     (uintptr_t)__builtin_return_address(0), true);
}

__attribute__((__weak__)) void __cyg_profile_func_exit(void *function,
						       void *site)
{
	hook((uintptr_t)function, (uintptr_t)site, PEEMU_SP(),
	     (uintptr_t)__builtin_return_address(0), false);
}
