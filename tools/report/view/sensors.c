// SPDX-License-Identifier: GPL-2.0
/* The summary's lines of the sensors. Their statistics are over the readings. */
#include "report/view/summary.h"

static int by_value(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static struct cell reading_cell(enum gauge gauge, double value)
{
	struct cell cell = cell_double(value, gauges[gauge].decimals);

	cell.estimate = true;
	return cell;
}

/* The readings are in memory already, and may be negative. So they are sorted. */
static void put_statistics(const struct report *report,
			   const struct block *block, enum gauge gauge,
			   struct cell *cells)
{
	struct gauge_walk walk = { .readings = &report->readings,
				   .gauge = gauge,
				   .cpu = block->cpu,
				   .from = block->start,
				   .to = block->end };
	double *values = NULL, peak = 0;
	size_t nr = 0;

	while (gauge_next(&walk)) {
		if (!nr || walk.value > peak) {
			peak = walk.value;
			cells[LINE_PEAK_TIME] = time_cell(report, walk.time);
		}
		array_add(values, nr, walk.value);
	}
	if (!nr)
		return;
	qsort(values, nr, sizeof(*values), by_value);
	cells[LINE_P50] = reading_cell(gauge, values[(nr - 1) / 2]);
	cells[LINE_P99] = reading_cell(gauge, values[nr - 1 - nr / 100]);
	cells[LINE_PEAK] = reading_cell(gauge, peak);
	free(values);
}

void summary_add_sensors(const struct report *report, struct block *block)
{
	struct condition_line found[MAX_CONDITION_LINES];
	struct conditions sum = {};
	unsigned int nr;

	conditions_add(&sum, &report->readings, block->cpu, block->start,
		       block->end);
	nr = condition_lines(found, &report->readings, &sum, block->cpu,
			     block->end - block->start);
	for (unsigned int i = 0; i < nr; i++) {
		struct line *line = &block->lines[block->nr_lines++];

		line->is_count = found[i].total;
		snprintf(line->note, sizeof(line->note), "%s", found[i].note);
		line->cells[LINE_METRIC] = cell_text(found[i].name);
		line->cells[LINE_UNIT] = cell_text("");
		line->cells[LINE_NOTE] = cell_text(line->note);
		line->cells[found[i].total ? LINE_TOTAL : LINE_MEAN] =
			found[i].value;
		if (found[i].gauge != NR_GAUGES)
			put_statistics(report, block, found[i].gauge,
				       line->cells);
	}
}
