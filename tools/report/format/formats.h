/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The formats in which a report can be written. formats.c lists them all. Each
 * is built on one of three layers, and the HTML page (html.c) on all three:
 *
 * Tables: a view writes rows to a struct table_ops. Those are for text, CSV and
 *	JSON, for xlsx.c (workbook.c), and for the page (html-table.c).
 * Call graphs: weight.c weighs the call tree for folded.c and pprof.c, and
 *	graph.c lays it out for svg.c and the page.
 * Traces: trace.c sends events to a struct trace_ops. Those are in perfetto.c,
 *	chrome.c, and the page's timeline.c.
 */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include <string.h>

#include "common/output/outfile.h"
#include "report/view/view.h"

/**
 * struct format - an entry of formats[]
 * @name: for --format
 * @endings: the file name endings that select it; the longest match wins
 * @help: its line in --help
 * @write: writes to @output->file. Returns as view.run() does.
 * @table: the backend of a format that writes one view and nothing else
 * @takes: the VIEW_* options that it obeys, if it has no @table
 * @binary: it is refused on a terminal
 * @by_thread: it needs the call tree split by thread, as with --threads
 */
struct format {
	const char *name;
	const char *endings[3];
	const char *help;
	int (*write)(struct report *report, struct outfile *output);
	const struct table_ops *table;
	unsigned int takes;
	bool binary;
	bool by_thread;
};

/* Ends with NULL. */
extern const struct format *const formats[];

/* Goes by @name, or else by the ending of @path. Either may be NULL. */
const struct format *format_choose(const char *name, const char *path);

/* The rest is for the formats themselves. See Documentation/reference/formats.rst. */
extern const struct format format_html, format_xlsx;
extern const struct format format_folded, format_flame, format_icicle;
extern const struct format format_pprof;
extern const struct format format_perfetto, format_chrome;

/* Returns as view.run() does. */
int format_write_view(struct view_input *input, const struct view *view,
		      const struct table_ops *ops, FILE *out);

/* Whether a format that holds many views, such as xlsx, should write @view. */
static inline bool format_includes(const struct report *report,
				   const struct view *view)
{
	if (report->options->view)
		return view == report->options->view;
	return view->applies(report);
}

/* Prepares each view that is included. Call view_input_free() at the end. */
void format_prepare_views(struct view_input *input);

/* The recording's name, without the folders that it was in. */
static inline const char *format_title(const struct report *report)
{
	return strcmp(report->path, "-") ? basename(report->path) :
					   "standard input";
}

#endif /* REPORT_FORMATS_H */
