// SPDX-License-Identifier: GPL-2.0
#include "report/reader/frames.h"
#include "report/unwind/unwind.h"

#define CACHE_BITS 16
/* A stack may be truncated in two places, or in one and be an interrupt's. */
#define MAX_LABELS 2

/* What symbols_find() gave for an address, which holds for a while. */
struct known_address {
	struct code_frame frame;
	uint64_t from, until;
};

struct frame_finder {
	struct symbols *symbols;
	struct unwinder *unwinder;
	const struct space *kernel;
	const struct function *idle, *interrupt, *truncated, *not_sampled;
	struct code_frame *frames;
	unsigned int nr, room;
	struct known_address cache[1 << CACHE_BITS];
};

struct frame_finder *frame_finder_new(struct symbols *symbols)
{
	struct frame_finder *f = zalloc(1, sizeof(*f));

	f->symbols = symbols;
	f->unwinder = unwinder_new(symbols);
	f->kernel = symbols_kernel(symbols);
	f->idle = symbols_label(symbols, FUNCTION_IDLE, "[idle]");
	f->interrupt = symbols_label(symbols, FUNCTION_LABEL, INTERRUPT_NAME);
	f->truncated = symbols_label(symbols, FUNCTION_LABEL, "[truncated]");
	f->not_sampled = symbols_label(symbols, FUNCTION_LABEL, NOT_SAMPLED);
	f->room = MAX_LABELS;
	f->frames = zalloc(f->room, sizeof(*f->frames));
	return f;
}

void frame_finder_free(struct frame_finder *f)
{
	unwinder_free(f->unwinder);
	free(f->frames);
	free(f);
}

static void add_label(struct frame_finder *f, const struct function *label)
{
	f->frames[f->nr++] = (struct code_frame){ .function = label };
}

static void add_address(struct frame_finder *f, const struct space *space,
			uint64_t address, uint64_t time)
{
	uint64_t hash = (address + (uintptr_t)space) * 0x9e3779b97f4a7c15ULL;
	struct known_address *known = &f->cache[hash >> (64 - CACHE_BITS)];

	if (known->frame.address != address || known->frame.space != space ||
	    time < known->from || time >= known->until)
		*known = (struct known_address){
			{ symbols_find(f->symbols, space, address, time), space,
			  address },
			time,
			space_next_change(space, time),
		};
	f->frames[f->nr++] = known->frame;
}

static void add_stack(struct frame_finder *f, const struct interval *interval,
		      const struct space *space)
{
	uint64_t time = interval->sample->header.time_ns;
	struct peemu_location location = *interval->location;
	struct backtrace trace;
	unsigned int i;

	if (!interval->stack)
		location.flags &= ~PEEMU_LOCATION_STACK;
	unwind(f->unwinder, space, time, &location, interval->stack, &trace);
	if (trace.nr + MAX_LABELS > f->room) {
		f->room = trace.nr + MAX_LABELS;
		f->frames = resize(f->frames, f->room, sizeof(*f->frames));
	}
	for (i = 0; i < trace.nr_kernel; i++)
		add_address(f, f->kernel, trace.address[i], time);
	if (trace.kernel_truncated)
		add_label(f, f->truncated);
	if (in_interrupt(&location)) {
		add_label(f, f->interrupt);
		return;
	}
	for (; i < trace.nr; i++)
		add_address(f, space, trace.address[i], time);
	if (trace.truncated && f->frames[f->nr - 1].function != f->truncated)
		add_label(f, f->truncated);
}

static void add_sample(struct frame_finder *f, const struct interval *interval,
		       bool callers)
{
	const struct peemu_location *location = interval->location;
	uint64_t time = interval->sample->header.time_ns;

	if (callers)
		add_stack(f, interval,
			  symbols_process(f->symbols, location->pid, time));
	else if (location->flags & PEEMU_LOCATION_USER)
		add_address(f, symbols_process(f->symbols, location->pid, time),
			    location->pc, time);
	else
		add_address(f, f->kernel, location->pc, time);
}

struct frames frames_find(struct frame_finder *f,
			  const struct interval *interval, bool callers)
{
	f->nr = 0;
	if (!interval)
		add_label(f, f->not_sampled);
	else if (!interval_is_busy(interval) && !interval->stack)
		add_label(f, f->idle);
	else
		add_sample(f, interval, callers);
	return (struct frames){ f->frames, f->nr };
}
