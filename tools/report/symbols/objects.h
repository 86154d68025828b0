/* SPDX-License-Identifier: GPL-2.0 */
/* What was loaded where in one address space, and from when. */
#ifndef REPORT_OBJECTS_H
#define REPORT_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct object {
	uint64_t time, start, end, bias;
	struct binary *binary;
	const char *name; /* if it is one function: see struct rec_named_code */
	bool by_offset; /* REC_OBJECT_OFFSET */
	size_t order; /* in the recording */
};

/* All zeros to start with. */
struct objects {
	struct object *all;
	size_t nr;
	struct object_range *ranges;
	size_t nr_ranges;
	uint64_t *changes; /* the times at which an address changes its meaning */
	size_t nr_changes;
};

void objects_add(struct objects *objects, struct object object);
/*
 * Call it after the last objects_add(). @inherits says that an address may have
 * had another meaning before its first object, as in a parent space. Returns the
 * most ranges that objects_find() needs to look at. It stops at MAX_PLACES.
 */
size_t objects_index(struct objects *objects, bool inherits);
void objects_free(struct objects *objects);

/* Returns what was at @address at @time, or what came there first, or NULL. */
const struct object *objects_find(const struct objects *objects,
				  uint64_t address, uint64_t time);
/* The first change after @time, or UINT64_MAX. */
uint64_t objects_next_change(const struct objects *objects, uint64_t time);

#endif /* REPORT_OBJECTS_H */
