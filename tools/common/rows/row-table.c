// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/rows/row-table.h"
#include "common/util/util.h"

/* What the other PMUs' cells add to a row's flags. */
#define PMU_SCALED 1
#define PMU_ESTIMATE 2
#define PMU_PRESENT 4

static unsigned int nr_pmu_events(const struct row_table *table)
{
	return table->pmus ? table->pmus->nr_sensors : 0;
}

static void add_column(struct row_table *table, const char *name, bool left,
		       unsigned int width)
{
	table->columns[table->nr_columns++] =
		(struct column){ .name = name, .left = left, .width = width };
}

static void add_gauge_columns(struct row_table *table)
{
	for (enum gauge gauge = 0; gauge < NR_GAUGES; gauge++)
		if (table->gauges & BIT(gauge))
			add_column(table, gauges[gauge].name, false, 6);
}

void row_table_init(struct row_table *table)
{
	unsigned int i;

	table->nr_columns = 0;
	add_column(table, "time_s", false, 11);
	add_column(table, "interval_s", false, 0);
	add_column(table, "cpu", false, 0);
	for (i = 0; i < nr_counts(table->info); i++) {
		const char *name = count_name(table->info, i);

		snprintf(table->rate_names[i], sizeof(table->rate_names[i]),
			 "%s_per_s", name);
		add_column(table, table->rates ? table->rate_names[i] : name,
			   false, 10);
	}
	metrics_find(&table->metrics, table->info);
	for (i = 0; i < table->metrics.nr; i++)
		add_column(table, table->metrics.metric[i].name, false, 6);
	for (i = 0; i < nr_pmu_events(table); i++)
		add_column(table,
			   pmu_column(table->pmu_names[i],
				      &table->pmus->sensor[i], table->rates),
			   false, 10);
	if (table->run_ns)
		add_column(table, "run_ns", false, 10);
	if (table->switches)
		add_column(table, "switches", false, 0);
	if (table->brief)
		add_gauge_columns(table);
	add_column(table, "flags", true, 12);
	if (table->tasks) {
		add_column(table, "late_us", false, 0);
		add_column(table, "pid", false, 0);
		add_column(table, "task", true, 0);
	}
	if (!table->brief)
		add_gauge_columns(table);
}

static char *put_flag_count(char *p, const char *name, uint64_t count)
{
	return count ? put_u64(stpcpy(p, name), count) : p;
}

static const char *flags_text(struct row_table *table, const struct row *row,
			      bool estimate, bool cpu_mem, bool ddr,
			      unsigned int pmus)
{
	static const struct {
		uint32_t flag;
		const char *word;
	} words[] = {
		{ PEEMU_SAMPLE_TRIGGER, " trigger" },
		{ PEEMU_SAMPLE_GAP, " gap" },
		{ PEEMU_SAMPLE_RESET, " reset" },
		{ ROW_OVERFLOW, " overflow" },
		{ ROW_SKEW, " skew" },
		{ ROW_SAMPLED, " sampled" },
		{ ROW_FLOOD, " flood" },
		{ PEEMU_SAMPLE_LAST, " last" },
	};
	char *text = table->flags;
	char *p = put_flag_count(text, " missed=", row->missed);
	size_t i;

	p = put_flag_count(p, " lost=", row->lost);
	for (i = 0; row->flags && i < ARRAY_SIZE(words); i++)
		if (row->flags & words[i].flag)
			p = stpcpy(p, words[i].word);
	if (row->counts.scaled || pmus & PMU_SCALED)
		p = stpcpy(p, " scaled");
	if (row->counts.no_turn)
		p = stpcpy(p, " no_turn");
	if (row->counts.coarse)
		p = stpcpy(p, " coarse");
	if (estimate)
		p = stpcpy(p, " ddr_estimate");
	if (cpu_mem)
		p = stpcpy(p, " cpu_mem_estimate");
	if (ddr && row->counts.of_threads)
		p = stpcpy(p, " ddr_board");
	if (pmus & PMU_ESTIMATE)
		p = stpcpy(p, " pmu_estimate");
	if (pmus && (row->counts.of_threads || row->cpu != ROW_ALL_CPUS))
		p = stpcpy(p, " pmu_board");
	if (table->conditions.busy_estimate)
		p = stpcpy(p, " busy_estimate");
	if (conditions_throttled(&table->conditions))
		p = stpcpy(p, " throttled");
	*p = '\0';
	return text + (p > text);
}

static struct cell time_cell(const struct row_table *table, int64_t ns)
{
	return table->brief ? cell_double(ns * 1e-9, 6) : cell_fixed(ns, 9);
}

static struct cell count_cell(const struct row_table *table,
			      const struct counts *counts, unsigned int i)
{
	struct cell cell;

	if (counts->absent & BIT(i))
		return cell_absent();
	cell = table->rates ? cell_double(counts->rate[i], 1) :
			      cell_u64(counts->count[i]);
	cell.estimate = (table->rates && counts->coarse) ||
			count_is_inexact(table->info, i) ||
			counts->scaled & BIT(i) ||
			(counts->estimate && i < table->info->nr_values);
	return cell;
}

struct cell run_ns_cell(const struct counts *counts)
{
	struct cell cell = cell_u64(counts->run_ns);

	cell.estimate = counts->sampled || counts->flood;
	return cell;
}

struct cell switches_cell(const struct counts *counts)
{
	struct cell cell = cell_u64(counts->switches);

	cell.estimate = counts->flood;
	return counts->sampled ? cell_absent() : cell;
}

static struct cell *put_gauges(const struct row_table *table, struct cell *cell)
{
	for (uint32_t left = table->gauges; left; left &= left - 1)
		*cell++ = gauge_cell(&table->conditions, __builtin_ctz(left));
	return cell;
}

/* The counts are the board's. So with a row for each CPU, only the last has them. */
static struct cell pmu_cell(const struct row_table *table,
			    const struct row *row, unsigned int event,
			    unsigned int *flags)
{
	struct pmu_count count;

	if (row->more)
		return cell_absent();
	pmu_count(&count, table->pmus, event, table->start_ns, row->time_ns);
	/* As with a sensor, a row has what was read in it. That is no estimate. */
	if (table->pmus->sensor[event].kind == SENSOR_PMU_SNAPSHOT) {
		count.total.estimate = false;
		return count.total;
	}
	if (count.total.type != CELL_ABSENT)
		*flags |= PMU_PRESENT | (count.scaled ? PMU_SCALED : 0) |
			  (count.reason ? PMU_ESTIMATE : 0);
	return table->rates ? count.rate : count.total;
}

const struct cell *row_table_cells(struct row_table *table,
				   const struct row *row)
{
	struct cell *cell = table->cells;
	unsigned int i, pmus = 0;
	bool estimate = false, cpu_mem = false;

	*cell++ = time_cell(table, row->time_ns - table->zero_ns);
	*cell++ = time_cell(table, row->interval_ns);
	*cell++ = row->cpu == ROW_ALL_CPUS ? cell_text("all") :
					     cell_u64(row->cpu);
	for (i = 0; i < nr_counts(table->info); i++, cell++) {
		*cell = count_cell(table, &row->counts, i);
		estimate |= cell->estimate && count_is_inexact(table->info, i);
	}
	for (i = 0; i < table->metrics.nr; i++, cell++) {
		const struct metric *metric = &table->metrics.metric[i];

		*cell = metric_cell(metric, &row->counts);
		cell->estimate |= count_is_inexact(table->info, metric->a) &&
				  cell->type != CELL_ABSENT;
		if (cell->type == CELL_ABSENT)
			continue;
		estimate |= metric->estimate && metric->ddr;
		cpu_mem |= metric_is_cpu_mem(metric);
	}
	for (i = 0; i < nr_pmu_events(table); i++)
		*cell++ = pmu_cell(table, row, i, &pmus);
	if (table->run_ns)
		*cell++ = run_ns_cell(&row->counts);
	if (table->switches)
		*cell++ = switches_cell(&row->counts);
	if (table->brief)
		cell = put_gauges(table, cell);
	*cell++ = cell_text(flags_text(table, row, estimate, cpu_mem,
				       table->info->ddr.nr_values, pmus));
	if (table->tasks && row->comm[0]) {
		*cell++ = cell_fixed(row->late_ns, 3);
		*cell++ = cell_u64(row->pid);
		*cell++ = cell_text(row->comm);
	} else if (table->tasks) {
		for (i = 0; i < 3; i++)
			*cell++ = cell_absent();
	}
	if (!table->brief)
		put_gauges(table, cell);
	return table->cells;
}
