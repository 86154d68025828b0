// SPDX-License-Identifier: GPL-2.0
/*
 * A program calls its own ifunc, such as a function with target_clones, through
 * a PLT slot. GCC gives the hooks that slot's address, which has no symbol. The
 * slot jumps through a GOT entry, whose relocation names the ifunc's resolver.
 */
#include <gelf.h>
#include <string.h>

#include "report/symbols/elf-file.h"

#define X86_ENDBR64 0xfa1e0ff3
#define A64_BTI_C 0xd503245f

/* These return the GOT entry that the code at @address jumps through, or 0. */
static uint64_t x86_got_entry(const uint8_t *code, uint64_t address)
{
	size_t prefix = *code == 0xf2; /* bnd */
	int32_t offset;

	/* jmp *offset(%rip) */
	if (code[prefix] != 0xff || code[prefix + 1] != 0x25)
		return 0;
	memcpy(&offset, code + prefix + 2, sizeof(offset));
	return address + prefix + 6 + offset;
}

static uint64_t a64_got_entry(const uint32_t *code, uint64_t address)
{
	uint64_t pages = (code[0] >> 5 & 0x7ffff) << 2 | (code[0] >> 29 & 3);

	/* adrp x16, pages; ldr x17, [x16, offset] */
	if ((code[0] & 0x9f00001f) != 0x90000010 ||
	    (code[1] & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = (pages ^ BIT(20)) - BIT(20); /* it is signed */
	return (address & ~0xfffULL) + (pages << 12) +
	       (code[1] >> 10 & 0xfff) * 8;
}

/* Adds each slot to @slots, by its GOT entry. */
static void read_slots(struct map *slots, const Elf_Data *data, uint64_t start,
		       bool a64)
{
	uint32_t code[2], before = 0;

	for (size_t at = 0; at + sizeof(code) <= data->d_size; at += 4) {
		uint64_t address = start + at, entry;

		memcpy(code, (const char *)data->d_buf + at, sizeof(code));
		entry = a64 ? a64_got_entry(code, address) :
			      x86_got_entry((const uint8_t *)code, address);
		/* With branch protection, a slot starts one instruction earlier. */
		if (before == (a64 ? A64_BTI_C : X86_ENDBR64))
			address -= 4;
		if (entry && address)
			map_put(slots, entry, 0, (void *)(uintptr_t)address);
		before = code[0];
	}
}

static void read_relocations(struct map *by_resolver, const struct map *slots,
			     Elf_Data *data, bool a64)
{
	unsigned int type = a64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE;
	GElf_Rela rela;

	for (int i = 0; gelf_getrela(data, i, &rela); i++) {
		void *slot = map_get(slots, rela.r_offset, 0);

		if (slot && GELF_R_TYPE(rela.r_info) == type)
			map_put(by_resolver, rela.r_addend, 0, slot);
	}
}

static void read_plt(struct map *by_resolver, Elf *elf, size_t names, bool a64)
{
	struct map slots = {};
	GElf_Shdr header;

	for (Elf_Scn *s = elf_nextscn(elf, NULL); s; s = elf_nextscn(elf, s)) {
		const char *name = gelf_getshdr(s, &header) ?
					   elf_strptr(elf, names,
						      header.sh_name) :
					   NULL;
		const Elf_Data *data;

		if (!name ||
		    (strncmp(name, ".plt", 4) && strcmp(name, ".iplt")))
			continue;
		data = elf_getdata(s, NULL);
		if (data && data->d_buf)
			read_slots(&slots, data, header.sh_addr, a64);
	}
	for (Elf_Scn *s = elf_nextscn(elf, NULL); s; s = elf_nextscn(elf, s))
		if (gelf_getshdr(s, &header) && header.sh_type == SHT_RELA)
			read_relocations(by_resolver, &slots,
					 elf_getdata(s, NULL), a64);
	map_free(&slots);
}

void elf_ifunc_slots(Elf *elf, struct map *by_resolver)
{
	GElf_Ehdr header;
	size_t names;

	/* GCC has no target_clones for 32-bit ARM. */
	if (elf && gelf_getehdr(elf, &header) &&
	    !elf_getshdrstrndx(elf, &names) &&
	    (header.e_machine == EM_AARCH64 || header.e_machine == EM_X86_64))
		read_plt(by_resolver, elf, names,
			 header.e_machine == EM_AARCH64);
}
