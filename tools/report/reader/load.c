// SPDX-License-Identifier: GPL-2.0
#include "common/rows/queue.h"
#include "report/reader/load.h"
#include "report/reader/sample-records.h"

/* A thread's time up to @end_ns, or the time between two samples. */
struct stretch {
	uint64_t end_ns, ns;
	bool idle, estimate;
	bool one_thread; /* of a sample: it stands for the thread's record */
};

struct load_queues {
	const struct report *report;
	struct cpu_queues {
		struct queue samples, threads;
		uint64_t last_ns;
		bool started;
	} cpu[];
};

struct load_queues *load_new(const struct report *report)
{
	unsigned int nr = report->info.nr_cpus;
	struct load_queues *load =
		zalloc(1, sizeof(*load) + nr * sizeof(load->cpu[0]));

	load->report = report;
	while (nr--) {
		load->cpu[nr].samples.size = sizeof(struct stretch);
		load->cpu[nr].threads.size = sizeof(struct stretch);
	}
	return load;
}

void load_free(struct load_queues *load)
{
	for (unsigned int i = 0; load && i < load->report->info.nr_cpus; i++) {
		queue_free(&load->cpu[i].samples);
		queue_free(&load->cpu[i].threads);
	}
	free(load);
}

/* What finds no room in a queue leaves a hole, and so makes that load unknown. */
void load_add_sample(struct load_queues *load,
		     const struct peemu_sample *sample)
{
	const struct peemu_location *location = sample_location(load->report,
								sample);
	struct stretch stretch = {
		.end_ns = sample->header.time_ns,
		.idle = !sample->pid,
		.one_thread = location && !sample->header.lost &&
			      location->flags & PEEMU_LOCATION_NO_SWITCH,
	};
	struct cpu_queues *cpu;

	if (sample->cpu >= load->report->info.nr_cpus)
		return;
	cpu = &load->cpu[sample->cpu];
	if (cpu->started)
		stretch.ns = stretch.end_ns - cpu->last_ns;
	cpu->last_ns = stretch.end_ns;
	cpu->started = true;
	queue_push(&cpu->samples, &stretch);
}

void load_add_thread(struct load_queues *load,
		     const struct peemu_thread_counts *record)
{
	const struct stretch stretch = {
		.end_ns = record->header.time_ns,
		.ns = record->run_ns,
		.idle = record->flags & PEEMU_THREAD_IDLE,
		.estimate = record->flags &
			    (PEEMU_THREAD_SAMPLED | PEEMU_THREAD_UNKNOWN),
	};

	if (record->cpu < load->report->info.nr_cpus)
		queue_push(&load->cpu[record->cpu].threads, &stretch);
}

static void add_stretch(struct cpu_load *sum, const struct stretch *stretch)
{
	sum->busy_ns += stretch->idle ? 0 : stretch->ns;
	sum->total_ns += stretch->ns;
	sum->estimate |= stretch->estimate;
}

/* Adds the CPU's samples up to @end_ns to @sum. Returns their time. */
static uint64_t take_cpu(struct cpu_queues *cpu, uint64_t end_ns,
			 struct cpu_load *sum)
{
	const struct stretch *sample, *thread;
	uint64_t elapsed = 0;

	while ((sample = queue_peek(&cpu->samples)) &&
	       sample->end_ns <= end_ns) {
		while ((thread = queue_peek(&cpu->threads)) &&
		       thread->end_ns <= sample->end_ns) {
			if (sample->ns)
				add_stretch(sum, thread);
			queue_pop(&cpu->threads);
		}
		if (sample->one_thread)
			add_stretch(sum, sample);
		elapsed += sample->ns;
		queue_pop(&cpu->samples);
	}
	return elapsed;
}

struct cpu_load load_take(struct load_queues *load, const struct row *row)
{
	bool all = row->cpu == ROW_ALL_CPUS;
	unsigned int end = all ? load->report->info.nr_cpus : row->cpu + 1U;
	uint64_t elapsed = 0, hole;
	struct cpu_load sum = {};

	for (unsigned int cpu = all ? 0 : row->cpu; cpu < end; cpu++)
		elapsed += take_cpu(&load->cpu[cpu], row->time_ns, &sum);
	/* Records were lost, or are in another row, or the CPU was offline. */
	hole = MAX(elapsed, sum.total_ns) - MIN(elapsed, sum.total_ns);
	if (hole > elapsed / 10)
		return (struct cpu_load){};
	sum.estimate |= hole > elapsed / 1000;
	return sum;
}
