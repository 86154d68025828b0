// SPDX-License-Identifier: GPL-2.0
#include "report/reader/frames.h"
#include "report/unwind/unwind.h"
#include "report/util/address-cache.h"

/* A stack may be truncated in two places, or in one and be an interrupt's. */
#define MAX_LABELS 2

/* A stretch of time in which the code of a space does not change. */
struct epoch {
	uint64_t from, until;
	uint64_t id; /* no other epoch has it */
};

/* What symbols_find() gave for an address. */
struct known_address {
	uint64_t address, epoch;
	const struct function *function;
};

struct frame_finder {
	struct symbols *symbols;
	struct unwinder *unwinder;
	const struct space *kernel;
	const struct function *idle, *interrupt, *truncated, *not_sampled;
	struct code_frame *frames;
	unsigned int nr, room;
	struct map epochs; /* the latest of each space */
	uint64_t nr_epochs;
	struct obstack pool;
	struct known_address cache[ADDRESS_CACHE_SIZE];
};

static struct frame_finder *frame_finder_new(struct symbols *symbols)
{
	struct frame_finder *f = zalloc(1, sizeof(*f));

	f->symbols = symbols;
	f->unwinder = unwinder_new(symbols);
	f->kernel = symbols_kernel(symbols);
	f->idle = symbols_label(symbols, FUNCTION_IDLE, "[idle]");
	f->interrupt = symbols_label(symbols, FUNCTION_LABEL, INTERRUPT_NAME);
	f->truncated = symbols_label(symbols, FUNCTION_LABEL, "[truncated]");
	f->not_sampled = symbols_label(symbols, FUNCTION_LABEL, NOT_SAMPLED);
	pool_init(&f->pool);
	f->room = MAX_LABELS;
	f->frames = zalloc(f->room, sizeof(*f->frames));
	return f;
}

void frame_finder_free(struct frame_finder *f)
{
	if (!f)
		return;
	unwinder_free(f->unwinder);
	map_free(&f->epochs);
	pool_free(&f->pool);
	free(f->frames);
	free(f);
}

static void add_label(struct frame_finder *f, const struct function *label)
{
	f->frames[f->nr++] = (struct code_frame){ .function = label };
}

static const struct epoch *find_epoch(struct frame_finder *f,
				      const struct space *space, uint64_t time)
{
	struct epoch *epoch = map_get(&f->epochs, (uintptr_t)space, 0);
	uint64_t until;

	if (!epoch) {
		epoch = pool_zalloc(&f->pool, sizeof(*epoch));
		map_put(&f->epochs, (uintptr_t)space, 0, epoch);
	}
	if (time >= epoch->from && time < epoch->until)
		return epoch;
	/* Another CPU's sample of the same period may be a little earlier. */
	until = space_next_change(space, time);
	*epoch = (struct epoch){ time, until,
				 until == epoch->until ? epoch->id :
							 ++f->nr_epochs };
	return epoch;
}

static void add_addresses(struct frame_finder *f, const struct space *space,
			  const uint64_t *address, unsigned int nr,
			  uint64_t time)
{
	const struct epoch *epoch = nr ? find_epoch(f, space, time) : NULL;

	for (; nr--; address++) {
		struct known_address *known =
			&f->cache[address_cache_index(*address, epoch->id)];

		if (known->address != *address || known->epoch != epoch->id)
			*known = (struct known_address){
				*address, epoch->id,
				symbols_find(f->symbols, space, *address, time)
			};
		f->frames[f->nr++] = (struct code_frame){ known->function,
							  space, *address };
	}
}

static void add_stack(struct frame_finder *f, const struct interval *interval,
		      const struct space *space)
{
	uint64_t time = interval->sample->header.time_ns;
	struct peemu_location location = *interval->location;
	struct backtrace trace;

	if (!interval->stack)
		location.flags &= ~PEEMU_LOCATION_STACK;
	unwind(f->unwinder, space, time, &location, interval->stack, &trace);
	if (trace.nr + MAX_LABELS > f->room) {
		f->room = trace.nr + MAX_LABELS;
		f->frames = resize(f->frames, f->room, sizeof(*f->frames));
	}
	add_addresses(f, f->kernel, trace.address, trace.nr_kernel, time);
	if (trace.kernel_truncated)
		add_label(f, f->truncated);
	if (in_interrupt(&location)) {
		add_label(f, f->interrupt);
		return;
	}
	add_addresses(f, space, trace.address + trace.nr_kernel,
		      trace.nr - trace.nr_kernel, time);
	if (trace.truncated && f->frames[f->nr - 1].function != f->truncated)
		add_label(f, f->truncated);
}

static void add_sample(struct frame_finder *f, const struct interval *interval,
		       bool callers)
{
	const struct peemu_location *location = interval->location;
	uint64_t time = interval->sample->header.time_ns, pc = location->pc;
	const struct space *space = symbols_process(f->symbols, location->pid,
						    time);

	if (callers)
		add_stack(f, interval, space);
	else
		add_addresses(f,
			      location->flags & PEEMU_LOCATION_USER ? space :
								      f->kernel,
			      &pc, 1, time);
}

struct frames frames_find(struct report *report,
			  const struct interval *interval, bool callers)
{
	struct frame_finder *f;

	if (!report->finder)
		report->finder = frame_finder_new(report->symbols);
	f = report->finder;
	f->nr = 0;
	if (!interval)
		add_label(f, f->not_sampled);
	else if (!interval_is_busy(interval) && !interval->stack)
		add_label(f, f->idle);
	else
		add_sample(f, interval, callers);
	return (struct frames){ f->frames, f->nr };
}
