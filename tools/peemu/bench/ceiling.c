// SPDX-License-Identifier: GPL-2.0
/* peemu bench memory --save: all CPUs stream at once, since one alone is too slow. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/thread.h"
#include "peemu/bench/ddr.h"
#include "peemu/source/ceiling.h"
#include "peemu/source/cores.h"

/* Enough for each thread to reach its CPU. */
#define LEAD_NS (2 * NSEC_PER_MSEC)
/* A thread looks at the clock after this much. */
#define CHUNK (256U << 10)
/* A thread that had less of its CPU would make the ceiling too low. */
#define LEAST_CPU_SHARE 0.9

struct worker {
	const struct ceiling_run *run;
	pthread_t thread;
	unsigned int cpu;
	char *from, *to;
	size_t at; /* it goes on from here, so that no trial finds its data cached */
	/* Of the last trial. */
	bool pinned;
	uint64_t bytes, end_ns, cpu_ns;
};

struct ceiling_run {
	struct bench *bench;
	uint64_t time_ns;
	size_t size; /* of each buffer of each worker */
	unsigned int nr_workers;
	struct worker *workers;
	struct ddr_meter ddr;
	/* Of the current trial. */
	enum access_kind kind;
	uint64_t start_ns;
};

struct ceiling_trial {
	uint64_t bytes, ns;
	struct ddr_counts ddr;
};

static uint64_t thread_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	const struct ceiling_run *run = worker->run;
	const struct timespec start = { run->start_ns / NSEC_PER_SEC,
					run->start_ns % NSEC_PER_SEC };

	worker->pinned = !pin_to_cpu(0, worker->cpu);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
	worker->bytes = 0;
	worker->cpu_ns = -thread_cpu_ns();
	do {
		stream_run(run->kind, worker->from + worker->at,
			   worker->to + worker->at, CHUNK, 1);
		worker->at = (worker->at + CHUNK) % run->size;
		worker->bytes += CHUNK;
		worker->end_ns = monotonic_ns();
	} while (worker->end_ns < run->start_ns + run->time_ns);
	worker->cpu_ns += thread_cpu_ns();
	return NULL;
}

static int run_workers(struct ceiling_run *run)
{
	unsigned int started;
	int err = 0;

	run->start_ns = monotonic_ns() + LEAD_NS;
	for (started = 0; started < run->nr_workers; started++) {
		err = thread_start(&run->workers[started].thread, work,
				   &run->workers[started]);
		if (err)
			break;
	}
	while (started)
		pthread_join(run->workers[--started].thread, NULL);
	return err ? msg_error("cannot start a thread: %s", strerror(-err)) : 0;
}

/* If other work took a CPU, @trial has no bytes. */
static int run_trial(struct ceiling_run *run, struct ceiling_trial *trial)
{
	const struct worker *worker = run->workers;
	bool disturbed = false;
	int status;

	*trial = (struct ceiling_trial){};
	if (ddr_meter_start(&run->ddr))
		return EXIT_FAILURE;
	status = run_workers(run);
	if (ddr_meter_stop(&run->ddr, &trial->ddr) || status)
		return EXIT_FAILURE;
	for (; worker < run->workers + run->nr_workers; worker++) {
		if (!worker->pinned)
			return msg_error("the ceiling needs all CPUs, but CPU %u is outside this cpuset",
					 worker->cpu);
		trial->bytes += worker->bytes;
		trial->ns = MAX(trial->ns, worker->end_ns - run->start_ns);
		disturbed |= worker->cpu_ns < LEAST_CPU_SHARE * run->time_ns;
	}
	if (disturbed)
		trial->bytes = 0;
	return 0;
}

static double mb_s(const struct ceiling_trial *trial)
{
	return trial->bytes * 1000.0 / (trial->ns ?: 1);
}

static int best_trial(struct ceiling_run *run, struct ceiling_trial *best)
{
	struct ceiling_trial trial;

	*best = (struct ceiling_trial){};
	for (unsigned int i = 0; i < STREAM_TRIALS; i++) {
		if (run_trial(run, &trial))
			return EXIT_FAILURE;
		if (mb_s(&trial) > mb_s(best))
			*best = trial;
	}
	if (!best->bytes)
		return msg_error(
			"other programs keep a CPU busy, so the ceiling would be too low; stop them, and try again");
	return 0;
}

static int measure(struct ceiling_run *run, struct ceiling *ceiling)
{
	struct bench *bench = run->bench;
	struct ceiling_trial best;
	double rate, counts_per_s = 0;
	bool counted = true;

	bench_column(bench, "operation", "", 0);
	bench_column(bench, "cpus", "", 4);
	bench_column(bench, "mb_s", "", 9);
	ddr_columns(&run->ddr, bench);
	for (run->kind = 0; run->kind < NR_ACCESS_KINDS; run->kind++) {
		if (best_trial(run, &best))
			return EXIT_FAILURE;
		bench_cell(bench, cell_text(access_names[run->kind]));
		bench_cell(bench, cell_u64(run->nr_workers));
		bench_cell(bench, cell_double(mb_s(&best), 1));
		ddr_cells(&run->ddr, bench, &best.ddr, run->kind, best.bytes,
			  true);
		if (bench_row(bench))
			return EXIT_FAILURE;
		/* A copied byte crosses the bus twice. */
		ceiling->cpu_mb_s =
			MAX(ceiling->cpu_mb_s,
			    mb_s(&best) * (run->kind == ACCESS_COPY ? 2 : 1));
		rate = ddr_traffic_rate(&run->ddr, &best.ddr, best.ns);
		counted &= rate >= 0;
		counts_per_s = MAX(counts_per_s, rate);
	}
	/* Without a factor, nothing shows that the counters saw the streams. */
	ceiling->ddr_bytes = ddr_conclude(&run->ddr);
	if (counted)
		ceiling->ddr_mb_s = counts_per_s * ceiling->ddr_bytes / 1e6;
	ceiling->ddr_khz = ddr_clock_khz(&run->ddr, &best.ddr);
	return 0;
}

static int choose_size(struct ceiling_run *run)
{
	uint64_t cache = 0, allowed = bench_size_allowed(0) / run->nr_workers;
	char size[NUMBER_LEN];
	uint64_t least;

	for (unsigned int i = 0; i < run->nr_workers; i++)
		cache = MAX(cache, stream_last_cache(run->workers[i].cpu));
	/* Several streams push each other out of the cache. */
	least = PAST_CACHE * cache / MIN(run->nr_workers, 2);
	run->size = MIN(allowed, PAST_CACHE * cache);
	if (run->size < least)
		return msg_error("the streams must be larger than the caches, which takes %s of free memory",
				 human_bytes(size,
					     4 * least * run->nr_workers));
	run->size -= run->size % CHUNK;
	return 0;
}

static int prepare_workers(struct ceiling_run *run)
{
	struct cpu_list present, online;
	struct worker *worker;

	if (!cores_read_lists(&present, &online))
		return EXIT_FAILURE;
	run->workers = calloc(MAX_CPUS, sizeof(*run->workers));
	if (!run->workers)
		return msg_error("out of memory");
	worker = run->workers;
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpu_list_has(&online, cpu))
			worker[run->nr_workers++] =
				(struct worker){ .run = run, .cpu = cpu };
	if (!run->nr_workers || choose_size(run))
		return EXIT_FAILURE;
	for (; worker < run->workers + run->nr_workers; worker++) {
		worker->from = bench_buffer(run->size, false);
		worker->to = worker->from ? bench_buffer(run->size, false) :
					    NULL;
		if (!worker->to)
			return EXIT_FAILURE;
	}
	return 0;
}

static void free_workers(struct ceiling_run *run)
{
	for (unsigned int i = 0; i < run->nr_workers; i++) {
		bench_free(run->workers[i].from, run->size);
		bench_free(run->workers[i].to, run->size);
	}
	free(run->workers);
}

static int open_file(struct outfile *out)
{
	const char *path = ceiling_path();

	if (outfile_is_stdout(path) || !*path)
		return msg_usage("--save: " CEILING_VARIABLE
				 " must name a file, or be unset");
	if (!strcmp(path, CEILING_FILE)) {
		/* A bare image may have neither. */
		mkdir("/var", 0755);
		mkdir("/var/lib", 0755);
		mkdir(CEILING_FOLDER, 0755);
		if (access(CEILING_FOLDER, W_OK))
			return msg_error(
				"cannot write to " CEILING_FOLDER
				"; run this as root, or name another file in " CEILING_VARIABLE);
	}
	return outfile_open(out, path, 0);
}

int bench_ceiling(struct bench *bench, uint64_t time_ns)
{
	struct ceiling_run run = { .bench = bench, .time_ns = time_ns };
	struct ceiling ceiling = {};
	struct outfile out;
	int status;

	status = bench_open_output(bench) ?: open_file(&out);
	if (status)
		return status;
	status = prepare_workers(&run)			?:
			 ddr_meter_open(&run.ddr, true) ?:
							  measure(&run, &ceiling);
	free_workers(&run);
	if (status) {
		outfile_close(&out, -ECANCELED);
		return status;
	}
	ceiling_write(out.file, &ceiling, &run.ddr.info);
	status = outfile_close(&out, 0);
	if (status)
		return status;
	if (ceiling.ddr_mb_s)
		msg_note("saved in %s: %u MB/s for the CPUs, and %u MB/s for the DDR at %u bytes a count",
			 ceiling_path(), ceiling.cpu_mb_s, ceiling.ddr_mb_s,
			 ceiling.ddr_bytes);
	else
		msg_note("saved in %s: %u MB/s for the CPUs, and nothing for the DDR's counters",
			 ceiling_path(), ceiling.cpu_mb_s);
	return 0;
}
