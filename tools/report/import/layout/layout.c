// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/import/layout/layout.h"
#include "report/util/order.h"

/* The size of a list's last symbol, which must not cover all of memory. */
#define OPEN_FUNCTION_SIZE (1 << 20)

void layout_begin_file(struct import *im)
{
	im->layout->nr_files++;
}

struct code_section *layout_add_section(struct import *im,
					const struct code_section *section,
					const uint8_t *bytes)
{
	struct code_section *copy = import_keep(im, sizeof(*copy));
	struct layout *layout = im->layout;
	struct image *image;

	*copy = *section;
	copy->next = layout->sections;
	layout->sections = copy;
	layout->nr_sections++;
	if (!bytes)
		return copy;
	image = import_keep(im, sizeof(*image));
	*image = (struct image){ .next = layout->images,
				 .address = section->address,
				 .size = section->size,
				 .bytes = bytes };
	layout->images = image;
	return copy;
}

int layout_add(struct import *im, const struct code_symbol *function)
{
	struct layout *layout = im->layout;
	struct code_symbol *copy;

	if (layout->nr_symbols == MAX_SYMBOLS)
		return import_fail(im,
				   "over %d symbols; give only the files that ran",
				   MAX_SYMBOLS);
	array_add(layout->symbols, layout->nr_symbols, *function);
	copy = &layout->symbols[layout->nr_symbols - 1];
	copy->file = layout->nr_files;
	if (!copy->sized && !copy->section) {
		copy->open = true;
		if (__builtin_add_overflow(copy->address, OPEN_FUNCTION_SIZE,
					   &copy->end))
			copy->end = UINT64_MAX;
	}
	copy->name = copy->marker ? "" : import_name(im, function->name);
	return 0;
}

/* Sorts by address. Of several symbols at one address, the best comes first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct code_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->marker != b->marker)
		return a->marker - b->marker;
	if (a->file != b->file)
		return b->file - a->file;
	if (a->sized != b->sized)
		return b->sized - a->sized;
	return b->rank - a->rank ?: strcmp(a->name, b->name);
}

/* Whether @next, which starts inside @last, is dropped in its favour. */
static bool is_hidden(const struct code_symbol *last,
		      const struct code_symbol *next)
{
	if (next->address == last->address)
		return true;
	if (next->file == last->file)
		return last->sized && (!next->sized || next->end <= last->end);
	return last->sized && (next->file < last->file || next->marker);
}

static bool overlap(const struct code_section *a, const struct code_section *b)
{
	return a->address - b->address < b->size ||
	       b->address - a->address < a->size;
}

/* A driver may load where another was. The list has the latest first. */
static void hide_overlaid(struct import *im)
{
	const struct code_section *first = NULL, *cover = NULL;

	for (struct code_section *late = im->layout->sections; late;
	     late = late->next) {
		for (struct code_section **at = &late->next; *at;) {
			if (!overlap(late, *at)) {
				at = &(*at)->next;
				continue;
			}
			first = first ?: *at;
			cover = cover ?: late;
			(*at)->hidden = true;
			*at = (*at)->next;
		}
	}
	if (first)
		import_warn(im,
			    "%s of %s lies where %s of %s does; of such sections only the later one names code",
			    cover->name, cover->module, first->name,
			    first->module);
}

static void join_clones(struct layout *layout)
{
	struct clone *clones = zalloc(layout->nr_symbols, sizeof(*clones));

	for (size_t i = 0; i < layout->nr_symbols; i++) {
		struct code_symbol *symbol = &layout->symbols[i];

		clones[i] = (struct clone){ .name = symbol->name,
					    .module = symbol->module,
					    .unit = symbol->unit,
					    .symbol = symbol };
	}
	clones_join(clones, layout->nr_symbols);
	for (size_t i = 0; i < layout->nr_symbols; i++) {
		struct code_symbol *symbol = clones[i].symbol,
				   *origin = clones[i].origin;

		symbol->clone = clones[i].kind;
		if (origin == symbol)
			continue;
		symbol->origin = origin;
		origin->clone_bytes += symbol->end - symbol->address;
		origin->open |= symbol->open;
	}
	free(clones);
}

void layout_finish(struct import *im)
{
	struct layout *layout = im->layout;
	struct code_symbol *last = NULL;
	size_t kept = 0;

	if (!layout->nr_symbols)
		return;
	hide_overlaid(im);
	qsort(layout->symbols, layout->nr_symbols, sizeof(*last),
	      compare_symbols);
	for (size_t i = 0; i < layout->nr_symbols; i++) {
		struct code_symbol *next = &layout->symbols[i];

		if (next->section && next->section->hidden)
			continue;
		if (last && next->address < last->end) {
			if (is_hidden(last, next))
				continue;
			last->end = next->address;
			last->open = false;
		}
		if (next->marker)
			continue;
		last = &layout->symbols[kept++];
		*last = *next;
	}
	layout->nr_symbols = kept;
	join_clones(layout);
}

void layout_free(struct layout *layout)
{
	free(layout->symbols);
}

struct code_symbol *layout_find(const struct layout *layout, uint64_t address,
				uint64_t *limit)
{
	size_t low = count_up_to(layout->symbols, layout->nr_symbols,
				 sizeof(*layout->symbols), address);

	if (low && address < layout->symbols[low - 1].end) {
		*limit = layout->symbols[low - 1].end;
		return &layout->symbols[low - 1];
	}
	*limit = low < layout->nr_symbols ? layout->symbols[low].address :
					    UINT64_MAX;
	return NULL;
}

const uint8_t *image_find(const struct image *images, uint64_t address,
			  unsigned int space, uint64_t *size)
{
	for (const struct image *image = images; image; image = image->next) {
		uint64_t offset = address - image->address;

		if (offset >= image->size)
			continue;
		if (space && image->spaces && !(space & image->spaces))
			continue;
		*size = image->size - offset;
		return image->bytes + offset;
	}
	return NULL;
}

unsigned int read_opcode(const struct image *images, enum trace_isa isa,
			 uint64_t address, uint32_t *opcode)
{
	uint64_t size = 0;
	const uint8_t *bytes = image_find(images, address, 0, &size);

	return bytes ? opcode_from_bytes(bytes, size, isa, opcode) : 0;
}
