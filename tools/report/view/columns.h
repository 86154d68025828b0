/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The columns that the views of calls and regions share. Each put_*() fills the
 * cells of its add_*_columns(), and returns the cell after them.
 */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include "common/rows/metrics.h"
#include "report/view/listing.h"

struct call_table {
	struct report *report;
	const struct profile *profile;
	struct listing listing;
	uint32_t measures; /* those that have columns */
	struct metrics ratios; /* of the measures */
	const char *flags; /* the same text in every row, or NULL */
};

void call_table_init(struct call_table *t, struct report *report,
		     const struct profile *profile, uint32_t measures);
/* Says what a weight of the DDR means, if one is among @measures. */
void warn_of_ddr(struct report *report, const struct profile *profile,
		 uint32_t measures);

/* thread and tid, with --threads */
void add_thread_columns(struct call_table *t);
struct cell *put_thread(const struct call_table *t, struct cell *cell,
			const struct thread *thread);

/*
 * calls, visits, self_ and total_ of each measure, self_pct and total_pct. For
 * samples: their numbers, the shares and their errors, and then the measures.
 */
void add_node_columns(struct call_table *t);
struct cell *put_node(const struct call_table *t, struct cell *cell,
		      const struct node *node);

/* mean_, min_ and max_ of the clock */
void add_length_columns(struct call_table *t);
struct cell *put_lengths(const struct call_table *t, struct cell *cell,
			 const struct lengths *lengths);

/* Derived metrics, such as ipc, then flags if there are any. */
void add_ratio_columns(struct call_table *t, const char *prefix);
struct cell *put_ratios(const struct call_table *t, struct cell *cell,
			const uint64_t *values, uint32_t absent);

void add_measure_column(struct call_table *t, const char *prefix,
			unsigned int measure);
struct cell measure_cell(const struct profile *profile, const uint64_t *values,
			 uint32_t absent, unsigned int measure);
/* A share of the whole and its sampling error, in percent of the measure that ranks. */
struct cell share_cell(const struct profile *profile, const uint64_t *values,
		       uint32_t absent);
struct cell error_cell(const struct profile *profile, const struct node *node,
		       bool total);

/* A number of calls, regions or instructions; an estimate if some were lost. */
struct cell count_cell(const struct report *report, uint64_t count);

/* For the applies() and needs of a view of functions. */
bool has_functions(const struct report *report);
#define NEEDS_FUNCTIONS \
	"calls, and no samples of code; load the module and record again, record with --functions, or import a trace"
bool has_callers(const struct report *report);
#define NEEDS_CALLERS \
	"calls, and no samples with callers; record with -g, record with --functions, or import a trace"

/* Whether the function's name or its module's name matches --filter. */
bool function_passes(const struct report_options *options,
		     const struct function *function);

#endif /* REPORT_COLUMNS_H */
