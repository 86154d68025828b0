// SPDX-License-Identifier: GPL-2.0
/* Functions, code sections and code from an ELF file of any architecture. */
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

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
	struct section **code; /* by index; NULL if it holds no code */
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
	const char *name = elf_strptr(file->elf, file->names, header->sh_name);

	return name ? name : "";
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

/* .text, or else the first code: armcc calls it ER_RO. */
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
	struct section *section = import_keep(im, sizeof(*section));
	struct image *image = import_keep(im, sizeof(*image));

	if (++im->layout.nr_sections > MAX_SECTIONS)
		return import_fail(im,
				   "%s: over %d sections of code in all; give only the files that ran, or their symbols from nm",
				   file->path, MAX_SECTIONS);
	*section = (struct section){
		.next = im->layout.sections,
		.module = file->module,
		.name = import_name(im, section_name(file, header)),
		.address = header->sh_addr + file->bias,
		.size = header->sh_size,
	};
	im->layout.sections = section;
	file->code[index] = section;
	if (header->sh_type == SHT_NOBITS)
		return 0;
	if (header->sh_offset > file->size ||
	    header->sh_size > file->size - header->sh_offset)
		return bad_elf(file);
	*image = (struct image){ .next = im->layout.images,
				 .address = section->address,
				 .size = section->size,
				 .bytes = file->bytes + header->sh_offset };
	im->layout.images = image;
	return 0;
}

/* Assembly often leaves a function untyped; "$t" and ".L3" name none. */
static bool is_function(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || !*name)
		return false;
	if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_ARM_TFUNC)
		return true;
	return type == STT_NOTYPE && *name != '$' && *name != '.';
}

static int add_symbol(struct elf_file *file, const GElf_Sym *symbol,
		      const char *name)
{
	struct symbol function = { .name = name, .module = file->module };
	uint64_t offset, left;

	if (symbol->st_shndx >= file->nr_sections ||
	    !file->code[symbol->st_shndx] || !is_function(symbol, name))
		return 0;
	function.section = file->code[symbol->st_shndx];
	/* Bit 0 marks Thumb code; no supported core has code at odd places. */
	function.address = (symbol->st_value & ~(uint64_t)1) + file->bias;
	offset = function.address - function.section->address;
	if (offset >= function.section->size)
		return 0;
	left = function.section->size - offset;
	function.sized = symbol->st_size && symbol->st_size <= left;
	function.end = function.address +
		       (function.sized ? symbol->st_size : left);
	function.rank = 2 * (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) +
			(GELF_ST_BIND(symbol->st_info) == STB_GLOBAL);
	return layout_add(file->import, &function);
}

static int add_symbols(struct elf_file *file, Elf_Scn *table)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(table, &header))
		return bad_elf(file);
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name;

		name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		if (add_symbol(file, &symbol, name))
			return -1;
	}
	return 0;
}

static int read_sections(struct elf_file *file)
{
	Elf_Scn *section = NULL, *symbols = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section))) {
		if (!gelf_getshdr(section, &header))
			return bad_elf(file);
		if (is_code(file, &header) &&
		    add_section(file, elf_ndxscn(section), &header))
			return -1;
		if (header.sh_type == SHT_SYMTAB ||
		    (header.sh_type == SHT_DYNSYM && !symbols))
			symbols = section;
	}
	return symbols ? add_symbols(file, symbols) : 0;
}

static int read_elf(struct elf_file *file, enum placement how, uint64_t address)
{
	if (elf_kind(file->elf) != ELF_K_ELF)
		return import_fail(file->import, "%s is not an ELF file",
				   file->path);
	if (!gelf_getehdr(file->elf, &file->header) ||
	    elf_getshdrnum(file->elf, &file->nr_sections) ||
	    elf_getshdrstrndx(file->elf, &file->names) || !file->nr_sections)
		return bad_elf(file);
	if (how == PLACE_TEXT)
		file->bias = address - text_address(file);
	else if (how == PLACE_OFFSET)
		file->bias = address;
	file->code = import_keep(file->import,
				 file->nr_sections * sizeof(struct section *));
	return read_sections(file);
}

int layout_load_elf(struct import *im, const char *path, enum placement how,
		    uint64_t address)
{
	struct elf_file file = { .import = im, .path = path };

	file.bytes = import_keep_file(im, path, &file.size);
	if (!file.bytes)
		return import_fail(im, "cannot read %s: %s", path,
				   strerror(errno));
	file.module = import_text(im, basename(path));
	im->layout.nr_files++;
	elf_version(EV_CURRENT);
	file.elf = elf_memory((char *)file.bytes, file.size);
	read_elf(&file, how, address);
	elf_end(file.elf);
	return im->failed ? -1 : 0;
}
