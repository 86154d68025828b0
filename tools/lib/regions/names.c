// SPDX-License-Identifier: MIT
/* Gives each region's name a number. Finding a known one takes no lock. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "lib/regions/regions.h"
#include "lib/sanitizers.h"

#define BUCKETS (2 * PEEMU_MAX_REGIONS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct peemu_region_name *buckets[BUCKETS];
static struct peemu_region_name *by_id[PEEMU_REGION_IDS];
static int nr_names;

/* Where @text is, or would go. */
PEEMU_INLINE struct peemu_region_name **find(const char *text, uint32_t hash,
					     struct peemu_region_name **name)
{
	unsigned int at = (hash ^ hash >> 16) % BUCKETS;

	while ((*name = load_acquire(&buckets[at])) &&
	       ((*name)->hash != hash || strcmp((*name)->text, text)))
		at = (at + 1) % BUCKETS;
	return &buckets[at];
}

/* The ID of one of the library's own regions, or -1. */
static int own_id(const char *text)
{
	if (!strcmp(text, PEEMU_OWN_REGION))
		return 0;
	return strcmp(text, PEEMU_OWN_INNER) ? -1 : PEEMU_REGION_IDS - 1;
}

static struct peemu_region_name *add(const char *text, uint32_t hash)
{
	struct peemu_region_name *name, **bucket = find(text, hash, &name);
	size_t len = strlen(text);
	int id = own_id(text);

	if (name)
		return name;
	if (!len || len > PEEMU_MAX_REGION_NAME) {
		peemu_fail(EINVAL, "a region's name has 1 to %d bytes, not %zu",
			   PEEMU_MAX_REGION_NAME, len);
		return NULL;
	}
	if (nr_names == PEEMU_MAX_REGIONS && id < 0) {
		peemu_fail(ENOSPC,
			   "more than %d names of regions; keep numbers and other data out of them",
			   PEEMU_MAX_REGIONS);
		return NULL;
	}
	name = malloc(sizeof(*name) + len + 1);
	if (!name) {
		peemu_out_of_memory();
		return NULL;
	}
	name->hash = hash;
	name->id = id < 0 ? ++nr_names : id;
	memcpy(name->text, text, len + 1);
	/* These order the stores of the name before any load through the tables. */
	store_release(&by_id[name->id], name);
	store_release(bucket, name);
	return name;
}

/* A function of its own, so that finding a name saves no registers for it. */
static PEEMU_NOINLINE struct peemu_region_name *lock_and_add(const char *text,
							     uint32_t hash)
{
	struct peemu_region_name *name;

	store_once(&peemu_region_ops, &peemu_regions_for_tracer);
	pthread_mutex_lock(&lock);
	peemu_sanitizers_off();
	name = add(text, hash);
	peemu_sanitizers_on();
	pthread_mutex_unlock(&lock);
	return name;
}

const struct peemu_region_name *peemu_region_name(const char *text)
{
	uint32_t hash = peemu_hash_text(PEEMU_HASH_START, text);
	struct peemu_region_name *name;

	find(text, hash, &name);
	return likely(name) ? name : lock_and_add(text, hash);
}

const struct peemu_region_name *peemu_region_by_id(unsigned int id)
{
	return id <= PEEMU_MAX_REGIONS ? load_acquire(&by_id[id]) : NULL;
}

void peemu_region_names_forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
