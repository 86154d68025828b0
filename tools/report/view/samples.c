// SPDX-License-Identifier: GPL-2.0
/* The rows of peemu stat, with the marks that fall in each. */
#include <string.h>

#include "common/rows/row-table.h"
#include "report/view/view.h"

#define PAST_CUT " past_cut"

struct samples {
	struct report *report;
	struct table *table;
	struct row_table rows;
	unsigned int mark_column; /* before the gauges, if those are last */
	size_t next_mark;
	struct obstack labels;
	struct column columns[MAX_ROW_COLUMNS + 1];
	struct cell cells[MAX_ROW_COLUMNS + 1];
	char flags[ROW_FLAGS_LEN + sizeof(PAST_CUT)];
};

static char *take_marks(struct samples *s, uint64_t time)
{
	const struct report *report = s->report;

	while (s->next_mark < report->nr_marks &&
	       report->marks[s->next_mark].time <= time)
		obstack_printf(&s->labels, "%s%s",
			       obstack_object_size(&s->labels) ? "; " : "",
			       report->marks[s->next_mark++].label);
	return pool_end_text(&s->labels);
}

/*
 * Rows are shown whole, so that their counts stay exact. A row is shown if its
 * middle is in the cut, so that two neighbouring cuts do not both show it. It
 * is also shown if the whole cut lies inside it.
 */
static bool is_shown(const struct report *report, const struct piece *piece)
{
	uint64_t length = piece->row->time_ns - piece->row_start;
	uint64_t middle = piece->row_start + length / 2;

	return (report->from <= middle && middle < report->to) ||
	       (piece->start == report->from && piece->end == report->to);
}

static void flag_past_cut(struct samples *s)
{
	struct cell *cell = s->cells;

	while (strcmp(s->columns[cell - s->cells].name, "flags") ||
	       cell->type != CELL_TEXT)
		cell++;
	snprintf(s->flags, sizeof(s->flags), "%s" PAST_CUT, cell->text);
	cell->text = s->flags + !*cell->text;
}

static void find_conditions(struct samples *s, const struct piece *piece)
{
	struct conditions *sum = &s->rows.conditions;
	const struct cpu_load *load = &piece->load;

	*sum = (struct conditions){};
	conditions_set_busy(sum, load->busy_ns, load->total_ns, load->estimate);
	conditions_add(sum, &s->report->readings, piece->row->cpu,
		       piece->row_start, piece->row->time_ns);
}

/* Copies the columns or cells of @size, and leaves a place for the marks. */
static void copy_around_mark(const struct samples *s, void *to,
			     const void *from, size_t size)
{
	size_t before = s->mark_column * size;

	memcpy(to, from, before);
	memcpy((char *)to + before + size, (const char *)from + before,
	       s->rows.nr_columns * size - before);
}

static int on_row(void *context, const struct piece *piece)
{
	struct samples *s = context;
	const struct cell *cells;
	char *labels;
	int ret;

	if (!is_shown(s->report, piece))
		return 0;
	if (s->rows.gauges)
		find_conditions(s, piece);
	s->rows.start_ns = piece->row_start;
	cells = row_table_cells(&s->rows, piece->row);
	if (!s->report->nr_marks && !piece->split)
		return table_row(s->table, cells);
	labels = take_marks(s, piece->row->time_ns);
	copy_around_mark(s, s->cells, cells, sizeof(*cells));
	s->cells[s->mark_column] = cell_text(labels);
	if (piece->split)
		flag_past_cut(s);
	ret = table_row(s->table, s->cells);
	obstack_free(&s->labels, labels);
	return ret;
}

static int run_samples(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	const struct report_options *options = report->options;
	struct samples s = { .report = report, .table = table };
	int ret, end;

	s.rows.info = &report->info;
	s.rows.zero_ns = report->zero;
	s.rows.brief = table->ops == &table_text;
	s.rows.rates = options->rates;
	s.rows.tasks = options->per_cpu || report->info.trigger[0];
	s.rows.gauges = readings_gauges(&report->readings) |
			(report_has_load(report) ? BIT(GAUGE_BUSY) : 0);
	s.rows.pmus = &report->pmus;
	row_table_init(&s.rows);
	s.mark_column = s.rows.nr_columns;
	if (report->nr_marks && !s.rows.brief)
		s.mark_column -= __builtin_popcount(s.rows.gauges);
	copy_around_mark(&s, s.columns, s.rows.columns, sizeof(*s.columns));
	s.columns[s.mark_column] = (struct column){ .name = "mark",
						    .left = true };
	table->columns = s.columns;
	table->nr_columns = s.rows.nr_columns + !!report->nr_marks;
	pool_init(&s.labels);
	table_begin(table);
	ret = report_rows(report, options->per_cpu ? NULL : on_row,
			  options->per_cpu ? on_row : NULL, &s, NULL);
	end = table_end(table);
	pool_free(&s.labels);
	return ret ?: end;
}

static bool has_samples(const struct report *report)
{
	return report->has_samples;
}

const struct view view_samples = {
	.name = "samples",
	.help = "the counts and metrics of each period",
	.needs = "samples; record as root, with the module loaded",
	.applies = has_samples,
	.run = run_samples,
	.takes = VIEW_PER_CPU | VIEW_RATES,
};
