/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which columns a terminal shows, in which order, and how wide. It tries
 * all digits first, then scaled numbers, then headings of several lines. Only
 * then does it hide columns. If those that must stay are too many, a row folds.
 */
#ifndef COMMON_LAYOUT_H
#define COMMON_LAYOUT_H

#include "common/table/conventions.h"

#define FOLD_INDENT 4

/* The place of one column. */
struct field {
	unsigned int column;
	const char *name;
	enum column_kind kind;
	enum column_rank rank;
	bool pinned; /* it is never hidden */
	bool constant; /* every row has the same text */

	/* The widest value, with all its digits and scaled, and its indent. */
	unsigned int whole, scaled, indent;

	bool shown;
	bool folds; /* it starts a new line */
	unsigned int x, width;
};

struct table_layout {
	const struct table *table;
	unsigned int width;
	bool scaled;
	unsigned int heading_lines;
	int metric; /* the index of the column "metric", or -1 */
	/* In the order shown. One field, the last, stands for all the notes. */
	struct field *fields;
	unsigned int nr_fields;
	unsigned int *notes, nr_notes; /* their columns */
	bool common_note; /* all rows have the same, so it has no field */
};

/*
 * Lays out @table for its first @nr_rows rows, which are in @cells. If @more
 * may follow, each field has room for any usual value. Returns 0 or an error.
 */
int table_layout_make(struct table_layout *layout, const struct table *table,
		      const struct cell *cells, size_t nr_rows, bool more);
void table_layout_free(struct table_layout *layout);

/* The kind of @field's number in the row @cells. */
enum column_kind field_kind(const struct table_layout *layout,
			    const struct field *field,
			    const struct cell *cells);
/* How much of the @len bytes of @heading goes on one line of @width. */
size_t heading_piece(const char *heading, size_t len, size_t width);

static inline bool is_note(const struct field *field)
{
	return field->kind >= KIND_NOTE;
}

/* Whether its text may be shortened. */
static inline bool is_name(const struct field *field)
{
	return field->kind == KIND_NAME || field->kind == KIND_BAR;
}

#endif /* COMMON_LAYOUT_H */
