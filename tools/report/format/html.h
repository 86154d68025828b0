/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts from which html.c builds the page. svg.c and diff use some of them.
 *
 * The page shows the views' own tables and graphs while nothing is selected. For a
 * selection it adds up the timeline's values (timeline.c), and the amounts that the
 * html-*.c files keep by time (sums.h).
 */
#ifndef FORMAT_HTML_H
#define FORMAT_HTML_H

#include "common/table/table.h"
#include "report/reader/report.h"

struct findings;
struct numbering;

/* assets.S builds the files of page/, and dygraphs, into these strings. */
extern const char asset_page_html[], asset_page_css[], asset_page_js[];
extern const char asset_dygraphs_js[], asset_report_js[], asset_diff_js[];
extern const char asset_flame_css[], asset_flame_js[];

/*
 * Writes a page around the data of @write_json, and returns what that did. The data is
 * compressed, or an hour's profile would take 20 MB. @scripts ends with NULL.
 */
int html_write_page(FILE *out, const char *const *scripts,
		    int (*write_json)(void *source, FILE *json), void *source);

/*
 * Writes a TableData of page/types.d.ts. Rows that would make the page slow to
 * open are left out and counted.
 */
extern const struct table_ops table_html;

/*
 * The rest write members of PageData, each followed by a comma. Their size is bounded
 * for a recording of any length. They return as the passes of report.h do.
 */

/* *@own_clock says whether the axis is the report's clock, and not timestamps. */
int timeline_write(struct report *report, bool lateness, bool *own_clock,
		   FILE *out);
void html_write_findings(const struct report *report,
			 const struct findings *findings, FILE *out);
int html_write_threads(struct report *report, FILE *out);
/* These two write functions as their number in @names. */
int html_write_calls(struct report *report, struct numbering *names, FILE *out);
int html_write_samples(struct report *report, struct numbering *names,
		       FILE *out);

#endif /* FORMAT_HTML_H */
