/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's open files: the one with its code, and the one with its DWARF. */
#ifndef REPORT_CODE_H
#define REPORT_CODE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

#include "report/symbols/bounds.h"
#include "report/symbols/objects.h"
#include "report/util/map.h"

struct binaries;
struct binary;

/* All zeros to start with. Each file is looked for when it is first needed. */
struct code {
	bool elf_tried, dwarf_tried;
	Elf *elf; /* a debug file, if no other was found */
	bool has_code;
	Elf *dwarf_elf;
	Dwarf *dwarf;
	Dwfl *dwfl; /* for the kernel or a module; it owns @elf and @dwarf */
	struct map by_name; /* its functions: see code_locate() */
	struct bounds bounds;
	Elf *shared_elf; /* the DWARF that dwz moved out, for several files */
	Dwarf *shared;
};

void code_free(struct code *code);
Elf *code_elf(struct binaries *b, struct binary *binary);
Dwarf *code_dwarf(struct binaries *b, struct binary *binary);
/* Turns an address in @object into that of its file. Returns false if it cannot. */
bool code_locate(struct binaries *b, const struct object *object,
		 uint64_t *address);

#endif /* REPORT_CODE_H */
