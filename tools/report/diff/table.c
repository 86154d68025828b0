// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "common/util/message.h"
#include "report/diff/verdict.h"

static const struct column columns[] = {
	{ "kind", true, 0 },
	{ "name", true, 0 },
	{ "metric", true, 0 },
	{ "old", false, 0 },
	{ "new", false, 0 },
	{ "change", false, 0 },
	{ "change_pct", false, 0 },
	/* These two need several runs. */
	{ "ci95_low_pct", false, 0 },
	{ "ci95_high_pct", false, 0 },
	{ "note", true, 0 },
};

#define COLUMN_OLD 3
#define MAX_COLUMNS ARRAY_SIZE(columns)
#define NOTE_LEN 64

static bool has_intervals(const struct diff *diff)
{
	return diff->runs[OLD] > 1 || diff->runs[NEW] > 1;
}

static struct cell value_cell(const struct diff *diff, const struct figure *f,
			      double value, bool known)
{
	struct cell cell = cell_double(value,
				       f->decimals ?: has_intervals(diff));

	cell.estimate = f->estimate;
	return known ? cell : cell_absent();
}

static struct cell percent_cell(const struct figure *figure, double change)
{
	struct cell cell =
		cell_double(change ? 100 * change / figure->runs[OLD].mean : 0,
			    2);

	cell.estimate = figure->estimate;
	return figure->fault ? cell_absent() : cell;
}

static const char *note(const struct diff *diff, const struct figure *figure,
			double change, double margin)
{
	if (figure->verdict && figure->verdict != VERDICT_NOT_COMPARABLE)
		return verdict_word(figure->verdict, false);
	if (figure->verdict)
		return figure->fault ?: verdict_word(figure->verdict, false);
	if (figure->fault)
		return figure->fault;
	if (!diff->checks.comparable)
		return "not comparable";
	return change && fabs(change) <= margin ? "within noise" : "";
}

static void put_figure(const struct diff *diff, const struct subject *subject,
		       const struct figure *f, struct table *table)
{
	const struct spread *old = &f->runs[OLD], *new = &f->runs[NEW];
	double change = new->mean - old->mean;
	double margin = f->fault ? NAN : figure_noise(f);
	const char *words = note(diff, f, change, margin);
	struct cell cells[MAX_COLUMNS], *cell = cells;
	char text[NOTE_LEN];

	*cell++ = cell_text(subject_kinds[subject->kind]);
	*cell++ = cell_text(subject->name);
	*cell++ = cell_text(f->metric);
	*cell++ = value_cell(diff, f, old->mean, old->n);
	*cell++ = value_cell(diff, f, new->mean, new->n);
	*cell++ = value_cell(diff, f, change, !f->fault);
	*cell++ = percent_cell(f, change);
	if (has_intervals(diff)) {
		*cell++ = percent_cell(f, change - margin);
		*cell++ = percent_cell(f, change + margin);
	}
	snprintf(text, sizeof(text), "%s%s%s", words,
		 *words && f->estimate ? "; " : "",
		 f->estimate ? "estimate" : "");
	*cell = cell_text(text);
	table_row(table, cells);
}

static void put_failed_run(const struct failed_run *run, struct table *table)
{
	struct cell cells[MAX_COLUMNS] = { cell_text("run"),
					   cell_text(run->path),
					   cell_text("exit_status") };

	cells[COLUMN_OLD + run->side] = run->status;
	cells[table->nr_columns - 1] = cell_text(run->why);
	table_row(table, cells);
}

/* Most functions are never switched out. Such rows would double the table. */
static bool is_zero_off_time(const struct figure *figure)
{
	return strstr(figure->metric, MEASURE_OFF) && !figure->runs[OLD].mean &&
	       !figure->runs[NEW].mean;
}

static bool is_shown(const struct figure *figure, const struct table *table)
{
	if (figure->verdict)
		return true;
	return !is_zero_off_time(figure) && !figure->per_call &&
	       !(figure->detail && table->ops == &table_text);
}

static bool both_have_functions(const struct diff *diff)
{
	return diff->runs_with[SUBJECT_FUNCTION][OLD] &&
	       diff->runs_with[SUBJECT_FUNCTION][NEW];
}

int diff_write(const struct diff *diff, uint64_t top, struct table *table)
{
	uint64_t shown[NR_SUBJECT_KINDS] = {};
	struct column all[MAX_COLUMNS];
	size_t nr = MAX_COLUMNS - (has_intervals(diff) ? 0 : 2), left_out = 0;
	int ret;

	memcpy(all, columns, sizeof(columns));
	all[nr - 1] = columns[MAX_COLUMNS - 1];
	table->name = "diff";
	table->wanted = diff->options->columns;
	table->columns = all;
	table->nr_columns = nr;
	table_begin(table);
	for (struct failed_run *run = diff->checks.failed_runs; run;
	     run = run->next)
		put_failed_run(run, table);
	for (size_t i = 0; i < diff->nr_subjects; i++) {
		const struct subject *subject = diff->subjects[i];

		if (!subject->gated && subject->kind >= SUBJECT_REGION &&
		    !view_filter(diff->options, subject->name))
			continue;
		/* An older recording has no samples of code to set beside these. */
		if (!subject->gated && subject->kind == SUBJECT_FUNCTION &&
		    diff->nr_profiled && !both_have_functions(diff))
			continue;
		if (++shown[subject->kind] > top && !subject->gated) {
			left_out++;
			continue;
		}
		for (struct figure *f = subject->figures; f; f = f->next)
			if (is_shown(f, table))
				put_figure(diff, subject, f, table);
	}
	ret = table_end(table);
	if (!ret && left_out && !diff->options->top)
		msg_note("%zu more that changed less %s left out; see --top",
			 left_out, plural(left_out, "is", "are"));
	return ret;
}
