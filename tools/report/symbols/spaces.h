/* SPDX-License-Identifier: GPL-2.0 */
/* The address spaces of a recording, and which one a sampled process had when. */
#ifndef REPORT_SPACES_H
#define REPORT_SPACES_H

#include "report/symbols/symbols.h"
#include "report/util/map.h"

/* All zeros to start with. */
struct spaces {
	struct space **all; /* parents first */
	size_t nr;
	struct map ids;
	struct space **processes; /* by PID, and then by time */
	size_t nr_processes;
	const struct space *kernel;
};

void spaces_free(struct spaces *spaces);
struct space *spaces_get(const struct spaces *spaces, uint32_t id);
void spaces_add(struct spaces *spaces, const struct rec_space *rec,
		const char *name);
void spaces_add_process(struct spaces *spaces, struct space *space,
			uint64_t time);
/* See symbols_finish(). */
bool spaces_finish(struct spaces *spaces);
const struct space *spaces_process(const struct spaces *spaces, uint32_t pid,
				   uint64_t time);
/* Returns what was at @address at @time, or NULL. @space may be NULL. */
const struct object *space_find(const struct space *space, uint64_t address,
				uint64_t time);

#endif /* REPORT_SPACES_H */
