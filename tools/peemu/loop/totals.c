// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/util/escape.h"
#include "common/util/message.h"
#include "common/rows/row-table.h"
#include "common/util/terminal.h"
#include "peemu/loop/findings.h"

#define INEXACT_NOTE "the driver loses counts at each read"
#define DROPPED_NOTE "perf dropped records of switches"

static const struct column columns[] = {
	{ .name = "cpu" },
	{ .name = "name", .left = true },
	{ .name = "total" },
	{ .name = "per second" },
	{ .name = "", .left = true },
};

static void add_note(struct total_line *line, const char *note)
{
	size_t used = strlen(line->note);

	snprintf(line->note + used, sizeof(line->note) - used, "%s%s",
		 used ? "; " : "", note);
}

static struct total_line *add_line(struct total_lines *lines, const char *name,
				   struct cell total, bool ddr)
{
	struct total_line *line = &lines->line[lines->nr++];

	*line = (struct total_line){
		.total = total,
		.rate = cell_text(""),
		.board = ddr && lines->totals.counts.of_threads,
	};
	snprintf(line->name, sizeof(line->name), "%s", name);
	if (line->board)
		add_note(line, "the whole board's");
	return line;
}

static double elapsed_ns(const struct totals *totals)
{
	return totals->last_ns - totals->first_ns;
}

static void make_absent(struct total_line *line, const char *why)
{
	line->total = cell_absent();
	line->rate = cell_absent();
	add_note(line, why);
}

static void add_task_clock(struct total_lines *lines,
			   const struct device *device)
{
	const struct counts *counts = &lines->totals.counts;
	struct total_line *line =
		add_line(lines, "task-clock",
			 cell_fixed((counts->run_ns + 500) / 1000, 3), false);

	strcpy(line->unit, "msec");
	if (device->lost_run_ns) {
		make_absent(line, DROPPED_NOTE);
		return;
	}
	line->rate =
		cell_double(counts->run_ns * 1e3 / elapsed_ns(&lines->totals),
			    0);
	line->total.estimate = run_ns_cell(counts).estimate;
	line->rate.estimate = line->total.estimate || counts->coarse;
	add_note(line, "ms on a CPU");
}

static void add_switches(struct total_lines *lines, const struct device *device)
{
	const struct counts *counts = &lines->totals.counts;
	struct total_line *line = add_line(lines, "context-switches",
					   switches_cell(counts), false);

	if (device->lost_switches) {
		make_absent(line, DROPPED_NOTE);
		return;
	}
	if (counts->sampled) {
		make_absent(line, "samples do not show switches");
		return;
	}
	line->rate =
		cell_double(counts->switches * 1e9 / elapsed_ns(&lines->totals),
			    0);
	line->rate.estimate = line->total.estimate || counts->coarse;
}

static void mark_scaled(struct total_line *line,
			const struct accuracy *accuracy, uint64_t count)
{
	char text[ACCURACY_LEN];

	line->scaled = true;
	line->counted_pct = accuracy_counted_pct(accuracy);
	line->error_pct = accuracy_error_pct(accuracy, count);
	line->total.estimate = true;
	line->rate.estimate = true;
	add_note(line, accuracy_text(text, accuracy, count));
}

static void add_count(struct total_lines *lines, const struct device *device,
		      int cpu, unsigned int i)
{
	const struct counts *counts = &lines->totals.counts;
	bool inexact = count_is_inexact(&device->info, i);
	bool partial = lines->totals.partial & BIT(i);
	bool ddr = i >= device->info.nr_values;
	struct total_line *line = add_line(lines, count_name(&device->info, i),
					   cell_u64(counts->count[i]), ddr);
	char note[TOTAL_NOTE_LEN];

	line->rate = cell_double(counts->rate[i], 0);
	line->total.estimate = inexact || (counts->estimate && !ddr);
	line->rate.estimate = line->total.estimate || counts->coarse || partial;
	if (counts->scaled & BIT(i))
		mark_scaled(line, &lines->totals.accuracy[i], counts->count[i]);
	if (!(counts->absent & BIT(i))) {
		if (inexact)
			add_note(line, INEXACT_NOTE);
		return;
	}
	if (partial) {
		snprintf(note, sizeof(note),
			 "%s%" PRIu64 " while it was counted",
			 line->total.estimate ? "~" : "", counts->count[i]);
		add_note(line, note);
	} else {
		line->rate = cell_absent();
		add_note(line, device_reason(device, cpu, i) ?:
				       counts->no_turn & BIT(i) ?
				       NO_TURN_NOTE :
				       "it was not counted");
	}
	line->total = cell_absent();
}

static void add_metric(struct total_lines *lines, const struct peemu_info *info,
		       const struct metric *metric)
{
	struct cell cell = metric_total_cell(metric, &lines->totals.counts,
					     lines->totals.partial);
	struct total_line *line = add_line(lines, metric->name, cell,
					   metric->ddr);
	char note[TOTAL_NOTE_LEN];

	line->metric = true;
	line->scaled = lines->totals.counts.scaled & metric_inputs(metric);
	if (cell.type == CELL_ABSENT) {
		if (metric_is_dead(metric, &lines->totals.counts))
			add_note(line, DEAD_STALLS_NOTE);
		return;
	}
	if (metric->about)
		add_note(line, metric->about);
	line->total.estimate |= count_is_inexact(info, metric->a);
	snprintf(note, sizeof(note), "estimated at %u bytes a count",
		 info->ddr.bytes);
	/* A factor of 1 is never deduced: the controller counts bytes. */
	if (metric->estimate && metric->ddr && info->ddr.bytes > 1)
		add_note(line, note);
	else if (count_is_inexact(info, metric->a))
		add_note(line, INEXACT_NOTE);
}

static void add_busy(struct total_lines *lines,
		     const struct totals_options *options, int cpu)
{
	const struct totals *totals = &lines->totals;
	struct conditions sum = {};
	struct total_line *line;

	if (options->load)
		proc_load_total(options->load, cpu, &sum);
	else
		conditions_count_busy(&sum, &totals->counts,
				      totals->last_ns - totals->first_ns,
				      totals->flags);
	line = add_line(lines, gauges[GAUGE_BUSY].name,
			gauge_cell(&sum, GAUGE_BUSY), false);
	line->metric = true;
	if (options->load)
		add_note(line, line->total.type == CELL_ABSENT ?
				       "too short for /proc/stat to tell" :
				       "estimate from /proc/stat");
}

static void add_sensors(struct total_lines *lines,
			const struct sensors *sensors)
{
	const struct totals *totals = &lines->totals;
	struct condition_line found[MAX_CONDITION_LINES];
	struct conditions sum = {};
	unsigned int nr;

	sensors_total(sensors, totals->last_ns, &sum);
	nr = condition_lines(found, sensors_readings(sensors), &sum,
			     ROW_ALL_CPUS, totals->last_ns - totals->first_ns);
	for (unsigned int i = 0; i < nr; i++) {
		struct total_line *line = add_line(lines, found[i].name,
						   found[i].value, false);

		line->metric = true;
		line->board = totals->counts.of_threads;
		add_note(line, found[i].note);
	}
}

static void add_pmu_event(struct total_lines *lines,
			  const struct readings *pmus, unsigned int i)
{
	const struct sensor *event = &pmus->sensor[i];
	const struct totals *totals = &lines->totals;
	struct total_line *line;
	char note[PMU_NOTE_LEN];
	struct pmu_count count;

	pmu_count(&count, pmus, i, totals->first_ns, totals->last_ns);
	line = add_line(lines, event->name, count.total, false);
	if (event->kind != SENSOR_PMU_SNAPSHOT)
		line->rate = count.rate;
	line->pmu = true;
	line->board = totals->counts.of_threads;
	line->scaled = count.scaled;
	line->counted_pct = count.counted_pct;
	line->error_pct = INFINITY;
	add_note(line, strcpy(line->unit, event->pmu.unit));
	add_note(line, pmu_note(note, &count));
}

void totals_find(struct total_lines *lines, const struct device *device,
		 const struct rows *rows, const struct totals_options *options,
		 int cpu)
{
	const struct peemu_info *info = &device->info;
	const struct readings *pmus = sensors_readings(options->pmus);
	bool all = cpu == ROW_ALL_CPUS;
	struct metrics metrics;
	unsigned int i;

	lines->nr = 0;
	rows_totals(rows, cpu, &lines->totals);
	if (!lines->totals.samples)
		return;
	if (options->task_clock)
		add_task_clock(lines, device);
	if (options->switches)
		add_switches(lines, device);
	for (i = 0; i < (all ? nr_counts(info) : info->nr_values); i++)
		add_count(lines, device, cpu, i);
	metrics_find(&metrics, info);
	/* Such samples do not say how long the targets ran, which mhz needs. */
	for (i = 0; i < metrics.nr; i++) {
		if (metrics.metric[i].kind == METRIC_CPU_RATE &&
		    !options->targets &&
		    counts_targets_only(info, device->cpus))
			continue;
		if (all || !metrics.metric[i].ddr)
			add_metric(lines, info, &metrics.metric[i]);
	}
	for (i = 0; all && i < pmus->nr_sensors; i++)
		add_pmu_event(lines, pmus, i);
	if (options->busy || options->load)
		add_busy(lines, options, cpu);
	if (all)
		add_sensors(lines, options->sensors);
}

static bool has_all_cpus(const struct device *device)
{
	for (unsigned int cpu = 0; cpu < device->info.nr_cpus; cpu++)
		if (device->cpus[cpu].flags & PEEMU_CPU_ONLINE &&
		    !(device->cpus[cpu].flags & PEEMU_CPU_SAMPLED))
			return false;
	return true;
}

void totals_print_scope(FILE *out, const struct device *device,
			const struct totals_options *options)
{
	const char *before = device_nr_running(device) > 1 ? " on CPUs " :
							     " on CPU ";
	bool all = has_all_cpus(device);

	if (options->targets)
		escape_terminal(out, options->targets);
	else if (counts_targets_only(&device->info, device->cpus))
		fputs("the chosen processes", out);
	else
		fputs(all ? "the whole board" : "all work", out);
	for (unsigned int cpu = 0; !all && cpu < device->info.nr_cpus; cpu++) {
		if (!cpu_is_running(&device->cpus[cpu]))
			continue;
		fprintf(out, "%s%u", before, cpu);
		before = ",";
	}
}

static void print_span(FILE *out, const struct totals *totals)
{
	char seconds[NUMBER_LEN];

	*put_fixed(seconds, (totals->last_ns - totals->first_ns + 500) / 1000,
		   6) = '\0';
	fprintf(out,
		" over %s s: %" PRIu64 " %s, %" PRIu64 " missed, %" PRIu64
		" lost",
		seconds, totals->samples,
		plural(totals->samples, "sample", "samples"), totals->missed,
		totals->lost);
	if (totals->gaps)
		fprintf(out, ", %" PRIu64 " after a gap", totals->gaps);
}

static void print_lines(struct table *table, const struct total_lines *lines,
			int cpu)
{
	for (unsigned int i = 0; i < lines->nr; i++) {
		const struct total_line *line = &lines->line[i];
		const struct cell cells[] = {
			cpu == ROW_ALL_CPUS ? cell_text("all") : cell_u64(cpu),
			cell_text(line->name),
			line->total,
			line->rate,
			cell_text(line->note),
		};

		table_row(table, cells + (table->columns - columns));
	}
}

void totals_print_with(FILE *out, const struct device *device,
		       const struct rows *rows,
		       const struct totals_options *options)
{
	struct table table = {
		.ops = &table_text,
		.out = out,
		.as_given = true,
		.columns = columns + !options->per_cpu,
		.nr_columns = ARRAY_SIZE(columns) - !options->per_cpu,
	};
	struct sentence sentence;
	struct total_lines lines;
	unsigned int cpu;
	FILE *heading;

	rows_totals(rows, ROW_ALL_CPUS, &lines.totals);
	putc('\n', out);
	heading = sentence_begin(&sentence, out);
	fputs("Totals for ", heading);
	totals_print_scope(heading, device, options);
	print_span(heading, &lines.totals);
	sentence_end(&sentence, 0);
	if (!lines.totals.samples)
		return;
	table_begin(&table);
	for (cpu = 0; options->per_cpu && cpu < device->info.nr_cpus; cpu++) {
		totals_find(&lines, device, rows, options, cpu);
		print_lines(&table, &lines, cpu);
	}
	totals_find(&lines, device, rows, options, ROW_ALL_CPUS);
	print_lines(&table, &lines, ROW_ALL_CPUS);
	table_end(&table);
	findings_print(out, device, &lines, options);
}

void totals_warn(const struct rows *rows, bool history)
{
	struct totals totals;

	rows_totals(rows, ROW_ALL_CPUS, &totals);
	if (totals.lost)
		msg_warn("%" PRIu64
			 " %s lost, since %s. The next sample has the counts%s",
			 totals.lost,
			 plural(totals.lost, "sample was", "samples were"),
			 history ? "the history was full or held" :
				   "the output did not keep up",
			 history ?
				 "" :
				 "; a larger --buffer or a longer -I keeps them apart");
	if (totals.missed)
		msg_warn("%" PRIu64
			 " %s missed, since the sampler could not run in time. The next sample has the counts; %s",
			 totals.missed,
			 plural(totals.missed, "sample was", "samples were"),
			 history ?
				 "a stall does this, or too short an evdelay" :
				 "a longer -I avoids this");
	if (totals.flags & ROW_OVERFLOW)
		msg_warn(
			"a counter went unread for longer than it takes to wrap, so its total is n/a");
}
