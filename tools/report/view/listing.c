// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>

#include "common/message.h"
#include "report/order.h"
#include "report/view/view.h"

struct sorting {
	unsigned int column;
	int sign;
};

void listing_column(struct listing *listing, const char *name, bool text)
{
	listing->columns = grow(listing->columns, listing->nr_columns,
				sizeof(*listing->columns));
	listing->columns[listing->nr_columns++] =
		(struct column){ .name = name, .left = text };
}

struct cell *listing_row(struct listing *listing)
{
	size_t size = listing->nr_columns * sizeof(struct cell);

	listing->cells = grow(listing->cells, listing->nr_rows, size);
	return memset(listing->cells + listing->nr_rows++ * listing->nr_columns,
		      0, size);
}

double cell_number(const struct cell *cell)
{
	if (cell->type == CELL_U64)
		return cell->u64;
	return (double)cell->fixed / power_of_ten(cell->decimals);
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

/* What is absent comes last either way, and equal rows keep their order. */
static int by_column(const void *left, const void *right, void *context)
{
	const struct sorting *sorting = context;
	const struct cell *a = *(struct cell *const *)left + sorting->column;
	const struct cell *b = *(struct cell *const *)right + sorting->column;
	int order = compare(!a->type, !b->type);

	if (!order && a->type)
		order = sorting->sign * compare_cells(a, b);
	return order ?: sorting->sign * compare(a, b);
}

static int find_column(const struct listing *listing, const char *name)
{
	for (unsigned int i = 0; i < listing->nr_columns; i++)
		if (!strcasecmp(listing->columns[i].name, name))
			return i;
	/* "self" is the first self_ column, and "cycles" is self_cycles. */
	for (unsigned int i = 0; i < listing->nr_columns; i++) {
		const char *have = listing->columns[i].name;
		const char *bar = strchr(have, '_');

		if (bar && (!strcasecmp(bar + 1, name) ||
			    (!strncasecmp(have, name, bar - have) &&
			     strlen(name) == (size_t)(bar - have))))
			return i;
	}
	return -1;
}

static int refuse_sort(const struct listing *listing, const char *name)
{
	const char *names = "";
	struct obstack pool;

	pool_init(&pool);
	for (unsigned int i = 0; i < listing->nr_columns; i++)
		names = pool_printf(&pool, "%s %s", names,
				    listing->columns[i].name);
	msg_usage("--sort '%s' is no column of this view, which has:%s", name,
		  names);
	pool_free(&pool);
	return VIEW_USAGE;
}

static int write_rows(const struct listing *listing,
		      const struct report_options *options, int column,
		      struct table *table)
{
	struct sorting sorting = { column, options->reverse ? -1 : 1 };
	struct cell **rows = zalloc(listing->nr_rows, sizeof(*rows));
	size_t nr = listing->nr_rows;

	for (size_t i = 0; i < nr; i++)
		rows[column < 0 && options->reverse ? nr - 1 - i : i] =
			listing->cells + i * listing->nr_columns;
	if (column >= 0)
		qsort_r(rows, nr, sizeof(*rows), by_column, &sorting);
	if (options->top && options->top < nr)
		nr = options->top;
	table->columns = listing->columns;
	table->nr_columns = listing->nr_columns;
	table_begin(table);
	for (size_t i = 0; i < nr; i++)
		table_row(table, rows[i]);
	free(rows);
	return table_end(table);
}

int listing_write(struct listing *listing, const struct report *report,
		  const char *order, struct table *table)
{
	const struct report_options *options = report->options;
	int column = options->sort ? find_column(listing, options->sort) : -1;
	int ret;

	/* In a file of many views, the column is for those that have it. */
	if (column < 0 && options->sort && options->view) {
		ret = refuse_sort(listing, options->sort);
	} else {
		if (column < 0 && order)
			column = find_column(listing, order);
		ret = write_rows(listing, options, column, table);
	}
	listing_free(listing);
	return ret;
}

void listing_free(struct listing *listing)
{
	free(listing->columns);
	free(listing->cells);
	*listing = (struct listing){};
}
