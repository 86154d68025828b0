// SPDX-License-Identifier: GPL-2.0
/* The summary's counts by thread: the command's own, and the busiest processes. */
#include <inttypes.h>
#include <math.h>

#include "report/view/accumulator.h"

struct keeper {
	struct report *report;
	struct phase_threads *phases;
};

void thread_metrics(struct metrics *metrics, const struct report *report)
{
	unsigned int kept = 0;

	metrics_find(metrics, &report->info);
	for (unsigned int i = 0; i < metrics->nr; i++)
		if (metrics->metric[i].kind == METRIC_RATIO &&
		    !metrics->metric[i].ddr)
			metrics->metric[kept++] = metrics->metric[i];
	metrics->nr = kept;
}

static void rank(struct report *report, struct phase_threads *phase,
		 const struct thread_row *row)
{
	struct busy_process *busiest = phase->busiest;
	unsigned int at = phase->nr_busiest;

	for (; at && busiest[at - 1].run_ns < row->run_ns; at--)
		if (at < MAX_BUSIEST)
			busiest[at] = busiest[at - 1];
	if (at == MAX_BUSIEST)
		return;
	busiest[at] = (struct busy_process){
		.name = report_text(report, row->process),
		.pid = row->pid,
		.estimate = row->flags & THREAD_SPLIT ||
			    time_is_sampled(report, row->flags),
		.run_ns = row->run_ns,
	};
	phase->nr_busiest += phase->nr_busiest < MAX_BUSIEST;
}

static void add_load(const struct report *report, struct phase_threads *phase,
		     const struct thread_row *row)
{
	bool sampled = time_is_sampled(report, row->flags);

	if (row->flags & PEEMU_THREAD_UNKNOWN)
		return;
	phase->sampled |= sampled;
	if (row->flags & PEEMU_THREAD_IDLE) {
		phase->idle_ns += row->run_ns;
		return;
	}
	phase->busy_ns += row->run_ns;
	/* A row with no ID may hold the interrupts of several CPUs. */
	if (row->tid && row->run_ns > phase->thread_ns) {
		phase->thread_ns = row->run_ns;
		phase->estimate = sampled || row->flags & THREAD_SPLIT;
	}
}

static int keep(void *context, struct thread_sums *sums)
{
	struct keeper *keeper = context;
	struct phase_threads *phase = &keeper->phases[sums->phase];
	struct report *report = keeper->report;

	if (report->has_target) {
		phase->command = pool_zalloc(&report->pool,
					     sizeof(*phase->command));
		*phase->command = sums->command;
		/* If all threads are the command's, it is no matter which one ran. */
		if (!report_has_board(report))
			phase->command->flags &= ~PEEMU_THREAD_SAMPLED;
	}
	for (size_t i = 0; i < sums->threads.nr; i++)
		add_load(report, phase, &sums->threads.row[i]);
	for (size_t i = 0; i < sums->processes.nr; i++)
		if (!(sums->processes.row[i].flags & PEEMU_THREAD_IDLE))
			rank(report, phase, &sums->processes.row[i]);
	return 0;
}

const struct phase_threads *summary_threads(struct report *report,
					    bool by_phase)
{
	size_t nr = by_phase ? report->nr_marks + 1 : 1;
	struct keeper keeper = {
		report, pool_zalloc(&report->pool, nr * sizeof(*keeper.phases))
	};

	return report_threads(report, by_phase, keep, &keeper) ? NULL :
								 keeper.phases;
}

static struct line *add_count(struct block *block, const char *name,
			      const struct command_sum *sum, unsigned int i)
{
	const struct command_count *count = &sum->count[i];
	struct line *line = block_add_line(block, name);
	struct cell *total = &line->cells[LINE_TOTAL];

	line->is_count = true;
	line->error = fmax(count->total - count->least,
			   count->most - count->total) /
		      (count->total ?: 1);
	*total = cell_u64(count->total);
	total->estimate = sum->flags & PEEMU_THREAD_SAMPLED ||
			  count->least != count->most;
	if (sum->flags & PEEMU_THREAD_SAMPLED)
		strcpy(line->note, "estimate: a timer found which thread ran");
	else if (total->estimate)
		snprintf(line->note, sizeof(line->note),
			 "estimate; the total is from %" PRIu64 " to %" PRIu64,
			 count->least, count->most);
	return line;
}

static void make_absent(struct line *line, const char *why)
{
	line->cells[LINE_TOTAL] = cell_absent();
	snprintf(line->note, sizeof(line->note), "%s", why);
}

static void add_ratio(struct report *report, struct block *block,
		      const struct metric *metric, const struct counts *counts)
{
	const struct line *a = &block->lines[COMMAND_EVENTS + metric->a];
	const struct line *b = &block->lines[COMMAND_EVENTS + metric->b];
	struct line *line = block_add_line(block,
					   report_text(report, metric->name));
	struct cell *mean = &line->cells[LINE_MEAN];

	*mean = metric_cell(metric, counts);
	mean->estimate = mean->type != CELL_ABSENT &&
			 (a->cells[LINE_TOTAL].estimate ||
			  b->cells[LINE_TOTAL].estimate);
	line->error = ratio_error(a->error, b->error);
	line->scaled = a->scaled || b->scaled;
	line->scaling_error = ratio_error(a->scaling_error, b->scaling_error);
	line->never_moved = a->never_moved;
	if (mean->estimate)
		strcpy(line->note, "estimate");
}

/* The raw count's bounds, which a cut gives it, are scaled with it. */
static void scale_count(struct command_count *count, uint64_t total)
{
	double factor = count->total ? (double)total / count->total : 1;

	count->least = total -
		       (uint64_t)(factor * (count->total - count->least));
	count->most = total + (uint64_t)(factor * (count->most - count->total));
	count->total = total;
}

static void add_events(const struct report *report, const struct block *board,
		       struct command_sum sum, struct block *command,
		       struct counts *counts)
{
	struct accuracy accuracy[MAX_COUNTS] = {};

	counts->absent = sum.absent;
	for (unsigned int i = 0; i < report->info.nr_values; i++)
		counts->count[i] = sum.count[COMMAND_EVENTS + i].total;
	if (sum.turns) {
		turns_replace(sum.turns, counts);
		turns_accuracy(sum.turns, accuracy);
	}
	for (unsigned int i = 0; i < report->info.nr_values; i++) {
		struct line *line;

		if (counts->scaled & BIT(i))
			scale_count(&sum.count[COMMAND_EVENTS + i],
				    counts->count[i]);
		line = add_count(command, report->info.name[i], &sum,
				 COMMAND_EVENTS + i);
		/* A command's 0 is a true count if the counter moved for others. */
		line->never_moved = board->lines[i].never_moved;
		if (counts->scaled & BIT(i))
			line_set_scaled(line, &accuracy[i], counts->count[i]);
		else if (counts->no_turn & BIT(i))
			make_absent(line, NO_TURN_NOTE);
		else if (counts->absent & BIT(i))
			make_absent(line, why_absent(report, ROW_ALL_CPUS, i));
	}
}

static bool samples_every_cpu(const struct report *report)
{
	for (unsigned int i = 0; i < report->info.nr_cpus; i++)
		if (report->cpus[i].flags & PEEMU_CPU_ONLINE &&
		    !(report->cpus[i].flags & PEEMU_CPU_SAMPLED))
			return false;
	return true;
}

bool summary_command(struct report *report, const struct block *board,
		     struct block *command)
{
	const struct command_sum *sum = board->threads ?
						board->threads->command :
						NULL;
	struct counts counts = {};
	struct metrics metrics;
	struct line *line;

	if (!sum || board->no_rows)
		return false;
	memcpy(command, board, offsetof(struct block, lines));
	command->nr_lines = 0;
	add_count(command, "run_ns", sum, COMMAND_RUN_NS);
	line = add_count(command, "switches", sum, COMMAND_SWITCHES);
	if (report->threads_sampled && report_has_board(report))
		make_absent(line, "context switches could not be followed");
	for (unsigned int i = 0; sum->lost && i < COMMAND_EVENTS; i++)
		make_absent(&command->lines[i],
			    "perf dropped records of context switches");
	add_events(report, board, *sum, command, &counts);
	if (!samples_every_cpu(report))
		for (unsigned int i = 0; i < command->nr_lines; i++)
			if (!command->lines[i].note[0])
				strcpy(command->lines[i].note,
				       "only on the CPUs that were sampled");
	thread_metrics(&metrics, report);
	for (unsigned int i = 0; i < metrics.nr; i++)
		add_ratio(report, command, &metrics.metric[i], &counts);
	return true;
}
