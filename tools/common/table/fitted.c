// SPDX-License-Identifier: GPL-2.0
/* Writes a text table to a terminal, as layout.c has arranged it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/table/layout.h"
#include "common/util/escape.h"
#include "common/util/terminal.h"

#define MAX_FOOTNOTES 99
/* With this much room a note is wrapped in its column, and is no footnote. */
#define WRAP_ROOM 28
/* Room for the words around the list of hidden columns. */
#define HIDDEN_TEXT 56

struct fitted {
	struct table *table;
	struct table_layout layout;
	bool laid_out;
	int error;

	struct cell *held; /* the first rows, with their own copies of text */
	size_t nr_held; /* cells */

	char *footnotes[MAX_FOOTNOTES];
	unsigned int nr_footnotes, nr_printed;

	char *scratch;
	size_t scratch_size;
	unsigned int lines; /* since the heading began */
	unsigned int row_lines; /* of the last row; 0 after a heading */
	size_t x, used; /* the line so far, in columns and in bytes of @line */
	char line[512];
};

static char *scratch(struct fitted *f, size_t size)
{
	if (size > f->scratch_size) {
		free(f->scratch);
		f->scratch = malloc(2 * size);
		f->scratch_size = f->scratch ? 2 * size : 0;
	}
	if (!f->scratch)
		f->error = -ENOMEM;
	return f->scratch;
}

static void flush_line(struct fitted *f)
{
	fwrite_unlocked(f->line, 1, f->used, f->table->out);
	f->used = 0;
}

static void put_byte(struct fitted *f, char byte)
{
	if (f->used == sizeof(f->line))
		flush_line(f);
	f->line[f->used++] = byte;
}

static void end_line(struct fitted *f)
{
	put_byte(f, '\n');
	flush_line(f);
	f->x = 0;
	f->lines++;
}

/* A value that outgrew its field pushes the next ones to the right. */
static size_t first_free(const struct fitted *f, size_t x)
{
	return f->x ? MAX(x, f->x + 1) : x;
}

static void move_to(struct fitted *f, size_t x)
{
	for (; f->x < x; f->x++)
		put_byte(f, ' ');
}

/* @text is escaped already. It has @size bytes, and fills @width columns. */
static void put_text(struct fitted *f, const struct field *field,
		     const char *text, size_t size, size_t width)
{
	size_t x = field->x, end = field->x + field->width;

	if (!size)
		return;
	if (field->kind < KIND_LABEL)
		x = end - MIN(end, width);
	x = first_free(f, x);
	if (f->x && x + width > f->layout.width) {
		end_line(f);
		x = FOLD_INDENT;
	}
	move_to(f, x);
	while (size--)
		put_byte(f, *text++);
	f->x += width;
}

static void put_name(struct fitted *f, const struct field *field,
		     const char *name, size_t len)
{
	size_t x = first_free(f, field->x), room = f->layout.width;
	char *shown = scratch(f, 5 * len + 2), *raw;

	if (!shown)
		return;
	raw = shown + ESCAPED_SIZE(len);
	*(char *)mempcpy(raw, name, len) = '\0';
	escape_terminal_copy(shown, ESCAPED_SIZE(len), raw);
	room -= x + field->width / 2 < room ? x : FOLD_INDENT;
	/* The last name of a row may fill the line. */
	if (is_name(field) &&
	    field != &f->layout.fields[f->layout.nr_fields - 1])
		room = MIN(room, field->width);
	room = shorten_name(shown, room);
	put_text(f, field, shown, strlen(shown), room);
}

static void put_number(struct fitted *f, const struct field *field,
		       const struct cell *cells)
{
	enum column_kind kind = field_kind(&f->layout, field, cells);
	const struct cell *cell = &cells[field->column];
	char text[READABLE_LEN];
	size_t len = put_readable(text, cell, kind, f->layout.scaled) - text;

	if (!f->layout.scaled && len > field->width + cell->estimate)
		len = put_readable(text, cell, kind, true) - text;
	put_text(f, field, text, len, len);
}

static void put_value(struct fitted *f, const struct field *field,
		      const struct cell *cells)
{
	const struct cell *cell = &cells[field->column];
	size_t len;

	if (cell->type != CELL_TEXT) {
		put_number(f, field, cells);
		return;
	}
	len = strlen(cell->text);
	if (field->kind == KIND_BAR && field->whole > field->width)
		len = MIN(len, howmany(len * field->width, field->whole));
	if (len <= field->width && is_plain(cell->text))
		put_text(f, field, cell->text, len, len);
	else
		put_name(f, field, cell->text, len);
}

static void print_footnotes(struct fitted *f)
{
	FILE *out = f->table->out;

	for (; f->nr_printed < f->nr_footnotes; f->nr_printed++) {
		int indent = fprintf(out, "[%u] ", f->nr_printed + 1);

		f->lines += wrap_text(out, f->layout.width, MAX(indent, 0),
				      f->footnotes[f->nr_printed]);
	}
}

static void forget_footnotes(struct fitted *f)
{
	while (f->nr_footnotes)
		free(f->footnotes[--f->nr_footnotes]);
	f->nr_printed = 0;
}

/* Equal notes share a number. */
static void put_footnote(struct fitted *f, const struct field *field,
			 const char *note)
{
	char mark[NUMBER_LEN] = "[";
	unsigned int i = 0;
	size_t len;

	while (i < f->nr_footnotes && strcmp(f->footnotes[i], note))
		i++;
	if (i == f->nr_footnotes) {
		f->footnotes[i] = strdup(note);
		if (!f->footnotes[i]) {
			f->error = -ENOMEM;
			return;
		}
		f->nr_footnotes++;
	}
	len = stpcpy(put_u64(mark + 1, i + 1), "]") - mark;
	put_text(f, field, mark, len, len);
}

/* Returns NULL if the row has none. */
static const char *join_notes(struct fitted *f, const struct cell *cells)
{
	const struct table_layout *layout = &f->layout;
	size_t size = 0;
	char *end;

	for (unsigned int i = 0; i < layout->nr_notes; i++) {
		const struct cell *cell = &cells[layout->notes[i]];

		if (cell->type == CELL_TEXT && *cell->text)
			size += strlen(cell->text) + 2;
	}
	end = size ? scratch(f, size) : NULL;
	if (!end)
		return NULL;
	for (unsigned int i = 0; i < layout->nr_notes; i++) {
		const struct cell *cell = &cells[layout->notes[i]];

		if (cell->type != CELL_TEXT || !*cell->text)
			continue;
		if (end > f->scratch)
			end = stpcpy(end, end[-1] == '.' ? " " : "; ");
		end = stpcpy(end, cell->text);
	}
	return f->scratch;
}

/* Also ends the line. */
static void put_notes(struct fitted *f, const struct field *field,
		      const struct cell *cells)
{
	size_t x = first_free(f, field->x), width = f->layout.width;
	const char *note = join_notes(f, cells) ?: "";
	size_t len = escape_terminal(NULL, note);
	bool fits = !len || x + len <= width;

	if (fits && is_plain(note)) {
		put_text(f, field, note, len, len);
		end_line(f);
	} else if (fits || field->kind == KIND_DESCRIPTION ||
		   x + WRAP_ROOM <= width) {
		move_to(f, MIN(x, width));
		flush_line(f);
		f->lines += wrap_text(f->table->out, width, x, note);
		f->x = 0;
	} else {
		put_footnote(f, field, note);
		end_line(f);
	}
}

/* Returns the piece of @field's heading that is @above lines over its last. */
static const char *heading_line(const struct field *field, unsigned int above,
				size_t *size)
{
	size_t len = heading_length(field->name), at;
	unsigned int pieces = 0;

	for (at = 0; at < len; pieces++)
		at += heading_piece(field->name + at, len - at, field->width);
	for (at = 0, *size = 0; pieces > above; pieces--) {
		at += *size;
		*size = heading_piece(field->name + at, len - at, field->width);
	}
	return field->name + at;
}

static void print_heading(struct fitted *f)
{
	const struct table_layout *layout = &f->layout;

	f->lines = 0;
	f->row_lines = 0;
	for (unsigned int above = layout->heading_lines; above--;) {
		for (unsigned int i = 0; i < layout->nr_fields; i++) {
			const struct field *field = &layout->fields[i];
			size_t size = heading_length(field->name);
			const char *piece = field->name;

			if (!field->shown)
				continue;
			if (field->folds)
				end_line(f);
			if (layout->heading_lines > 1)
				piece = heading_line(field, above, &size);
			put_name(f, field, piece, size);
		}
		if (f->x)
			end_line(f);
	}
}

static void print_row(struct fitted *f, const struct cell *cells)
{
	const struct table_layout *layout = &f->layout;
	unsigned int before = f->lines;

	for (unsigned int i = 0; i < layout->nr_fields; i++) {
		const struct field *field = &layout->fields[i];

		if (!field->shown)
			continue;
		if (field->folds)
			end_line(f);
		if (is_note(field))
			put_notes(f, field, cells);
		else
			put_value(f, field, cells);
	}
	if (!layout->nr_notes || layout->common_note)
		end_line(f);
	f->row_lines = f->lines - before;
	if (f->table->live || f->nr_footnotes == MAX_FOOTNOTES)
		print_footnotes(f);
	if (f->nr_footnotes == MAX_FOOTNOTES)
		forget_footnotes(f);
}

/* Names the most useful of them, in about two lines. */
static void print_hidden(struct fitted *f)
{
	const struct table_layout *layout = &f->layout;
	size_t most = MAX(2 * layout->width, HIDDEN_TEXT) - HIDDEN_TEXT;
	char *text = scratch(f, most + 2 * HIDDEN_TEXT), *list, *end;
	unsigned int unnamed = 0;

	if (!text)
		return;
	list = stpcpy(text, "Hidden (see --columns):");
	end = list;
	for (unsigned int rank = 0; rank <= RANK_EMPTY; rank++) {
		for (unsigned int i = 0; i < layout->nr_fields; i++) {
			const struct field *field = &layout->fields[i];

			if (field->shown || field->rank != rank)
				continue;
			if (unnamed || end - list + strlen(field->name) > most)
				unnamed++;
			else
				end = stpcpy(stpcpy(end,
						    end > list ? ", " : " "),
					     field->name);
		}
	}
	if (unnamed)
		end += sprintf(end, end > list ? " and %u more" : " %u",
			       unnamed);
	if (end > list)
		wrap_text(f->table->out, layout->width, 0, text);
}

static void print_common_notes(struct fitted *f, const struct cell *cells)
{
	const struct table *table = f->table;

	for (unsigned int i = 0; i < f->layout.nr_notes; i++) {
		unsigned int column = f->layout.notes[i];
		const char *name = table->columns[column].name;
		int indent = fprintf(table->out,
				     "Every row's %s: ", *name ? name : "note");

		wrap_text(table->out, f->layout.width, MAX(indent, 0),
			  cells[column].text);
	}
}

static void free_held(struct fitted *f)
{
	for (size_t i = 0; i < f->nr_held; i++)
		if (f->held[i].type == CELL_TEXT)
			free((char *)f->held[i].text);
	free(f->held);
	f->held = NULL;
	f->nr_held = 0;
}

static void release_rows(struct fitted *f, bool more)
{
	const struct table *table = f->table;

	f->error = table_layout_make(&f->layout, table, f->held,
				     f->nr_held / table->nr_columns, more);
	if (f->error)
		return;
	f->laid_out = true;
	/* The end of a live table may be hours away. */
	if (table->live)
		print_hidden(f);
	print_heading(f);
	for (size_t i = 0; i < f->nr_held; i += table->nr_columns)
		print_row(f, f->held + i);
	if (f->layout.common_note)
		print_common_notes(f, f->held);
	free_held(f);
}

static void hold_row(struct fitted *f, const struct cell *cells)
{
	for (unsigned int i = 0; i < f->table->nr_columns; i++) {
		struct cell *cell = &f->held[f->nr_held++];

		*cell = cells[i];
		if (cell->type != CELL_TEXT)
			continue;
		cell->text = strdup(cell->text);
		if (!cell->text)
			f->error = -ENOMEM;
	}
}

static int fitted_begin(struct table *table)
{
	struct fitted *f = calloc(1, sizeof(*f));

	if (!f)
		return -ENOMEM;
	table->state = f;
	f->table = table;
	if (table->live) {
		release_rows(f, true);
		return f->error;
	}
	f->held = calloc(TABLE_HELD_ROWS, table->nr_columns * sizeof(*f->held));
	f->error = f->held ? 0 : -ENOMEM;
	return f->error;
}

static int fitted_row(struct table *table, const struct cell *cells)
{
	struct fitted *f = table->state;

	if (!f->laid_out) {
		hold_row(f, cells);
		if (!f->error && table->nr_rows + 1 == TABLE_HELD_ROWS)
			release_rows(f, true);
		return f->error;
	}
	/* Keep a heading on the screen, and the footnotes that its rows use. */
	if (table->live && table->screen_rows && f->row_lines &&
	    f->lines + f->row_lines >= table->screen_rows) {
		forget_footnotes(f);
		print_heading(f);
	}
	print_row(f, cells);
	return f->error;
}

static int fitted_end(struct table *table)
{
	struct fitted *f = table->state;
	int err;

	if (!f)
		return 0;
	if (!f->error && !f->laid_out)
		release_rows(f, false);
	if (!f->error && !table->live) {
		print_footnotes(f);
		print_hidden(f);
	}
	err = f->error;
	forget_footnotes(f);
	free_held(f);
	table_layout_free(&f->layout);
	free(f->scratch);
	free(f);
	return err;
}

const struct table_ops table_fitted = {
	.begin = fitted_begin,
	.row = fitted_row,
	.end = fitted_end,
};
