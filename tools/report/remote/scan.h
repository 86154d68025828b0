/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the binaries that a recording names, while it arrives. It cannot be read
 * again afterwards, since -o may be a pipe.
 */
#ifndef REPORT_SCAN_H
#define REPORT_SCAN_H

#include <limits.h>

#include "common/recording/calls.h"
#include "common/recording/recording.h"
#include "report/util/alloc.h"
#include "report/util/map.h"

#define MAX_WISHES 4096

struct wish {
	const char *path; /* on the board */
	const char *build_id; /* in hex, or empty */
	struct rec_object object;
	uint32_t *recordings; /* with no build ID: the IDs of those that name it */
	size_t nr_recordings;
};

/* Each build once, for all the recordings of -r. */
struct wish_list {
	struct obstack pool;
	struct map texts, by_key;
	struct wish **all;
	size_t nr;
	bool overflowed; /* there were more than MAX_WISHES */
};

void wish_list_init(struct wish_list *list);
void wish_list_free(struct wish_list *list);

/* One recording's. The caller sets @list, and zeroes the rest. */
struct scan {
	struct wish_list *list;
	struct rec_file file;
	bool started; /* @file is whole, and is a recording's */
	bool closed; /* the last part was REC_END */
	struct rec_part part;
	size_t offset; /* in @file, or else in the part, its header included */
	struct {
		struct rec_object object;
		char path[PATH_MAX];
	} payload;
};

/* Takes the next bytes. Returns false if they cannot be a recording's. */
bool scan_bytes(struct scan *scan, const char *data, size_t size);

#endif /* REPORT_SCAN_H */
