// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "report/symbols/clones.h"
#include "report/symbols/elf-file.h"

#define DEBUG_FOLDER "/usr/lib/debug"

char *build_id_text(struct obstack *pool, const uint8_t *id, size_t size)
{
	char *text = pool_zalloc(pool, 2 * size + 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", id[i]);
	return text;
}

/*
 * The path may come from a recording. So do not open a device, or a file of
 * /proc, which has no size and may block.
 */
int open_regular(const char *path)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

Elf *elf_map(const char *path)
{
	int fd = open_regular(path);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return elf;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "",
			    name))
			break;
	return section;
}

static void find_contents(Elf *elf, struct identity *identity)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	identity->has_symtab = false;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_SYMTAB)
			identity->has_symtab = true;
	identity->has_code = !elf_section(elf, ".text", &header) ||
			     header.sh_type != SHT_NOBITS;
	identity->has_dwarf = elf_section(elf, ".debug_info", &header) ||
			      elf_section(elf, ".zdebug_info", &header);
}

bool elf_identify(struct obstack *pool, const char *path,
		  struct identity *identity)
{
	int fd = open_regular(path);
	const void *id = NULL;
	const char *link;
	GElf_Ehdr header;
	ssize_t size;
	bool valid;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	valid = elf && gelf_getehdr(elf, &header);
	size = valid ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	/* A kernel module has a build ID, and an object file has none. */
	valid = valid && (header.e_type != ET_REL || size > 0);
	if (valid) {
		identity->build_id = build_id_text(pool, id,
						   size > 0 ? size : 0);
		identity->arm = header.e_machine == EM_ARM ||
				header.e_machine == EM_AARCH64;
		find_contents(elf, identity);
		link = dwelf_elf_gnu_debuglink(elf, &identity->debuglink_crc);
		identity->debuglink = link ? pool_printf(pool, "%s", link) :
					     NULL;
	}
	elf_end(elf);
	close(fd);
	return valid;
}

bool file_crc(const char *path, uint32_t *crc)
{
	int fd = open_regular(path);
	uint8_t bytes[65536];
	ssize_t size;

	if (fd < 0)
		return false;
	*crc = 0;
	while ((size = read(fd, bytes, sizeof(bytes))) > 0)
		*crc = crc32(*crc, bytes, size);
	close(fd);
	return !size;
}

static bool has_crc(const char *path, uint32_t wanted)
{
	uint32_t crc;

	return file_crc(path, &crc) && crc == wanted;
}

/* The build ID decides if there is one: tools such as dwz change the CRC. */
static void try_debug_file(struct debug_search *s, const char *path)
{
	const struct identity *own = s->identity;
	struct identity other;

	if (s->found || !elf_identify(s->pool, path, &other) ||
	    !(s->wants_dwarf ? other.has_dwarf : other.has_symtab))
		return;
	if (*own->build_id ? !strcmp(own->build_id, other.build_id) :
			     has_crc(path, own->debuglink_crc))
		s->found = path;
	else
		s->refused = s->refused ?: path;
}

#define try(s, ...) try_debug_file(s, pool_printf((s)->pool, __VA_ARGS__))

const char *folder_of(struct obstack *pool, const char *path)
{
	return pool_text(pool, path, basename(path) - path);
}

/* The places that GDB tries, for a file at @path under @root. */
static void try_debuglink(struct debug_search *s, const char *root,
			  const char *path)
{
	const char *folder = folder_of(s->pool, path);
	const char *link = s->identity->debuglink;
	const char *slash = *root && *path != '/' ? "/" : "";

	try(s, "%s%s%s%s", root, slash, folder, link);
	try(s, "%s%s%s.debug/%s", root, slash, folder, link);
	try(s, "%s" DEBUG_FOLDER "/%s%s", root, folder, link);
}

void debug_search_root(struct debug_search *s, const char *root)
{
	const char *id = s->identity->build_id, *link = s->identity->debuglink;
	char real[PATH_MAX];

	if (*id) {
		try(s, "%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id,
		    id + 2);
		try(s, "%s/.build-id/%.2s/%s.debug", root, id, id + 2);
	}
	if (!link)
		return;
	try_debuglink(s, "", s->path);
	if (realpath(s->path, real))
		try_debuglink(s, "", real);
	try_debuglink(s, root, s->board_path);
	try(s, "%s" DEBUG_FOLDER "/%s", root, link);
	try(s, "%s/%s", root, link);
}

uint8_t symbol_rank(const char *name, int type, int binding)
{
	size_t underscores = strspn(name, "_");
	/* An ifunc's address is its resolver's, which has a name of its own. */
	uint8_t rank = type == STT_NOTYPE ? 0 : type == STT_GNU_IFUNC ? 1 : 2;

	/* "malloc" goes before "__libc_malloc", and "f" before "f.localalias". */
	rank = rank * 4 + (underscores < 3 ? 3 - underscores : 0);
	rank = rank * 2 + !name[name_stem(name)];
	return rank * 3 + (binding == STB_LOCAL ? 0 :
			   binding == STB_WEAK	? 1 :
						  2);
}

/* Assembly often leaves a function untyped. "$t" and ".L3" are not functions. */
static bool is_function(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	/* An undefined symbol may have the address of its PLT slot. */
	if (!*name || (symbol->st_shndx == SHN_UNDEF && !symbol->st_value))
		return false;
	if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_ARM_TFUNC)
		return true;
	return type == STT_NOTYPE && *name != '$' && *name != '.';
}

static void read_functions(Dwfl_Module *module, int count,
			   bool (*take)(void *context,
					const struct elf_function *function),
			   void *context)
{
	uint32_t unit = 0;
	bool stop = false;

	for (int i = 0; i < count && !stop; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Ehdr header;
		GElf_Sym symbol;
		Elf *elf;
		const char *name = dwfl_module_getsym_info(module, i, &symbol,
							   &address, &section,
							   &elf, NULL);
		int type, binding;
		char *plain;

		if (!name || !gelf_getehdr(elf, &header))
			continue;
		type = GELF_ST_TYPE(symbol.st_info);
		binding = GELF_ST_BIND(symbol.st_info);
		/* Globals that the linker made local follow a file with no name. */
		if (type == STT_FILE)
			unit = *name ? i : 0;
		if (!is_function(&symbol, name))
			continue;
		if (header.e_machine == EM_ARM)
			symbol.st_value &= ~1ULL;
		plain = strndup(name, strcspn(name, "@"));
		if (!plain)
			out_of_memory();
		stop = take(context,
			    &(struct elf_function){
				    .name = plain,
				    .address = symbol.st_value,
				    .size = symbol.st_size,
				    .section = section,
				    .unit = binding == STB_LOCAL &&
							    !GELF_ST_VISIBILITY(
								    symbol.st_other) ?
						    unit :
						    0,
				    .typed = type != STT_NOTYPE,
				    .ifunc = type == STT_GNU_IFUNC,
				    .rank = symbol_rank(plain, type, binding),
			    });
		free(plain);
	}
}

/* We search for debug files ourselves, since libdw may use the network. */
static int
no_debuginfo(Dwfl_Module *module __maybe_unused, void **data __maybe_unused,
	     const char *name __maybe_unused, Dwarf_Addr base __maybe_unused,
	     const char *path __maybe_unused, const char *link __maybe_unused,
	     GElf_Word crc __maybe_unused, char **found __maybe_unused)
{
	return -1;
}

Dwfl *elf_dwfl(void)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_debuginfo,
		.section_address = dwfl_offline_section_address,
	};

	return dwfl_begin(&callbacks);
}

/* libdw also reads MiniDebugInfo, and a file that has lost its section table. */
bool elf_functions(const char *path,
		   bool (*take)(void *context,
				const struct elf_function *function),
		   void *context)
{
	Dwfl *dwfl = elf_dwfl();
	Dwfl_Module *module = dwfl_report_elf(dwfl, path, path, -1, 0, true);
	int count = module ? dwfl_module_getsymtab(module) : -1;

	read_functions(module, count, take, context);
	dwfl_end(dwfl);
	return count >= 0;
}
