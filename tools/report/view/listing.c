// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/util/order.h"
#include "report/view/listing.h"

void listing_column(struct listing *listing, const char *name, bool text)
{
	array_add(listing->columns, listing->nr_columns,
		  (struct column){ .name = name, .left = text });
}

static int compare_cells(const struct cell *a, const struct cell *b)
{
	if (a->type == CELL_TEXT && b->type == CELL_TEXT)
		return strcmp(a->text, b->text);
	if (a->type == CELL_TEXT || b->type == CELL_TEXT)
		return compare(a->type, b->type);
	if (a->type == CELL_U64 && b->type == CELL_U64)
		return compare(b->u64, a->u64);
	return compare(cell_number(b), cell_number(a));
}

/* Absent cells come last in both directions. Equal rows keep their order. */
static int by_column(const void *left, const void *right, void *context)
{
	const struct listing *listing = context;
	const struct cell *a = *(struct cell *const *)left + listing->sort;
	const struct cell *b = *(struct cell *const *)right + listing->sort;
	int order = compare(!a->type, !b->type),
	    sign = listing->reverse ? -1 : 1;

	if (!order && a->type)
		order = sign * compare_cells(a, b);
	return order ?: sign * compare(a, b);
}

int listing_begin(struct listing *listing, const struct report_options *options,
		  const char *order, struct table *table)
{
	table->columns = listing->columns;
	table->nr_columns = listing->nr_columns;
	listing->sort = options->sort ?
				table_find_column(table, options->sort) :
				-1;
	/* In a file of many views, those without the column ignore --sort. */
	if (listing->sort < 0 && options->sort && options->view) {
		table_refuse_column(table, "--sort", options->sort);
		free(listing->columns);
		return VIEW_USAGE;
	}
	if (listing->sort < 0 && order)
		listing->sort = table_find_column(table, order);
	if (listing->sort >= 0)
		table->sorted_by = listing->columns[listing->sort].name;
	listing->reverse = options->reverse;
	listing->top = options->top ?: UINT64_MAX;
	listing->table = table;
	table_begin(table);
	return 0;
}

static void write_row(struct listing *listing, const struct cell *cells)
{
	if (listing->written == listing->top)
		return;
	listing->written++;
	table_row(listing->table, cells);
}

struct cell *listing_row(struct listing *listing)
{
	size_t size = listing->nr_columns * sizeof(struct cell);

	if (listing->nr_rows && listing->sort < 0 && !listing->reverse) {
		write_row(listing, listing->cells);
		return memset(listing->cells, 0, size);
	}
	listing->cells = grow(listing->cells, listing->nr_rows, size);
	return memset(listing->cells + listing->nr_rows++ * listing->nr_columns,
		      0, size);
}

int listing_flush(struct listing *listing)
{
	size_t nr = listing->nr_rows;
	struct cell **rows = zalloc(nr, sizeof(*rows));

	for (size_t i = 0; i < nr; i++)
		rows[listing->reverse ? nr - 1 - i : i] =
			listing->cells + i * listing->nr_columns;
	if (listing->sort >= 0)
		qsort_r(rows, nr, sizeof(*rows), by_column, listing);
	for (size_t i = 0; i < nr; i++)
		write_row(listing, rows[i]);
	free(rows);
	free(listing->cells);
	listing->cells = NULL;
	listing->nr_rows = 0;
	listing->written = 0;
	return listing->table->error;
}

int listing_end(struct listing *listing)
{
	int ret;

	listing_flush(listing);
	ret = table_end(listing->table);
	free(listing->columns);
	return ret;
}
