/* SPDX-License-Identifier: GPL-2.0 */
/* What table.c and fitted.c need for --columns. */
#ifndef COMMON_SELECT_H
#define COMMON_SELECT_H

#include "common/table/table.h"

/* Passes the chosen columns on to @table->ops, in the chosen order. */
extern const struct table_ops table_selection;

/* Whether @table->wanted leaves columns out. "all" and "+NAME" do not. */
bool selects_columns(const struct table *table);
/*
 * Returns the indexes of the columns that @table->wanted names, and their number
 * in @nr; free() them. On failure it returns NULL, and @nr is the error.
 */
unsigned int *wanted_columns(const struct table *table, int *nr);

#endif /* COMMON_SELECT_H */
