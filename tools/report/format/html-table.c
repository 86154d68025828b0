// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "report/format/html.h"
#include "report/format/text.h"
#include "report/util/alloc.h"

#define MAX_ROWS 10000
/* With many events, a table is so wide that fewer rows fit. */
#define MAX_CELLS 300000
/* The bytes of text are limited too, because a C++ name can take kilobytes. */
#define MAX_TEXT (1 << 20)

struct html_table {
	uint64_t rows;
	size_t text;
};

static int html_begin(struct table *table)
{
	table->state = zalloc(1, sizeof(struct html_table));
	fputs("{\"title\":", table->out);
	text_json(table->out, table->name);
	fputs(",\"columns\":[", table->out);
	for (unsigned int i = 0; i < table->nr_columns; i++) {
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
		fprintf(out, cell->estimate ? "[\"%s\"]" : "\"%s\"", digits);
	}
}

static int html_row(struct table *table, const struct cell *cells)
{
	struct html_table *written = table->state;

	if (written->rows == MAX_ROWS || written->text > MAX_TEXT ||
	    written->rows * table->nr_columns >= MAX_CELLS)
		return 0;
	fprintf(table->out, "%s\n[", comma(written->rows++));
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		fputs(comma(i), table->out);
		write_cell(table->out, &cells[i]);
		if (cells[i].type == CELL_TEXT)
			written->text += strlen(cells[i].text);
	}
	putc(']', table->out);
	return 0;
}

static int html_end(struct table *table)
{
	struct html_table *written = table->state;

	fprintf(table->out, "],\"leftOut\":%" PRIu64 "}",
		table->nr_rows - written->rows);
	free(written);
	return 0;
}

const struct table_ops table_html = {
	.begin = html_begin,
	.row = html_row,
	.end = html_end,
};
