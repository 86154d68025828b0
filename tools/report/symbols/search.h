/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a board's binary on this machine. */
#ifndef REPORT_SEARCH_H
#define REPORT_SEARCH_H

#include "report/symbols/binary.h"
#include "report/symbols/elf-file.h"

/* A stripped file has only the first, and a debug file only the others. */
enum file_need {
	NEED_CODE,
	NEED_SYMBOLS,
	NEED_DWARF
};

struct file_search {
	struct binaries *binaries;
	struct obstack *pool;
	const struct binary *binary;
	enum file_need need;
	const char *found; /* the best file of this build, or NULL */
	bool met; /* it has what is needed */
	struct identity identity;
	/* The first files that had the right name, but were another build's. */
	const char *refused, *stale_debug_file;
};

struct file_search search_file(struct binaries *b, const struct binary *binary,
			       enum file_need need);

#endif /* REPORT_SEARCH_H */
