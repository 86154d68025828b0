/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file's identity, its separate debug file, and its functions. */
#ifndef REPORT_ELF_FILE_H
#define REPORT_ELF_FILE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

#include "report/util/alloc.h"
#include "report/util/map.h"

/* What an ELF file says of itself. */
struct identity {
	const char *build_id; /* in hex, or empty */
	bool arm;
	bool has_code, has_symtab, has_dwarf;
	const char *debuglink; /* its debug file's name, or NULL */
	uint32_t debuglink_crc;
};

/* Opens a regular file that is not empty, or returns -1. */
int open_regular(const char *path);
/* Gives the CRC-32 of such a file, or returns false. */
bool file_crc(const char *path, uint32_t *crc);
/* Maps a file, and keeps no descriptor open. Returns NULL if it cannot. */
Elf *elf_map(const char *path);
/* A session of libdwfl that looks for no further files. */
Dwfl *elf_dwfl(void);
/* Returns the first section of this name and gives its header, or NULL. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Returns @path up to and with its last slash. */
const char *folder_of(struct obstack *pool, const char *path);
char *build_id_text(struct obstack *pool, const uint8_t *id, size_t size);
/* Returns whether @path is a program, a library or a kernel module. */
bool elf_identify(struct obstack *pool, const char *path,
		  struct identity *identity);

/* The search for the file that holds a stripped file's symbols. */
struct debug_search {
	struct obstack *pool;
	const char *path; /* of the stripped file on this machine */
	const char *board_path; /* where it was installed */
	const struct identity *identity; /* the stripped file's */
	bool wants_dwarf; /* symbols alone will not do */
	const char *found;
	const char *refused; /* it has the right name, but is another build's */
};

/* Looks beside the file and under @root, which is "" for this machine's own. */
void debug_search_root(struct debug_search *search, const char *root);

/* A symbol that may name code. */
struct elf_function {
	const char *name; /* without its version; valid during the callback */
	uint64_t address; /* as linked, without the Thumb bit */
	uint64_t size; /* 0 if it is not stated */
	uint32_t section; /* its index; 0 for another library's function */
	uint32_t unit; /* see struct clone */
	bool typed; /* it is surely a function, not an assembler's label */
	bool ifunc; /* @address is then its resolver's */
	uint8_t rank; /* see symbol_rank() */
};

/* Stops when @take returns true. Returns false if the symbols are damaged. */
bool elf_functions(const char *path,
		   bool (*take)(void *context,
				const struct elf_function *function),
		   void *context);

/* In plt.c. Adds each ifunc's PLT slot to the map, by its resolver's address. */
void elf_ifunc_slots(Elf *elf, struct map *by_resolver);

/*
 * Of several names for one address, the one with the highest rank is used, and
 * of those the first in the alphabet. @type and @binding are STT_* and STB_*.
 */
uint8_t symbol_rank(const char *name, int type, int binding);

#endif /* REPORT_ELF_FILE_H */
