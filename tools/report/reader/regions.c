// SPDX-License-Identifier: GPL-2.0
/* The regions of a call stream: each is the difference of its task's totals. */
#include <string.h>

#include "report/reader/run.h"

static void take_cost(struct run *run, const uint64_t *cost)
{
	struct task *task = run->task;
	struct path *path = top_frame(task)->path;

	if (!run->inside)
		return;
	for (unsigned int i = 0; i < run->nr; i++) {
		task->spent[i] -= cost[i];
		if (!run->paused && task->depth)
			path->self[i] -= cost[i];
	}
	if (run->paused)
		task->paused -= cost[0];
}

static void show_regions(struct run *run, struct task *task)
{
	const struct report *report = run->pass->report;

	while (task->regions_shown < task->nr_regions &&
	       run->now >= report->from) {
		const struct open_region *open =
			&task->regions[task->regions_shown];

		if (open->time > report->to)
			break;
		task->regions_shown++;
		run_show(run, &(struct slice){ task->thread, open->function,
					       open->time, true, false, 0 });
	}
}

void region_begin(struct run *run, uint64_t id)
{
	const struct function *function = map_get(&run->region_ids, id, 0);
	struct task *task = run->task;
	struct open_region *open;
	bool nested = false;

	if (task->nr_regions == MAX_OPEN_REGIONS) {
		run_refuse(run, MAX_OPEN_REGIONS,
			   "regions open at once in one thread",
			   "end each region that is begun");
		return;
	}
	if (!function) {
		function = symbols_region(run->pass->report->symbols,
					  run->stream->space, id);
		map_put(&run->region_ids, id, 0, (void *)function);
	}
	for (size_t i = task->nr_regions; i-- && !nested;)
		nested = task->regions[i].function == function;
	if (task->nr_regions == task->regions_capacity) {
		task->regions_capacity = 2 * task->nr_regions + 4;
		task->regions = resize(task->regions, task->regions_capacity,
				       sizeof(*open));
	}
	open = &task->regions[task->nr_regions++];
	open->function = function;
	open->id = id;
	open->time = run->now;
	open->inside = run->inside;
	open->nested = nested;
	open->absent = 0;
	take_cost(run, run->region.outer);
	memcpy(open->spent, task->spent, (run->nr + 1) * sizeof(*open->spent));
	take_cost(run, run->region.inner);
	if (run->pass->fn)
		show_regions(run, task);
}

/* The totals stay in 256ths until the profile is finished. */
static void account(struct run *run, struct task *task,
		    const struct open_region *open, uint64_t length, bool whole)
{
	const struct report *report = run->pass->report;
	const struct call_stream *stream = run->stream;
	struct profile *profile = run->pass->profile;
	struct region *region;

	if (run->now < report->from || open->time > report->to)
		return;
	region = profile_region(profile, open->function,
				report->options->threads ? task->thread : NULL);
	task->active = true;
	profile->of_regions |= stream->measures;
	region->absent |= ~stream->measures;
	region->count += open->inside;
	profile->stream_flags |= stream->rec.flags & REC_STREAM_KERNEL;
	if (whole)
		lengths_add(&region->lengths, length);
	for (unsigned int i = 0; !open->nested && i <= run->nr; i++) {
		unsigned int measure = stream->measure[i];

		if (measure == NO_MEASURE)
			continue;
		region->total[measure] += i ? task->spent[i] - open->spent[i] :
					      length;
		if (open->absent & BIT(i))
			region->absent |= BIT(measure);
	}
}

static void close_top(struct run *run, struct task *task, bool seen)
{
	struct open_region *open = &task->regions[task->nr_regions - 1];
	bool whole = seen && open->inside && run->inside;
	uint64_t length = task->spent[0] - open->spent[0] +
			  task->spent[run->nr] - open->spent[run->nr];

	if (run->pass->profile)
		account(run, task, open, length, whole);
	else
		show_regions(run, task);
	if (task->regions_shown == task->nr_regions) {
		task->regions_shown--;
		run_show(run, &(struct slice){ task->thread, open->function,
					       run->now, false, whole,
					       amount_rounded(length) });
	}
	if (--task->nr_regions)
		open[-1].absent |= open->absent;
}

void region_end(struct run *run, uint64_t id)
{
	struct task *task = run->task;
	size_t depth = task->nr_regions;

	while (depth && task->regions[depth - 1].id != id)
		depth--;
	while (depth && task->nr_regions >= depth)
		close_top(run, task, true);
}

void regions_unwind(struct run *run, struct task *task)
{
	while (task->nr_regions)
		close_top(run, task, false);
}
