// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/order.h"
#include "report/progress.h"
#include "report/reader/binary.h"

struct indexed_file {
	const char *build_id, *path;
};

/* What an ELF file says of itself. */
struct identity {
	const char *build_id;
	bool arm;
	bool has_symtab;
};

/* The best file so far, and one that was refused. */
struct search {
	struct finder *finder;
	struct obstack *pool;
	const struct binary *binary;
	const char *found, *refused;
	struct identity identity;
};

char *build_id_text(struct obstack *pool, const uint8_t *id, size_t size)
{
	char *text = pool_zalloc(pool, 2 * size + 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", id[i]);
	return text;
}

/*
 * The path may come from a recording, so neither a device is opened, nor a file
 * of /proc, which has no size and may block.
 */
static int open_regular(const char *path)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

static bool has_symtab(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

static bool identify(struct obstack *pool, const char *path,
		     struct identity *identity)
{
	int fd = open_regular(path);
	const void *id = NULL;
	GElf_Ehdr header;
	ssize_t size;
	bool valid;
	Elf *elf;

	if (fd < 0)
		return false;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	valid = elf && gelf_getehdr(elf, &header) && header.e_type != ET_REL;
	if (valid) {
		size = dwelf_elf_gnu_build_id(elf, &id);
		identity->build_id = build_id_text(pool, id,
						   size > 0 ? size : 0);
		identity->arm = header.e_machine == EM_ARM ||
				header.e_machine == EM_AARCH64;
		identity->has_symtab = has_symtab(elf);
	}
	elf_end(elf);
	close(fd);
	return valid;
}

/* With no build ID to go by, at least this machine's own file is kept out. */
static bool fits_machine(const struct report *report, bool arm)
{
	const char *machine = report_meta(report, REC_META_MACHINE);

	return !machine || arm == (!strncmp(machine, "arm", 3) ||
				   !strcmp(machine, "aarch64"));
}

static void try_path(struct search *s, const char *path)
{
	const char *want = s->binary->build_id;
	struct identity identity;

	if (s->identity.has_symtab || !identify(s->pool, path, &identity))
		return;
	if (strcmp(identity.build_id, want) ||
	    (!*want && !fits_machine(s->finder->report, identity.arm))) {
		s->refused = s->refused ?: path;
	} else if (!s->found || identity.has_symtab) {
		s->found = path;
		s->identity = identity;
	}
}

#define try(s, ...) try_path(s, pool_printf((s)->pool, __VA_ARGS__))

static void try_root(struct search *s, const char *root)
{
	const char *path = s->binary->path, *name = basename(path);
	const char *slash = *path == '/' ? "" : "/";
	const char *id = s->binary->build_id;

	try(s, "%s%s%s", root, slash, path);
	if (*id) {
		try(s, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
		    id + 2);
		try(s, "%s/usr/lib/debug/%s.debug", root, path);
		try(s, "%s/%s.debug", root, path);
		try(s, "%s/%.*s.debug/%s.debug", root, (int)(name - path), path,
		    name);
		try(s, "%s/%.*s.debug/%s", root, (int)(name - path), path,
		    name);
	}
	if (*root)
		try(s, "%s/%s", root, name);
}

static void index_root(struct finder *f, const char *root)
{
	char *const roots[] = { (char *)root, NULL };
	FTS *walk = fts_open(roots,
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR |
				     FTS_XDEV,
			     NULL);
	struct obstack *pool = &f->report->pool;
	struct identity identity;
	uint64_t bytes = 0;
	FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		if (entry->fts_info != FTS_F)
			continue;
		bytes += entry->fts_statp->st_size;
		progress_show("searching for build IDs", bytes, 0);
		if (!identify(pool, entry->fts_path, &identity))
			continue;
		f->files = grow(f->files, f->nr_files, sizeof(*f->files));
		f->files[f->nr_files++] = (struct indexed_file){
			identity.build_id,
			pool_printf(pool, "%s", entry->fts_path),
		};
	}
	if (walk)
		fts_close(walk);
	progress_clear();
}

static void try_index(struct search *s)
{
	const struct report_options *options = s->finder->report->options;
	struct finder *f = s->finder;

	for (size_t i = 0; !f->indexed && i < options->nr_sysroots; i++)
		index_root(f, options->sysroots[i]);
	f->indexed = true;
	for (size_t i = 0; i < f->nr_files; i++)
		if (!strcmp(f->files[i].build_id, s->binary->build_id))
			try_path(s, f->files[i].path);
}

static void search(struct search *s)
{
	const struct report *report = s->finder->report;
	const struct report_options *options = report->options;
	bool has_id = *s->binary->build_id;

	for (size_t i = 0; i < options->nr_sysroots; i++) {
		try_root(s, options->sysroots[i]);
		/* The root may itself be the file. */
		if (!strcmp(basename(options->sysroots[i]),
			    basename(s->binary->path)))
			try_path(s, options->sysroots[i]);
	}
	if (has_id || !options->nr_sysroots) {
		try_root(s, "");
		try(s, "%.*s%s", (int)(basename(report->path) - report->path),
		    report->path, basename(s->binary->path));
	}
	if (has_id && !s->identity.has_symtab)
		try_index(s);
}

void binary_add_symbol(struct binary *binary, const struct symbol *symbol)
{
	binary->symbols = grow(binary->symbols, binary->nr_symbols,
			       sizeof(*symbol));
	binary->symbols[binary->nr_symbols++] = *symbol;
}

/* search() has looked already, and libdw's own search may use the network. */
static int no_debuginfo(Dwfl_Module *, void **, const char *, Dwarf_Addr,
			const char *, const char *, GElf_Word, char **)
{
	return -1;
}

static void read_symbols(struct obstack *pool, struct binary *binary,
			 const char *path, bool arm)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_debuginfo,
	};
	Dwfl *dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_elf(dwfl, path, path, -1, 0, true);
	int count = module ? dwfl_module_getsymtab(module) : 0;

	for (int i = 0; i < count; i++) {
		struct symbol symbol;
		GElf_Addr address;
		GElf_Sym sym;
		const char *name = dwfl_module_getsym_info(module, i, &sym,
							   &address, NULL, NULL,
							   NULL);

		/* An undefined one has an address if its PLT entry stands in. */
		if (!name || GELF_ST_TYPE(sym.st_info) != STT_FUNC ||
		    (sym.st_shndx == SHN_UNDEF && !sym.st_value))
			continue;
		symbol.address = arm ? address & ~1ULL : address;
		symbol.size = sym.st_size ?: 1;
		symbol.name = pool_text(pool, name, strcspn(name, "@"));
		symbol.rank = 2 * strspn(name, "_") +
			      (GELF_ST_BIND(sym.st_info) == STB_LOCAL);
		binary_add_symbol(binary, &symbol);
	}
	dwfl_end(dwfl);
}

static void load_file(struct finder *finder, struct binary *binary)
{
	struct obstack *pool = &finder->report->pool;
	struct search s = { .finder = finder, .pool = pool, .binary = binary };
	const char *id = *binary->build_id ? binary->build_id : "none";

	elf_version(EV_CURRENT);
	search(&s);
	if (!s.found && s.refused) {
		binary->fault =
			pool_printf(pool,
				    "%s is another build; give --sysroot a folder that holds build ID %s",
				    s.refused, id);
		report_warn(finder->report, true, "%s is not named: %s",
			    binary->path, binary->fault);
		return;
	}
	if (!s.found) {
		binary->fault =
			pool_printf(pool,
				    "not found; give --sysroot a folder that holds it (build ID %s)",
				    id);
		return;
	}
	read_symbols(pool, binary, s.found, s.identity.arm);
	binary->fault =
		pool_printf(pool,
			    "%s lacks symbols; give --sysroot a folder with an unstripped copy",
			    s.found);
	binary->unverified = !*binary->build_id;
	if (binary->unverified)
		report_warn(finder->report, true,
			    "%s has no build ID, so nothing proves that %s is the same build; link it with -Wl,--build-id",
			    binary->path, s.found);
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	/* The lookup takes the last of those at one address. */
	return by_u64(a, b)			 ?:
		       compare(b->rank, a->rank) ?:
						   strcmp(b->name, a->name);
}

const struct symbol *binary_symbol(struct finder *finder, struct binary *binary,
				   uint64_t address)
{
	const struct symbol *symbol;
	size_t low;

	if (!binary->loaded) {
		binary->loaded = true;
		binary->fault =
			"the trace was imported with no symbol for it; see --elf of peemu import";
		if (!binary->embedded)
			load_file(finder, binary);
		if (binary->nr_symbols)
			qsort(binary->symbols, binary->nr_symbols,
			      sizeof(*symbol), by_address);
	}
	low = count_up_to(binary->symbols, binary->nr_symbols, sizeof(*symbol),
			  address);
	if (!low)
		return NULL;
	symbol = &binary->symbols[low - 1];
	/* Hooks give a function's first address; another build seldom has it. */
	if (binary->unverified && symbol->address != address)
		return NULL;
	if (symbol->size && address - symbol->address >= symbol->size)
		return NULL;
	return symbol;
}
