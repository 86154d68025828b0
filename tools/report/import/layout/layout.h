/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The traced core's memory map: its functions, sections and code. elf.c and
 * text.c read symbol files, and file-list.c finds the ELF files that a log
 * names. They add what they find to layout.c, which sorts and searches it.
 */
#ifndef IMPORT_LAYOUT_H
#define IMPORT_LAYOUT_H

#include "common/recording/trace.h"
#include "report/import/import.h"
#include "report/symbols/clones.h"

#define MAX_SYMBOLS 4000000
#define MAX_SECTIONS 30000

/* How much of a section or function ran. totals.c writes it. */
struct code_totals {
	uint64_t used; /* bytes that were executed */
	uint32_t index; /* in the recording's table */
};

/* How long a function's instructions took. totals.c writes it. */
struct code_timing {
	struct trace_stalls stalls;
	bool unknown; /* it ran an instruction whose own cycles are not known */
};

/* What the recording holds of a function. call-writer.c writes it. */
struct code_stored {
	bool name;
};

struct code_section {
	struct code_section *next;
	const char *module;
	const char *name;
	uint64_t address;
	uint64_t size;
	bool hidden; /* a later section overlaps it */

	struct code_totals totals;
};

/* A loader describes one to layout_add(). From then on, layout.c writes it. */
struct code_symbol {
	uint64_t address; /* first, for count_up_to() */
	uint64_t end;
	const char *name; /* NULL if it is known only as a call's target */
	const char *module;
	struct code_section *section; /* may be NULL */
	struct code_symbol *origin; /* of a clone; else NULL */
	uint64_t clone_bytes; /* the size of all its clones */
	uint32_t unit; /* see struct clone */
	uint32_t file; /* of two files that claim an address, the later wins */
	uint8_t rank; /* see symbol_rank() */
	uint8_t clone; /* enum clone_kind */
	bool sized; /* @end is stated, not the next symbol's address */
	bool open; /* no symbol follows, so @end is a guess */
	bool marker; /* only ends the function before it */

	struct code_stored stored;
	struct code_timing *timing; /* NULL if it has not run */
	struct code_totals totals;
};

/* A clone's counts go to the function that it was made from. */
static inline struct code_symbol *origin_of(struct code_symbol *symbol)
{
	return symbol && symbol->origin ? symbol->origin : symbol;
}

/* Bytes that the decoder can read instructions from. */
struct image {
	struct image *next;
	uint64_t address;
	uint64_t size;
	const uint8_t *bytes;
	unsigned int spaces; /* OpenCSD's mask; 0 for all */
};

struct layout {
	struct code_symbol *symbols; /* by address, after layout_finish() */
	size_t nr_symbols;
	uint32_t nr_files, nr_sections;
	struct code_section *sections;
	struct image *images; /* of the ELF files */
};

/* What the address that is given with an ELF file means. */
enum placement {
	PLACE_AS_LINKED,
	PLACE_TEXT, /* it is where .text is, as in GDB */
	PLACE_OFFSET, /* it is added to every address, as in DS-5 */
};

void layout_load_elf(struct import *im, const char *path, enum placement how,
		     uint64_t address);
/* Where an ELF file's .text is, as it was linked. */
uint64_t layout_text_address(struct import *im, const char *path);
/* System.map, kallsyms, nm's output, or edk2's list of files. */
void layout_load_text(struct input *in);

/* A loader calls this before it adds a file's sections and functions. */
void layout_begin_file(struct import *im);
/* Returns a lasting copy of @section. @bytes is its code, or NULL. */
struct code_section *layout_add_section(struct import *im,
					const struct code_section *section,
					const uint8_t *bytes);
/* Copies @function and its name. */
int layout_add(struct import *im, const struct code_symbol *function);
/* Sorts the functions, leaves each address to one of them, and joins clones. */
void layout_finish(struct import *im);
void layout_free(struct layout *layout);

/*
 * The function at @address, or NULL. @limit gets the next address that
 * would give a different result.
 */
struct code_symbol *layout_find(const struct layout *layout, uint64_t address,
				uint64_t *limit);

/* The code at @address and its length in @size, or NULL. */
const uint8_t *image_find(const struct image *images, uint64_t address,
			  unsigned int space, uint64_t *size);
/* Returns the instruction's size, or 0 if no image holds it. */
unsigned int read_opcode(const struct image *images, enum trace_isa isa,
			 uint64_t address, uint32_t *opcode);

#endif /* IMPORT_LAYOUT_H */
