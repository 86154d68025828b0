// SPDX-License-Identifier: GPL-2.0
#include "report/unwind/cache.h"
#include "report/unwind/decode.h"
#include "report/util/alloc.h"

/* The kernel's helpers for ARMv5 and ARMv6 programs. None of these has a frame. */
#define KUSER_LEAVES 0xffff0fa0
#define KUSER_END 0xffff1000

void rule_cache_init(struct rule_cache *cache, struct symbols *symbols)
{
	cache->symbols = symbols;
	cache->decoder = decoder_new();
	pool_init(&cache->pool);
}

void rule_cache_free(struct rule_cache *cache)
{
	for (struct image *image = cache->images; image; image = image->next)
		image_free(image);
	decoder_free(cache->decoder);
	map_free(&cache->image_of);
	map_free(&cache->rules);
	pool_free(&cache->pool);
}

/* If the binary's code is missing, its image has no segments. */
static struct image *get_image(struct rule_cache *cache, struct binary *binary)
{
	struct image *image = map_get(&cache->image_of, (uintptr_t)binary, 0);
	Elf *elf;

	if (image)
		return image;
	image = pool_zalloc(&cache->pool, sizeof(*image));
	elf = binary_elf(cache->symbols, binary);
	if (elf)
		image_init(image, cache->decoder, elf,
			   binary_dwarf(cache->symbols, binary));
	image->next = cache->images;
	cache->images = image;
	map_put(&cache->image_of, (uintptr_t)binary, 0, image);
	return image;
}

static const struct rule *keep(struct rule_cache *cache, uint64_t key,
			       uint64_t address, struct rule rule)
{
	struct rule *kept = pool_zalloc(&cache->pool, sizeof(*kept));

	*kept = rule;
	map_put(&cache->rules, key, address, kept);
	return kept;
}

static const struct rule *rule_at_site(struct rule_cache *cache,
				       const struct site *site)
{
	uint64_t key = (uintptr_t)site->image + 2 * site->isa +
		       site->interrupted;

	return map_get(&cache->rules, key, site->address) ?:
		       keep(cache, key, site->address, rule_find(site));
}

static const struct rule *look_up(struct rule_cache *cache, struct place place,
				  uint64_t time)
{
	static const struct rule unknown, unmapped = { .kind = RULE_UNMAPPED };
	uint64_t inside = place.address - !place.interrupted;
	bool aarch64 = place.isa == ISA_A64;
	const struct function *function;
	struct code_address code;

	if (place.isa == ISA_ARM && place.interrupted &&
	    inside >= KUSER_LEAVES && inside < KUSER_END)
		return map_get(&cache->rules, 0, 0) ?:
			       keep(cache, 0, 0, leaf_rule());
	if (symbols_locate(cache->symbols, place.space, inside, time, &code)) {
		struct site site = { get_image(cache, code.binary),
				     code.address + !place.interrupted,
				     place.isa, place.interrupted };

		if (site.image->nr_segments && site.image->aarch64 == aarch64)
			return rule_at_site(cache, &site);
	}
	function = symbols_find(cache->symbols, place.space, inside, time);
	return function->path || function->kind == FUNCTION_NAMED ? &unknown :
								    &unmapped;
}

void rule_cache_fill(struct rule_cache *cache, struct recent_rule *recent,
		     const struct place *place, uint64_t time)
{
	*recent = (struct recent_rule){ *place, time,
					space_next_change(place->space, time),
					look_up(cache, *place, time) };
}
