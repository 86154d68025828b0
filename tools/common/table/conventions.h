/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a column's name says about it: how people want to read its values, and
 * how useful it is. A view needs no more than to name its columns well.
 */
#ifndef COMMON_CONVENTIONS_H
#define COMMON_CONVENTIONS_H

#include "common/table/table.h"

enum column_kind {
	/* Numbers */
	KIND_NUMBER,
	KIND_ID, /* is never rounded or grouped */
	KIND_INSTANT, /* seconds on the recording's time axis */
	KIND_SECONDS,
	KIND_MILLISECONDS,
	KIND_MICROSECONDS,
	KIND_NANOSECONDS,
	KIND_BYTES,
	KIND_OF_METRIC, /* has the unit of the "metric" in its row */
	/* Text */
	KIND_LABEL, /* a short word of ours */
	KIND_NAME, /* a user's, of any length */
	KIND_BAR, /* its length is its value */
	KIND_NOTE, /* words about the row */
	KIND_DESCRIPTION, /* a note that the reader came for */
};

/* Lower ranks come first, and higher ones are hidden first. */
enum column_rank {
	RANK_KEY, /* says what the row is about, so it is never hidden */
	RANK_HEADLINE,
	RANK_HIGH,
	RANK_USEFUL,
	RANK_USUAL,
	RANK_DETAIL,
	RANK_LOW,
	RANK_EMPTY, /* no row has a value */
};

struct convention {
	enum column_kind kind;
	enum column_rank rank;
};

struct convention column_convention(const struct table *table, unsigned int i);
/* The kind of a number, by the unit that ends @name, as in "run_ns". */
enum column_kind unit_kind(const char *name);
/* The length of @name without a unit of time, which its values then show. */
size_t heading_length(const char *name);
/* The index of the column that has exactly this @name, or -1. */
int column_index(const struct table *table, const char *name);

/*
 * Writes a number or "n/a" for people to read, with its "~" and no NUL, and
 * returns the end. A large count has all its digits, or if @scaled about three.
 */
#define READABLE_LEN 48
char *put_readable(char to[READABLE_LEN], const struct cell *cell,
		   enum column_kind kind, bool scaled);

#endif /* COMMON_CONVENTIONS_H */
