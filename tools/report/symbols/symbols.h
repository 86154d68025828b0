/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives names to the addresses of a recording.
 *
 *	symbols.c   takes the recording's parts
 *	functions.c names an address, and keeps one struct function for each name
 *	spaces.c    keeps the address spaces, and finds that of a sampled process
 *	objects.c   finds the binary that was loaded at an address at a given time
 *	search.c    finds that binary's files on this machine
 *	binary-cache.c names the copies that peemu record --remote has fetched
 *	binary.c    reads its symbols, and code.c opens its code and its DWARF
 *	bounds.c    finds where a function starts if it has no symbol
 *	lines.c     finds source lines and inlined functions in that DWARF
 *	elf-file.c  reads ELF files, for the importers too; plt.c reads their PLT
 *	clones.c    joins the compiler's copies of a function, and demangle.c
 *	            makes a C++ or Rust name readable
 */
#ifndef REPORT_SYMBOLS_H
#define REPORT_SYMBOLS_H

#include <elfutils/libdw.h>

#include "common/recording/calls.h"
#include "report/symbols/objects.h"
#include "report/util/options.h"

enum function_kind {
	FUNCTION_NAMED,
	FUNCTION_UNNAMED, /* its name is its address, or [unknown] */
	FUNCTION_IDLE,
	FUNCTION_REGION,
	FUNCTION_THREAD, /* the top of a thread's tree, with --threads */
	FUNCTION_LABEL, /* such as [truncated]; it is a module of its own */
};

/*
 * Each function exists once, and so does each name and module. So all three can
 * be compared as pointers.
 */
struct function {
	const char *name; /* demangled; it may hold any character */
	/*
	 * Its binary's base name, or the path if two binaries share a base name.
	 * Else "[unknown]", "[idle]", "[region]" or "[thread]".
	 */
	const char *module;
	const char *path; /* of its binary on the board, or NULL */
	const char *build_id; /* the same; in hex, or empty if it has none */
	const char *why_unnamed; /* with the remedy, for FUNCTION_UNNAMED */
	unsigned int index; /* counts from 0, in order of first use */
	enum function_kind kind;
};

/* An address space: a process from a fork or an exec to the next exec. */
struct space {
	const struct space *parent;
	const char *name;
	uint32_t pid, flags;
	uint64_t born; /* it inherits what its parent had loaded by then */
	uint64_t since, replaced; /* a sampled process has it between these */
	size_t order; /* in the recording */
	bool has_regions;
	struct objects objects;
	struct objects named; /* single functions: the kernel's, or a JIT's */
	size_t places; /* the most that the search for an address looks at */
};

struct symbols_config {
	const struct report_options *options; /* for the sysroots */
	const char *recording; /* its path: binaries may lie beside it */
	uint32_t recording_id; /* from its header */
	const char *machine; /* as from uname -m on the board, or NULL */
	bool imported;
	void (*warn)(void *context, const char *text);
	void *context;
};

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);
/* Takes a part of calls.h that is about names, or returns -EBADMSG. */
int symbols_add(struct symbols *symbols, unsigned int type, const void *data,
		size_t size);
/* Whether the part only names samples, and needs no part that is missing. */
bool symbols_are_for_samples(struct symbols *symbols, unsigned int type,
			     const void *data, size_t size);
/* After those and space_ran_at(). Returns false if a space is past MAX_PLACES. */
bool symbols_finish(struct symbols *symbols,
		    const struct symbols_config *config);

/* Returns NULL if there is no such space. */
struct space *symbols_space(struct symbols *symbols, uint32_t id);
/* Notes that the space existed at @time. */
void space_ran_at(struct space *space, uint64_t time);

/* The space that the samples of a process lie in at @time, or NULL. */
const struct space *symbols_process(struct symbols *symbols, uint32_t pid,
				    uint64_t time);
/* The space of the kernel and its modules, or NULL. */
const struct space *symbols_kernel(struct symbols *symbols);
/*
 * What is found in @space at @time holds until the time that this returns. So
 * does the answer of symbols_process(), unless that was NULL.
 */
uint64_t space_next_change(const struct space *space, uint64_t time);

struct code_address {
	struct binary *binary;
	uint64_t address; /* as in the ELF file */
};

/* Returns false if no file on this machine has that address. @space may be NULL. */
bool symbols_locate(struct symbols *symbols, const struct space *space,
		    uint64_t address, uint64_t time, struct code_address *out);
/* The file with the code and the unwind tables, or NULL. It stays open. */
Elf *binary_elf(struct symbols *symbols, struct binary *binary);
/* The debug information, perhaps from a separate file, or NULL. The same. */
Dwarf *binary_dwarf(struct symbols *symbols, struct binary *binary);

/* Returns what was at @address at @time, and never NULL. @space may be NULL. */
const struct function *symbols_find(struct symbols *symbols,
				    const struct space *space, uint64_t address,
				    uint64_t time);
const struct function *symbols_region(struct symbols *symbols,
				      const struct space *space, uint64_t id);
/* Returns the function of this @name, of a @kind that has no address. */
const struct function *symbols_label(struct symbols *symbols,
				     enum function_kind kind, const char *name);
/* Whether the user's text @typed means @name. It may lack the C++ parameters. */
bool name_is(const char *name, const char *typed);
/* The same, but @typed may also be MODULE/NAME. */
bool function_is(const struct function *function, const char *typed);

#endif /* REPORT_SYMBOLS_H */
