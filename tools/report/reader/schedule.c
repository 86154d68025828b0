// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "report/reader/schedule.h"
#include "report/reader/threads.h"

#define LOST_NAME "[lost switches]"

struct cpu_schedule {
	struct rec_cpu_switch last; /* its time is 0 before the first */
	bool lost; /* switches are missing after @last */
	uint64_t expected; /* switches, as the thread records count them */
	uint64_t seen; /* those that were stored, or are known to be lost */
};

struct schedule_pass {
	struct report *report;
	time_slice_fn *fn;
	void *context;
	struct thread_table threads; /* at last in order of ID and start */
	struct cpu_schedule *cpus;
	uint64_t lost;
	size_t damage; /* how many damaged places have been passed */
};

static int add_thread(void *context, const struct peemu_thread_counts *record)
{
	struct schedule_pass *pass = context;

	pass->cpus[record->cpu].expected += record->switches;
	if (!thread_table_add(&pass->threads, record))
		out_of_memory();
	return 0;
}

static int by_id_and_start(const void *left, const void *right)
{
	const struct thread_row *a = left, *b = right;

	return compare(a->id, b->id) ?: compare(a->start_ns, b->start_ns);
}

static int load_threads(struct schedule_pass *pass)
{
	struct thread_table processes = {};
	int ret = report_thread_records(pass->report, add_thread, pass);

	if (ret || !pass->threads.nr)
		return ret;
	/* This gives each thread the last name of its process, for --process. */
	if (!thread_table_by_process(&pass->threads, &processes))
		out_of_memory();
	thread_table_clear(&processes);
	qsort(pass->threads.row, pass->threads.nr, sizeof(struct thread_row),
	      by_id_and_start);
	return 0;
}

/* IDs are reused, so this is the last thread to get the ID by then, or NULL. */
static const struct thread_row *find_thread(const struct thread_table *threads,
					    const struct rec_cpu_switch *change)
{
	const struct thread_row key = { .id = change->id,
					.start_ns = change->time_ns };
	size_t low = 0, high = threads->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (by_id_and_start(&threads->row[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && threads->row[low - 1].id == key.id)
		return &threads->row[low - 1];
	return NULL;
}

static int end_slice(struct schedule_pass *pass, const struct cpu_schedule *cpu,
		     uint64_t time)
{
	const struct report *report = pass->report;
	struct time_slice slice = {
		.cpu = cpu - pass->cpus,
		.start = MAX(cpu->last.time_ns, report->from),
		.end = MIN(time, report->to),
		.name = cpu->lost ? LOST_NAME : "[unknown]",
	};
	const struct thread_row *thread = NULL;
	char name[THREAD_NAME_LEN + 16];

	if (!cpu->last.time_ns || slice.start >= slice.end ||
	    (!cpu->last.id && !cpu->lost))
		return 0;
	if (!cpu->lost)
		thread = find_thread(&pass->threads, &cpu->last);
	if (thread) {
		if (!options_want_process(report->options, thread->pid,
					  thread->process))
			return 0;
		snprintf(name, sizeof(name), thread->tid ? "%s %u" : "%s",
			 thread->thread, thread->tid);
		slice.name = name;
	}
	return pass->fn(pass->context, &slice);
}

static int add_switch(struct schedule_pass *pass,
		      const struct rec_cpu_switch *change)
{
	struct cpu_schedule *cpu;
	int ret;

	if (change->cpu >= pass->report->info.nr_cpus)
		return -EBADMSG;
	cpu = &pass->cpus[change->cpu];
	if (change->flags & REC_CPU_SWITCH_LOST) {
		cpu->lost = true;
		cpu->seen += change->id;
		pass->lost += change->id;
		return 0;
	}
	if (change->time_ns < cpu->last.time_ns)
		return -EBADMSG;
	ret = end_slice(pass, cpu, change->time_ns);
	/* The first entry only says who ran at the start. */
	cpu->seen += !!cpu->last.time_ns;
	cpu->last = *change;
	cpu->lost = false;
	return ret;
}

static int on_part(void *context, const struct part *part)
{
	const struct rec_cpu_switch *change = part->data;
	struct schedule_pass *pass = context;
	const struct parts *parts = &pass->report->parts;
	int ret = 0;

	/* A damaged part may have held switches of any CPU. */
	for (; pass->damage < parts->nr_damage &&
	       parts->damage[pass->damage].start < part->offset;
	     pass->damage++)
		for (unsigned int i = 0; i < pass->report->info.nr_cpus; i++)
			pass->cpus[i].lost = true;
	for (size_t n = part->size / sizeof(*change); !ret && n--;)
		ret = add_switch(pass, change++);
	return ret;
}

/* No record follows the switches that were lost last, so count them here. */
static int end_cpu(struct schedule_pass *pass, struct cpu_schedule *cpu)
{
	if (cpu->expected > cpu->seen) {
		cpu->lost = true;
		pass->lost += cpu->expected - cpu->seen;
	}
	return end_slice(pass, cpu, pass->report->end);
}

int report_schedule(struct report *report, time_slice_fn *fn, void *context)
{
	struct schedule_pass pass = { report, fn, .context = context };
	int ret;

	if (!report->has_switches)
		return 0;
	pass.cpus = zalloc(report->info.nr_cpus, sizeof(*pass.cpus));
	ret = load_threads(&pass) ?:
		      report_parts(report, REC_CPU_SWITCHES, REC_CPU_SWITCHES,
				   on_part, &pass);
	for (unsigned int i = 0; !ret && i < report->info.nr_cpus; i++)
		ret = end_cpu(&pass, &pass.cpus[i]);
	if (pass.lost)
		report_warn(report, false,
			    "%" PRIu64 " %s time is shown as " LOST_NAME
			    "; no counts were lost. Record with a larger --buffer",
			    pass.lost,
			    plural(pass.lost, "switch was lost, and its",
				   "switches were lost, and their"));
	thread_table_clear(&pass.threads);
	free(pass.cpus);
	return ret;
}
