// SPDX-License-Identifier: MIT
/* The begin and end of a region. Each thread has its own totals, so none waits. */
#include <errno.h>
#include <stdlib.h>

#include "lib/regions/regions.h"
#include "lib/sanitizers.h"

/* Fails inside a live hook. It takes over from one that a handler jumped out of. */
static bool is_free(struct peemu_thread *t, uintptr_t sp)
{
	struct peemu_trace_event event = { .kind = PEEMU_TRACE_SYNC,
					   .frame.sp = sp };

	peemu_handle_event(t, &event);
	if (!load_once(&t->hook.busy))
		return true;
	peemu_fail(EDEADLK, "a signal handler cannot begin or end a region");
	return false;
}

/* Take @reading, and put the edge in the recording if there is one. */
PEEMU_INLINE void edge(struct peemu_thread *t, bool begin, unsigned int id,
		       struct peemu_reading *reading)
{
	struct peemu_trace_event event;
	bool read;

again:
	peemu_set_busy(t, PEEMU_SP());
	read = peemu_thread_peek(t, &reading->ticks, reading->value);
	/* As in a hook, take the reading before the load of the limit. */
	signal_fence();
	if (likely(read && t->hook.pos < load_once(&t->hook.limit))) {
		if (unlikely(t->hook.hidden))
			peemu_publish(t, peemu_put_hidden(t, t->hook.pos));
		peemu_put_counted(t,
				  REC_OP(begin ? REC_OP_BEGIN : REC_OP_END, id),
				  reading);
		peemu_overhead_skip_words(&t->overhead,
					  2 + t->counters.group.nr);
	} else if (!t->stream.unavailable || !read) {
		event.kind = begin ? PEEMU_TRACE_BEGIN : PEEMU_TRACE_END;
		event.frame.function = id;
		event.read = read;
		event.reading = *reading;
		/*
		 * Keep the slow path outside the region. An end keeps the
		 * reading from before it, and a begin takes the one from after
		 * it.
		 */
		if (read && !begin && t->traced)
			peemu_overhead_subtract(t, reading);
		if (peemu_slow_path(t, &event, false))
			goto again;
		if (read && !begin)
			return;
		*reading = event.reading;
	}
	if (t->traced)
		peemu_overhead_subtract(t, reading);
	peemu_set_busy(t, 0);
}

static void start_thread(struct peemu_thread *t, const void *arg __maybe_unused)
{
	/* The trials need some cost to be set, or each would come back here. */
	t->regions->cost = peemu_region_cost(t);
	peemu_calibrate_regions(t, peemu_region_batch);
	t->regions->cost = peemu_region_cost(t);
	peemu_call_stream_describe(t);
}

static void send_name(struct peemu_thread *t, const void *arg)
{
	const struct peemu_region_name *name = arg;
	struct rec_region *region = (void *)t->scratch;
	char *end = stpcpy((char *)(region + 1), name->text);

	*region = (struct rec_region){ .id = name->id };
	peemu_call_stream_send(t, PEEMU_MESSAGE_REGION,
			       end + 1 - (char *)region);
}

static int make_room(struct peemu_regions *regions)
{
	unsigned int room = regions->room ? 2 * regions->room : 8;
	struct peemu_open_region *open;

	if (regions->room == PEEMU_MAX_REGION_DEPTH)
		return peemu_fail(EOVERFLOW,
				  "%d regions are open in this thread; end each one that you begin",
				  PEEMU_MAX_REGION_DEPTH);
	open = realloc(regions->open, room * sizeof(*open));
	if (!open)
		return peemu_out_of_memory();
	regions->open = open;
	regions->room = room;
	return 0;
}

/* Sets up all that a thread's first region of a name needs. */
static int prepare(const struct peemu_region_name *name, uintptr_t sp)
{
	struct peemu_thread *t = peemu_thread();
	struct peemu_tally **chunk, *tally;

	if (!t)
		return peemu_fail(ENOMEM,
				  "out of memory, or the thread has ended");
	if (load_once(&t->hook.busy) && !is_free(t, sp))
		return -1;
	if (!t->regions)
		store_release(&t->regions, calloc(1, sizeof(*t->regions)));
	if (!t->regions)
		return peemu_out_of_memory();
	if (!t->regions->cost)
		peemu_run_in_slow_path(t, start_thread, NULL);
	if (t->regions->depth == t->regions->room && make_room(t->regions))
		return -1;

	chunk = &t->regions->chunk[name->id / PEEMU_TALLY_CHUNK];
	if (!*chunk)
		store_release(chunk,
			      calloc(PEEMU_TALLY_CHUNK, sizeof(**chunk)));
	if (!*chunk)
		return peemu_out_of_memory();
	tally = &(*chunk)[name->id % PEEMU_TALLY_CHUNK];
	if (tally->stream != t->stream.id && !t->calibration)
		peemu_run_in_slow_path(t, send_name, name);
	tally->stream = t->stream.id;
	return 0;
}

/* A later thread takes over these totals, which a sanitizer would call a race. */
static PEEMU_NOINLINE int prepare_unseen(const struct peemu_region_name *name,
					 uintptr_t sp)
{
	int ret;

	peemu_sanitizers_off();
	ret = prepare(name, sp);
	peemu_sanitizers_on();
	return ret;
}

/* Gives NULL if prepare() has to run first. */
PEEMU_INLINE struct peemu_tally *ready_tally(const struct peemu_thread *t,
					     unsigned int id)
{
	const struct peemu_regions *regions = t ? t->regions : NULL;
	struct peemu_tally *tally;

	if (!regions || !regions->cost || regions->depth == regions->room ||
	    load_once(&t->hook.busy))
		return NULL;
	tally = regions->chunk[id / PEEMU_TALLY_CHUNK];
	if (!tally || tally[id % PEEMU_TALLY_CHUNK].stream != t->stream.id)
		return NULL;
	return &tally[id % PEEMU_TALLY_CHUNK];
}

int peemu_region_begin(const char *text)
{
	const struct peemu_region_name *name = peemu_region_name(text ?: "");
	struct peemu_open_region *open;
	struct peemu_tally *tally;
	struct peemu_thread *t;

	if (unlikely(!name))
		return -1;
	while (unlikely(!(tally = ready_tally(peemu_current(), name->id))))
		if (prepare_unseen(name, PEEMU_SP()))
			return -1;

	t = peemu_self.thread;
	open = &t->regions->open[t->regions->depth++];
	open->name = name;
	open->tally = tally;
	open->ended = t->regions->ended;
	tally->open++;
	edge(t, true, name->id, &open->start);
	return 0;
}

static void add(struct peemu_thread *t, const struct peemu_open_region *open,
		const struct peemu_reading *end)
{
	const struct rec_cost *cost = t->regions->cost;
	uint64_t nested = t->regions->ended++ - open->ended;
	uint64_t ticks = end->ticks - open->start.ticks, overhead;
	struct peemu_tally *tally = open->tally;
	size_t i;

	/*
	 * A seqcount. The fence orders the store of the odd value before those
	 * of the totals, and the release below orders them before the even
	 * value.
	 */
	store_once(&tally->seq, tally->seq + 1);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (!--tally->open) {
		tally->cost = cost;
		tally->own++;
		tally->nested += nested;
		tally->total[0] += ticks;
		for (i = t->counters.group.nr; i--;)
			tally->total[1 + i] += end->value[i] -
					       open->start.value[i];
	}
	if (t->counters.lost)
		tally->absent = ~0U;

	overhead = ((nested + 1) * cost->inner[0] + nested * cost->outer[0]) >>
		   REC_COST_SHIFT;
	ticks = (int64_t)(ticks - overhead) > 0 ? ticks - overhead : 0;
	if (!tally->count++ || ticks < tally->min)
		tally->min = ticks;
	if (ticks > tally->max)
		tally->max = ticks;
	store_release(&tally->seq, tally->seq + 1);
}

int peemu_region_end(const char *text)
{
	struct peemu_thread *t = peemu_current();
	struct peemu_regions *regions = t ? t->regions : NULL;
	unsigned int depth = regions ? regions->depth : 0;
	const struct peemu_open_region *open;

	while (depth && text &&
	       strcmp(regions->open[depth - 1].name->text, text))
		depth--;
	if (unlikely(!depth))
		return peemu_fail(ENOENT,
				  "no region%s%.60s is open in this thread; end each where it began",
				  text ? " called " : "", text ?: "");
	if (unlikely(load_once(&t->hook.busy)) && !is_free(t, PEEMU_SP()))
		return -1;

	/* This also ends the regions left open inside it. */
	do {
		open = &regions->open[--regions->depth];
		if (!open->tally)
			continue;
		edge(t, false, open->name->id, &regions->end);
		add(t, open, &regions->end);
		if (peemu_group_check_is_due(&t->counters.group) &&
		    !t->calibration)
			peemu_group_check_guard(&t->counters.group);
	} while (regions->depth >= depth);
	return 0;
}

static bool any_open(const struct peemu_regions *regions)
{
	return regions->depth;
}

static void thread_ended(struct peemu_regions *regions)
{
	while (regions->depth)
		if (regions->open[--regions->depth].tally)
			regions->open[regions->depth].tally->open = 0;
	regions->cost = NULL;
}

static void clear_totals(struct peemu_regions *regions)
{
	unsigned int i;

	for (i = 0; i < regions->depth; i++)
		regions->open[i].tally = NULL;
	for (i = 0; i < PEEMU_TALLY_CHUNKS; i++)
		if (regions->chunk[i])
			memset(regions->chunk[i], 0,
			       PEEMU_TALLY_CHUNK * sizeof(*regions->chunk[i]));
	regions->cost = NULL;
}

static void forked(void)
{
	struct peemu_thread *t;

	peemu_region_names_forked();
	for (t = peemu_first_thread(); t; t = t->next)
		if (t->regions)
			clear_totals(t->regions);
}

const struct peemu_region_ops peemu_regions_for_tracer = {
	.any_open = any_open,
	.thread_ended = thread_ended,
	.forked = forked,
};
