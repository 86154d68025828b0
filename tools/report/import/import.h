/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns other tools' traces into recordings. command.c loads the symbols, and
 * picks an importer, which reads its file through input.c.
 *
 *	layout/		the traced code: its functions, sections and bytes
 *	logs/		the importers of TI's elemlog, DS-5's report and pctrace
 *	coresight/	the importer of CoreSight snapshots
 *	calls/		finds the calls in an instruction trace, and writes calls
 *			and totals to the recording
 *
 * The first error is kept in struct import, and ends all reading. Functions
 * that return int give 0, or -1 after such an error.
 */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include <inttypes.h>

#include "common/recording/calls.h"
#include "common/recording/recording.h"
#include "report/import/input.h"
#include "report/util/alloc.h"

#define IMPORT_ERROR_LEN 1024
/* Longer names and texts are cut to this size, with their NUL. */
#define IMPORT_MAX_TEXT 4096
/* The largest cost of a hook that a recording can store. */
#define MAX_HOOK_COST (UINT32_MAX >> REC_COST_SHIFT)

struct import_options {
	const char *sysroot; /* holds the files that edk2's list names */
	bool offsets; /* an ELF file's address is PLACE_OFFSET */
	int source; /* the one trace ID or thread to take, or -1 */
	uint64_t hz; /* of the cycles, or 0 */
	uint64_t timestamp_hz; /* or 0 */
	uint64_t divisor; /* of elemlog's stamps, or 0 to go by the core */
	uint64_t records; /* of an elemlog, or 0 to find its end */
	bool has_overhead; /* @overhead replaces elemlog's calibration */
	uint64_t overhead[2]; /* entry and exit offsets, in stamp units */
};

/* After import_init(), fill in @options, @writer and @layout. */
struct import {
	struct import_options options;
	struct rec_writer *writer;
	struct layout *layout;
	uint32_t nr_streams;
	struct obstack pool;
	struct mapping *mappings;
	const char *outcome; /* a line that sums up the import */

	bool failed;
	char error[IMPORT_ERROR_LEN]; /* the first */
};

void import_init(struct import *im);
void import_free(struct import *im);

/* Keeps the message if it is the first. Returns -1. */
__printf(2, 3) int import_fail(struct import *im, const char *format, ...);
/* Prints a warning, and stores it under @key for every report to repeat. */
__printf(3, 4) void import_mark(struct import *im, const char *key,
				const char *format, ...);
/* Unlike REC_META_INCOMPLETE and _UNRELIABLE, this fails no gate of a diff. */
#define import_warn(im, ...) import_mark(im, REC_META_WARNING, __VA_ARGS__)
/* Stores a figure for the summary. */
void import_total(struct import *im, const char *name, uint64_t value);

/* What these return lasts until import_free(). The memory is zeroed. */
void *import_keep(struct import *im, size_t size);
char *import_text(struct import *im, const char *text);
/* Copies as much of @name as a recording keeps. */
char *import_name(struct import *im, const char *name);
/* Maps a whole file. On failure it sets errno, and does not fail the import. */
void *import_keep_file(struct import *im, const char *path, uint64_t *size);

/* @name if it is absolute, else @name in the folder of the file @beside. */
char *import_path(struct import *im, const char *beside, const char *name);

#endif /* IMPORT_IMPORT_H */
