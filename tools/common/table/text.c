// SPDX-License-Identifier: GPL-2.0
/* A text table for a file or a pipe. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/escape.h"
#include "common/table/table.h"

#define GAP 2
/* One long C++ name should not push every other row off the screen. */
#define MAX_WIDTH 60

struct text {
	FILE *hold; /* collects the first rows' cells in @held, or is NULL */
	char *held;
	size_t held_size;
	unsigned int column; /* of the next cell */
	size_t spaces; /* written only before a cell, so none ends a line */
	char *line, *end; /* the text that is not yet written */
	size_t width[];
};

/* Widens column @i for @len characters, and returns the room that is left. */
static size_t fit(struct text *text, unsigned int i, size_t len)
{
	if (len > text->width[i] && len <= MAX_WIDTH)
		text->width[i] = len;
	return len < text->width[i] ? text->width[i] - len : 0;
}

static void write_line(struct table *table)
{
	struct text *text = table->state;

	fwrite_unlocked(text->line, 1, text->end - text->line, table->out);
	text->end = text->line;
}

static void end_line(struct table *table)
{
	struct text *text = table->state;

	*text->end++ = '\n';
	write_line(table);
	text->spaces = 0;
}

/* A @plain string has @len bytes, and needs no escaping. */
static void print_cell(struct table *table, const char *string, size_t len,
		       bool plain)
{
	struct text *text = table->state;
	size_t room = fit(text, text->column, len);
	bool left = table->columns[text->column].left;

	text->spaces += left ? 0 : room;
	if (len) {
		memset(text->end, ' ', text->spaces);
		text->end += text->spaces;
		text->spaces = 0;
	}
	if (plain) {
		text->end = mempcpy(text->end, string, len);
	} else if (len) {
		write_line(table);
		escape_terminal(table->out, string);
	}
	text->spaces += GAP + (left ? room : 0);
	if (++text->column == table->nr_columns) {
		end_line(table);
		text->column = 0;
	}
}

static void add_text(struct table *table, unsigned int i, const char *string)
{
	size_t len = escape_terminal(NULL, string);
	struct text *text = table->state;

	if (text->hold) {
		fit(text, i, len);
		fwrite(string, 1, strlen(string) + 1, text->hold);
	} else {
		print_cell(table, string, len, false);
	}
}

static void add_number(struct table *table, unsigned int i,
		       const struct cell *cell)
{
	struct text *text = table->state;
	char number[NUMBER_LEN], *end;

	number[0] = '~';
	if (cell->type == CELL_ABSENT)
		end = stpcpy(number, "n/a");
	else
		end = put_cell(number + cell->estimate, cell);
	*end = '\0';
	if (text->hold)
		add_text(table, i, number);
	else
		print_cell(table, number, end - number, true);
}

static int release_rows(struct table *table)
{
	struct text *text = table->state;
	bool failed;
	size_t at;

	if (!text->hold)
		return 0;
	failed = ferror(text->hold);
	failed |= fclose(text->hold) != 0;
	text->hold = NULL;
	for (at = 0; !failed && at < text->held_size;) {
		add_text(table, text->column, text->held + at);
		at += strlen(text->held + at) + 1;
	}
	free(text->held);
	return failed ? -ENOMEM : 0;
}

static int text_begin(struct table *table)
{
	size_t longest = 1;
	struct text *text;
	unsigned int i;

	for (i = 0; i < table->nr_columns; i++)
		longest += table->columns[i].width + MAX_WIDTH + GAP;
	text = calloc(1, sizeof(*text) + table->nr_columns * sizeof(size_t) +
				 longest);
	if (!text)
		return -ENOMEM;
	table->state = text;
	text->line = (char *)(text->width + table->nr_columns);
	text->end = text->line;
	if (!table->live) {
		text->hold = open_memstream(&text->held, &text->held_size);
		if (!text->hold)
			return -ENOMEM;
	}
	for (i = 0; i < table->nr_columns; i++)
		text->width[i] = table->columns[i].width;
	for (i = 0; i < table->nr_columns; i++)
		add_text(table, i, table->columns[i].name);
	return 0;
}

static int text_row(struct table *table, const struct cell *cells)
{
	unsigned int i;

	for (i = 0; i < table->nr_columns; i++) {
		if (cells[i].type == CELL_TEXT)
			add_text(table, i, cells[i].text);
		else
			add_number(table, i, &cells[i]);
	}
	return table->nr_rows + 1 == TABLE_HELD_ROWS ? release_rows(table) : 0;
}

static int text_end(struct table *table)
{
	int err = table->state ? release_rows(table) : 0;

	free(table->state);
	return err;
}

const struct table_ops table_text = {
	.begin = text_begin,
	.row = text_row,
	.end = text_end,
};
