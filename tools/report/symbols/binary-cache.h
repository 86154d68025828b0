/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names in the user's cache of binaries, which peemu record --remote fills
 * and reports search. Each function returns NULL if the user has no home folder.
 */
#ifndef REPORT_BINARY_CACHE_H
#define REPORT_BINARY_CACHE_H

#include "report/util/alloc.h"

const char *binary_cache_folder(struct obstack *pool);
/* @ending is "" for the binary, or ".debug" for its separate debug file. */
const char *binary_cache_by_id(struct obstack *pool, const char *build_id,
			       const char *ending);
/*
 * A file with no build ID is known by its @path on the board. Another recording
 * may have another build there, so the name serves one recording only.
 */
const char *binary_cache_by_path(struct obstack *pool, uint32_t recording_id,
				 const char *path);

#endif /* REPORT_BINARY_CACHE_H */
