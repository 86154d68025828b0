// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "report/format/html-table.h"
#include "report/format/text.h"

#define MAX_ROWS 10000

static int html_begin(struct table *table)
{
	unsigned int i;

	fputs("{\"title\":", table->out);
	text_json(table->out, table->name);
	fputs(",\"columns\":[", table->out);
	for (i = 0; i < table->nr_columns; i++) {
		fprintf(table->out, "%s{\"numeric\":%s,\"name\":", comma(i),
			table->columns[i].left ? "false" : "true");
		text_json(table->out, table->columns[i].name);
		putc('}', table->out);
	}
	fputs("],\"rows\":[", table->out);
	return 0;
}

static void write_cell(FILE *out, const struct cell *cell)
{
	char digits[NUMBER_LEN];

	if (cell->type == CELL_ABSENT) {
		fputs("null", out);
	} else if (cell->type == CELL_TEXT) {
		text_json(out, cell->text);
	} else {
		*put_cell(digits, cell) = '\0';
		fprintf(out,
			cell->estimate ? "{\"estimate\":\"%s\"}" : "\"%s\"",
			digits);
	}
}

static int html_row(struct table *table, const struct cell *cells)
{
	unsigned int i;

	if (table->nr_rows >= MAX_ROWS)
		return 0;
	fprintf(table->out, "%s\n[", comma(table->nr_rows));
	for (i = 0; i < table->nr_columns; i++) {
		fputs(comma(i), table->out);
		write_cell(table->out, &cells[i]);
	}
	putc(']', table->out);
	return 0;
}

static int html_end(struct table *table)
{
	fprintf(table->out, "],\"leftOut\":%" PRIu64 "}",
		table->nr_rows > MAX_ROWS ? table->nr_rows - MAX_ROWS : 0);
	return 0;
}

const struct table_ops table_html = {
	.begin = html_begin,
	.row = html_row,
	.end = html_end,
};
