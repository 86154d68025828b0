// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "report/symbols/binary-cache.h"
#include "report/util/map.h"

const char *binary_cache_folder(struct obstack *pool)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (cache && *cache == '/')
		return pool_printf(pool, "%s/peemu/binaries", cache);
	if (home && *home == '/')
		return pool_printf(pool, "%s/.cache/peemu/binaries", home);
	return NULL;
}

const char *binary_cache_by_id(struct obstack *pool, const char *build_id,
			       const char *ending)
{
	const char *folder = binary_cache_folder(pool);

	return folder ? pool_printf(pool, "%s/%s%s", folder, build_id, ending) :
			NULL;
}

const char *binary_cache_by_path(struct obstack *pool, uint32_t recording_id,
				 const char *path)
{
	const char *folder = binary_cache_folder(pool);

	return folder ? pool_printf(pool, "%s/run-%08" PRIx32 "-%016" PRIx64,
				    folder, recording_id, text_hash(path)) :
			NULL;
}
