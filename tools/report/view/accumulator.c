// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include <peemu/reasons.h>

#include "report/util/quantiles.h"
#include "report/view/accumulator.h"

#define OFFLINE_NOTE "offline or asleep"
#define INEXACT_NOTE "estimates: the driver loses counts at each read"

/* An event's rates, or a metric's values, over the rows that have it. */
struct series {
	uint64_t total;
	uint64_t least; /* the total without the rows that are split */
	uint64_t most; /* the total with the whole of those rows */
	uint64_t absent_rows, split_rows, gap_rows;
	double time;
	double numerator, denominator; /* of the mean */
	double peak;
	uint64_t peak_time;
	uint64_t coarse_rows;
	bool rough_peak;
	bool mean_only; /* one value is enough to show that it has a mean */
	struct quantiles quantiles;
};

struct sums {
	uint64_t rows, offline_rows;
	double time;
	uint64_t unsampled; /* time with no samples, if it is two periods at most */
	uint64_t open_end;
};

struct accumulator {
	struct report *report;
	const struct metrics *metrics;
	unsigned int nr_counts, nr_series;
	uint32_t skipped; /* the counts that nobody needs */
	struct sums sums;
	/* If values rotate: the turns of each CPU and the DDR, and at the end their sum. */
	struct turns *turns;
	struct counts scaled;
	struct accuracy accuracy[MAX_COUNTS];
	struct series busy;
	bool busy_estimate;
	struct series series[]; /* the counts, then the metrics */
};

struct accumulator *accumulator_new(struct report *report,
				    const struct metrics *metrics)
{
	unsigned int counts = report->has_samples ? nr_counts(&report->info) :
						    0;
	unsigned int nr = counts + metrics->nr;
	struct accumulator *acc =
		zalloc(1, sizeof(*acc) + nr * sizeof(struct series));

	acc->report = report;
	acc->metrics = metrics;
	acc->nr_counts = counts;
	acc->nr_series = nr;
	if (report->rotation.rotating || report->ddr_rotation.rotating)
		acc->turns = zalloc(report->info.nr_cpus + 1,
				    sizeof(*acc->turns));
	return acc;
}

void accumulator_keep_means_only(struct accumulator *acc)
{
	acc->skipped = ~BIT(0);
	for (unsigned int i = 0; i < acc->metrics->nr; i++)
		acc->skipped &= ~(metric_inputs(&acc->metrics->metric[i]) |
				  acc->metrics->metric[i].witnesses);
	for (unsigned int i = 0; i < acc->nr_series; i++)
		acc->series[i].mean_only = true;
	acc->busy.mean_only = true;
}

static void empty_series(struct series *series)
{
	quantiles_free(&series->quantiles);
	*series = (struct series){ .mean_only = series->mean_only };
}

static void empty(struct accumulator *acc)
{
	for (unsigned int i = 0; i < acc->nr_series; i++)
		empty_series(&acc->series[i]);
	empty_series(&acc->busy);
	acc->busy_estimate = false;
	acc->sums = (struct sums){};
	if (acc->turns)
		memset(acc->turns, 0,
		       (acc->report->info.nr_cpus + 1) * sizeof(*acc->turns));
}

void accumulator_free(struct accumulator *acc)
{
	empty(acc);
	free(acc->turns);
	free(acc);
}

static void add_value(struct series *series, const struct piece *piece,
		      double value, bool coarse)
{
	if ((series->mean_only && series->quantiles.count) || !isfinite(value))
		return;
	if (!series->quantiles.count || value > series->peak) {
		series->peak = value;
		series->peak_time = piece->end;
		series->rough_peak = coarse || piece->split;
	}
	quantiles_add(&series->quantiles, value);
}

static void add_rate(struct series *series, const struct piece *piece,
		     double rate, double time)
{
	const struct row *row = piece->row;

	add_value(series, piece, rate, row->counts.coarse);
	series->numerator += rate * time;
	series->denominator += time;
	/* The last row is often short, so put_statistics() allows a few. */
	series->coarse_rows += row->counts.coarse;
}

static void add_cpu_rate(struct series *series, const struct piece *piece,
			 double rate, bool despite_gap)
{
	/* It is unknown for how much of this row the CPU was online. */
	if (piece->row->flags & PEEMU_SAMPLE_GAP && !despite_gap)
		series->gap_rows++;
	else
		add_rate(series, piece, rate, piece_time(piece));
}

/* Returns whether the piece has all the counts in @inputs. */
static bool add_time(struct series *series, const struct piece *piece,
		     uint32_t inputs)
{
	const struct counts *counts = &piece->row->counts;

	if (counts->absent & ~counts->no_turn & inputs) {
		series->absent_rows++;
		return false;
	}
	series->time += piece_time(piece);
	series->split_rows += piece->split;
	return !(counts->no_turn & inputs);
}

static void add_count(struct accumulator *acc, unsigned int i,
		      const struct piece *piece)
{
	const struct counts *counts = &piece->row->counts;
	struct series *series = &acc->series[i];

	if (!add_time(series, piece, BIT(i)))
		return;
	series->total += piece_count(piece, counts->count[i]);
	series->least += piece->split ? 0 : counts->count[i];
	series->most += counts->count[i];
	if (i < acc->report->info.nr_values)
		add_cpu_rate(series, piece, piece_cpu_rate(piece, i),
			     piece_is_uneven(piece));
	else
		add_rate(series, piece, counts->rate[i], piece_ddr_time(piece));
}

static void add_metric(struct series *series, const struct metric *metric,
		       const struct piece *piece)
{
	const struct counts *counts = &piece->row->counts;
	double value;
	bool known = metric_value(metric, counts, &value);

	if (!add_time(series, piece, BIT(metric->a) | BIT(metric->b)))
		return;
	if (metric->kind != METRIC_RATIO) {
		if (known && metric->ddr)
			add_rate(series, piece, value, piece_ddr_time(piece));
		else if (known)
			add_cpu_rate(series, piece, value, false);
		return;
	}
	if (piece_is_offline(piece))
		return;
	series->numerator += piece_count(piece, counts->count[metric->a]) *
			     metric->scale;
	series->denominator += piece_count(piece, counts->count[metric->b]);
	if (known)
		add_value(series, piece, value, false);
}

static void add_turns(struct accumulator *acc, const struct piece *piece)
{
	const struct report *report = acc->report;
	const struct row *row = piece->row;
	double weight = piece->split ?
				(double)(piece->end - piece->start) /
					(row->time_ns - piece->row_start) :
				1;

	for (unsigned int i = 0; i <= report->info.nr_cpus; i++) {
		if (row->cpu != ROW_ALL_CPUS && row->cpu != (int)i)
			continue;
		turns_merge(&acc->turns[i], &row->turns[i], weight);
		/* The row's own copy is freed before the sums are scaled. */
		acc->turns[i].rotation = i < report->info.nr_cpus ?
						 &report->rotation :
						 &report->ddr_rotation;
	}
}

static void add_busy(struct accumulator *acc, const struct piece *piece)
{
	const struct cpu_load *load = &piece->load;

	if (!load->total_ns) {
		acc->busy.absent_rows++;
		return;
	}
	acc->busy.split_rows += piece->split;
	acc->busy_estimate |= load->estimate;
	add_rate(&acc->busy, piece, 100.0 * load->busy_ns / load->total_ns,
		 piece_time(piece));
}

void accumulator_add(struct accumulator *acc, const struct piece *piece)
{
	struct series *series = acc->series + acc->nr_counts;
	struct sums *sums = &acc->sums;

	if (acc->turns)
		add_turns(acc, piece);
	sums->rows++;
	sums->offline_rows += piece_is_offline(piece);
	sums->time += piece_time(piece);
	sums->open_end = piece->row->flags & PEEMU_SAMPLE_LAST ? 0 : piece->end;
	for (unsigned int i = 0; i < acc->nr_counts; i++)
		if (!(acc->skipped & BIT(i)))
			add_count(acc, i, piece);
	for (unsigned int i = 0; i < acc->metrics->nr; i++)
		add_metric(series++, &acc->metrics->metric[i], piece);
	add_busy(acc, piece);
}

void accumulator_add_unsampled(struct accumulator *acc, uint64_t time)
{
	if (!acc->sums.rows)
		return;
	/* The last mark of a capture is usually in a period that has not ended. */
	if (time / 2 <= acc->report->info.period_ns) {
		acc->sums.unsampled += time;
		return;
	}
	acc->sums.rows++;
	acc->sums.time += time;
	acc->busy.absent_rows++;
	for (unsigned int i = 0; i < acc->nr_series; i++)
		acc->series[i].absent_rows++;
}

bool accumulator_is_empty(const struct accumulator *acc)
{
	return !acc->sums.rows;
}

uint64_t accumulator_open_end(const struct accumulator *acc)
{
	return acc->sums.open_end;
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

static void put_statistics(const struct accumulator *acc, struct line *line,
			   struct series *series, unsigned int decimals,
			   bool estimate)
{
	struct cell *cells = line->cells;
	bool rough[2], coarse;

	line->partial = series->absent_rows;
	if (!series->quantiles.count)
		return;
	coarse = estimate ||
		 series->coarse_rows > series->quantiles.count / 100 + 1;
	estimate = coarse || series->split_rows || acc->sums.unsampled;
	cells[LINE_MEAN] = cell_double(series->numerator / series->denominator,
				       decimals);
	cells[LINE_P50] =
		cell_double(quantiles_get(&series->quantiles, 50, &rough[0]),
			    decimals);
	cells[LINE_P99] =
		cell_double(quantiles_get(&series->quantiles, 99, &rough[1]),
			    decimals);
	cells[LINE_PEAK] = cell_double(series->peak, decimals);
	cells[LINE_PEAK_TIME] = time_cell(acc->report, series->peak_time);
	cells[LINE_MEAN].estimate = estimate || line->partial;
	cells[LINE_P50].estimate = estimate || line->partial || rough[0];
	cells[LINE_P99].estimate = estimate || line->partial || rough[1];
	cells[LINE_PEAK].estimate = coarse || line->partial ||
				    series->rough_peak;
	if (estimate)
		strcpy(line->note, "estimates");
	else if (series->rough_peak)
		strcpy(line->note, "the peak is an estimate");
	else if (rough[0] || rough[1])
		strcpy(line->note, "percentiles within 0.05%");
}

static void note_gaps(const struct accumulator *acc, struct line *line,
		      const struct series *series)
{
	if (!series->quantiles.count &&
	    (series->gap_rows || acc->sums.offline_rows))
		add_note(line, OFFLINE_NOTE);
	else if (series->gap_rows)
		add_note(line, "rates leave out the gaps");
}

const char *why_absent(const struct report *report, int only,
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
	if (value >= report->info.nr_values)
		return peemu_ddr_reason(report->info.ddr.flags) ?: NOT_COUNTED;
	return NOT_COUNTED;
}

/* How far the true count may be from the total, as a share of the total. */
static double count_error(const struct accumulator *acc, unsigned int i)
{
	const struct series *series = &acc->series[i];
	double error = fmax(series->total - series->least,
			    series->most - series->total);

	if (error)
		error /= series->total ?: 1;
	if (acc->sums.unsampled)
		error += acc->sums.unsampled / fmax(acc->sums.time, 1);
	return error;
}

static void put_total(const struct accumulator *acc, struct line *line,
		      unsigned int i)
{
	const struct series *series = &acc->series[i];
	struct cell *total = &line->cells[LINE_TOTAL];
	char time[NUMBER_LEN];

	*total = cell_u64(series->total);
	total->estimate = series->least != series->most || acc->sums.unsampled;
	line->error = count_error(acc, i);
	line->never_moved = !series->most;
	if (count_is_inexact(&acc->report->info, i)) {
		total->estimate = true;
		strcpy(line->note, INEXACT_NOTE);
		return;
	}
	if (!total->estimate)
		return;
	strcpy(line->note, "estimates");
	if (acc->sums.unsampled)
		add_note(line, "%s of it was not sampled",
			 human_time(time, acc->sums.unsampled));
	else
		add_note(line, "the total is from %" PRIu64 " to %" PRIu64,
			 series->least, series->most);
	/* A share that rounds to nothing does not show that nothing happened. */
	if (!series->total && series->most)
		*total = cell_absent();
}

void line_set_scaled(struct line *line, const struct accuracy *accuracy,
		     uint64_t count)
{
	char text[ACCURACY_LEN];

	line->scaled = true;
	line->scaling_error = accuracy_error(accuracy, count);
	line->counted_pct = cell_double(accuracy_counted_pct(accuracy), 2);
	line->error_pct = cell_double(accuracy_error_pct(accuracy, count), 2);
	if (!line->cells[LINE_TOTAL].estimate)
		line->note[0] = '\0';
	line->cells[LINE_TOTAL].estimate = true;
	add_note(line, "%s", accuracy_text(text, accuracy, count));
}

/*
 * A row has few turns, and the last may have none. So totals and means are scaled
 * from all the turns, as those of peemu stat are.
 */
static void scale_totals(struct accumulator *acc)
{
	const struct peemu_info *info = &acc->report->info;
	struct counts *counts = &acc->scaled;

	*counts = (struct counts){};
	memset(acc->accuracy, 0, sizeof(acc->accuracy));
	for (unsigned int i = 0; i <= info->nr_cpus; i++) {
		if (!acc->turns[i].ns)
			continue;
		turns_scale(&acc->turns[i],
			    1e9 / fmax(acc->turns[i].ns, acc->sums.time),
			    counts);
		turns_accuracy(&acc->turns[i], acc->accuracy);
	}
	for (unsigned int i = 0; i < acc->nr_counts; i++) {
		struct series *series = &acc->series[i];
		uint64_t total = counts->count[i];

		counts->absent |= series->absent_rows ? BIT(i) : 0;
		if (!count_rotates(info, i)) {
			counts->count[i] = series->total;
			counts->rate[i] = series->numerator /
					  series->denominator;
		} else if (!series->absent_rows) {
			series->least = total -
					MIN(total,
					    series->total - series->least);
			series->most += total - series->total;
			series->total = total;
			series->numerator = counts->rate[i];
			series->denominator = 1;
		}
	}
	counts_settle(counts);
}

static void put_count(struct accumulator *acc, struct block *block,
		      unsigned int i)
{
	struct line *line = &block->lines[block->nr_lines++];
	struct series *series = &acc->series[i];
	const struct report *report = acc->report;
	const struct sums *sums = &acc->sums;

	line->is_count = true;
	line->cells[LINE_METRIC] = cell_text(count_name(&report->info, i));
	line->cells[LINE_UNIT] = cell_text("per_s");
	put_statistics(acc, line, series, 0,
		       count_is_inexact(&report->info, i) ||
			       count_rotates(&report->info, i));
	if (!sums->rows) {
		strcpy(line->note, NO_ROWS_NOTE);
	} else if (sums->offline_rows == sums->rows) {
		strcpy(line->note, OFFLINE_NOTE);
	} else if (acc->scaled.no_turn & BIT(i)) {
		const char *why = why_absent(report, block->cpu, i);

		strcpy(line->note,
		       strcmp(why, NOT_COUNTED) ? why : NO_TURN_NOTE);
	} else if (!series->absent_rows) {
		put_total(acc, line, i);
		if (acc->scaled.scaled & BIT(i))
			line_set_scaled(line, &acc->accuracy[i], series->total);
		note_gaps(acc, line, series);
	} else if (series->absent_rows == sums->rows) {
		strcpy(line->note, why_absent(report, block->cpu, i));
	} else {
		double percent = floor(1e4 * series->time / sums->time) / 100;

		line->counted_pct = cell_double(percent, 2);
		add_note(line,
			 "%s%" PRIu64
			 " in the %.2f%% of the time that it was counted",
			 series->least != series->most ||
					 count_rotates(&report->info, i) ?
				 "about " :
				 "",
			 series->total, percent);
	}
}

static double metric_error(const struct accumulator *acc,
			   const struct metric *metric)
{
	return metric_error_from(metric, count_error(acc, metric->a),
				 count_error(acc, metric->b));
}

/* The lines of the counts come first in a block. */
static void scale_metric(struct accumulator *acc, const struct block *block,
			 const struct metric *metric, struct series *series,
			 struct line *line)
{
	double a = block->lines[metric->a].scaling_error;
	double b = block->lines[metric->b].scaling_error;

	if (!(acc->scaled.scaled & metric_inputs(metric)) ||
	    !metric_value(metric, &acc->scaled, &series->numerator))
		return;
	series->denominator = 1;
	line->scaled = true;
	line->scaling_error = metric_error_from(metric, a, b);
}

static void put_metric(struct accumulator *acc, struct block *block,
		       unsigned int i)
{
	struct series *series = &acc->series[acc->nr_counts + i];
	const struct metric *metric = &acc->metrics->metric[i];
	bool inexact = count_is_inexact(&acc->report->info, metric->a);
	struct line *line = &block->lines[block->nr_lines++];

	line->cells[LINE_METRIC] =
		cell_text(report_text(acc->report, metric->name));
	line->cells[LINE_UNIT] = cell_text("");
	if (series->quantiles.count)
		scale_metric(acc, block, metric, series, line);
	put_statistics(acc, line, series, metric->decimals,
		       metric->estimate || inexact ||
			       metric_rotates(metric, &acc->report->info));
	if (series->quantiles.count) {
		line->error = metric_error(acc, metric);
		line->never_moved = !series->numerator;
		if (inexact)
			strcpy(line->note, INEXACT_NOTE);
		else if (metric->estimate && metric->ddr)
			strcpy(line->note,
			       "estimates: the bytes per count are deduced");
		if (series->absent_rows)
			add_note(line, "of the time that it was counted");
		if (metric->about)
			add_note(line, "%s", metric->about);
	} else if (metric->stall && series->denominator) {
		strcpy(line->note, DEAD_STALLS_NOTE);
	}
	note_gaps(acc, line, series);
}

static void put_busy(struct accumulator *acc, struct block *block)
{
	struct line *line = &block->lines[block->nr_lines++];

	line->cells[LINE_METRIC] = cell_text(gauges[GAUGE_BUSY].name);
	line->cells[LINE_UNIT] = cell_text("");
	put_statistics(acc, line, &acc->busy, gauges[GAUGE_BUSY].decimals,
		       acc->busy_estimate);
	if (acc->busy.absent_rows)
		add_note(line, acc->busy.quantiles.count ?
				       "of the time that it is known" :
				       "the threads' times are missing");
}

/* The DDR belongs to no CPU, so one CPU's block leaves it out. */
void accumulator_finish(struct accumulator *acc, struct block *block)
{
	bool ddr = block->cpu == ROW_ALL_CPUS;

	if (acc->turns)
		scale_totals(acc);
	for (unsigned int i = 0; i < acc->nr_counts; i++)
		if (ddr || i < acc->report->info.nr_values)
			put_count(acc, block, i);
	for (unsigned int i = 0; i < acc->metrics->nr; i++)
		if (ddr || !acc->metrics->metric[i].ddr)
			put_metric(acc, block, i);
	if (report_has_load(acc->report))
		put_busy(acc, block);
	for (unsigned int i = 0; i < block->nr_lines; i++)
		block->lines[i].cells[LINE_NOTE] =
			cell_text(block->lines[i].note);
	empty(acc);
}
