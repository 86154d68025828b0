/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of a comparison. output.c lists them, and has the plain ones. */
#ifndef REPORT_DIFF_OUTPUT_H
#define REPORT_DIFF_OUTPUT_H

#include "report/diff/verdict.h"

/* Each returns as view.run() does. */
typedef int diff_write_fn(struct diff *diff, FILE *out);

struct diff_format {
	const char *name, *ending;
	diff_write_fn *write;
};

/* Goes by --format, or else by the ending of -o. NULL follows a message. */
const struct diff_format *
diff_format_choose(const struct report_options *options);
/* Writes to -o, and the verdicts that do not pass to standard error too. */
int diff_output(struct diff *diff, const struct diff_format *format);

diff_write_fn diff_write_markdown, diff_write_junit, diff_write_html;
/* The table for people: it stops after the functions that changed most. */
int diff_write_short(const struct diff *diff, struct table *table);
/* The same with every row, unless --top is given. */
int diff_write_all(struct diff *diff, const struct table_ops *ops, FILE *out);

#endif /* REPORT_DIFF_OUTPUT_H */
