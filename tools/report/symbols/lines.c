// SPDX-License-Identifier: GPL-2.0
/*
 * We index the units and the inlined calls ourselves. dwarf_addrdie() needs
 * .debug_aranges, which Clang does not write, and dwarf_getscopes() walks the
 * whole unit for each address.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "report/symbols/demangle.h"
#include "report/symbols/lines.h"
#include "report/util/alloc.h"
#include "report/util/map.h"
#include "report/util/order.h"

struct code_range {
	uint64_t start, end;
	unsigned int depth;
	void *owner;
	const struct code_range *outer; /* an earlier one that may overlap it */
};

struct code_ranges {
	struct code_range *all;
	size_t nr;
};

struct inlined_call {
	Dwarf_Die die;
	struct inlined_call *parent;
	const char *name; /* NULL until describe_call() */
	const struct source_line *caller;
};

struct unit {
	Dwarf_Die die;
	Dwarf_Die entries; /* the same, or its part in a .dwo file */
	bool indexed;
	struct code_ranges calls;
	/*
	 * The linker moves a function that it drops to address 0, and libdw mixes
	 * its lines with those of real code. No line below this can be trusted.
	 */
	uint64_t dropped_end;
};

struct debug_file {
	uint64_t code_start;
	struct code_ranges units;
};

struct lines {
	struct symbols *symbols;
	struct obstack pool;
	struct map texts;
	struct map files; /* by binary */
	struct map places; /* by path and line: one half of a key of @known */
	struct map known; /* each struct source_line */
	struct map calls; /* by inlined function and caller: the other half */
	struct code_range **arrays; /* to be freed */
	size_t nr_arrays;
};

struct lines *lines_new(struct symbols *symbols)
{
	struct lines *lines = zalloc(1, sizeof(*lines));

	lines->symbols = symbols;
	pool_init(&lines->pool);
	return lines;
}

void lines_free(struct lines *lines)
{
	for (size_t i = 0; i < lines->nr_arrays; i++)
		free(lines->arrays[i]);
	free(lines->arrays);
	map_free(&lines->texts);
	map_free(&lines->files);
	map_free(&lines->places);
	map_free(&lines->known);
	map_free(&lines->calls);
	pool_free(&lines->pool);
	free(lines);
}

static void ranges_add(struct code_ranges *ranges, Dwarf_Die *die,
		       const struct debug_file *file, struct code_range range)
{
	Dwarf_Addr base;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &range.start, &range.end)) >
	       0)
		if (range.start >= file->code_start && range.start < range.end)
			array_add(ranges->all, ranges->nr, range);
}

static void ranges_finish(struct lines *lines, struct code_ranges *ranges)
{
	if (!ranges->nr)
		return;
	qsort(ranges->all, ranges->nr, sizeof(*ranges->all), by_u64);
	for (size_t i = 1; i < ranges->nr; i++) {
		const struct code_range *outer = &ranges->all[i - 1];

		while (outer && outer->end <= ranges->all[i].start)
			outer = outer->outer;
		ranges->all[i].outer = outer;
	}
	array_add(lines->arrays, lines->nr_arrays, ranges->all);
}

/* Returns the owner of the deepest range that holds @address, or NULL. */
static void *ranges_find(const struct code_ranges *ranges, uint64_t address)
{
	size_t below = count_up_to(ranges->all, ranges->nr,
				   sizeof(*ranges->all), address);
	const struct code_range *range = below ? &ranges->all[below - 1] : NULL;
	const struct code_range *best = NULL;

	for (; range; range = range->outer)
		if (address < range->end &&
		    (!best || range->depth > best->depth))
			best = range;
	return best ? best->owner : NULL;
}

static uint64_t lowest_code(Elf *elf)
{
	uint64_t lowest = UINT64_MAX;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_flags & SHF_EXECINSTR)
			lowest = MIN(lowest, header.sh_addr);
	return lowest;
}

static void index_units(struct lines *lines, struct debug_file *file,
			Dwarf *dwarf)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	file->code_start = lowest_code(dwarf_getelf(dwarf));
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		struct unit *unit = pool_zalloc(&lines->pool, sizeof(*unit));

		unit->die = die;
		ranges_add(&file->units, &die, file,
			   (struct code_range){ .owner = unit });
	}
	ranges_finish(lines, &file->units);
}

static struct debug_file *find_file(struct lines *lines, struct binary *binary)
{
	struct debug_file *file = map_get(&lines->files, (uintptr_t)binary, 0);
	Dwarf *dwarf;

	if (file)
		return file;
	file = pool_zalloc(&lines->pool, sizeof(*file));
	map_put(&lines->files, (uintptr_t)binary, 0, file);
	dwarf = binary_dwarf(lines->symbols, binary);
	if (dwarf)
		index_units(lines, file, dwarf);
	return file;
}

bool lines_known(struct lines *lines, struct binary *binary)
{
	return binary && find_file(lines, binary)->units.nr;
}

struct unit_walk {
	struct lines *lines;
	const struct debug_file *file;
	struct unit *unit;
};

static bool note_dropped(struct unit_walk *walk, Dwarf_Die *function)
{
	Dwarf_Addr start, end;

	if (dwarf_lowpc(function, &start) || start >= walk->file->code_start)
		return false;
	if (!dwarf_highpc(function, &end))
		walk->unit->dropped_end = MAX(walk->unit->dropped_end, end);
	return true;
}

static void index_calls(struct unit_walk *walk, Dwarf_Die *parent,
			struct inlined_call *inside, unsigned int depth)
{
	Dwarf_Die die;

	if (depth + 1 == MAX_INLINED || dwarf_child(parent, &die))
		return;
	do {
		struct inlined_call *call = inside;

		if (dwarf_tag(&die) == DW_TAG_subprogram) {
			if (note_dropped(walk, &die))
				continue;
			call = NULL;
		} else if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
			call = pool_zalloc(&walk->lines->pool, sizeof(*call));
			call->die = die;
			call->parent = inside;
			ranges_add(&walk->unit->calls, &die, walk->file,
				   (struct code_range){ .depth = depth,
							.owner = call });
		}
		index_calls(walk, &die, call, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void index_unit(struct lines *lines, const struct debug_file *file,
		       struct unit *unit)
{
	struct unit_walk walk = { lines, file, unit };

	unit->indexed = true;
	if (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &unit->entries, NULL,
			  NULL, NULL) ||
	    !unit->entries.cu)
		unit->entries = unit->die;
	index_calls(&walk, &unit->entries, NULL, 0);
	ranges_finish(lines, &unit->calls);
}

static const char *text_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

static const char *full_path(struct lines *lines, struct unit *unit,
			     const char *path)
{
	const char *folder = text_attribute(&unit->die, DW_AT_comp_dir);
	char *joined = NULL;

	/* libdw has put the folder before some paths, and it may be relative too. */
	if (path && *path != '/' && folder && *folder == '/' &&
	    asprintf(&joined, "%s/%s", folder, path) < 0)
		out_of_memory();
	path = map_intern_name(&lines->texts, &lines->pool,
			       joined	    ?:
				       path ?:
					      "[unknown]");
	free(joined);
	return path;
}

/* Returns the value for a key, which is @size bytes of zeros if it is new. */
static void *intern(struct lines *lines, struct map *map, const void *a,
		    uint64_t b, size_t size)
{
	void *value = map_get(map, (uintptr_t)a, b);

	if (!value) {
		value = pool_zalloc(&lines->pool, size);
		map_put(map, (uintptr_t)a, b, value);
	}
	return value;
}

/* @call has been described, or is NULL for code that is not inlined. */
static const struct source_line *make_line(struct lines *lines,
					   const char *path,
					   unsigned int number,
					   const struct inlined_call *call)
{
	struct source_line wanted = { path, number, call ? call->name : NULL,
				      call ? call->caller : NULL };
	void *place = intern(lines, &lines->places, path, number, 1);
	void *inlining = intern(lines, &lines->calls, wanted.inlined,
				(uintptr_t)wanted.caller, 1);
	struct source_line *line = intern(lines, &lines->known, place,
					  (uintptr_t)inlining, sizeof(*line));

	*line = wanted;
	return line;
}

static void describe_call(struct lines *lines, struct unit *unit,
			  struct inlined_call *call)
{
	const char *name, *path = NULL;
	Dwarf_Files *files;

	if (!call || call->name)
		return;
	describe_call(lines, unit, call->parent);
	name = text_attribute(&call->die, DW_AT_linkage_name);
	if (!name || strncmp(name, "_Z", 2))
		name = text_attribute(&call->die, DW_AT_name) ?: "[unknown]";
	call->name = map_intern_name(&lines->texts, &lines->pool,
				     demangle(name));
	if (!dwarf_getsrcfiles(&unit->die, &files, NULL))
		path = dwarf_filesrc(files,
				     number_attribute(&call->die,
						      DW_AT_call_file),
				     NULL, NULL);
	call->caller = make_line(lines, full_path(lines, unit, path),
				 number_attribute(&call->die, DW_AT_call_line),
				 call->parent);
}

const struct source_line *lines_find(struct lines *lines,
				     const struct code_address *code)
{
	struct inlined_call *call;
	struct debug_file *file;
	struct unit *unit;
	Dwarf_Line *row;
	int number;

	if (!code->binary)
		return NULL;
	file = find_file(lines, code->binary);
	unit = ranges_find(&file->units, code->address);
	if (!unit)
		return NULL;
	if (!unit->indexed)
		index_unit(lines, file, unit);
	row = dwarf_getsrc_die(&unit->die, code->address);
	if (code->address < unit->dropped_end || dwarf_lineno(row, &number))
		return NULL;
	call = ranges_find(&unit->calls, code->address);
	describe_call(lines, unit, call);
	return make_line(lines,
			 full_path(lines, unit, dwarf_linesrc(row, NULL, NULL)),
			 number, call);
}
