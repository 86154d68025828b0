// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/table/layout.h"
#include "common/table/select.h"
#include "common/util/escape.h"

#define GAP 2
#define MAX_HEADING_LINES 3
/* A label that is longer is treated as a name. */
#define MAX_LABEL 32U
/* The widths that are set aside before any optional column gets room. */
#define LESSER_NAME 16U
#define DESCRIPTION 30U
#define SHORT_NOTE 10U
#define NOTE_NUMBER 4U /* "[12]" */

enum column_kind field_kind(const struct table_layout *layout,
			    const struct field *field, const struct cell *cells)
{
	if (field->kind != KIND_OF_METRIC)
		return field->kind;
	if (cells[layout->metric].type != CELL_TEXT)
		return KIND_NUMBER;
	return unit_kind(cells[layout->metric].text);
}

static void widen(struct field *field, size_t whole, size_t scaled)
{
	field->whole = MAX(field->whole, whole);
	field->scaled = MAX(field->scaled, scaled);
}

/* Makes room for rows that are still to come. A "~" stands in the gap. */
static void expect_more(struct field *field, const struct column *column)
{
	switch (field->kind) {
	case KIND_ID:
		widen(field, column->width, column->width);
		break;
	case KIND_INSTANT:
		widen(field, strlen("999.999999"), strlen("999.999999"));
		break;
	case KIND_SECONDS ... KIND_BYTES:
		widen(field, strlen("1.25 ms"), strlen("1.25 ms"));
		break;
	case KIND_NUMBER:
	case KIND_OF_METRIC:
		/* Commas add a third to the digits that the caller expects. */
		widen(field, MAX(column->width * 4 / 3, strlen("99,999")),
		      strlen("99,999"));
		break;
	case KIND_NAME:
		widen(field, column->width ?: LESSER_NAME, 0);
		break;
	default:
		widen(field, column->width ?: strlen("output"), 0);
		break;
	}
}

static bool same_text(const struct cell *a, const struct cell *b)
{
	return a->type == CELL_TEXT && b->type == CELL_TEXT &&
	       !strcmp(a->text, b->text);
}

static void measure_cell(const struct table_layout *layout, struct field *field,
			 const struct cell *row)
{
	const struct cell *cell = &row[field->column];
	enum column_kind kind = field_kind(layout, field, row);
	char text[READABLE_LEN];

	if (cell->type == CELL_TEXT) {
		size_t width = escape_terminal(NULL, cell->text);

		widen(field, width, width);
		field->indent = MAX(field->indent, strspn(cell->text, " "));
	} else if (!is_note(field)) {
		widen(field, put_readable(text, cell, kind, false) - text,
		      put_readable(text, cell, kind, true) - text);
	}
}

static void measure(const struct table_layout *layout, struct field *field,
		    const struct cell *cells, size_t nr_rows, bool more)
{
	const struct table *table = layout->table;
	bool empty = true, constant = nr_rows > 1;

	for (size_t i = 0; i < nr_rows; i++) {
		const struct cell *row = cells + i * table->nr_columns;

		measure_cell(layout, field, row);
		empty &= row[field->column].type == CELL_ABSENT;
		constant &= same_text(&row[field->column],
				      &cells[field->column]);
	}
	if (more)
		expect_more(field, &table->columns[field->column]);
	if (field->kind == KIND_LABEL && field->whole > MAX_LABEL)
		field->kind = KIND_NAME;
	if (field->rank == RANK_KEY || more || !nr_rows)
		return;
	if (empty)
		field->rank = RANK_EMPTY;
	else if (constant && is_name(field))
		field->rank = RANK_LOW;
	field->constant = constant;
}

/* The notes of a row are written as one text, with "; " between them. */
static void join_notes(struct table_layout *layout)
{
	struct field joined = { .pinned = true, .constant = true };
	unsigned int kept = 0;

	for (unsigned int i = 0; i < layout->nr_fields; i++) {
		const struct field *field = &layout->fields[i];

		if (!is_note(field)) {
			layout->fields[kept++] = *field;
			continue;
		}
		if (!field->whole)
			continue;
		joined.name = joined.name ?: field->name;
		joined.kind = MAX(joined.kind, field->kind);
		joined.constant &= field->constant;
		joined.whole += field->whole + (joined.whole ? 2 : 0);
		layout->notes[layout->nr_notes++] = field->column;
	}
	if (layout->nr_notes)
		layout->fields[kept++] = joined;
	layout->nr_fields = kept;
}

/*
 * The most useful numbers come first, and the name that matters most comes last.
 * Only a place in the source and the notes follow it.
 */
static int place_in_row(const struct field *field)
{
	if (is_note(field))
		return 3 * RANK_EMPTY;
	if (!strcmp(field->name, "file") || !strcmp(field->name, "line"))
		return 3 * RANK_EMPTY - 1;
	return is_name(field) ? 2 * RANK_EMPTY + 1 - field->rank : field->rank;
}

static int by_place(const void *left, const void *right)
{
	const struct field *a = left, *b = right;

	return place_in_row(a) - place_in_row(b) ?:
		       (int)a->column - (int)b->column;
}

size_t heading_piece(const char *heading, size_t len, size_t width)
{
	size_t piece = 0;

	if (len <= width)
		return len;
	for (size_t i = 1; i < len && (!piece || i <= width); i++)
		if (strchr("_ ", heading[i - 1]) || heading[i] == '@')
			piece = i;
	return piece ?: len;
}

static bool heading_fits(const char *heading, size_t width, unsigned int lines)
{
	size_t len = heading_length(heading);

	for (; len && lines; lines--) {
		size_t piece = heading_piece(heading, len, width);

		if (piece > width)
			return false;
		heading += piece;
		len -= piece;
	}
	return !len;
}

static unsigned int name_width(const struct table_layout *layout,
			       const struct field *field)
{
	unsigned int keys = 0;

	if (field->rank != RANK_KEY)
		return LESSER_NAME;
	for (unsigned int i = 0; i < layout->nr_fields; i++)
		keys += is_name(&layout->fields[i]) &&
			layout->fields[i].rank == RANK_KEY;
	if (keys > 1)
		return layout->width / 2 / keys;
	return MIN(layout->width * 3 / 8 + field->indent,
		   layout->width * 5 / 9);
}

/* The least that @field's values need. */
static unsigned int value_width(const struct table_layout *layout,
				const struct field *field)
{
	if (field->kind == KIND_DESCRIPTION)
		return MIN(field->whole, DESCRIPTION);
	/* A long note can go below the table. */
	if (field->kind == KIND_NOTE)
		return field->whole > 2 * SHORT_NOTE ?
			       NOTE_NUMBER :
			       MIN(MAX(field->whole, NOTE_NUMBER), SHORT_NOTE);
	if (!layout->scaled || field->kind == KIND_LABEL)
		return field->whole;
	if (is_name(field))
		return MIN(field->whole, name_width(layout, field));
	return field->scaled;
}

static unsigned int used_width(const struct table_layout *layout)
{
	unsigned int used = 0;

	for (unsigned int i = 0; i < layout->nr_fields; i++)
		if (layout->fields[i].shown)
			used += layout->fields[i].width + GAP;
	return used ? used - GAP : 0;
}

/* Sets the widths. Returns whether the fields that are shown then fit. */
static bool try_style(struct table_layout *layout, bool scaled,
		      unsigned int lines)
{
	layout->scaled = scaled;
	layout->heading_lines = lines;
	for (unsigned int i = 0; i < layout->nr_fields; i++) {
		struct field *field = &layout->fields[i];

		field->width = value_width(layout, field);
		while (!heading_fits(field->name, field->width, lines))
			field->width++;
	}
	return used_width(layout) <= layout->width;
}

static bool find_style(struct table_layout *layout)
{
	if (try_style(layout, false, 1))
		return true;
	for (unsigned int lines = 1; lines <= MAX_HEADING_LINES; lines++)
		if (try_style(layout, true, lines))
			return true;
	return false;
}

/* Shows the ranks in turn, up to the first of which a field does not fit. */
static void hide_fields(struct table_layout *layout)
{
	bool full = false;

	for (unsigned int i = 0; i < layout->nr_fields; i++)
		layout->fields[i].shown = layout->fields[i].pinned;
	for (unsigned int rank = 0; !full && rank <= RANK_EMPTY; rank++) {
		for (unsigned int i = 0; i < layout->nr_fields; i++) {
			struct field *field = &layout->fields[i];

			if (field->shown || field->rank != rank)
				continue;
			field->shown = true;
			field->shown = used_width(layout) <= layout->width;
			full |= !field->shown;
			/* One end of an interval would mislead. */
			if (!field->shown && i && strstr(field->name, "_high_"))
				field[-1].shown = field[-1].pinned;
		}
	}
}

/* Gives the names the room that is left, or takes what is lacking from them. */
static void resize_names(struct table_layout *layout, enum column_rank up_to)
{
	int spare = (int)layout->width - (int)used_width(layout), before;

	do {
		before = spare;
		for (unsigned int i = layout->nr_fields; i-- && spare;) {
			struct field *field = &layout->fields[i];
			int step = spare > 0 ? 1 : -1;

			if (!field->shown || !is_name(field) ||
			    field->rank > up_to ||
			    (spare > 0 ? field->width >= field->whole :
					 field->width <= LESSER_NAME))
				continue;
			field->width += step;
			spare -= step;
		}
	} while (spare != before);
}

static void place_fields(struct table_layout *layout)
{
	unsigned int x = 0;

	for (unsigned int i = 0; i < layout->nr_fields; i++) {
		struct field *field = &layout->fields[i];

		if (!field->shown)
			continue;
		field->folds = x && x + field->width > layout->width;
		field->x = field->folds ? FOLD_INDENT : x;
		field->width = MIN(field->width, layout->width - field->x);
		x = field->x + field->width + GAP;
	}
}

static void fit(struct table_layout *layout)
{
	const struct field *last = &layout->fields[layout->nr_fields - 1];

	/* A note that every row has is said once, if room is short. */
	if (layout->nr_notes && layout->nr_fields > 1 && last->constant &&
	    !try_style(layout, true, 1)) {
		layout->common_note = true;
		layout->nr_fields--;
	}
	if (!find_style(layout)) {
		hide_fields(layout);
		find_style(layout);
	}
	resize_names(layout, RANK_KEY);
	resize_names(layout, RANK_EMPTY);
	/* A row that folds is hard enough to read under a simple heading. */
	if (used_width(layout) > layout->width)
		try_style(layout, true, 1);
	place_fields(layout);
}

static int pin_wanted(struct table_layout *layout)
{
	unsigned int *index;
	int nr;

	if (!layout->table->wanted)
		return 0;
	index = wanted_columns(layout->table, &nr);
	if (!index)
		return nr;
	for (int i = 0; i < nr; i++)
		layout->fields[index[i]].pinned = true;
	free(index);
	return 0;
}

int table_layout_make(struct table_layout *layout, const struct table *table,
		      const struct cell *cells, size_t nr_rows, bool more)
{
	int err;

	*layout = (struct table_layout){
		.table = table,
		.width = MAX(table->screen_columns, 4 * FOLD_INDENT),
		.metric = column_index(table, "metric"),
		.fields = calloc(table->nr_columns, sizeof(*layout->fields)),
		.nr_fields = table->nr_columns,
		.notes = calloc(table->nr_columns, sizeof(*layout->notes)),
	};
	if (!layout->fields || !layout->notes)
		return -ENOMEM;
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		struct convention convention = column_convention(table, i);
		const char *name = table->columns[i].name;

		layout->fields[i] = (struct field){
			.column = i,
			.name = name,
			.kind = convention.kind,
			.rank = convention.rank,
			.pinned = convention.rank == RANK_KEY ||
				  table->as_given ||
				  (table->sorted_by &&
				   !strcmp(table->sorted_by, name)),
		};
		measure(layout, &layout->fields[i], cells, nr_rows, more);
	}
	err = pin_wanted(layout);
	if (err)
		return err;
	join_notes(layout);
	if (!table->as_given)
		qsort(layout->fields, layout->nr_fields,
		      sizeof(*layout->fields), by_place);
	for (unsigned int i = 0; i < layout->nr_fields; i++)
		layout->fields[i].shown = true;
	if (layout->nr_fields)
		fit(layout);
	return 0;
}

void table_layout_free(struct table_layout *layout)
{
	free(layout->fields);
	free(layout->notes);
}
