/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table streams typed rows to any format. table.c has the calls below, and
 * passes each row to a backend: text.c, csv.c, json.c, or the caller's own.
 *
 * On a terminal, fitted.c takes the place of text.c. It shows each column as its
 * name suggests (conventions.c, readable.c), in the place that layout.c gives
 * it. select.c applies --columns, for any backend.
 *
 *	struct table t = { .ops = &table_csv, .out = stdout, .name = "calls",
 *			   .columns = columns, .nr_columns = 2 };
 *
 *	table_begin(&t);
 *	table_row(&t, (struct cell[]){ cell_text(name), cell_u64(calls) });
 *	err = table_end(&t);
 *
 * After the first error, later calls do nothing and return it as -errno.
 */
#ifndef COMMON_TABLE_H
#define COMMON_TABLE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/util/number.h"

/* The error for a column that the user named wrongly. A message is printed. */
#define TABLE_USAGE (-EDOM)
/* A text table takes its widths from this many rows. */
#define TABLE_HELD_ROWS 1000

#define COLUMNS_USAGE \
	"      --columns LIST     only these columns; +NAME adds one; or all\n"

enum cell_type {
	CELL_ABSENT, /* n/a, an empty CSV cell, null */
	CELL_U64,
	CELL_FIXED,
	CELL_TEXT,
};

struct cell {
	uint8_t type;
	uint8_t decimals;
	/* A text table shows "~". Other formats need a column that says so. */
	bool estimate;
	union {
		uint64_t u64;
		int64_t fixed; /* the value times 10^decimals */
		const char *text; /* raw, and needed only during table_row() */
	};
};

struct column {
	const char *name;
	bool left; /* holds text, so is aligned to the left */
	unsigned int width; /* the least width in a text table */
};

struct table;

/* Each returns 0 or -errno. end() runs after an error too, to clean up. */
struct table_ops {
	int (*begin)(struct table *table);
	int (*row)(struct table *table, const struct cell *cells);
	int (*end)(struct table *table);
};

struct table {
	const struct table_ops *ops;
	FILE *out;
	void *context; /* for a backend that needs more, such as a workbook */
	const char *name; /* for a backend that shows one, such as a sheet's */
	const struct column *columns;
	unsigned int nr_columns;
	/* A text table prints each row at once, before it knows the widths. */
	bool live;
	const char *wanted; /* the list of --columns, or NULL */
	/* On a terminal: a column that is never hidden, or NULL. */
	const char *sorted_by;
	/* On a terminal: keep all the columns, and their order. */
	bool as_given;
	/* The room for text. If these are 0, table_begin() asks the terminal. */
	unsigned int screen_columns, screen_rows;
	/* For CSV: a separator other than the comma, and no line of names. */
	const char *separator;
	bool no_heading;

	uint64_t nr_rows; /* not counting the row that is being written */
	int error;
	const struct table_ops *backend; /* @ops, or what stands in for it */
	void *state; /* the backend's own */
};

/* Aligned columns. In a file or a pipe they have every digit and whole names. */
extern const struct table_ops table_text;
/* What table_begin() uses for table_text on a terminal. */
extern const struct table_ops table_fitted;
extern const struct table_ops table_csv;
/* An array of objects. No newline follows, so that it can be nested. */
extern const struct table_ops table_json;
/* An object on each line. */
extern const struct table_ops table_json_lines;

/* "table", "csv" or "json", in any letter case; else NULL. */
const struct table_ops *table_format(const char *name);
/* Returns EXIT_USAGE. The message ends with @advice, unless @arg is a typo. */
int table_refuse_format(const char *arg, const char *advice);
/* Parses --format. Returns 0, or prints a message and returns EXIT_USAGE. */
int table_format_option(const char *arg, const struct table_ops **ops);

/*
 * The index of the column that a user means by @name, or -1. "run" is run_ns,
 * "self" is the first self_ column, and "cycles" is self_cycles.
 */
int table_find_column(const struct table *table, const char *name);
/* Says that @option's @name is no column, and returns TABLE_USAGE. */
int table_refuse_column(const struct table *table, const char *option,
			const char *name);
/* Checks @table->wanted as table_begin() does, for a table that comes late. */
int table_check_columns(const struct table *table);

int table_begin(struct table *table);
int table_row(struct table *table, const struct cell *cells);
int table_flush(struct table *table);
/* Flushes @out, and leaves it open. */
int table_end(struct table *table);

/* Writes a CELL_U64 or CELL_FIXED with no NUL, and returns the end. */
char *put_cell(char *to, const struct cell *cell);

static inline struct cell cell_absent(void)
{
	return (struct cell){ .type = CELL_ABSENT };
}

static inline struct cell cell_u64(uint64_t value)
{
	return (struct cell){ .type = CELL_U64, .u64 = value };
}

static inline struct cell cell_fixed(int64_t scaled, unsigned int decimals)
{
	return (struct cell){ .type = CELL_FIXED,
			      .decimals = decimals,
			      .fixed = scaled };
}

/* Returns @cell marked as an estimate, unless it is absent. */
static inline struct cell cell_estimate(struct cell cell)
{
	cell.estimate = cell.type != CELL_ABSENT;
	return cell;
}

/* Rounded to @decimals. Absent if it is not a number, or does not fit. */
static inline struct cell cell_double(double value, unsigned int decimals)
{
	if (__builtin_fabs(value) * power_of_ten(decimals) < 9e18)
		return cell_fixed(to_fixed(value, decimals), decimals);
	return cell_absent();
}

/* The cell is absent if @text is NULL. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ .type = text ? CELL_TEXT : CELL_ABSENT,
			      .text = text };
}

#endif /* COMMON_TABLE_H */
