// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>

#include "report/symbols/search.h"

void code_free(struct code *code)
{
	bounds_free(&code->bounds);
	map_free(&code->by_name);
	if (code->dwfl) {
		dwfl_end(code->dwfl);
		return;
	}
	dwarf_end(code->dwarf);
	dwarf_end(code->shared);
	elf_end(code->shared_elf);
	elf_end(code->dwarf_elf);
	elf_end(code->elf);
}

/* In @by_name, several functions have that key. */
#define AMBIGUOUS ((void *)UINTPTR_MAX)
#define PAGE_MASK 0xfff

static void add_name(struct map *by_name, const char *name, uint64_t key,
		     const uint64_t *address)
{
	uint64_t hash = text_hash(name);

	map_put(by_name, hash, key,
		map_get(by_name, hash, key) ? AMBIGUOUS : (void *)address);
}

static void index_names(struct binaries *b, struct code *code,
			Dwfl_Module *module, GElf_Addr bias)
{
	int count = dwfl_module_getsymtab(module);

	for (int i = 0; i < count; i++) {
		GElf_Addr found;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(module, i, &symbol,
							   &found, NULL, NULL,
							   NULL);
		uint64_t *address;

		if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		address = pool_zalloc(b->pool, sizeof(*address));
		*address = (found - bias) & ~1ULL;
		add_name(&code->by_name, name, UINT64_MAX, address);
		add_name(&code->by_name, name, *address & PAGE_MASK, address);
	}
}

/* A .ko is not linked yet. libdwfl gives its sections addresses, and relocates it. */
static void open_kernel_file(struct binaries *b, struct binary *binary)
{
	struct code *code = &binary->code;
	struct file_search s = search_file(b, binary, NEED_DWARF);
	Dwfl_Module *module;
	GElf_Addr bias;

	code->elf_tried = true;
	code->dwarf_tried = true;
	if (!s.found)
		return;
	code->dwfl = elf_dwfl();
	module = dwfl_report_offline(code->dwfl, s.found, s.found, -1);
	dwfl_report_end(code->dwfl, NULL, NULL);
	code->elf = dwfl_module_getelf(module, &bias);
	if (!code->elf)
		return;
	code->has_code = s.identity.has_code;
	index_names(b, code, module, bias);
	code->dwarf = dwfl_module_getdwarf(module, &bias);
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

static void try_shared(struct code *code, const char *path, const void *id,
		       ssize_t size)
{
	Elf *elf = code->shared ? NULL : elf_map(path);
	const void *found;

	if (elf && dwelf_elf_gnu_build_id(elf, &found) == size &&
	    !memcmp(found, id, size)) {
		code->shared = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		if (code->shared) {
			code->shared_elf = elf;
			dwarf_setalt(code->dwarf, code->shared);
			return;
		}
	}
	elf_end(elf);
}

/* libdw looks for the file of dwz itself, but knows nothing of --sysroot. */
static void find_shared(struct binaries *b, struct code *code, const char *path)
{
	const struct report_options *options = b->config->options;
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(code->dwarf, &name, &id);

	if (size <= 0)
		return;
	try_shared(code,
		   pool_printf(b->pool, "%s%s", folder_of(b->pool, path), name),
		   id, size);
	for (size_t i = 0; i < options->nr_sysroots; i++)
		try_shared(code,
			   pool_printf(b->pool, "%s/%s", options->sysroots[i],
				       name),
			   id, size);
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
		if (code->dwarf)
			find_shared(b, code, s.found);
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

static bool from_offset(struct binaries *b, struct binary *binary,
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

/* The kernel moves by whole pages, which tells most static namesakes apart. */
static bool from_name(struct binaries *b, const struct object *object,
		      uint64_t *address)
{
	struct code *code = &object->binary->code;
	uint64_t hash = text_hash(object->name);
	const uint64_t *start;

	if (!code->elf_tried && !code->dwarf_tried)
		open_kernel_file(b, object->binary);
	start = map_get(&code->by_name, hash, UINT64_MAX);
	if (start == AMBIGUOUS)
		start = map_get(&code->by_name, hash,
				object->start & PAGE_MASK);
	if (!start || start == AMBIGUOUS)
		return false;
	*address += *start - object->start;
	return true;
}

bool code_locate(struct binaries *b, const struct object *object,
		 uint64_t *address)
{
	if (object->name)
		return from_name(b, object, address);
	*address -= object->bias;
	return !object->by_offset || from_offset(b, object->binary, address);
}
