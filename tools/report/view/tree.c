// SPDX-License-Identifier: GPL-2.0
/* The call tree, parents before children. It is written as it is walked. */
#include "report/view/columns.h"

/* Deeper frames line up with this one; the depth column tells them apart. */
#define MAX_INDENT 32

/* With --filter: the nodes that match, and those on the way to them. */
static void find_matches(const struct report *report, struct map *wanted)
{
	struct node *node = report->profile.root->child;

	while (node) {
		if (!function_passes(report->options, node->function)) {
			node = node_next(node);
			continue;
		}
		map_put(wanted, (uintptr_t)node, true, node);
		for (struct node *up = node;
		     up && !map_get(wanted, (uintptr_t)up, false);
		     up = up->parent)
			map_put(wanted, (uintptr_t)up, false, up);
		node = node_skip(node);
	}
}

static int put_row(struct sheet *sheet, const struct node *node,
		   struct table *table)
{
	struct obstack *pool = &sheet->report->pool;
	struct cell *cell = sheet->listing.cells;
	unsigned int depth = node->depth - 1, indent = 0;
	char *name;
	int ret;

	if (table->ops == &table_text)
		indent = depth < MAX_INDENT ? depth : MAX_INDENT;
	name = pool_printf(pool, "%*s%s", 2 * indent, "", node->function->name);
	*cell++ = cell_u64(depth);
	*cell++ = cell_text(node->function->module);
	*cell++ = cell_text(name);
	cell = put_node(sheet, cell, node);
	put_ratios(sheet, cell, node->total, node->total_absent);
	ret = table_row(table, sheet->listing.cells);
	obstack_free(pool, name);
	return ret;
}

static void put_rows(struct sheet *sheet, struct table *table)
{
	const struct report_options *options = sheet->report->options;
	const struct node *node = sheet->report->profile.root->child;
	const struct node *match = NULL; /* all below it are shown */
	struct map wanted = {};

	find_matches(sheet->report, &wanted);
	while (node) {
		if (match && node->depth <= match->depth)
			match = NULL;
		if (map_get(&wanted, (uintptr_t)node, true))
			match = node;
		if ((!match && !map_get(&wanted, (uintptr_t)node, false)) ||
		    (options->depth && node->depth > options->depth))
			node = node_skip(node);
		else
			node = put_row(sheet, node, table) ? NULL :
							     node_next(node);
	}
	map_free(&wanted);
}

static int run_tree(struct report *report, struct table *table)
{
	struct listing *listing;
	struct sheet sheet;
	int ret;

	sheet_init(&sheet, report, report->profile.of_calls);
	listing = &sheet.listing;
	listing_column(listing, "depth", false);
	listing_column(listing, "module", true);
	listing_column(listing, "function", true);
	add_node_columns(&sheet);
	add_ratio_columns(&sheet, "total_");
	listing_row(listing);
	table->columns = listing->columns;
	table->nr_columns = listing->nr_columns;
	table_begin(table);
	put_rows(&sheet, table);
	ret = table_end(table);
	listing_free(listing);
	return ret;
}

const struct view view_tree = {
	.name = "tree",
	.help = "the call tree, heaviest branch first",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_tree,
	.takes = VIEW_FILTER | VIEW_THREADS | VIEW_DEPTH,
};
