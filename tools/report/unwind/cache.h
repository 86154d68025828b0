/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the rule at an address of a process. Each rule is worked out once for its
 * binary. A table of fixed size remembers the latest answers for the processes.
 */
#ifndef REPORT_CACHE_H
#define REPORT_CACHE_H

#include "report/symbols/symbols.h"
#include "report/unwind/rule.h"
#include "report/util/address-cache.h"
#include "report/util/map.h"

/* Where a thread was, or where it will return to. */
struct place {
	const struct space *space;
	uint64_t address; /* without the Thumb bit */
	enum isa isa;
	bool interrupted;
};

struct recent_rule {
	struct place place;
	uint64_t from, until; /* the times between which it holds */
	const struct rule *rule;
};

struct rule_cache {
	struct symbols *symbols;
	struct decoder *decoder;
	struct image *images;
	struct map image_of; /* by binary */
	struct map rules; /* by site */
	struct obstack pool;
	struct recent_rule recent[ADDRESS_CACHE_SIZE];
};

/* @cache is all zeros before. */
void rule_cache_init(struct rule_cache *cache, struct symbols *symbols);
void rule_cache_free(struct rule_cache *cache);
/* For rule_cache_get(). */
void rule_cache_fill(struct rule_cache *cache, struct recent_rule *recent,
		     const struct place *place, uint64_t time);

/* Inline, since each frame of each sample needs it. Never NULL. */
static inline const struct rule *rule_cache_get(struct rule_cache *cache,
						const struct place *place,
						uint64_t time)
{
	size_t index = address_cache_index(place->address,
					   (uintptr_t)place->space +
						   place->interrupted);
	struct recent_rule *recent = &cache->recent[index];

	if (recent->place.address != place->address ||
	    recent->place.space != place->space ||
	    recent->place.isa != place->isa ||
	    recent->place.interrupted != place->interrupted ||
	    time < recent->from || time >= recent->until)
		rule_cache_fill(cache, recent, place, time);
	return recent->rule;
}

#endif /* REPORT_CACHE_H */
