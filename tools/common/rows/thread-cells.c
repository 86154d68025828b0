// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/rows/row-table.h"
#include "common/rows/thread-cells.h"
#include "common/util/util.h"

static void add_column(struct thread_cells *cells, const char *name, bool left,
		       unsigned int width)
{
	/* A table with no times is not live, so it finds its own widths. */
	cells->columns[cells->nr_columns++] = (struct column){
		.name = name,
		.left = left,
		.width = cells->timed ? width : 0,
	};
}

void thread_cells_init(struct thread_cells *cells)
{
	struct peemu_info info = *cells->info;
	unsigned int i;

	/* The DDR's counts belong to no thread, and these rows have no rates. */
	info.ddr = (struct peemu_ddr_info){};
	metrics_find(&cells->metrics, &info);
	cells->nr_columns = 0;
	if (cells->timed)
		add_column(cells, "time_s", false, 11);
	add_column(cells, "pid", false, 6);
	add_column(cells, "process", true, 15);
	if (cells->per_thread) {
		add_column(cells, "tid", false, 6);
		add_column(cells, "thread", true, 15);
	}
	add_column(cells, "run_ns", false, 10);
	add_column(cells, "switches", false, 0);
	for (i = 0; i < info.nr_values; i++)
		add_column(cells, cells->info->name[i], false, 10);
	for (i = 0; i < cells->metrics.nr; i++)
		add_column(cells, cells->metrics.metric[i].name, false, 6);
	if (cpu_values_rotate(&info)) {
		add_column(cells, "counted_pct", false, 0);
		add_column(cells, "error_pct", false, 0);
	}
	add_column(cells, "flags", true, 0);
}

void thread_row_counts(const struct thread_row *row, bool flood,
		       struct counts *counts)
{
	*counts = (struct counts){
		.absent = row->absent,
		.of_threads = true,
		.estimate = flood || row->flags & PEEMU_THREAD_SAMPLED,
		.flood = flood,
		.sampled = row->flags & PEEMU_THREAD_SAMPLED && !row->switches,
		.run_ns = row->run_ns,
		.switches = row->switches,
	};
	memcpy(counts->count, row->count, sizeof(row->count));
	if (row->turns)
		turns_replace(row->turns, counts);
}

struct cell *thread_accuracy_cells(struct cell *cell,
				   const struct thread_row *row,
				   const struct counts *counts)
{
	struct accuracy accuracy[MAX_COUNTS] = {};
	double counted = 100, error = 0;

	if (row->turns)
		turns_accuracy(row->turns, accuracy);
	for (unsigned int i = 0; counts->scaled >> i; i++) {
		if (!(counts->scaled & BIT(i)))
			continue;
		counted = MIN(counted, accuracy_counted_pct(&accuracy[i]));
		/* An event that never moved would hide the error of the others. */
		if (counts->count[i] || accuracy[i].error)
			error = MAX(error,
				    accuracy_error_pct(&accuracy[i],
						       counts->count[i]));
	}
	*cell++ = cell_double(counted, 2);
	*cell++ = cell_double(error, 2);
	return cell;
}

/* The idle task has the ID 0. Elsewhere 0 means that the ID is unknown. */
static struct cell id_cell(const struct thread_row *row, uint32_t id)
{
	return id || row->flags & PEEMU_THREAD_IDLE ? cell_u64(id) :
						      cell_absent();
}

static int write_row(const struct thread_cells *cells, struct table *table,
		     const struct thread_row *row, struct cell time, bool flood)
{
	struct cell line[MAX_THREAD_COLUMNS], *cell = line;
	char flags[ROW_FLAGS_LEN], *end;
	struct counts counts;
	unsigned int i;

	thread_row_counts(row, flood, &counts);
	if (cells->timed)
		*cell++ = time;
	*cell++ = id_cell(row, row->pid);
	*cell++ = cell_text(row->process);
	if (cells->per_thread) {
		*cell++ = id_cell(row, row->tid);
		*cell++ = cell_text(row->thread);
	}
	*cell++ = run_ns_cell(&counts);
	*cell++ = switches_cell(&counts);
	for (i = 0; i < cells->info->nr_values; i++, cell++) {
		*cell = counts.absent & BIT(i) ? cell_absent() :
						 cell_u64(counts.count[i]);
		cell->estimate = counts.estimate || counts.scaled & BIT(i);
	}
	for (i = 0; i < cells->metrics.nr; i++)
		*cell++ = metric_cell(&cells->metrics.metric[i], &counts);
	if (cpu_values_rotate(cells->info))
		cell = thread_accuracy_cells(cell, row, &counts);
	end = stpcpy(flags,
		     row->flags & PEEMU_THREAD_SAMPLED ? " sampled" : "");
	end = stpcpy(end, flood ? " flood" : "");
	end = stpcpy(end, counts.scaled ? " scaled" : "");
	end = stpcpy(end, counts.no_turn ? " no_turn" : "");
	*cell = cell_text(flags + (end > flags));
	return table_row(table, line);
}

static int busiest_first(const void *left, const void *right)
{
	const struct thread_row *const *a = left, *const *b = right;

	if ((*a)->run_ns != (*b)->run_ns)
		return (*a)->run_ns < (*b)->run_ns ? 1 : -1;
	return (*a > *b) - (*a < *b);
}

int thread_cells_write(const struct thread_cells *cells, struct table *table,
		       struct thread_table *threads, struct cell time,
		       uint32_t row_flags)
{
	struct thread_table processes = {};
	const struct thread_table *shown = cells->per_thread ? threads :
							       &processes;
	const struct thread_row **order = calloc(threads->nr + 1,
						 sizeof(void *));
	int err = 0;
	size_t i;

	if (order && thread_table_by_process(threads, &processes)) {
		for (i = 0; i < shown->nr; i++)
			order[i] = &shown->row[i];
		qsort(order, shown->nr, sizeof(void *), busiest_first);
		for (i = 0; i < shown->nr && !err; i++)
			err = write_row(cells, table, order[i], time,
					row_flags & ROW_FLOOD);
	} else {
		err = -ENOMEM;
	}
	thread_table_clear(&processes);
	free(order);
	return err;
}
