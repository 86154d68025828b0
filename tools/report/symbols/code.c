// SPDX-License-Identifier: GPL-2.0
#include "report/symbols/search.h"

void code_free(struct code *code)
{
	dwarf_end(code->dwarf);
	elf_end(code->dwarf_elf);
	elf_end(code->elf);
}

Elf *code_elf(struct binaries *b, struct binary *binary)
{
	struct code *code = &binary->code;

	if (!code->elf_tried) {
		struct file_search s = search_file(b, binary, NEED_CODE);

		code->elf_tried = true;
		code->elf = s.found ? elf_map(s.found) : NULL;
		code->has_code = s.met;
	}
	return code->has_code ? code->elf : NULL;
}

Dwarf *code_dwarf(struct binaries *b, struct binary *binary)
{
	struct code *code = &binary->code;

	if (!code->dwarf_tried) {
		struct file_search s = search_file(b, binary, NEED_DWARF);

		code->dwarf_tried = true;
		/* A file with no other DWARF may still have a .debug_frame. */
		code->dwarf_elf = s.found ? elf_map(s.found) : NULL;
		if (code->dwarf_elf)
			code->dwarf = dwarf_begin_elf(code->dwarf_elf,
						      DWARF_C_READ, NULL);
	}
	return code->dwarf;
}

/*
 * A debug file has lost its segments' offsets. The loader mapped the code from its
 * first page on, and an address less its offset is a multiple of the alignment.
 */
static uint64_t lost_offset(const struct binary *binary,
			    const GElf_Phdr *segment)
{
	return binary->lowest_offset +
	       ((segment->p_vaddr - binary->lowest_offset) &
		(segment->p_align - 1));
}

bool code_address_of(struct binaries *b, struct binary *binary,
		     uint64_t *address)
{
	bool has_code = code_elf(b, binary);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->code.elf, i, &segment); i++) {
		uint64_t offset = has_code ? segment.p_offset :
					     lost_offset(binary, &segment);

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    *address - offset < segment.p_memsz) {
			*address += segment.p_vaddr - offset;
			return true;
		}
	}
	return false;
}
