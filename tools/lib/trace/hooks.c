// SPDX-License-Identifier: MIT
/*
 * The functions that -finstrument-functions calls. A traced call pays twice for
 * each instruction here, so the rare cases leave by a tail call.
 *
 * A hook reads the clock before it checks its limit. A signal handler that ran
 * before the reading has cleared the limit, so its events are stored first.
 */
#include "lib/trace/hooks.h"

/* These would be a struct peemu_frame, if that could stay in registers. */
#define CALL_PARAMS \
	uintptr_t function, uintptr_t site, uintptr_t sp, uintptr_t from
#define CALL function, site, sp, from

/* What a hook has already read when it turns to the slow path. */
enum taken {
	TAKEN_NOTHING,
	TAKEN_VALUES, /* the ticks, and the counters into hook.values */
	TAKEN_RING, /* the ticks, and the counters into an event at hook.pos */
};

uintptr_t peemu_general_mode = 2;

static void enter_again(CALL_PARAMS);
static void exit_again(CALL_PARAMS);

static void make_event(struct peemu_trace_event *event, CALL_PARAMS, bool enter)
{
	event->kind = enter ? PEEMU_TRACE_ENTER : PEEMU_TRACE_EXIT;
	event->read = false;
	event->frame = (struct peemu_frame){ function, sp, site, from };
}

/*
 * Gets back the totals that a hook wrote at @pos. If it wrote only their low
 * halves, each is the largest total that is not above a new reading.
 */
static bool recover(const struct peemu_group *group, const uint64_t *pos,
		    uint64_t *values)
{
	struct rec_event event = rec_decode(pos, REC_STREAM_SHORT, group->nr);
	unsigned int i;

	if (event.op == REC_OP_TIME) {
		memcpy(values, pos + 2, group->nr * sizeof(*values));
		return true;
	}
	if (!event.totals || !peemu_group_peek(group, values))
		return false;
	for (i = 0; i < group->nr; i++)
		values[i] = rec_event_total(&event, i, values[i] - UINT32_MAX);
	return true;
}

static PEEMU_NOINLINE bool run_slow_path(CALL_PARAMS, uint64_t ticks,
					 enum taken taken, bool enter)
{
	struct peemu_thread *t = peemu_self.traced;
	struct peemu_trace_event event;

	make_event(&event, CALL, enter);
	event.reading.ticks = ticks;
	event.read = taken != TAKEN_NOTHING;
	if (taken == TAKEN_VALUES)
		memcpy(event.reading.value, t->hook.values,
		       t->counters.group.nr * sizeof(*t->hook.values));
	else if (taken == TAKEN_RING)
		event.read = recover(&t->counters.group, t->hook.pos,
				     event.reading.value);
	return peemu_slow_path(t, &event, true);
}

PEEMU_INLINE void again(CALL_PARAMS, bool enter)
{
	if (enter)
		enter_again(CALL);
	else
		exit_again(CALL);
}

/*
 * The slow path only prepares, and the hook then runs again. So the event ends
 * with the same instructions as any other, and the calibration holds for it.
 */
static PEEMU_NOINLINE void slow_hook(CALL_PARAMS, uint64_t ticks,
				     enum taken taken, bool enter)
{
	if (run_slow_path(CALL, ticks, taken, enter))
		again(CALL, enter);
}

/* Another hook is busy, or a child has this thread's TLS. */
static PEEMU_NOINLINE void nested_hook(CALL_PARAMS, bool enter)
{
	struct peemu_trace_event event;

	make_event(&event, CALL, enter);
	if (peemu_self.owner)
		peemu_handle_shared_event(&event);
	else
		peemu_handle_event(peemu_self.traced, &event);
}

/* The thread has no state yet, has ended, or is not to be traced. */
static PEEMU_NOINLINE void untraced_hook(CALL_PARAMS, bool enter)
{
	if (peemu_self.owner)
		return nested_hook(CALL, enter);
	if (!peemu_traces_functions())
		return;
	if (peemu_thread() && peemu_self.traced)
		again(CALL, enter);
	else if (enter && peemu_self.ended)
		peemu_session_missed(PEEMU_MISSED_LATE, 1);
}

/* This must touch neither TLS nor libc until it knows that it may. */
static PEEMU_NOINLINE void early_hook(CALL_PARAMS, bool enter)
{
	if (!peemu_libc_is_ready(enter))
		return;
	peemu_get_ready();
	again(CALL, enter);
}

/* Whether the call fits the stack as it is, and the recorder knows its code. */
PEEMU_INLINE bool is_usual(const struct peemu_thread *t,
			   const struct peemu_frame *top, CALL_PARAMS,
			   bool enter)
{
	if (!enter)
		return peemu_frame_ends(top, function, sp);
	return peemu_code_known(t, function) &&
	       peemu_frame_follows(top, sp, site, from);
}

/*
 * Tracing is off, the call is too deep, or the ring is full. So this only keeps
 * the stack up to date.
 */
static PEEMU_NOINLINE void unrecorded_hook(CALL_PARAMS, bool enter)
{
	struct peemu_thread *t = peemu_self.traced;
	struct peemu_frame *top = t->hook.top;
	bool usual = enter ? top < t->hook.stack->end &&
				     peemu_frame_follows(top, sp, site, from) :
			     peemu_frame_ends(top, function, sp);

	if (unlikely(!usual || !load_once(&t->hook.limit)))
		return slow_hook(CALL, 0, TAKEN_NOTHING, enter);
	if (unlikely(t->stream.dropping) && t->slow.on && !t->calibration) {
		if (peemu_call_stream_has_room(t))
			return slow_hook(CALL, 0, TAKEN_NOTHING, enter);
		peemu_count_lost(t, 1);
	}
	if (enter) {
		t->hook.top = peemu_frame_push(top, function, sp, site, from);
		t->hook.hidden++;
	} else {
		peemu_set_top(t, top - 1);
	}
	peemu_set_busy(t, 0);
}

/*
 * Whether @ticks is too large for the event's word. A shorter gap also means
 * that no counter can have risen by 2^32, so its low half is enough.
 */
PEEMU_INLINE bool is_long(uint64_t ticks, bool counted)
{
	uint64_t excess = ticks & ~(uint64_t)(REC_MAX_TICKS >> counted);

	OPAQUE(excess);
	return unlikely(excess);
}

PEEMU_INLINE void note_long_event(struct peemu_thread *t, unsigned int nr)
{
	peemu_overhead_skip_words(&t->overhead, 2 + nr - rec_short_words(nr));
}

PEEMU_INLINE uint64_t event_word(uintptr_t function, uintptr_t ticks,
				 bool enter)
{
	return ((uint64_t)function << REC_ADDRESS_SHIFT) |
	       ((ticks << REC_TICKS_SHIFT) + (enter ? REC_ENTER : REC_EXIT));
}

PEEMU_INLINE struct peemu_frame *new_top(struct peemu_frame *top, CALL_PARAMS,
					 bool enter)
{
	return enter ? peemu_frame_push(top, function, sp, site, from) :
		       top - 1;
}

_Static_assert(offsetof(struct peemu_thread, hook.top) == sizeof(uintptr_t),
	       "busy must be first, for the mode; commit() stores top with it");

PEEMU_INLINE void commit(struct peemu_thread *t, struct peemu_frame *top,
			 uint64_t *end, uint64_t now, bool enter)
{
	/* Store the new frame before top, in case a handler jumps out. */
	if (enter)
		signal_fence();
	t->hook.last = now;
	peemu_publish(t, end);
#ifdef __aarch64__
	/* One instruction clears busy and sets top. */
	asm volatile("stp xzr, %1, [%0]"
		     :
		     : "r"(&t->hook.busy), "r"(top)
		     : "memory");
#else
	t->hook.top = top;
	peemu_set_busy(t, 0);
#endif
}

/* Stores an entry or exit whose counters are in hook.values. */
PEEMU_INLINE void store(CALL_PARAMS, uint64_t now, struct peemu_thread *t,
			bool enter)
{
	uint64_t ticks = now - t->hook.last, *pos = t->hook.pos;
	unsigned int i, nr = t->counters.group.nr;
	struct peemu_frame *top = t->hook.top;

	if (unlikely(pos >= t->hook.limit || !is_usual(t, top, CALL, enter)))
		return slow_hook(CALL, now, TAKEN_VALUES, enter);
	top = new_top(top, CALL, enter);
	if (!enter && unlikely(t->hook.hidden))
		pos = peemu_put_hidden(t, pos);
	if (is_long(ticks, nr)) {
		note_long_event(t, nr);
		*pos++ = REC_OP(REC_OP_TIME, now);
		*pos++ = event_word(function, 0, enter) | (nr ? REC_WIDE : 0);
		for (i = 0; i < nr; i++)
			*pos++ = t->hook.values[i];
	} else {
		*pos++ = event_word(function, ticks, enter);
		for (i = 0; i + 1 < nr; i += 2)
			*pos++ = (uint32_t)t->hook.values[i] |
				 t->hook.values[i + 1] << 32;
		if (i < nr)
			*pos++ = (uint32_t)t->hook.values[i];
	}
	commit(t, top, pos, now, enter);
}

/* For a depth limit, or a clock or counters that need a system call. */
PEEMU_INLINE void general_hook(CALL_PARAMS, bool enter)
{
	struct peemu_thread *t = peemu_self.traced;
	uint64_t now;

	if (unlikely(!t))
		return untraced_hook(CALL, enter);
	if (unlikely(t->hook.busy))
		return nested_hook(CALL, enter);
	peemu_set_busy(t, sp);
	if (unlikely(enter ? t->hook.top >= t->hook.ceiling :
			     t->hook.top > t->hook.ceiling))
		return unrecorded_hook(CALL, enter);
	if (unlikely(!peemu_thread_peek(t, &now, t->hook.values)))
		return slow_hook(CALL, 0, TAKEN_NOTHING, enter);
	store(CALL, now, t, enter);
}

static PEEMU_NOINLINE void general_enter(CALL_PARAMS)
{
	general_hook(CALL, true);
}

static PEEMU_NOINLINE void general_exit(CALL_PARAMS)
{
	general_hook(CALL, false);
}

/* Without this, GCC spends instructions on moving these two elsewhere. */
PEEMU_INLINE void keep_in_place(uintptr_t *function, uintptr_t *site)
{
#ifdef __aarch64__
	register uintptr_t x0 asm("x0") = *function;
	register uintptr_t x1 asm("x1") = *site;

	asm volatile("" : "+r"(x0), "+r"(x1));
	*function = x0;
	*site = x1;
#else
	(void)function;
	(void)site;
#endif
}

/*
 * For the timer with direct counter reads. It reads straight into the ring
 * before it checks the limit, since there is always room for one event past
 * that.
 */
PEEMU_INLINE void counted_hook(CALL_PARAMS, struct peemu_thread *t, bool enter)
{
	uint64_t now, ticks, *pos;
	struct peemu_frame *top;

	if (unlikely(t->hook.busy))
		return nested_hook(CALL, enter);
	peemu_set_busy(t, sp);
	now = peemu_timer();
	ticks = now - t->hook.last;
	pos = t->hook.pos;
	if (is_long(ticks, true)) {
		note_long_event(t, t->counters.group.nr);
		*pos++ = REC_OP(REC_OP_TIME, now);
		*pos++ = event_word(function, 0, enter) | REC_WIDE;
		pos = peemu_direct_read(&t->counters.group.sources, pos, 8);
	} else {
		*pos++ = event_word(function, ticks, enter);
		pos = peemu_direct_read(&t->counters.group.sources, pos, 4);
	}
	if (unlikely(!pos))
		return slow_hook(CALL, 0, TAKEN_NOTHING, enter);
	top = t->hook.top;
	if (unlikely(pos >= t->hook.limit || !is_usual(t, top, CALL, enter)))
		return slow_hook(CALL, now, TAKEN_RING, enter);
	top = new_top(top, CALL, enter);
	commit(t, top, (uint64_t *)(((uintptr_t)pos + 4) & ~7UL), now, enter);
}

static PEEMU_NOINLINE void counted_enter(CALL_PARAMS, struct peemu_thread *t)
{
	counted_hook(CALL, t, true);
}

static PEEMU_NOINLINE void counted_exit(CALL_PARAMS, struct peemu_thread *t)
{
	counted_hook(CALL, t, false);
}

/* Picks the hook mode, and itself handles the fastest: the timer alone. */
PEEMU_INLINE void hook(CALL_PARAMS, bool enter)
{
	uintptr_t mode, offset = peemu_ready.self_offset;
	const struct peemu_self *self;
	uint64_t now, ticks, *pos;
	struct peemu_frame *top;
	struct peemu_thread *t;

	if (unlikely(!offset))
		return early_hook(CALL, enter);
	self = (const struct peemu_self *)(peemu_thread_pointer() + offset);
	t = (struct peemu_thread *)self->mode;
	mode = *self->mode;
	if (unlikely(mode)) {
		if (!PEEMU_HAS_DIRECT || !(mode & PEEMU_MODE_COUNTED))
			return enter ? general_enter(CALL) : general_exit(CALL);
		t = (struct peemu_thread *)(mode - PEEMU_MODE_COUNTED);
		return enter ? counted_enter(CALL, t) : counted_exit(CALL, t);
	}
	peemu_set_busy(t, sp);
	now = peemu_timer();
	pos = t->hook.pos;
	ticks = now - t->hook.last;
	top = t->hook.top;
	OPAQUE(ticks);
	keep_in_place(&function, &site);
	if (unlikely(pos >= t->hook.limit || !is_usual(t, top, CALL, enter)))
		return slow_hook(CALL, now, TAKEN_VALUES, enter);
	top = new_top(top, CALL, enter);
	if (is_long(ticks, false)) {
		note_long_event(t, 0);
		*pos++ = REC_OP(REC_OP_TIME, now);
		ticks = 0;
	}
	OPAQUE(pos);
	*pos++ = event_word(function, ticks, enter);
	commit(t, top, pos, now, enter);
}

static PEEMU_NOINLINE void enter_again(CALL_PARAMS)
{
	hook(CALL, true);
}

static PEEMU_NOINLINE void exit_again(CALL_PARAMS)
{
	hook(CALL, false);
}

/* On arm64 the built-in costs a frame, which the hooks otherwise do without. */
PEEMU_INLINE uintptr_t return_address(void)
{
#if defined(__aarch64__) && !defined(__ARM_FEATURE_PAC_DEFAULT)
	uintptr_t address;

	asm volatile("mov %0, x30" : "=r"(address));
	return address;
#else
	return (uintptr_t)__builtin_return_address(0);
#endif
}

/* Weak, so that a program with hooks of its own can still have regions. */
PEEMU_WEAK void __cyg_profile_func_enter(void *function, void *site)
{
	hook((uintptr_t)function, (uintptr_t)site, PEEMU_SP(), return_address(),
	     true);
}

PEEMU_WEAK void __cyg_profile_func_exit(void *function, void *site)
{
	hook((uintptr_t)function, (uintptr_t)site, PEEMU_SP(), return_address(),
	     false);
}

peemu_hook_fn peemu_exit_hook
	__attribute__((__alias__("__cyg_profile_func_exit")));

bool peemu_choose_hooks(struct peemu_thread *t, bool recording)
{
	const struct peemu_group *group = &t->counters.group;
	const struct peemu_stack *stack = t->hook.stack;
	size_t max_depth;

	peemu_use_general_hooks();
	t->hook.ceiling = NULL;
	if (!recording)
		return false;
	max_depth = peemu_max_depth();
	t->hook.ceiling = stack->base +
			  peemu_min(stack->end - stack->base, max_depth);
	if (!t->timer || max_depth != SIZE_MAX || peemu_self.owner ||
	    (group->nr && !group->direct))
		return false;
	t->hook.counted_mode = (uintptr_t)t + PEEMU_MODE_COUNTED;
	peemu_self.mode = group->nr ? &t->hook.counted_mode : &t->hook.busy;
	return true;
}
