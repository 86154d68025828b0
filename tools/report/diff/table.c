// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "common/message.h"
#include "report/diff/diff.h"

static const struct column columns[] = {
	{ "kind", true, 0 },	    { "name", true, 0 }, { "metric", true, 0 },
	{ "old", false, 0 },	    { "new", false, 0 }, { "change", false, 0 },
	{ "change_pct", false, 0 }, { "note", true, 0 },
};

/* With several runs, these come before the note. */
static const struct column interval_columns[] = {
	{ "ci95_low_pct", false, 0 },
	{ "ci95_high_pct", false, 0 },
};

#define MAX_COLUMNS (ARRAY_SIZE(columns) + ARRAY_SIZE(interval_columns))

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
	if (figure->fault)
		return cell_absent();
	return cell_double(change ? 100 * change / figure->runs[OLD].mean : 0,
			   2);
}

static const char *note(const struct figure *figure, double change,
			double margin)
{
	switch (figure->verdict) {
	case VERDICT_PASS:
		return "pass";
	case VERDICT_NOISY:
		return "too noisy";
	case VERDICT_REGRESSION:
		return "regression";
	case VERDICT_NOT_COMPARABLE:
		return figure->fault ?: "not comparable";
	default:
		break;
	}
	if (figure->fault)
		return figure->fault;
	if (change && fabs(change) <= margin)
		return "within noise";
	return figure->estimate ? "estimate" : "";
}

static void put_figure(const struct diff *diff, const struct subject *subject,
		       const struct figure *f, struct table *table)
{
	const struct spread *old = &f->runs[OLD], *new = &f->runs[NEW];
	double change = new->mean - old->mean;
	double margin = f->fault ? NAN : interval_margin(old, new);
	struct cell cells[MAX_COLUMNS], *cell = cells;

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
	*cell = cell_text(note(f, change, margin));
	table_row(table, cells);
}

/* Most functions are never switched out, and saying so doubles the table. */
static bool is_dull(const struct figure *figure)
{
	return strstr(figure->metric, MEASURE_OFF) && !figure->verdict &&
	       !figure->runs[OLD].mean && !figure->runs[NEW].mean;
}

int diff_write(const struct diff *diff, uint64_t top, struct table *table)
{
	uint64_t shown[NR_SUBJECT_KINDS] = {};
	struct column all[MAX_COLUMNS];
	size_t nr = ARRAY_SIZE(columns) - 1, left_out = 0;
	int ret;

	memcpy(all, columns, sizeof(columns));
	for (size_t i = 0;
	     has_intervals(diff) && i < ARRAY_SIZE(interval_columns); i++)
		all[nr++] = interval_columns[i];
	all[nr++] = columns[ARRAY_SIZE(columns) - 1];
	table->columns = all;
	table->nr_columns = nr;
	table_begin(table);
	for (size_t i = 0; i < diff->nr_subjects; i++) {
		const struct subject *subject = diff->subjects[i];

		if (!subject->gated && subject->kind != SUBJECT_TOTAL &&
		    !view_filter(diff->options, subject->name))
			continue;
		if (++shown[subject->kind] > top && !subject->gated) {
			left_out++;
			continue;
		}
		for (struct figure *f = subject->figures; f; f = f->next)
			if (!is_dull(f))
				put_figure(diff, subject, f, table);
	}
	ret = table_end(table);
	if (!ret && left_out && !diff->options->top)
		msg_note("%zu more that changed less are left out; see --top",
			 left_out);
	return ret;
}
