// SPDX-License-Identifier: GPL-2.0
/*
 * The records are in order of time only within one CPU. So a first pass finds
 * each phase's last record, and the second frees each phase after that record.
 */
#include <string.h>

#include "report/reader/threads.h"
#include "report/util/limits.h"

/* So few phases are all held to the end, which saves the first pass. */
#define FEW_PHASES 16
/* The same for samples, which name far fewer threads and are slower to read. */
#define FEW_SAMPLED_PHASES 1024

struct phase {
	uint64_t last_record; /* the number of the last that reaches into it */
	struct thread_sums *sums; /* NULL until the first does */
};

struct thread_pass {
	struct report *report;
	thread_sums_fn *fn;
	void *context;
	size_t nr_marks; /* that divide the cut */
	struct phase *phases;
	size_t next; /* the first phase that has not been given to @fn */
	uint64_t nr_records;
	size_t nr_rows; /* in all phases that are held */
};

static int note_last(void *context, const struct peemu_thread_counts *record)
{
	struct thread_pass *pass = context;
	size_t first, last;

	pass->nr_records++;
	/* Phases are finished in order, so the later ones wait for this one. */
	if (find_phases(pass->report, pass->nr_marks, record->begin_ns,
			record->header.time_ns, &first, &last))
		pass->phases[first].last_record = pass->nr_records;
	return 0;
}

static struct thread_sums *get_sums(struct thread_pass *pass, size_t i)
{
	struct phase *phase = &pass->phases[i];

	if (!phase->sums) {
		phase->sums = zalloc(1, sizeof(*phase->sums));
		phase->sums->phase = i;
		phase->sums->threads.nr_values = pass->report->info.nr_values;
	}
	return phase->sums;
}

static void free_sums(struct thread_pass *pass, size_t i)
{
	struct thread_sums *sums = pass->phases[i].sums;

	if (!sums)
		return;
	pass->nr_rows -= sums->threads.nr;
	thread_table_clear(&sums->threads);
	thread_table_clear(&sums->processes);
	free(sums);
	pass->phases[i].sums = NULL;
}

/* Gives @fn the phases that no record after number @nr_records reaches. */
static int finish_phases(struct thread_pass *pass, uint64_t nr_records)
{
	int ret = 0;

	while (!ret && pass->next <= pass->nr_marks &&
	       pass->phases[pass->next].last_record <= nr_records) {
		struct thread_sums *sums = get_sums(pass, pass->next);

		if (!thread_table_by_process(&sums->threads, &sums->processes))
			out_of_memory();
		ret = pass->fn(pass->context, sums);
		free_sums(pass, pass->next++);
	}
	return ret;
}

static uint64_t share(const struct peemu_thread_counts *record, uint64_t count,
		      uint64_t from, uint64_t to)
{
	return count_between(count, record->begin_ns, record->header.time_ns,
			     from, to);
}

const struct peemu_thread_counts *
record_in_phase(const struct report *report, size_t nr_marks, size_t phase,
		const struct peemu_thread_counts *record,
		union rec_thread *room)
{
	struct peemu_thread_counts *part = &room->counts;
	uint64_t from, to;

	phase_edges(report, nr_marks, phase, &from, &to);
	if (from == to)
		return NULL;
	if (record->begin_ns >= from && record->header.time_ns <= to)
		return record;
	*part = *record;
	part->flags |= THREAD_SPLIT;
	part->run_ns = share(record, record->run_ns, from, to);
	part->switches = share(record, record->switches, from, to);
	for (unsigned int i = 0; i < report->info.nr_values; i++)
		part->value[i] = share(record, record->value[i], from, to);
	return part;
}

int refuse_threads(const struct report *report)
{
	return report_refuse(report, MAX_THREAD_ROWS,
			     "threads, counted once for each phase of a period",
			     "cut it with --from and --to");
}

static void add_count(struct command_count *sum, uint64_t part, uint64_t whole,
		      bool is_split)
{
	sum->total += part;
	sum->least += is_split ? 0 : whole;
	sum->most += whole;
}

static void add_to_command(struct command_sum *sum, unsigned int nr_values,
			   const struct peemu_thread_counts *part,
			   const struct peemu_thread_counts *record)
{
	bool is_split = part != record;

	sum->flags |= part->flags;
	sum->absent |= part->absent;
	/* An unknown target with no time stands for records that are missing. */
	sum->lost |= record->flags & PEEMU_THREAD_UNKNOWN && record->absent &&
		     !record->run_ns;
	add_count(&sum->count[COMMAND_RUN_NS], part->run_ns, record->run_ns,
		  is_split);
	add_count(&sum->count[COMMAND_SWITCHES], part->switches,
		  record->switches, is_split);
	for (unsigned int i = 0; i < nr_values; i++)
		add_count(&sum->count[COMMAND_EVENTS + i], part->value[i],
			  record->value[i], is_split);
}

static void add_turn(struct report *report, struct command_sum *sum,
		     const struct peemu_thread_counts *part)
{
	if (!report->rotation.rotating)
		return;
	if (!sum->turns) {
		sum->turns = pool_zalloc(&report->pool, sizeof(*sum->turns));
		sum->turns->rotation = &report->rotation;
	}
	turns_add_record(sum->turns, part);
}

static int add_to_phase(struct thread_pass *pass, size_t i,
			const struct peemu_thread_counts *record)
{
	const struct report *report = pass->report;
	unsigned int nr_values = report->info.nr_values;
	const struct peemu_thread_counts *part;
	struct thread_sums *sums;
	union rec_thread room;

	part = record_in_phase(report, pass->nr_marks, i, record, &room);
	if (!part)
		return 0;
	sums = get_sums(pass, i);
	pass->nr_rows -= sums->threads.nr;
	if (!thread_table_count(&sums->threads, part, &report->rotation))
		out_of_memory();
	pass->nr_rows += sums->threads.nr;
	if (record->flags & PEEMU_THREAD_TARGET) {
		add_to_command(&sums->command, nr_values, part, record);
		add_turn(pass->report, &sums->command, part);
	}
	return pass->nr_rows <= MAX_THREAD_ROWS ? 0 : refuse_threads(report);
}

static int add_record(void *context, const struct peemu_thread_counts *record)
{
	struct thread_pass *pass = context;
	size_t first, last;
	int ret = 0;

	if (find_phases(pass->report, pass->nr_marks, record->begin_ns,
			record->header.time_ns, &first, &last))
		for (size_t i = first; !ret && i <= last; i++)
			ret = add_to_phase(pass, i, record);
	return ret ?: finish_phases(pass, ++pass->nr_records);
}

int report_threads(struct report *report, bool by_phase, thread_sums_fn *fn,
		   void *context)
{
	struct thread_pass pass = { report, fn, context,
				    .nr_marks = by_phase ? report->nr_marks :
							   0 };
	int ret = 0;

	pass.phases = zalloc(pass.nr_marks + 1, sizeof(*pass.phases));
	if (pass.nr_marks <
	    (report->has_threads ? FEW_PHASES : FEW_SAMPLED_PHASES))
		pass.phases[0].last_record = UINT64_MAX;
	else
		ret = report_thread_records(report, note_last, &pass);
	pass.nr_records = 0;
	if (!ret)
		ret = report_thread_records(report, add_record, &pass);
	if (!ret)
		ret = finish_phases(&pass, UINT64_MAX);
	for (size_t i = pass.next; i <= pass.nr_marks; i++)
		free_sums(&pass, i);
	free(pass.phases);
	return ret;
}
