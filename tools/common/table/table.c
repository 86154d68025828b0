// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <strings.h>

#include "common/table/select.h"
#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/terminal.h"

const struct table_ops *table_format(const char *name)
{
	if (!strcasecmp(name, "table"))
		return &table_text;
	if (!strcasecmp(name, "csv"))
		return &table_csv;
	return strcasecmp(name, "json") ? NULL : &table_json;
}

int table_refuse_format(const char *arg, const char *advice)
{
	static const char *const names[] = { "table", "csv", "json", NULL };
	const char *hint = did_you_mean_one_of(arg, names);

	return msg_usage("--format '%s': expected table, csv or json%s", arg,
			 *hint ? hint : advice);
}

int table_format_option(const char *arg, const struct table_ops **ops)
{
	*ops = table_format(arg);
	return *ops ? 0 : table_refuse_format(arg, "");
}

static int keep_error(struct table *table, int err)
{
	if (!err && table->out && ferror_unlocked(table->out))
		err = errno ? -errno : -EIO;
	if (!table->error)
		table->error = err;
	return table->error;
}

static const struct table_ops *choose_backend(struct table *table)
{
	unsigned int columns;

	if (selects_columns(table))
		return &table_selection;
	if (table->ops != &table_text)
		return table->ops;
	if (!table->screen_columns) {
		table->screen_columns = terminal_width(table->out);
		if (table->screen_columns)
			terminal_size(fileno(table->out), &table->screen_rows,
				      &columns);
	}
	return table->screen_columns ? &table_fitted : &table_text;
}

int table_begin(struct table *table)
{
	table->nr_rows = 0;
	table->state = NULL;
	table->backend = NULL;
	table->error = table_check_columns(table);
	if (table->error)
		return table->error;
	table->backend = choose_backend(table);
	return keep_error(table, table->backend->begin(table));
}

int table_row(struct table *table, const struct cell *cells)
{
	if (table->error)
		return table->error;
	keep_error(table, table->backend->row(table, cells));
	table->nr_rows++;
	return table->error;
}

int table_flush(struct table *table)
{
	if (table->out)
		fflush(table->out);
	return keep_error(table, 0);
}

int table_end(struct table *table)
{
	if (table->backend)
		keep_error(table, table->backend->end(table));
	return table_flush(table);
}

char *put_cell(char *to, const struct cell *cell)
{
	if (cell->type == CELL_U64)
		return put_u64(to, cell->u64);
	return put_fixed(to, cell->fixed, cell->decimals);
}
