// SPDX-License-Identifier: GPL-2.0
/* The processes and threads views. */
#include <string.h>

#include "common/rows/thread-cells.h"
#include "report/view/accumulator.h"
#include "report/view/listing.h"

struct process_table {
	struct report *report;
	struct listing listing;
	bool threads; /* a row is a thread, and not a process */
	struct metrics metrics;
	uint32_t flags, absent, no_turn; /* of all rows */
};

static void add_columns(struct process_table *t)
{
	const struct peemu_info *info = &t->report->info;
	struct listing *listing = &t->listing;

	if (t->report->options->phases)
		listing_column(listing, "phase", true);
	listing_column(listing, "pid", false);
	listing_column(listing, "process", true);
	if (t->threads) {
		listing_column(listing, "tid", false);
		listing_column(listing, "thread", true);
	}
	listing_column(listing, "run_ns", false);
	listing_column(listing, "switches", false);
	for (unsigned int i = 0; i < info->nr_values; i++)
		listing_column(listing, info->name[i], false);
	for (unsigned int i = 0; i < t->metrics.nr; i++)
		listing_column(listing, t->metrics.metric[i].name, false);
	if (cpu_values_rotate(info)) {
		listing_column(listing, "counted_pct", false);
		listing_column(listing, "error_pct", false);
	}
	listing_column(listing, "flags", true);
}

/* The idle task has no ID, nor has a thread outside the recorder's namespace. */
static struct cell id_cell(uint32_t id)
{
	return id ? cell_u64(id) : cell_absent();
}

static const char *flags_text(struct report *report, uint32_t flags,
			      const struct counts *counts)
{
	char text[64];

	snprintf(text, sizeof(text), "%s%s%s%s%s%s",
		 flags & PEEMU_THREAD_TARGET ? " command" : "",
		 flags & PEEMU_THREAD_SAMPLED ? " sampled" : "",
		 flags & THREAD_SPLIT ? " split" : "",
		 counts->scaled ? " scaled" : "",
		 counts->no_turn ? " no_turn" : "",
		 report->complete ? "" : " incomplete");
	return report_text(report, text + !!*text);
}

static void put_row(struct process_table *t, size_t phase,
		    const struct thread_row *row)
{
	struct cell *cell = listing_row(&t->listing), *first;
	struct counts counts = { .absent = row->absent };
	struct report *report = t->report;

	if (report->options->phases)
		*cell++ = cell_text(report_phase_name(report, phase));
	*cell++ = id_cell(row->pid);
	*cell++ = cell_text(report_text(report, row->process));
	if (t->threads) {
		*cell++ = id_cell(row->tid);
		*cell++ = cell_text(report_text(report, row->thread));
	}
	first = cell;
	*cell++ = cell_u64(row->run_ns);
	*cell++ = time_is_sampled(report, row->flags) ? cell_absent() :
							cell_u64(row->switches);
	if (!time_is_sampled(report, row->flags) &&
	    !(row->flags & THREAD_SPLIT))
		first = cell;
	memcpy(counts.count, row->count, sizeof(row->count));
	if (row->turns)
		turns_replace(row->turns, &counts);
	for (unsigned int i = 0; i < report->info.nr_values; i++, cell++) {
		*cell = counts.absent & BIT(i) ? cell_absent() :
						 cell_u64(counts.count[i]);
		cell->estimate = counts.scaled & BIT(i);
	}
	for (unsigned int i = 0; i < t->metrics.nr; i++)
		*cell++ = metric_cell(&t->metrics.metric[i], &counts);
	for (; first < cell; first++)
		first->estimate |= row->flags & THREAD_ESTIMATE &&
				   first->type != CELL_ABSENT;
	if (cpu_values_rotate(&report->info))
		cell = thread_accuracy_cells(cell, row, &counts);
	*cell = cell_text(flags_text(report, row->flags, &counts));
	t->absent |= counts.absent & ~counts.no_turn;
	t->no_turn |= counts.no_turn;
}

static int put_phase(void *context, struct thread_sums *sums)
{
	struct process_table *t = context;
	const struct report_options *options = t->report->options;
	const struct thread_table *rows = t->threads ? &sums->threads :
						       &sums->processes;

	for (size_t i = 0; i < rows->nr; i++) {
		const struct thread_row *row = &rows->row[i];

		t->flags |= row->flags;
		if (options_want_process(options, row->pid, row->process) &&
		    (view_filter(options, row->process) ||
		     view_filter(options, row->thread)))
			put_row(t, sums->phase, row);
	}
	return listing_flush(&t->listing);
}

static void explain(const struct process_table *t)
{
	struct report *report = t->report;

	if (t->flags & PEEMU_THREAD_UNKNOWN)
		report_warn(report, false,
			    "[unknown] has the counts whose thread is not known, so other rows may be too low; %s",
			    report->parts.nr_damage ?
				    "the recording is damaged" :
				    "if the recorder fell behind, a larger --buffer helps");
	/* In a file of many views, the flags and the summary say the rest. */
	if (!report->options->view)
		return;
	if (threads_estimate_note(report))
		report_warn(report, false, "these are %s",
			    threads_estimate_note(report));
	if (t->no_turn)
		report_warn(report, false,
			    "the events took turns, so one is n/a where a thread never ran in its turn");
	for (unsigned int i = 0; i < report->info.nr_values; i++)
		if (t->absent & BIT(i))
			report_warn(report, false,
				    "%s is n/a where a thread ran while it had no counter: %s",
				    report->info.name[i],
				    why_absent(report, ROW_ALL_CPUS, i));
}

static int run(struct report *report, struct table *table, bool threads)
{
	struct process_table t = { .report = report, .threads = threads };
	int ret, end;

	thread_metrics(&t.metrics, report);
	add_columns(&t);
	if (listing_begin(&t.listing, report->options, "run_ns", table))
		return VIEW_USAGE;
	ret = report_threads(report, report->options->phases, put_phase, &t);
	end = listing_end(&t.listing);
	explain(&t);
	return ret ?: end;
}

static int run_processes(struct view_input *input, struct table *table)
{
	return run(input->report, table, false);
}

static int run_threads(struct view_input *input, struct table *table)
{
	return run(input->report, table, true);
}

#define NEEDS_THREADS                                                             \
	"counts by thread, which peemu record stores whenever it takes samples. " \
	"A capture may have estimates, but " WORKER_TOOK_SAMPLES

const struct view view_processes = {
	.name = "processes",
	.help = "running time and counts of each process",
	.needs = NEEDS_THREADS,
	.applies = report_knows_threads,
	.run = run_processes,
	.takes = VIEW_LISTING | VIEW_PROCESS | VIEW_PHASES,
};

const struct view view_threads = {
	.name = "threads",
	.help = "the same for each thread",
	.needs = NEEDS_THREADS,
	.applies = report_knows_threads,
	.run = run_threads,
	.takes = VIEW_LISTING | VIEW_PROCESS | VIEW_PHASES,
};
