// SPDX-License-Identifier: GPL-2.0
/* A region costs what its task spent between the region's start and its end. */
#include <string.h>

#include "report/reader/charge.h"

/* A region that began before the cut is held back until the time reaches it. */
static void emit_starts(struct replay *r, struct call_task *task)
{
	const struct report *report = r->pass->report;
	struct task_regions *regions = &task->regions;

	while (regions->emitted < regions->nr && r->meter.now >= report->from) {
		const struct open_region *open =
			&regions->open[regions->emitted];

		if (open->time > report->to)
			break;
		regions->emitted++;
		replay_emit(r, &(struct slice){ task->thread, open->function,
						open->time, .begin = true });
	}
}

void region_begin(struct replay *r, uint64_t id)
{
	const struct function *function = map_get(&r->region_ids, id, 0);
	struct call_task *task = r->stacks.task;
	struct call_path *path = task->depth ? top_frame(task)->path : NULL;
	struct task_regions *regions = &task->regions;
	uint32_t absent = charge_take_absent(task);
	struct open_region *open;
	bool nested = false;

	if (regions->nr == MAX_OPEN_REGIONS) {
		replay_refuse(r, MAX_OPEN_REGIONS,
			      "regions open at once in one thread",
			      "end each region that is begun");
		return;
	}
	if (!function) {
		function = symbols_region(r->pass->report->symbols,
					  r->stream->space, id);
		map_put(&r->region_ids, id, 0, (void *)function);
	}
	for (size_t i = regions->nr; i-- && !nested;)
		nested = regions->open[i].function == function;
	if (regions->nr == regions->capacity) {
		regions->capacity = 2 * regions->nr + 4;
		regions->open = resize(regions->open, regions->capacity,
				       sizeof(*open));
	}
	open = &regions->open[regions->nr];
	if (regions->nr++)
		open[-1].absent |= absent;
	open->function = function;
	open->id = id;
	open->time = r->meter.now;
	open->inside = r->meter.inside;
	open->nested = nested;
	open->absent = 0;
	charge_hooks(r, path, r->meter.region.outer, 1);
	memcpy(open->spent, task->charges.spent,
	       (r->nr + 1) * sizeof(*open->spent));
	charge_hooks(r, path, r->meter.region.inner, 1);
	if (r->pass->fn)
		emit_starts(r, task);
}

static void end_innermost(struct replay *r, struct call_task *task, bool seen)
{
	const struct report *report = r->pass->report;
	const uint64_t *spent = task->charges.spent;
	struct task_regions *regions = &task->regions;
	struct open_region *open = &regions->open[regions->nr - 1];
	bool whole = seen && open->inside && r->meter.inside;
	uint64_t length = spent[0] - open->spent[0] + spent[r->nr] -
			  open->spent[r->nr];

	open->absent |= charge_take_absent(task);
	if (r->pass->fn) {
		emit_starts(r, task);
	} else if (r->meter.now >= report->from && open->time <= report->to) {
		regions->any = true;
		fold_region(r, task, open, length, whole);
	}
	if (regions->emitted == regions->nr) {
		regions->emitted--;
		replay_emit(r, &(struct slice){ task->thread, open->function,
						r->meter.now, false, whole,
						amount_rounded(length), NULL });
	}
	if (--regions->nr)
		open[-1].absent |= open->absent;
}

void region_end(struct replay *r, uint64_t id)
{
	struct call_task *task = r->stacks.task;
	size_t depth = task->regions.nr;

	while (depth && task->regions.open[depth - 1].id != id)
		depth--;
	while (depth && task->regions.nr >= depth)
		end_innermost(r, task, true);
}

void regions_unwind(struct replay *r, struct call_task *task)
{
	while (task->regions.nr)
		end_innermost(r, task, false);
}
