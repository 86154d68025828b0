// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "common/util/message.h"
#include "common/util/terminal.h"
#include "peemu/cmd/stat.h"

#define MAX_FIELDS 9

static double cell_value(struct cell cell)
{
	if (cell.type == CELL_U64)
		return cell.u64;
	return (double)cell.fixed / power_of_ten(cell.decimals);
}

/* How long the targets ran, or for the board how long the run was. */
static uint64_t counted_ns(const struct totals *totals,
			   const struct total_line *line)
{
	return totals->counts.of_threads && !line->pmu ?
		       totals->counts.run_ns :
		       totals->last_ns - totals->first_ns;
}

/* Welford's method, which stays exact where large counts differ little. */
static void add_value(struct stat_mean *mean, const struct total_line *line,
		      const struct totals *totals, uint64_t runs)
{
	double value = cell_value(line->total), before = value - mean->mean;

	if (runs == 1 || line->total.type == CELL_ABSENT ||
	    (line->pmu && line->total.estimate &&
	     mean->line.total.type != CELL_ABSENT))
		mean->line = *line;
	mean->estimate |= line->total.estimate;
	mean->scaled |= line->scaled;
	mean->counted_pct +=
		((line->scaled ? line->counted_pct : 100) - mean->counted_pct) /
		runs;
	mean->run_ns += (counted_ns(totals, line) - mean->run_ns) / runs;
	mean->mean += before / runs;
	mean->squares += before * (value - mean->mean);
}

static int keep_scope(struct stat_summary *summary,
		      const struct stat_options *options,
		      const struct device *device)
{
	size_t size;
	FILE *text = open_memstream(&summary->scope, &size);

	if (text)
		totals_print_scope(text, device, &options->totals);
	return !text || fclose(text) ? msg_error("out of memory") : 0;
}

static bool has_same_lines(const struct stat_summary *summary,
			   const struct total_lines *lines)
{
	for (unsigned int i = 0; i < lines->nr; i++)
		if (strcmp(summary->mean[i].line.name, lines->line[i].name))
			return false;
	return summary->nr == lines->nr + 1;
}

int stat_summary_add(struct stat_summary *summary,
		     const struct stat_options *options,
		     const struct device *device, const struct rows *rows,
		     uint64_t elapsed_ns)
{
	const struct total_line elapsed = {
		.name = "elapsed",
		.unit = "msec",
		.total = cell_fixed((elapsed_ns + 500) / 1000, 3),
		.note = "ms from start to end",
	};
	struct total_lines lines;
	unsigned int i;

	totals_find(&lines, device, rows, &options->totals, ROW_ALL_CPUS);
	if (summary->runs && !has_same_lines(summary, &lines)) {
		msg_error(
			"the events changed between two runs, so the last run is left out; keep the module's parameters as they are");
		return -1;
	}
	if (!summary->runs && keep_scope(summary, options, device))
		return -1;
	summary->runs++;
	for (i = 0; i < lines.nr; i++)
		add_value(&summary->mean[i], &lines.line[i], &lines.totals,
			  summary->runs);
	add_value(&summary->mean[i], &elapsed, &lines.totals, summary->runs);
	summary->nr = lines.nr + 1;
	return 0;
}

static struct cell mean_cell(const struct stat_mean *mean)
{
	struct cell cell = mean->line.total;

	if (cell.type != CELL_ABSENT)
		cell = cell_double(mean->mean, cell.decimals);
	cell.estimate = mean->estimate;
	return cell;
}

/* As perf gives it: the standard error of the mean, in percent of the mean. */
static struct cell spread_cell(const struct stat_mean *mean, uint64_t runs)
{
	if (runs < 2 || mean->line.total.type == CELL_ABSENT)
		return cell_absent();
	if (mean->mean == 0)
		return cell_fixed(0, 2);
	return cell_double(100 * square_root(mean->squares / (runs - 1) / runs) /
				   mean->mean,
			   2);
}

/* The spread takes the place of one run's error. */
static struct total_line mean_line(const struct stat_mean *mean)
{
	struct total_line line = mean->line;

	if (!mean->scaled || line.total.type == CELL_ABSENT)
		return line;
	line.scaled = true;
	line.counted_pct = mean->counted_pct;
	if (!line.metric)
		snprintf(line.note, sizeof(line.note),
			 "%s%s%sscaled from %.2f%% of the time",
			 mean->line.unit, *line.unit ? "; " : "",
			 line.board || line.pmu ? "the whole board's; " : "",
			 line.counted_pct);
	return line;
}

static const char *line_flags(const struct total_line *line, struct cell total)
{
	bool estimate = total.estimate && total.type != CELL_ABSENT;

	if (line->board && line->pmu)
		return !estimate    ? "pmu_board" :
		       line->scaled ? "estimate scaled pmu_board" :
				      "estimate pmu_board";
	if (estimate && line->scaled)
		return line->board ? "estimate scaled ddr_board" :
				     "estimate scaled";
	if (line->board)
		return estimate ? "estimate ddr_board" : "ddr_board";
	return estimate ? "estimate" : "";
}

static int begin_fields(struct table *table, FILE *out,
			const struct stat_options *options)
{
	*table = (struct table){
		.ops = &table_csv,
		.out = out,
		.separator = options->separator,
		.no_heading = true,
		.nr_columns = MAX_FIELDS - 1 +
			      (options->repeat || options->totals.per_cpu),
	};
	return table_begin(table);
}

/* Either @cpu or @spread may be given, for -A or -r. Else they are NULL. */
static void print_fields(struct table *table, const struct total_line *line,
			 struct cell total, uint64_t run_ns, const char *cpu,
			 const char *spread)
{
	struct cell cells[MAX_FIELDS] = {}, *cell = cells;
	bool counted = total.type != CELL_ABSENT;

	if (cpu)
		*cell++ = cell_text(cpu);
	if (!line->metric) {
		cell[0] = counted ? total : cell_text("<not counted>");
		cell[1] = cell_text(line->unit);
		cell[2] = cell_text(line->name);
	}
	cell += 3;
	if (spread)
		*cell++ = cell_text(spread);
	if (line->metric) {
		cell[2] = total;
		cell[3] = cell_text(line->name);
	} else {
		double percent = !counted     ? 0 :
				 line->scaled ? line->counted_pct :
						100;

		cell[0] = cell_u64(percent < 100 ? run_ns * percent / 100 :
						   run_ns);
		cell[1] = cell_double(percent, 2);
		/* perf has a metric that goes with the count in these fields. */
		if (line->scaled && !spread && !line->pmu) {
			cell[2] = cell_double(line->error_pct, 2);
			cell[3] = cell_text("error_pct");
		}
	}
	cell[4] = cell_text(line_flags(line, total));
	table_row(table, cells);
}

int stat_print_fields(FILE *out, const struct stat_options *options,
		      const struct device *device, const struct rows *rows)
{
	bool per_cpu = options->totals.per_cpu;
	int nr_cpus = per_cpu ? device->info.nr_cpus : 0;
	struct total_lines lines;
	char name[NUMBER_LEN];
	struct table table;

	begin_fields(&table, out, options);
	/* Each CPU's lines, then those of their sum. */
	for (int at = 0; at <= nr_cpus; at++) {
		totals_find(&lines, device, rows, &options->totals,
			    at < nr_cpus ? at : ROW_ALL_CPUS);
		snprintf(name, sizeof(name), at < nr_cpus ? "CPU%d" : "all",
			 at);
		for (unsigned int i = 0; i < lines.nr; i++)
			print_fields(&table, &lines.line[i],
				     lines.line[i].total,
				     counted_ns(&lines.totals, &lines.line[i]),
				     per_cpu ? name : NULL, NULL);
	}
	return table_end(&table);
}

static int print_mean_fields(FILE *out, const struct stat_summary *summary,
			     const struct stat_options *options)
{
	struct table table;

	begin_fields(&table, out, options);
	for (unsigned int i = 0; i < summary->nr; i++) {
		const struct stat_mean *mean = &summary->mean[i];
		struct cell spread = spread_cell(mean, summary->runs);
		struct total_line line = mean_line(mean);
		char text[NUMBER_LEN + 1] = "";

		if (spread.type != CELL_ABSENT)
			stpcpy(put_cell(text, &spread), "%");
		print_fields(&table, &line, mean_cell(mean), mean->run_ns, NULL,
			     text);
	}
	return table_end(&table);
}

static void print_heading(FILE *out, const struct stat_summary *summary)
{
	struct sentence sentence;

	putc('\n', out);
	fprintf(sentence_begin(&sentence, out),
		"Means of %" PRIu64 " %s for %s", summary->runs,
		plural(summary->runs, "run", "runs"), summary->scope);
	sentence_end(&sentence, 0);
}

int stat_summary_print(FILE *out, const struct stat_summary *summary,
		       const struct stat_options *options)
{
	bool text = options->format == &table_text;
	const struct column columns[] = {
		{ .name = "name", .left = true },
		{ .name = "mean" },
		{ .name = "spread_pct" },
		{ .name = text ? "" : "note", .left = true },
		{ .name = "runs" },
		{ .name = "scope" },
		{ .name = "flags" },
	};
	struct table table = {
		.ops = options->format,
		.out = out,
		.as_given = true,
		.columns = columns,
		.nr_columns = text ? 4 : ARRAY_SIZE(columns),
	};

	if (options->separator)
		return print_mean_fields(out, summary, options);
	if (text)
		print_heading(out, summary);
	table_begin(&table);
	for (unsigned int i = 0; i < summary->nr; i++) {
		const struct stat_mean *mean = &summary->mean[i];
		struct total_line line = mean_line(mean);
		const struct cell cells[] = {
			cell_text(mean->line.name),
			mean_cell(mean),
			spread_cell(mean, summary->runs),
			cell_text(line.note),
			cell_u64(summary->runs),
			cell_text(line.board || line.pmu ? "the whole board" :
							   summary->scope),
			cell_text(line_flags(&line, mean_cell(mean))),
		};

		table_row(&table, cells);
	}
	return table_end(&table);
}
