// SPDX-License-Identifier: GPL-2.0
/* The call tree, parents before children. It is written as it is walked. */
#include <string.h>

#include "report/util/limits.h"
#include "report/view/columns.h"

/* Deeper frames get the same indent. The depth column tells them apart. */
#define MAX_INDENT 32

/* With --filter: the nodes that match, and those on the way to them. */
static void find_matches(const struct call_table *t, struct map *wanted)
{
	struct node *node = t->profile->root->child;

	while (node) {
		if (!function_passes(t->report->options, node->function)) {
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

/* @indented holds the name until the next row. */
static void put_row(struct call_table *t, const struct node *node,
		    char *indented)
{
	struct cell *cell = listing_row(&t->listing);
	const char *name = node->function->name;
	unsigned int depth = node->depth - 1;

	if (t->listing.table->ops == &table_text) {
		size_t indent = 2 * MIN(depth, MAX_INDENT);

		strcpy(memset(indented, ' ', indent) + indent, name);
		name = indented;
	}
	*cell++ = cell_u64(depth);
	*cell++ = cell_text(node->function->module);
	*cell++ = cell_text(name);
	cell = put_node(t, cell, node);
	put_ratios(t, cell, node->total, node->total_absent);
}

static void put_rows(struct call_table *t, char *indented)
{
	const struct report_options *options = t->report->options;
	const struct node *node = t->profile->root->child;
	const struct node *match = NULL; /* all below it are shown */
	struct map wanted = {};

	if (options->nr_filters)
		find_matches(t, &wanted);
	else
		match = t->profile->root;
	while (node) {
		if (match && node->depth <= match->depth)
			match = NULL;
		if (map_get(&wanted, (uintptr_t)node, true))
			match = node;
		if ((!match && !map_get(&wanted, (uintptr_t)node, false)) ||
		    (options->depth && node->depth > options->depth)) {
			node = node_skip(node);
			continue;
		}
		put_row(t, node, indented);
		node = node_next(node);
	}
	map_free(&wanted);
}

static int run_tree(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	/* In a file of many views, the tree ignores --sort and --top. */
	static const struct report_options as_walked;
	char indented[2 * MAX_INDENT + MAX_NAME + 1];
	const struct profile *profile = report_functions(report);
	struct call_table t;

	if (!profile)
		return -ECANCELED;
	call_table_init(&t, report, profile, profile->of_calls);
	listing_column(&t.listing, "depth", false);
	listing_column(&t.listing, "module", true);
	listing_column(&t.listing, "function", true);
	add_node_columns(&t);
	add_ratio_columns(&t, "total_");
	listing_begin(&t.listing, &as_walked, NULL, table);
	put_rows(&t, indented);
	return listing_end(&t.listing);
}

const struct view view_tree = {
	.name = "tree",
	.help = "the call tree, heaviest branch first",
	.needs = NEEDS_CALLERS,
	.applies = has_callers,
	.run = run_tree,
	.takes = VIEW_FILTER | VIEW_THREADS | VIEW_DEPTH | VIEW_CODE,
};
