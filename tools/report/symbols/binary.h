/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries that a recording names, and their symbols. */
#ifndef REPORT_BINARY_H
#define REPORT_BINARY_H

#include "report/symbols/code.h"
#include "report/symbols/symbols.h"
#include "report/util/alloc.h"
#include "report/util/limits.h"
#include "report/util/map.h"

struct symbol {
	uint64_t address;
	uint64_t size; /* 1 if a file states none; 0 if it reaches to the next */
	const char *name;
	const struct symbol *origin; /* itself, unless it is a clone */
	uint32_t unit; /* see struct clone */
	uint8_t rank; /* see symbol_rank() */
};

/* A program or a library, which may have been loaded in several spaces. */
struct binary {
	const char *path; /* on the board */
	const char *name; /* as views show it */
	const char *build_id; /* in hex, or empty */
	const char *image; /* a file with its REC_IMAGE, or NULL */
	uint64_t lowest_offset; /* of the file, that was mapped as code */
	bool embedded; /* the recording holds its symbols */
	bool loaded; /* @symbols and @advice are final */
	bool has_all_symbols; /* not only the dynamic ones */
	bool unverified; /* with no build ID, the file may be another build */
	const char *advice; /* why an address has no symbol, and the remedy */
	struct symbol *symbols;
	size_t nr_symbols;
	struct code code;
	struct binary *next;
};

struct binaries {
	const struct symbols_config *config;
	struct obstack *pool;
	struct map texts;
	struct binary *all;
	struct map paths; /* by path and build ID, and the latest by path */
	struct map names; /* by base name: the first binary that has it */
	bool indexed; /* @files lists the ELF files under the sysroots */
	struct indexed_file *files;
	size_t nr_files;
	int images[MAX_IMAGES];
	size_t nr_images;
};

/* The length of @path without the " (deleted)" that the kernel may have added. */
size_t undeleted_length(const char *path);

void binaries_init(struct binaries *b, const struct symbols_config *config,
		   struct obstack *pool);
void binaries_free(struct binaries *b);
/* Returns the binary that has this path and build ID. Adds it if it is new. */
struct binary *binaries_get(struct binaries *b, const struct rec_object *rec);
/* The same, for the build that binaries_get() last saw at @path. */
struct binary *binaries_latest(struct binaries *b, const char *path);
void binary_add_image(struct binaries *b, struct binary *binary,
		      const void *data, size_t size);
void binary_add_symbol(struct binary *binary, const struct symbol *symbol);
/* Makes @symbols and @advice final. */
void binary_load(struct binaries *b, struct binary *binary);
/* Returns the last symbol at or below @address, or NULL. May load the file. */
const struct symbol *binary_symbol_before(struct binaries *b,
					  struct binary *binary,
					  uint64_t address);

#endif /* REPORT_BINARY_H */
