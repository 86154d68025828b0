// SPDX-License-Identifier: GPL-2.0
/* Streams through buffers of each size. */
#include <string.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "peemu/bench/ddr.h"
#include "peemu/source/ceiling.h"

#define FIRST_SIZE 1024
#define DEFAULT_TIME_NS (20 * NSEC_PER_MSEC)
#define SAVE_TIME_NS (100 * NSEC_PER_MSEC)
#define MAX_TIME_NS (60 * NSEC_PER_SEC)

enum {
	OPT_TIME = BENCH_OPT_OWN,
	OPT_SAVE,
};

struct memory_run {
	struct bench *bench;
	uint64_t time_ns; /* 0 until it is chosen */
	bool save;
	size_t cache;
	size_t largest;
	void *from, *to;
	struct ddr_meter ddr;
};

struct memory_trial {
	uint64_t passes;
	struct bench_cost cost;
	struct ddr_counts ddr;
};

static const char usage[] =
	"Usage: peemu bench memory [OPTION]...\n"
	"Read, write and copy buffers from 1 KiB to past the last cache.\n\n" BENCH_USAGE
	"      --time TIME      the length of each of three trials (20ms)\n"
	"      --save           measure all CPUs at once, and keep that as the ceiling\n"
	"\nExamples:\n"
	"  peemu bench memory --sizes 16K,64M\n"
	"  peemu bench memory --save\n"
	"  peemu bench memory -e l2_miss -o memory.csv\n";

static const struct option long_options[] = {
	BENCH_OPTIONS,
	{ "time", required_argument, NULL, OPT_TIME },
	{ "save", no_argument, NULL, OPT_SAVE },
	{},
};

/* Finds how many passes fill a trial's time. That also warms the caches. */
static uint64_t count_passes(const struct memory_run *run,
			     enum access_kind kind, size_t size)
{
	uint64_t passes, start, took;

	for (passes = 1;; passes *= 2) {
		start = monotonic_ns();
		stream_run(kind, run->from, run->to, size, passes);
		took = monotonic_ns() - start;
		if (took > run->time_ns / 8)
			return (double)passes * run->time_ns / took + 1;
	}
}

/* Whatever else the board does can only slow a trial, so the fastest counts. */
static int best_trial(struct memory_run *run, enum access_kind kind,
		      size_t size, struct memory_trial *best)
{
	uint64_t passes = count_passes(run, kind, size);
	struct memory_trial trial;
	unsigned int i;

	for (i = 0; i < STREAM_TRIALS; i++) {
		trial = (struct memory_trial){ .passes = passes };
		if (ddr_meter_start(&run->ddr))
			return EXIT_FAILURE;
		bench_start(run->bench, &trial.cost);
		stream_run(kind, run->from, run->to, size, passes);
		bench_stop(run->bench, &trial.cost);
		if (ddr_meter_stop(&run->ddr, &trial.ddr))
			return EXIT_FAILURE;
		if (!i || trial.cost.ns < best->cost.ns)
			*best = trial;
	}
	return 0;
}

static int measure(struct memory_run *run, enum access_kind kind, size_t size)
{
	struct bench *bench = run->bench;
	struct memory_trial best = {};
	double bytes;

	if (best_trial(run, kind, size, &best))
		return EXIT_FAILURE;
	bytes = (double)size * best.passes;
	bench_cell(bench, cell_text(access_names[kind]));
	bench_cell(bench, cell_u64(size));
	bench_cell(bench, cell_double(bytes * 1000 / best.cost.ns, 1));
	bench_counter_cells(bench, &best.cost, bytes / 1024);
	ddr_cells(&run->ddr, bench, &best.ddr, kind, bytes,
		  size / PAST_CACHE >= run->cache);
	return bench_row(bench);
}

static int choose_sizes(struct memory_run *run)
{
	uint64_t most = bench_size_allowed(0), size = FIRST_SIZE;
	struct bench *bench = run->bench;
	char text[NUMBER_LEN];
	unsigned int i;

	run->cache = stream_last_cache(bench->cpu);
	if (!bench->nr_sizes) {
		do {
			bench->size[bench->nr_sizes++] = size;
			size *= 2;
		} while (size / 2 < (uint64_t)PAST_CACHE * run->cache &&
			 size <= most && size <= BENCH_MAX_SIZE);
		if (size / 2 < (uint64_t)PAST_CACHE * run->cache)
			msg_note("stopping at %s for want of memory, which may not be past the last cache",
				 human_bytes(text, size / 2));
	}
	for (i = 0; i < bench->nr_sizes; i++)
		if (!bench->size[i] || bench->size[i] % STREAM_LINE)
			return msg_usage("--sizes: %zu is no multiple of %d bytes above 0",
					 bench->size[i], STREAM_LINE);
	return bench_largest_size(bench, most, &run->largest);
}

static int measure_all(struct memory_run *run)
{
	struct bench *bench = run->bench;
	unsigned int i, kind;

	bench_column(bench, "operation", "", 0);
	bench_column(bench, "size_bytes", "", 10);
	bench_column(bench, "mb_s", "", 9);
	bench_counter_columns(bench, "_per_kib");
	ddr_columns(&run->ddr, bench);
	for (kind = 0; kind < NR_ACCESS_KINDS; kind++)
		for (i = 0; i < bench->nr_sizes; i++)
			if (measure(run, kind, bench->size[i]))
				return EXIT_FAILURE;
	ddr_conclude(&run->ddr);
	return 0;
}

static int take_option(void *context, int option, const char *arg)
{
	struct memory_run *run = context;
	const char *error;

	if (option == OPT_SAVE) {
		run->save = true;
		return 0;
	}
	if (option != OPT_TIME)
		return bench_option(run->bench, option, arg);
	error = peemu_parse_time(arg, NSEC_PER_MSEC, &run->time_ns);
	if (!error &&
	    (run->time_ns < NSEC_PER_MSEC || run->time_ns > MAX_TIME_NS))
		error = "give 1ms to 60s";
	return option_refuse("--time", arg, error);
}

static const struct options options = { usage, BENCH_LETTERS, long_options,
					take_option };

int bench_memory(struct bench *bench, int argc, char **argv)
{
	struct memory_run run = { .bench = bench };
	int status;

	if (options_parse(&options, &run, argc, argv) ||
	    options_no_operand(argc, argv, NULL))
		return EXIT_USAGE;
	if (run.save && (bench->nr_sizes || bench->events || bench->cpu >= 0))
		return msg_usage(
			"--save chooses its own sizes, events and CPUs");
	if (run.save && bench->path)
		return msg_usage("--save takes no -o; " CEILING_VARIABLE
				 " names the ceiling's file");
	if (run.save)
		return bench_ceiling(bench, run.time_ns ?: SAVE_TIME_NS);
	run.time_ns = run.time_ns ?: DEFAULT_TIME_NS;
	if (bench_choose_cpu(&bench->cpu, -1))
		return EXIT_FAILURE;
	status = choose_sizes(&run) ?: bench_open_output(bench);
	if (status)
		return status;
	if (bench_run_on(0, bench->cpu) || bench_open_counters(bench, false) ||
	    ddr_meter_open(&run.ddr, false))
		return EXIT_FAILURE;

	run.from = bench_buffer(run.largest, false);
	run.to = run.from ? bench_buffer(run.largest, false) : NULL;
	status = run.to ? measure_all(&run) : EXIT_FAILURE;
	bench_free(run.from, run.largest);
	bench_free(run.to, run.largest);
	return status;
}
