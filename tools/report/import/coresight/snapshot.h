/* SPDX-License-Identifier: GPL-2.0 */
/* A CoreSight snapshot: ini files that describe cores, sources and buffers. */
#ifndef IMPORT_SNAPSHOT_H
#define IMPORT_SNAPSHOT_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "report/import/layout/layout.h"

#define SNAPSHOT_FILE "snapshot.ini"

enum buffer_format {
	BUFFER_FRAMES, /* 16 bytes each, with several sources' data */
	BUFFER_DSTREAM, /* frames, with a probe's footer in every 512 bytes */
	BUFFER_SINGLE, /* one source's bytes */
};

/* An instruction trace source that has a core and a buffer. */
struct trace_source {
	struct trace_source *next;
	const char *name;
	const char *path; /* of its ini file */
	const char *core;
	const struct ini *core_ini;
	uint8_t id;
	ocsd_trace_protocol_t protocol;
	const char *decoder; /* OpenCSD's name for it */
	union {
		ocsd_etmv3_cfg etmv3;
		ocsd_ptm_cfg ptm;
		ocsd_etmv4_cfg etmv4; /* of ETE too */
	} config;
	bool cortex_m;
	bool counts_cycles;

	/* The core's dumps, then the ELF files. Equal lists are shared. */
	const struct image *images;
	const char *files; /* the buffer's files, separated by commas */
	const char **paths; /* of those files */
	size_t nr_paths;
	enum buffer_format format;
};

/* ETMv4 and ETE give one cycle count for all the ranges since the last. */
static inline bool counts_many_ranges(const struct trace_source *source)
{
	return source->protocol == OCSD_PROTOCOL_ETMV4I ||
	       source->protocol == OCSD_PROTOCOL_ETE;
}

/* Reads snapshot.ini from @in, and the files that it names. */
int snapshot_read(struct input *in, struct trace_source **sources);
/* Tests a file's first INPUT_WINDOW bytes, which it may overwrite. */
bool is_snapshot(char *head);

#endif /* IMPORT_SNAPSHOT_H */
