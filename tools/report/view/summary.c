// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <peemu/reasons.h>

#include "report/view/columns.h"
#include "report/view/quantiles.h"
#include "report/view/summary.h"

/* An event's rates, or a metric's values, over the rows that have it. */
struct series {
	uint64_t total;
	uint64_t absent_rows;
	double time;
	double top, bottom; /* of the mean */
	double peak;
	uint64_t peak_time;
	uint64_t coarse_rows;
	bool coarse_peak;
	struct quantiles quantiles;
};

struct stretch {
	uint64_t rows;
	double time;
	struct series series[MAX_COUNTS + MAX_METRICS];
};

struct summing {
	struct report *report;
	struct metrics metrics;
	unsigned int nr_counts;
	struct summary *summary;
	struct stretch all, *cpus;

	size_t next_mark; /* ends the phase in hand */
	block_fn *fn;
	void *context;
};

struct cell time_cell(const struct report *report, uint64_t time)
{
	return cell_fixed(time - report->zero,
			  report->clock == REC_CLOCK_NS ? 9 : 0);
}

struct cell duration_cell(const struct report *report, uint64_t start,
			  uint64_t end)
{
	return time_cell(report, report->zero + end - start);
}

const char *time_unit(const struct report *report)
{
	return report->clock == REC_CLOCK_NS ? "s" : clock_unit(report->clock);
}

static void add_value(struct series *series, const struct row *row,
		      double value)
{
	if (!isfinite(value))
		return;
	if (!series->quantiles.count || value > series->peak) {
		series->peak = value;
		series->peak_time = row->time_ns;
	}
	quantiles_add(&series->quantiles, value);
}

static void add_rate(struct series *series, const struct row *row, double rate)
{
	add_value(series, row, rate);
	series->top += rate * row->interval_ns;
	series->bottom += row->interval_ns;
	/* One short row, such as the last, does not make all an estimate. */
	series->coarse_rows += row->counts.coarse;
	if (series->peak_time == row->time_ns)
		series->coarse_peak = row->counts.coarse;
}

static void add_metric(struct series *series, const struct metric *metric,
		       const struct row *row)
{
	const struct counts *counts = &row->counts;
	double value;
	bool known = metric_value(metric, counts, &value);

	if (counts->absent & (BIT(metric->a) | BIT(metric->b))) {
		series->absent_rows++;
		return;
	}
	series->time += row->interval_ns;
	if (metric->kind != METRIC_RATIO) {
		if (known)
			add_rate(series, row, value);
		return;
	}
	series->top += counts->count[metric->a] * metric->scale;
	series->bottom += counts->count[metric->b];
	if (known)
		add_value(series, row, value);
}

static void add_row(const struct summing *s, struct stretch *stretch,
		    const struct row *row)
{
	struct series *series = stretch->series;

	stretch->rows++;
	stretch->time += row->interval_ns;
	for (unsigned int i = 0; i < s->nr_counts; i++, series++) {
		if (row->counts.absent & BIT(i)) {
			series->absent_rows++;
			continue;
		}
		series->total += row->counts.count[i];
		series->time += row->interval_ns;
		add_rate(series, row, row->counts.rate[i]);
	}
	for (unsigned int i = 0; i < s->metrics.nr; i++)
		add_metric(series++, &s->metrics.metric[i], row);
}

static __printf(2, 3) void add_note(struct line *line, const char *format, ...)
{
	size_t used = strlen(line->note);
	va_list args;

	if (used)
		used = stpcpy(line->note + used, "; ") - line->note;
	va_start(args, format);
	vsnprintf(line->note + used, sizeof(line->note) - used, format, args);
	va_end(args);
}

static void put_statistics(const struct report *report, struct line *line,
			   struct series *series, unsigned int decimals,
			   bool estimate)
{
	struct cell *cells = line->cells;
	bool rough[2];

	if (!series->quantiles.count)
		return;
	estimate |= series->coarse_rows > series->quantiles.count / 100 + 1;
	cells[LINE_MEAN] = cell_double(series->top / series->bottom, decimals);
	cells[LINE_P50] =
		cell_double(quantiles_get(&series->quantiles, 50, &rough[0]),
			    decimals);
	cells[LINE_P99] =
		cell_double(quantiles_get(&series->quantiles, 99, &rough[1]),
			    decimals);
	cells[LINE_PEAK] = cell_double(series->peak, decimals);
	cells[LINE_PEAK_TIME] = time_cell(report, series->peak_time);
	cells[LINE_MEAN].estimate = estimate || series->absent_rows;
	cells[LINE_P50].estimate = estimate || rough[0];
	cells[LINE_P99].estimate = estimate || rough[1];
	cells[LINE_PEAK].estimate = estimate || series->coarse_peak;
	if (estimate)
		strcpy(line->note, "estimates");
	else if (series->coarse_peak)
		strcpy(line->note, "the peak is an estimate");
	else if (rough[0] || rough[1])
		strcpy(line->note, "percentiles within 0.05%");
}

static const char *why_absent(const struct report *report, int only,
			      unsigned int value)
{
	for (unsigned int cpu = 0;
	     value < report->info.nr_values && cpu < report->info.nr_cpus;
	     cpu++) {
		const struct peemu_cpu_info *info = &report->cpus[cpu];

		if ((only == ROW_ALL_CPUS || cpu == (unsigned int)only) &&
		    info->flags & PEEMU_CPU_SAMPLED && info->state[value] &&
		    info->state[value] != PEEMU_STATE_OFFLINE)
			return peemu_state_reason(info->state[value]);
	}
	return "not counted";
}

static void put_count(const struct summing *s, struct block *block,
		      struct stretch *stretch, unsigned int i)
{
	struct line *line = &block->lines[block->nr_lines++];
	struct series *series = &stretch->series[i];

	line->is_count = true;
	line->cells[LINE_METRIC] = cell_text(count_name(&s->report->info, i));
	line->cells[LINE_UNIT] = cell_text("per_s");
	put_statistics(s->report, line, series, 0, false);
	if (!stretch->rows)
		strcpy(line->note, NO_ROWS_NOTE);
	else if (!series->absent_rows)
		line->cells[LINE_TOTAL] = cell_u64(series->total);
	else if (series->absent_rows == stretch->rows)
		strcpy(line->note, why_absent(s->report, block->cpu, i));
	else
		add_note(line,
			 "%" PRIu64
			 " in the %.2f%% of the time that it was counted",
			 series->total,
			 floor(1e4 * series->time / stretch->time) / 100);
}

static void put_metric(const struct summing *s, struct block *block,
		       struct stretch *stretch, unsigned int i)
{
	struct series *series = &stretch->series[s->nr_counts + i];
	struct line *line = &block->lines[block->nr_lines++];
	const struct metric *metric = &s->metrics.metric[i];

	line->cells[LINE_METRIC] =
		cell_text(report_text(s->report, metric->name));
	line->cells[LINE_UNIT] = cell_text("");
	put_statistics(s->report, line, series, metric->decimals,
		       metric->estimate);
	if (!series->quantiles.count)
		return;
	if (metric->estimate)
		strcpy(line->note,
		       "estimates: the bytes per count are deduced");
	if (series->absent_rows)
		add_note(line, "of the time that it was counted");
}

static void empty_stretch(const struct summing *s, struct stretch *stretch)
{
	unsigned int nr = s->nr_counts + s->metrics.nr;

	for (unsigned int i = 0; i < nr; i++)
		quantiles_free(&stretch->series[i].quantiles);
	memset(stretch, 0,
	       offsetof(struct stretch, series) +
		       nr * sizeof(*stretch->series));
}

/* The DDR is no CPU's, so one CPU's block leaves it out. */
static void put_block(const struct summing *s, struct block *block,
		      struct stretch *stretch)
{
	bool ddr = block->cpu == ROW_ALL_CPUS;

	for (unsigned int i = 0; i < s->nr_counts; i++)
		if (ddr || i < s->report->info.nr_values)
			put_count(s, block, stretch, i);
	for (unsigned int i = 0; i < s->metrics.nr; i++)
		if (ddr || !s->metrics.metric[i].ddr)
			put_metric(s, block, stretch, i);
	for (unsigned int i = 0; i < block->nr_lines; i++)
		block->lines[i].cells[LINE_NOTE] =
			cell_text(block->lines[i].note);
}

static void put_total(struct block *block, const char *name, struct cell total)
{
	struct line *line = block->lines;

	while (line < block->lines + block->nr_lines &&
	       strcmp(line->cells[LINE_METRIC].text, name))
		line++;
	block->nr_lines += line == block->lines + block->nr_lines;
	line->is_count = true;
	line->cells[LINE_METRIC] = cell_text(name);
	line->cells[LINE_TOTAL] = total;
	line->cells[LINE_UNIT] = cell_text("");
	line->cells[LINE_NOTE] = cell_text("");
}

/* With no samples, the totals are those of the functions, or of the trace. */
static void put_profile(const struct report *report, struct block *block)
{
	const struct profile *profile = &report->profile;

	for (unsigned int i = 0; i < profile->nr_measures; i++)
		if (profile->of_calls & BIT(i))
			put_total(block, profile->measure[i],
				  measure_cell(profile, profile->root->total,
					       profile->root->total_absent, i));
	for (size_t i = 0; !report_is_cut(report) && i < report->nr_totals; i++)
		if (is_event_total(&report->totals[i]))
			put_total(block, report->totals[i].name,
				  cell_u64(report->totals[i].value));
}

static int on_sum(void *context, const struct row *row)
{
	struct summing *s = context;

	add_row(s, &s->all, row);
	if (row->flags & PEEMU_SAMPLE_TRIGGER)
		s->summary->trigger = *row;
	return 0;
}

static int on_cpu(void *context, const struct row *row)
{
	struct summing *s = context;

	if (row->cpu == ROW_ALL_CPUS ||
	    (s->report->info.nr_values && !row->counts.nr_cpus))
		return 0;
	if (s->cpus)
		add_row(s, &s->cpus[row->cpu], row);
	s->summary->samples++;
	s->summary->missed += row->missed;
	s->summary->lost += row->lost;
	s->summary->gaps += !!(row->flags & PEEMU_SAMPLE_GAP);
	return 0;
}

static struct summing *start_summing(struct report *report)
{
	struct summing *s = zalloc(1, sizeof(*s));

	s->report = report;
	if (report->has_samples) {
		s->nr_counts = nr_counts(&report->info);
		metrics_find(&s->metrics, &report->info);
	}
	return s;
}

static void put_cpus(struct summing *s, struct summary *summary)
{
	struct report *report = s->report;
	unsigned int nr = 0;

	for (unsigned int cpu = 0; cpu < report->info.nr_cpus; cpu++)
		nr += s->cpus[cpu].rows != 0;
	summary->cpus = pool_zalloc(&report->pool, nr * sizeof(struct block));
	for (unsigned int cpu = 0; cpu < report->info.nr_cpus; cpu++) {
		struct block *block = &summary->cpus[summary->nr_cpus];

		if (!s->cpus[cpu].rows)
			continue;
		block->cpu = cpu;
		block->start = report->start;
		block->end = report->end;
		put_block(s, block, &s->cpus[cpu]);
		empty_stretch(s, &s->cpus[cpu]);
		summary->nr_cpus++;
	}
	free(s->cpus);
}

const struct summary *summary_get(struct report *report)
{
	bool cut = report_is_cut(report);
	struct summary *summary;
	struct summing *s;
	int ret;

	if (report->summary)
		return report->summary;
	summary = pool_zalloc(&report->pool, sizeof(*summary));
	s = start_summing(report);
	s->summary = summary;
	if (report->options->per_cpu)
		s->cpus = zalloc(report->info.nr_cpus, sizeof(*s->cpus));
	ret = report_rows(report, on_sum, cut || s->cpus ? on_cpu : NULL, s);
	if (!cut) {
		summary->samples = report->sampled.samples;
		summary->missed = report->sampled.missed;
		summary->lost = report->sampled.lost;
		summary->gaps = report->sampled.gaps;
	}
	summary->whole.cpu = ROW_ALL_CPUS;
	summary->whole.start = report->start;
	summary->whole.end = report->end;
	put_block(s, &summary->whole, &s->all);
	if (!report->has_samples)
		put_profile(report, &summary->whole);
	if (s->cpus)
		put_cpus(s, summary);
	empty_stretch(s, &s->all);
	free(s);
	report->summary = ret ? NULL : summary;
	return report->summary;
}

/* The rest of a phase in which the samples ran out is one absent row. */
static void add_unsampled(struct summing *s, uint64_t time)
{
	s->all.rows++;
	s->all.time += time;
	for (unsigned int i = 0; i < s->nr_counts + s->metrics.nr; i++)
		s->all.series[i].absent_rows++;
}

static int end_phase(struct summing *s)
{
	const struct report *report = s->report;
	size_t i = s->next_mark++;
	struct block block = {
		.phase = i ? report->marks[i - 1].label : report->first_phase,
		.cpu = ROW_ALL_CPUS,
		.start = i ? report->marks[i - 1].time : report->start,
		.end = i < report->nr_marks ? report->marks[i].time :
					      report->end,
		.no_rows = !s->all.rows,
	};
	/* A history that has wrapped keeps marks older than its samples. */
	bool empty = !s->all.rows && block.end <= report->start;

	if (block.start < report->start)
		block.start = report->start;
	if (s->all.rows && after_samples(report, block.end))
		add_unsampled(s, block.end - report->end);
	if (block.end < block.start)
		block.end = block.start;
	put_block(s, &block, &s->all);
	empty_stretch(s, &s->all);
	return empty ? 0 : s->fn(s->context, &block);
}

static int on_phase_row(void *context, const struct row *row)
{
	struct summing *s = context;
	const struct report *report = s->report;
	int ret = 0;

	while (!ret && s->next_mark < report->nr_marks &&
	       report->marks[s->next_mark].time <= row_middle(row))
		ret = end_phase(s);
	add_row(s, &s->all, row);
	return ret;
}

int summary_phases(struct report *report, block_fn fn, void *context)
{
	struct summing *s;
	int ret;

	if (!report->nr_marks)
		return 0;
	s = start_summing(report);
	s->fn = fn;
	s->context = context;
	ret = report_rows(report, on_phase_row, NULL, s);
	while (!ret && s->next_mark <= report->nr_marks)
		ret = end_phase(s);
	empty_stretch(s, &s->all);
	free(s);
	return ret;
}
