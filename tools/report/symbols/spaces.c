// SPDX-License-Identifier: GPL-2.0
#include "report/symbols/binary.h"
#include "report/symbols/spaces.h"
#include "report/util/order.h"

void spaces_free(struct spaces *spaces)
{
	for (size_t i = 0; i < spaces->nr; i++) {
		objects_free(&spaces->all[i]->objects);
		objects_free(&spaces->all[i]->named);
		free(spaces->all[i]);
	}
	free(spaces->all);
	free(spaces->processes);
	map_free(&spaces->ids);
}

struct space *spaces_get(const struct spaces *spaces, uint32_t id)
{
	return map_get(&spaces->ids, id, 0);
}

void spaces_add(struct spaces *spaces, const struct rec_space *rec,
		const char *name)
{
	struct space *space = spaces_get(spaces, rec->id);

	if (!space) {
		space = zalloc(1, sizeof(*space));
		space->parent = rec->parent ? spaces_get(spaces, rec->parent) :
					      NULL;
		space->born = UINT64_MAX;
		space->replaced = UINT64_MAX;
		space->order = spaces->nr;
		array_add(spaces->all, spaces->nr, space);
		map_put(&spaces->ids, rec->id, 0, space);
	}
	space->name = name;
	space->pid = rec->pid;
	space->flags = rec->flags;
	if (rec->flags & REC_SPACE_KERNEL)
		spaces->kernel = space;
}

void spaces_add_process(struct spaces *spaces, struct space *space,
			uint64_t time)
{
	space->since = time;
	space_ran_at(space, time);
	array_add(spaces->processes, spaces->nr_processes, space);
}

void space_ran_at(struct space *space, uint64_t time)
{
	space->born = MIN(space->born, time);
}

/*
 * A daemon may fork without end. A parent that loaded nothing and named no
 * region is skipped, so that it does not count towards MAX_PLACES.
 */
static void skip_empty_parent(struct space *space)
{
	const struct space *parent = space->parent;

	if (!parent || parent->objects.nr || parent->has_regions)
		return;
	space_ran_at(space, parent->born);
	space->parent = parent->parent;
}

static int by_pid(const void *left, const void *right)
{
	const struct space *a = *(struct space *const *)left;
	const struct space *b = *(struct space *const *)right;

	return compare(a->pid, b->pid)		   ?:
		       compare(a->since, b->since) ?:
						     compare(a->order, b->order);
}

static void sort_processes(struct space **all, size_t count)
{
	qsort(all, count, sizeof(struct space *), by_pid);
	for (size_t i = 1; i < count; i++)
		if (all[i - 1]->pid == all[i]->pid)
			all[i - 1]->replaced = all[i]->since;
}

bool spaces_finish(struct spaces *spaces)
{
	if (spaces->nr_processes)
		sort_processes(spaces->processes, spaces->nr_processes);
	for (size_t i = 0; i < spaces->nr; i++) {
		struct space *space = spaces->all[i];
		bool sampled = space->flags & REC_SPACE_SAMPLED;

		skip_empty_parent(space);
		objects_index(&space->named, space->flags & REC_SPACE_KERNEL);
		space->places = objects_index(&space->objects,
					      space->parent || sampled);
		if (space->parent)
			space->places += 1 + space->parent->places;
		if (space->places <= MAX_PLACES)
			continue;
		if (!sampled)
			return false;
		/* Any process on the board could cause this, so only it suffers. */
		space->parent = NULL;
	}
	return true;
}

const struct space *spaces_process(const struct spaces *spaces, uint32_t pid,
				   uint64_t time)
{
	size_t low = 0, high = spaces->nr_processes;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct space *space = spaces->processes[middle];

		if (space->pid < pid ||
		    (space->pid == pid && space->since <= time))
			low = middle + 1;
		else
			high = middle;
	}
	return low && spaces->processes[low - 1]->pid == pid ?
		       spaces->processes[low - 1] :
		       NULL;
}

uint64_t space_next_change(const struct space *space, uint64_t time)
{
	uint64_t next;

	if (!space)
		return UINT64_MAX;
	next = MIN(objects_next_change(&space->objects, time),
		   objects_next_change(&space->named, time));
	return space->replaced > time ? MIN(next, space->replaced) : next;
}

static const struct object *find_loaded(const struct space *space,
					uint64_t address, uint64_t time)
{
	const struct object *later = NULL;

	for (; space; space = space->parent) {
		const struct object *object = objects_find(&space->objects,
							   address, time);

		if (object && object->time <= time)
			return object;
		later = later ?: object;
		time = MIN(time, space->born);
	}
	return later;
}

const struct object *space_find(const struct space *space, uint64_t address,
				uint64_t time)
{
	const struct object *object = find_loaded(space, address, time);
	const struct object *named;

	/* A constructor may run before the tracer has seen its object loaded. */
	if (!space || !(space->flags & REC_SPACE_SAMPLED))
		return object;
	if (object && object->time > time)
		object = NULL;
	/* A JIT's code lies in anonymous memory, or in a file that is not ELF. */
	if (object && *object->binary->build_id)
		return object;
	named = objects_find(&space->named, address, time);
	/* A JIT may name its code late, but a later kernel module is other code. */
	if (named && named->time > time && space->flags & REC_SPACE_KERNEL)
		return object;
	return named ?: object;
}
