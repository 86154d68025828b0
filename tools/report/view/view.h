/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view makes one table from a report, and any table backend can write it.
 *
 * Views of calls (functions.c, tree.c, regions.c) read the profile. tally.c sums
 * its nodes into groups, columns.c makes the cells, and listing.c sorts the rows.
 * Views of samples (samples.c, summary.c) make a pass over the rows. Views of
 * threads (processes.c, and command.c for the summary) make one over their counts.
 * Views of places in the code (lines.c, instructions.c) sum the samples by site.
 */
#ifndef REPORT_VIEW_H
#define REPORT_VIEW_H

#include <errno.h>

#include "common/table/table.h"
#include "report/reader/report.h"

/*
 * What views are made from. Set @report alone. The summary takes a pass over
 * the samples, so the views of one output share it; see summary_get().
 */
struct view_input {
	struct report *report;
	const struct summary *summary;
	const struct findings *findings; /* see findings_get() */
	struct ddr_traffic *traffic; /* see traffic_get() */
	struct places *lines, *addresses; /* see view.prepare() */
};

struct view {
	const char *name; /* for --view */
	const char *help;
	const char *needs; /* how to record it, for a recording that lacks it */
	bool (*applies)(const struct report *report);
	/*
	 * May be NULL. Requests the samples that run() will need, so that the views
	 * of one output share a pass. Whoever calls it calls view_input_free() too.
	 */
	void (*prepare)(struct view_input *input);
	/*
	 * Sets the columns of @table, whose backend is chosen, and writes it from
	 * table_begin() to table_end(). Returns 0, a negative errno, or after a
	 * message VIEW_USAGE or -ECANCELED.
	 */
	int (*run)(struct view_input *input, struct table *table);
	unsigned int takes; /* the VIEW_* options that it obeys */
};

/* An option does not fit the recording: exit with EXIT_USAGE. */
#define VIEW_USAGE TABLE_USAGE

#define VIEW_SORT 0x01 /* --sort and --reverse */
#define VIEW_TOP 0x02
#define VIEW_FILTER 0x04
#define VIEW_LISTING (VIEW_SORT | VIEW_TOP | VIEW_FILTER)
#define VIEW_MERGE 0x08
#define VIEW_THREADS 0x10
#define VIEW_HISTOGRAM 0x20
#define VIEW_DEPTH 0x40
#define VIEW_PER_CPU 0x80
#define VIEW_RATES 0x100
#define VIEW_PROCESS 0x200
#define VIEW_PHASES 0x400
#define VIEW_WEIGHT 0x800
#define VIEW_PROFILE 0x1000 /* --profile and -a */
#define VIEW_FUNCTION 0x2000
#define VIEW_ANY 0x3fff
/* What all that shows functions takes. */
#define VIEW_CODE (VIEW_PROCESS | VIEW_WEIGHT | VIEW_PROFILE)

/* Ends with NULL. */
extern const struct view *const views[];

extern const struct view view_trigger, view_findings, view_slowest;
extern const struct view view_summary, view_samples, view_regions;
extern const struct view view_functions, view_modules, view_callers, view_tree;
extern const struct view view_lines, view_instructions;
extern const struct view view_mix, view_function_mix;
extern const struct view view_processes, view_threads;

/*
 * What the summary says above its table, as rows of "fact" and "value": board,
 * cores, kernel, duration, samples, share named and so on. Not in views[].
 */
extern const struct view view_facts;
/* The summary's few functions with the most samples. Not in views[] either. */
extern const struct view view_top;

/* Frees what was prepared for views that did not run. */
void view_input_free(struct view_input *input);

/* The value of a CELL_U64 or a CELL_FIXED. */
double cell_number(const struct cell *cell);
/* An applies() for any recording. */
bool view_always(const struct report *report);
/* Whether --filter lets @name through; all pass if there is none. */
bool view_filter(const struct report_options *options, const char *name);

#endif /* REPORT_VIEW_H */
