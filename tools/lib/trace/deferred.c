// SPDX-License-Identifier: MIT
/*
 * A signal handler that interrupts a hook cannot write to the ring, where an
 * event may be half written. Its events wait here for the next slow path.
 */
#include <errno.h>
#include <sys/mman.h>

#include "lib/trace/hooks.h"

#define MAX_DEFERRED 4096
#define DEFERRED_SIZE (MAX_DEFERRED * sizeof(struct peemu_trace_event))

/* The kernel's signal frame is larger than this on every machine. */
#define SIGNAL_FRAME 512

static struct peemu_trace_event *next_place(struct peemu_thread *t)
{
	struct peemu_trace_event *events = load_once(&t->deferred.event);
	unsigned int index;

	if (!events) {
		events = peemu_map(DEFERRED_SIZE);
		if (!events)
			return NULL;
		if (!exchange_if(&t->deferred.event, NULL, events))
			munmap(events, DEFERRED_SIZE);
	}
	if (load_once(&t->deferred.nr) >= MAX_DEFERRED)
		return NULL;
	index = fetch_add(&t->deferred.nr, 1);
	return index < MAX_DEFERRED ? &t->deferred.event[index] : NULL;
}

static void keep(struct peemu_thread *t, const struct peemu_trace_event *event)
{
	struct peemu_trace_event *place = next_place(t);

	/* Count it as lost until it is stored, in case we are killed first. */
	if (t->slow.on && event->kind <= PEEMU_TRACE_EXIT)
		peemu_count_lost(t, 1);
	peemu_force_slow_path(t);
	if (!place)
		return;

	place->frame = event->frame;
	place->read = peemu_thread_peek(t, &place->reading.ticks,
					place->reading.value) ||
		      peemu_group_ask(&t->counters.group, place->reading.value);
	/* Store the kind last, in case a nested handler jumps out of this one. */
	signal_fence();
	place->kind = event->kind;
}

bool peemu_defer(struct peemu_thread *t, const struct peemu_trace_event *event)
{
	int saved = errno;
	bool dead = peemu_sp_is_dead(t->hook.busy, event->frame.sp,
				     SIGNAL_FRAME);

	if (!dead)
		keep(t, event);
	errno = saved;
	return !dead;
}

bool peemu_replay_deferred(struct peemu_thread *t,
			   void (*handle)(struct peemu_thread *t,
					  struct peemu_trace_event *event))
{
	unsigned int i, nr = peemu_min(t->deferred.nr, MAX_DEFERRED);
	struct peemu_trace_event *event;
	bool counted = t->slow.on;

	for (i = 0; i < nr; i++) {
		event = &t->deferred.event[i];
		if (event->kind == PEEMU_TRACE_NONE)
			continue;
		if (counted && event->kind <= PEEMU_TRACE_EXIT)
			peemu_count_lost(t, -1);

		/* A nested handler can take a later place and an earlier time. */
		if (event->reading.ticks < t->hook.last)
			event->reading.ticks = t->hook.last;
		if (!event->read)
			peemu_take_reading(t, &event->reading);
		handle(t, event);
		event->kind = PEEMU_TRACE_NONE;
	}
	t->deferred.nr = 0;
	return nr;
}

void peemu_free_deferred(struct peemu_thread *t)
{
	struct peemu_trace_event *events = t->deferred.event;

	/* Clear this first, or the child of a fork could unmap it twice. */
	t->deferred.event = NULL;
	t->deferred.nr = 0;
	if (events)
		munmap(events, DEFERRED_SIZE);
}
