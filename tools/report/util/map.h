/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from two numbers to a pointer. The lookup is inline, since each
 * traced call makes one. All zeros is an empty map.
 */
#ifndef REPORT_MAP_H
#define REPORT_MAP_H

#include <obstack.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t a, b;
	void *value;
};

struct map {
	struct map_slot *slots;
	size_t mask, count;
};

static inline struct map_slot *map_probe(const struct map *map, uint64_t a,
					 uint64_t b)
{
	uint64_t hash = a * 0x9e3779b97f4a7c15ULL + b * 0xc2b2ae3d27d4eb4fULL;

	for (size_t i = hash >> 32 ^ hash >> 48;; i++) {
		struct map_slot *slot = &map->slots[i & map->mask];

		if ((slot->a == a && slot->b == b) || !slot->value)
			return slot;
	}
}

static inline void *map_get(const struct map *map, uint64_t a, uint64_t b)
{
	return map->slots ? map_probe(map, a, b)->value : NULL;
}

/* @value is not NULL. It replaces the key's earlier one. */
void map_put(struct map *map, uint64_t a, uint64_t b, void *value);
/* Leaves an empty map. */
void map_free(struct map *map);

/*
 * Adds to the hash of a list, such as a stack. Two of a million lists have the same
 * hash once in 30 million times, so it can stand for the list in a key.
 */
static inline uint64_t hash_pointer(uint64_t hash, const void *pointer)
{
	hash = (hash ^ (uintptr_t)pointer) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

uint64_t text_hash(const char *text);
/*
 * Returns a copy of @text in @pool. Equal texts get the same copy, so its
 * address can be a key. @texts must be used for nothing else.
 */
const char *map_intern(struct map *texts, struct obstack *pool,
		       const char *text);
/* The same, but a text of over MAX_NAME bytes is cut, and ends in its hash. */
const char *map_intern_name(struct map *texts, struct obstack *pool,
			    const char *text);

#endif /* REPORT_MAP_H */
