// SPDX-License-Identifier: GPL-2.0
/* The summary's lines of other PMUs and of the sensors, with statistics of their readings. */
#include <math.h>

#include "common/rows/pmu-counts.h"
#include "report/view/summary.h"

static int by_value(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return compare(*x, *y);
}

static struct cell reading_cell(enum gauge gauge, double value)
{
	return cell_estimate(cell_double(value, gauges[gauge].decimals));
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

static int by_rate(const void *a, const void *b)
{
	const struct cell *x = a, *y = b;

	return compare(x->fixed, y->fixed);
}

/* These are over the rates from one reading to the next. */
static void put_pmu_statistics(const struct report *report,
			       const struct block *block, unsigned int event,
			       struct cell *cells)
{
	struct cell *rates = NULL, *peak = &cells[LINE_PEAK];
	bool estimate = false;
	size_t nr = 0;

	for (uint64_t from = block->start, to; from < block->end; from = to) {
		struct pmu_count count;

		to = pmu_step(&report->pmus, event, from, block->end);
		pmu_count(&count, &report->pmus, event, from, to);
		if (count.rate.type == CELL_ABSENT)
			continue;
		if (!nr || count.rate.fixed > peak->fixed) {
			*peak = count.rate;
			cells[LINE_PEAK_TIME] = time_cell(report, to);
		}
		estimate |= count.scaled;
		array_add(rates, nr, count.rate);
	}
	if (!nr)
		return;
	qsort(rates, nr, sizeof(*rates), by_rate);
	cells[LINE_P50] = rates[(nr - 1) / 2];
	cells[LINE_P99] = rates[nr - 1 - nr / 100];
	for (unsigned int i = LINE_P50; i <= LINE_PEAK; i++)
		cells[i].estimate |= estimate || cells[LINE_MEAN].estimate ||
				     cells[LINE_MEAN].type == CELL_ABSENT;
	free(rates);
}

static void add_pmu_event(const struct report *report, struct block *block,
			  unsigned int event)
{
	const struct sensor *sensor = &report->pmus.sensor[event];
	struct line *line = block_add_line(block, sensor->name);
	struct pmu_count count;

	pmu_count(&count, &report->pmus, event, block->start, block->end);
	line->is_count = sensor->kind != SENSOR_PMU_SNAPSHOT;
	line->never_moved = count.per_s == 0;
	line->error = count.error;
	line->scaled = count.scaled;
	if (count.scaled) {
		line->scaling_error = INFINITY;
		line->counted_pct = cell_fixed(count.counted_pct * 100, 2);
	}
	sprintf(line->unit, "%s%s", sensor->pmu.unit,
		!line->is_count	  ? "" :
		*sensor->pmu.unit ? "_per_s" :
				    "per_s");
	line->cells[LINE_UNIT] = cell_text(line->unit);
	line->cells[LINE_NOTE] = cell_text(pmu_note(line->note, &count));
	line->cells[LINE_MEAN] = count.rate;
	if (line->is_count)
		line->cells[LINE_TOTAL] = count.total;
	put_pmu_statistics(report, block, event, line->cells);
}

void summary_add_sensors(const struct report *report, struct block *block)
{
	struct condition_line found[MAX_CONDITION_LINES];
	struct conditions sum = {};
	unsigned int nr;

	for (unsigned int i = 0;
	     block->cpu == ROW_ALL_CPUS && i < report->pmus.nr_sensors; i++)
		add_pmu_event(report, block, i);
	conditions_add(&sum, &report->readings, block->cpu, block->start,
		       block->end);
	nr = condition_lines(found, &report->readings, &sum, block->cpu,
			     block->end - block->start);
	for (unsigned int i = 0; i < nr; i++) {
		struct line *line = block_add_line(block, found[i].name);

		line->is_count = found[i].total;
		snprintf(line->note, sizeof(line->note), "%s", found[i].note);
		line->cells[found[i].total ? LINE_TOTAL : LINE_MEAN] =
			found[i].value;
		if (found[i].gauge != NR_GAUGES)
			put_statistics(report, block, found[i].gauge,
				       line->cells);
	}
}
