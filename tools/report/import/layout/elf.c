// SPDX-License-Identifier: GPL-2.0
/* Functions, code sections and code from an ELF file of any architecture. */
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "report/import/layout/layout.h"
#include "report/symbols/elf-file.h"

struct elf_file {
	struct import *import;
	const char *path;
	const char *module;
	uint8_t *bytes;
	uint64_t size;
	Elf *elf;
	GElf_Ehdr header;
	size_t names; /* the section that holds the sections' names */
	size_t nr_sections;
	struct code_section **code; /* by index; NULL if it holds no code */
	uint64_t bias;
};

static int bad_elf(const struct elf_file *file)
{
	return import_fail(file->import,
			   "%s: the ELF file is cut short or damaged; copy it again",
			   file->path);
}

static const char *section_name(const struct elf_file *file,
				const GElf_Shdr *header)
{
	return elf_strptr(file->elf, file->names, header->sh_name) ?: "";
}

static bool is_code(const struct elf_file *file, const GElf_Shdr *header)
{
	if (!(header->sh_flags & SHF_ALLOC) ||
	    !(header->sh_flags & SHF_EXECINSTR) || !header->sh_size)
		return false;
	/* An object file's sections all start at 0: only one can be placed. */
	return file->header.e_type != ET_REL ||
	       !strcmp(section_name(file, header), ".text");
}

/* The address of .text, or else of the lowest code, such as armcc's ER_RO. */
static uint64_t text_address(const struct elf_file *file)
{
	uint64_t lowest = UINT64_MAX;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section))) {
		if (!gelf_getshdr(section, &header) || !is_code(file, &header))
			continue;
		if (!strcmp(section_name(file, &header), ".text"))
			return header.sh_addr;
		if (header.sh_addr < lowest)
			lowest = header.sh_addr;
	}
	return lowest;
}

static int add_section(struct elf_file *file, size_t index,
		       const GElf_Shdr *header)
{
	struct import *im = file->import;
	struct code_section section = {
		.module = file->module,
		.name = import_name(im, section_name(file, header)),
		.address = header->sh_addr + file->bias,
		.size = header->sh_size,
	};
	bool has_bytes = header->sh_type != SHT_NOBITS;

	if (im->layout->nr_sections == MAX_SECTIONS)
		return import_fail(im,
				   "%s: over %d sections of code in all; give only the files that ran, or their symbols from nm",
				   file->path, MAX_SECTIONS);
	if (has_bytes && (header->sh_offset > file->size ||
			  header->sh_size > file->size - header->sh_offset))
		return bad_elf(file);
	file->code[index] =
		layout_add_section(im, &section,
				   has_bytes ? file->bytes + header->sh_offset :
					       NULL);
	return 0;
}

static bool add_function(void *context, const struct elf_function *symbol)
{
	struct elf_file *file = context;
	struct code_symbol function = { .name = symbol->name,
					.module = file->module,
					.unit = symbol->unit,
					.rank = symbol->rank };
	uint64_t offset, left;

	if (symbol->section >= file->nr_sections ||
	    !file->code[symbol->section])
		return false;
	function.section = file->code[symbol->section];
	function.address = symbol->address + file->bias;
	offset = function.address - function.section->address;
	if (offset >= function.section->size)
		return false;
	left = function.section->size - offset;
	function.sized = symbol->size && symbol->size <= left;
	function.end = function.address +
		       (function.sized ? symbol->size : left);
	return layout_add(file->import, &function);
}

/* The file that has the symbols of @file, which may be @file itself. */
static const char *find_symbols(const struct elf_file *file)
{
	struct import *im = file->import;
	struct identity identity;
	struct debug_search search = { .pool = &im->pool,
				       .path = file->path,
				       .board_path = file->path,
				       .identity = &identity };

	if (!elf_identify(&im->pool, file->path, &identity))
		return file->path;
	if (im->options.sysroot)
		debug_search_root(&search, im->options.sysroot);
	debug_search_root(&search, "");
	if (!search.found && search.refused)
		import_warn(im,
			    "%s is not used, since it is of another build than %s",
			    search.refused, file->path);
	return search.found ?: file->path;
}

static int read_sections(struct elf_file *file)
{
	Elf_Scn *section = NULL;
	bool has_symtab = false;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section))) {
		if (!gelf_getshdr(section, &header))
			return bad_elf(file);
		if (is_code(file, &header) &&
		    add_section(file, elf_ndxscn(section), &header))
			return -1;
		has_symtab |= header.sh_type == SHT_SYMTAB;
	}
	if (!elf_functions(has_symtab ? file->path : find_symbols(file),
			   add_function, file) &&
	    has_symtab)
		return bad_elf(file);
	return 0;
}

/* Call elf_end() afterwards, even if this fails. */
static int open_elf(struct elf_file *file)
{
	file->bytes = import_keep_file(file->import, file->path, &file->size);
	if (!file->bytes)
		return import_fail(file->import, "cannot read %s: %s",
				   file->path, strerror(errno));
	elf_version(EV_CURRENT);
	file->elf = elf_memory((char *)file->bytes, file->size);
	if (elf_kind(file->elf) != ELF_K_ELF)
		return import_fail(file->import, "%s is not an ELF file",
				   file->path);
	if (!gelf_getehdr(file->elf, &file->header) ||
	    elf_getshdrnum(file->elf, &file->nr_sections) ||
	    elf_getshdrstrndx(file->elf, &file->names) || !file->nr_sections)
		return bad_elf(file);
	return 0;
}

uint64_t layout_text_address(struct import *im, const char *path)
{
	struct elf_file file = { .import = im, .path = path };
	uint64_t address = open_elf(&file) ? 0 : text_address(&file);

	elf_end(file.elf);
	return address;
}

void layout_load_elf(struct import *im, const char *path, enum placement how,
		     uint64_t address)
{
	struct elf_file file = { .import = im, .path = path };

	if (!open_elf(&file)) {
		if (how == PLACE_TEXT)
			file.bias = address - text_address(&file);
		else if (how == PLACE_OFFSET)
			file.bias = address;
		file.module = import_text(im, basename(path));
		file.code = import_keep(im,
					file.nr_sections *
						sizeof(struct code_section *));
		layout_begin_file(im);
		read_sections(&file);
	}
	elf_end(file.elf);
}
