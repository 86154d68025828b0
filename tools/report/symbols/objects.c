// SPDX-License-Identifier: GPL-2.0
#include "report/util/alloc.h"
#include "report/util/limits.h"
#include "report/util/order.h"
#include "report/symbols/objects.h"

/* The objects that have the same start and end, as a reloaded plug-in has. */
struct object_range {
	uint64_t start, end;
	uint64_t reach; /* the highest end of this and all earlier ranges */
	const struct object *objects; /* in order of time */
	size_t nr;
};

void objects_add(struct objects *objects, struct object object)
{
	object.order = objects->nr;
	array_add(objects->all, objects->nr, object);
}

void objects_free(struct objects *objects)
{
	free(objects->all);
	free(objects->ranges);
	free(objects->changes);
}

static int by_time(const struct object *a, const struct object *b)
{
	return compare(a->time, b->time) ?: compare(a->order, b->order);
}

static int by_range(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return compare(a->start, b->start)     ?:
		       compare(a->end, b->end) ?:
						 by_time(a, b);
}

static void find_changes(struct objects *objects, bool inherits)
{
	const struct object *all = objects->all;
	size_t next;

	/* Each iteration takes one group of objects that overlap. */
	for (size_t first = 0; first < objects->nr; first = next) {
		bool changes = inherits;
		uint64_t reach = 0;

		next = first;
		do {
			reach = MAX(reach, all[next].end);
			changes |= all[next].binary != all[first].binary ||
				   all[next].name != all[first].name ||
				   all[next].bias != all[first].bias;
		} while (++next < objects->nr && all[next].start < reach);
		for (size_t i = first; changes && i < next; i++)
			array_add(objects->changes, objects->nr_changes,
				  all[i].time);
	}
	if (objects->nr_changes)
		qsort(objects->changes, objects->nr_changes, sizeof(uint64_t),
		      by_u64);
}

static size_t find_ranges(struct objects *objects)
{
	struct object_range *ranges = zalloc(objects->nr, sizeof(*ranges));
	size_t nr = 0, passed = 0, most = 0;
	uint64_t reach = 0;

	for (size_t i = 0; i < objects->nr; i++) {
		const struct object *o = &objects->all[i];

		reach = MAX(reach, o->end);
		if (!i || o->start != o[-1].start || o->end != o[-1].end)
			ranges[nr++] = (struct object_range){ o->start, o->end,
							      reach, o, 0 };
		ranges[nr - 1].nr++;
		while (passed < nr && ranges[passed].reach <= o->start)
			passed++;
		most = MAX(most, nr - passed);
	}
	objects->ranges = ranges;
	objects->nr_ranges = nr;
	return most;
}

size_t objects_index(struct objects *objects, bool inherits)
{
	if (!objects->nr)
		return 0;
	qsort(objects->all, objects->nr, sizeof(*objects->all), by_range);
	find_changes(objects, inherits);
	return find_ranges(objects);
}

/* Prefers the latest object that was loaded by @time, or else the earliest. */
static bool is_better(const struct object *a, const struct object *b,
		      uint64_t time)
{
	if (a->time > time || b->time > time)
		return by_time(a, b) < 0;
	return by_time(a, b) > 0;
}

const struct object *objects_find(const struct objects *objects,
				  uint64_t address, uint64_t time)
{
	const struct object_range *ranges = objects->ranges;
	size_t i = count_up_to(ranges, objects->nr_ranges, sizeof(*ranges),
			       address);
	const struct object *best = NULL;
	size_t left = MAX_PLACES;

	while (i-- && left-- && ranges[i].reach > address) {
		const struct object *object = ranges[i].objects;

		if (ranges[i].end <= address)
			continue;
		/* Take the latest one loaded by @time, or else the first. */
		object += count_up_to(object + 1, ranges[i].nr - 1,
				      sizeof(*object), time);
		if (!best || is_better(object, best, time))
			best = object;
	}
	return best;
}

uint64_t objects_next_change(const struct objects *objects, uint64_t time)
{
	size_t i = count_up_to(objects->changes, objects->nr_changes,
			       sizeof(time), time);

	return i < objects->nr_changes ? objects->changes[i] : UINT64_MAX;
}
