// SPDX-License-Identifier: GPL-2.0
#include "report/alloc.h"
#include "report/order.h"
#include "report/reader/objects.h"

void objects_add(struct objects *objects, const struct object *object)
{
	objects->all = grow(objects->all, objects->nr, sizeof(*object));
	objects->all[objects->nr] = *object;
	objects->all[objects->nr].order = objects->nr;
	objects->nr++;
}

void objects_free(struct objects *objects)
{
	free(objects->all);
	free(objects->changes);
}

static void add_change(struct objects *objects, uint64_t time)
{
	objects->changes = grow(objects->changes, objects->nr_changes,
				sizeof(time));
	objects->changes[objects->nr_changes++] = time;
}

void objects_index(struct objects *objects, bool inherits)
{
	struct object *all = objects->all;
	size_t next;

	if (!objects->nr)
		return;
	qsort(all, objects->nr, sizeof(*all), by_u64);
	/* Each turn takes a run of objects that overlap. */
	for (size_t first = 0; first < objects->nr; first = next) {
		bool changes = inherits;
		uint64_t reach = 0;

		next = first;
		do {
			reach = all[next].end > reach ? all[next].end : reach;
			all[next].reach = reach;
			changes |= all[next].binary != all[first].binary ||
				   all[next].bias != all[first].bias;
		} while (++next < objects->nr && all[next].start < reach);
		for (size_t i = first; changes && i < next; i++)
			add_change(objects, all[i].time);
	}
	if (objects->nr_changes)
		qsort(objects->changes, objects->nr_changes, sizeof(uint64_t),
		      by_u64);
}

static bool is_better(const struct object *a, const struct object *b,
		      uint64_t time)
{
	int later = compare(a->time, b->time) ?: compare(a->order, b->order);

	/* The latest that was there by then, or else the earliest. */
	if (a->time > time || b->time > time)
		return later < 0;
	return later > 0;
}

const struct object *objects_find(const struct objects *objects,
				  uint64_t address, uint64_t time)
{
	const struct object *all = objects->all, *best = NULL;
	size_t i = count_up_to(all, objects->nr, sizeof(*all), address);

	while (i-- && all[i].reach > address)
		if (all[i].end > address &&
		    (!best || is_better(&all[i], best, time)))
			best = &all[i];
	return best;
}

uint64_t objects_next_change(const struct objects *objects, uint64_t time)
{
	size_t i = count_up_to(objects->changes, objects->nr_changes,
			       sizeof(time), time);

	return i < objects->nr_changes ? objects->changes[i] : UINT64_MAX;
}
