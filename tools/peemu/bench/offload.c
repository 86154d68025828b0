// SPDX-License-Identifier: GPL-2.0
/* The round trip of handing a buffer to another processor. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "lib/shared.h"
#include "peemu/bench/peer.h"

#define DEFAULT_ITERATIONS 1000
#define MAX_ITERATIONS 10000000
/* Without -n, a row stops after this long, once it has enough for a median. */
#define ROW_NS (5 * NSEC_PER_SEC)
#define LEAST_ITERATIONS 3
#define LEAST_FOR_P99 100
/* Under so many steps of the clock, one call's time is an estimate. */
#define FINE_STEPS 10

#define LATENCY_DEVICE "/dev/cpu_dma_latency"
#define MAX_LATENCY_US 1000000

enum {
	OPT_CHECK = BENCH_OPT_OWN,
	OPT_SHARED,
	OPT_POLL,
	OPT_LATENCY,
	OPT_PEER_CPU,
	OPT_RPMSG,
	OPT_MESSAGE,
};

struct offload_run {
	struct bench *bench;
	char **argv;
	struct peer peer;
	uint64_t iterations; /* 0 for the default */
	int32_t latency_us; /* or -1 */
	int latency_fd;
	char governor[32];
	uint32_t step_ns;
	uint64_t *took;
	struct bench_cost
		overhead; /* the cost of DEFAULT_ITERATIONS readings alone */
};

static const char usage[] =
	"Usage: peemu bench offload [OPTION]...\n"
	"Time calls that hand a buffer to another processor: none, in, and out.\n\n" BENCH_USAGE
	"  -n, --iterations N   calls of each kind and size (1000, or 5 s of them)\n"
	"      --check          fill the buffers with a pattern, and check it\n"
	"      --shared         share the buffer rather than copy it\n"
	"      --poll           spin rather than sleep\n"
	"      --latency [TIME] hold off idle states slower to leave than TIME (0us)\n"
	"      --peer-cpu CPU   where the peer process runs (the next that is allowed)\n"
	"      --rpmsg DEVICE   call an echo service behind this endpoint instead\n"
	"      --message SIZE   the most that one rpmsg message holds (496)\n"
	"\nExamples:\n"
	"  peemu bench offload --sizes 4K,1M\n"
	"  peemu bench offload --sizes 0,1M --shared --poll\n";

static const struct option long_options[] = {
	BENCH_OPTIONS,
	{ "iterations", required_argument, NULL, 'n' },
	{ "check", no_argument, NULL, OPT_CHECK },
	{ "shared", no_argument, NULL, OPT_SHARED },
	{ "poll", no_argument, NULL, OPT_POLL },
	{ "latency", optional_argument, NULL, OPT_LATENCY },
	{ "peer-cpu", required_argument, NULL, OPT_PEER_CPU },
	{ "rpmsg", required_argument, NULL, OPT_RPMSG },
	{ "message", required_argument, NULL, OPT_MESSAGE },
	{},
};

/* getopt would take the TIME only after an equals sign. */
static int latency_option(struct offload_run *run, const char *arg)
{
	const char *error, *next = run->argv[optind];
	uint64_t ns = 0;

	if (!arg && next && isdigit((unsigned char)*next))
		arg = run->argv[optind++];
	error = arg ? peemu_parse_time(arg, NSEC_PER_USEC, &ns) : NULL;
	if (!error && ns > MAX_LATENCY_US * NSEC_PER_USEC)
		error = "the most is 1s";
	run->latency_us = ns / NSEC_PER_USEC;
	return option_refuse("--latency", arg, error);
}

static int take_option(void *context, int option, const char *arg)
{
	struct offload_run *run = context;
	struct peer *peer = &run->peer;
	uint64_t size = 0;

	switch (option) {
	case 'n':
		if (peemu_parse_count(arg, &run->iterations) ||
		    !run->iterations || run->iterations > MAX_ITERATIONS)
			return option_refuse("-n", arg, "give 1 to 10M");
		return 0;
	case OPT_MESSAGE:
		if (peemu_parse_size(arg, &size) || !size ||
		    size > RPMSG_MAX_PAYLOAD)
			return option_refuse("--message", arg, "give 1 to 64K");
		peer->message = size;
		return 0;
	case OPT_CHECK:
		peer->check = true;
		return 0;
	case OPT_SHARED:
		peer->shared = true;
		return 0;
	case OPT_POLL:
		peer->poll = true;
		return 0;
	case OPT_RPMSG:
		peer->device = arg;
		return 0;
	case OPT_LATENCY:
		return latency_option(run, arg);
	case OPT_PEER_CPU:
		return bench_cpu_option(&peer->cpu, "--peer-cpu", arg);
	default:
		return bench_option(run->bench, option, arg);
	}
}

static const struct options options = { usage,
					"+" BENCH_LETTERS "n:", long_options,
					take_option };

static int parse_arguments(struct offload_run *run, int argc, char **argv)
{
	struct peer *peer = &run->peer;

	if (options_parse(&options, run, argc, argv))
		return EXIT_USAGE;
	if (peer->device && (peer->shared || peer->cpu >= 0))
		return msg_usage(
			"--shared and --peer-cpu are for a peer process; an rpmsg endpoint always copies");
	if (!peer->device && peer->message)
		return msg_usage("--message needs --rpmsg");
	peer->message = peer->message ?: RPMSG_PAYLOAD;
	return options_no_operand(argc, argv, NULL);
}

static int choose_sizes(struct offload_run *run)
{
	static const size_t sizes[] = { 0,	 32 << 10, 64 << 10, 128 << 10,
					1 << 20, 4 << 20,  8 << 20,  16 << 20 };
	/* Each call's time is kept, and qsort() may copy them all. */
	uint64_t most =
		bench_size_allowed(2 * run->iterations * sizeof(*run->took));
	struct bench *bench = run->bench;
	char text[NUMBER_LEN];
	unsigned int i;

	if (!most)
		return msg_error(
			"the times of so many calls would take over half of the free memory; give a smaller -n");
	if (!bench->nr_sizes) {
		for (i = 0; i < ARRAY_SIZE(sizes) && sizes[i] <= most; i++)
			bench->size[bench->nr_sizes++] = sizes[i];
		if (i < ARRAY_SIZE(sizes))
			msg_note("leaving out sizes over %s for want of memory",
				 human_bytes(text, most));
	}
	return bench_largest_size(bench, most, &run->peer.largest);
}

static int choose_cpus(struct offload_run *run)
{
	struct peer *peer = &run->peer;
	struct bench *bench = run->bench;

	if (bench_choose_cpu(&bench->cpu, peer->cpu) ||
	    (!peer->device && bench_choose_cpu(&peer->cpu, bench->cpu)))
		return EXIT_FAILURE;
	if (peer->cpu == bench->cpu && peer->poll)
		return msg_error(
			"--poll needs a second CPU for the peer, or --rpmsg");
	return bench_run_on(0, bench->cpu);
}

/* The kernel holds to the limit for as long as the file is open. */
static int hold_latency(struct offload_run *run)
{
	if (run->latency_us < 0)
		return 0;
	run->latency_fd = open(LATENCY_DEVICE, O_WRONLY | O_CLOEXEC);
	if (run->latency_fd >= 0 && write(run->latency_fd, &run->latency_us,
					  sizeof(run->latency_us)) > 0)
		return 0;
	return msg_error("--latency: %s: %s; %s", LATENCY_DEVICE,
			 strerror(errno),
			 errno == ENOENT ?
				 "this kernel has no deep idle, so leave it out" :
				 "run as root");
}

static void describe(struct offload_run *run)
{
	const struct peer *peer = &run->peer;
	char path[80], place[40] = "", idle[40] = "not held off";
	int cpu = run->bench->cpu;

	snprintf(path, sizeof(path),
		 "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
	if (!peemu_read_text(path, run->governor, sizeof(run->governor)))
		snprintf(run->governor, sizeof(run->governor), "none");
	if (!peer->device)
		snprintf(place, sizeof(place), " on %sCPU %d",
			 peer->cpu == cpu ? "the same " : "", peer->cpu);
	if (run->latency_us >= 0)
		snprintf(idle, sizeof(idle), "held to %d us", run->latency_us);
	msg_note("from CPU %d to %s%s, %s, %s%s; governor %s; deep idle %s",
		 cpu, peer->device ? peer->label : "a process", place,
		 peer->shared ? "shared" : "copied",
		 peer->poll ? "polling" : "sleeping",
		 peer->check ? ", checked" : "", run->governor, idle);
	if (peer->device)
		msg_note("an echo carries each buffer both ways, in messages of %zu bytes",
			 peer->message);
}

static void add_columns(struct bench *bench)
{
	bench_column(bench, "call", "", 0);
	bench->column[0].width = strlen("output");
	bench_column(bench, "size_bytes", "", 10);
	bench_column(bench, "iterations", "", 10);
	bench_column(bench, "mean_us", "", 11);
	bench_column(bench, "p50_us", "", 11);
	bench_column(bench, "p99_us", "", 11);
	bench_counter_columns(bench, "");

	/* A saved file lacks the note on stderr, so these become columns. */
	if (bench->table.ops == &table_text)
		return;
	bench_column(bench, "peer", "", 0);
	bench_column(bench, "buffer", "", 0);
	bench_column(bench, "wait", "", 0);
	bench_column(bench, "governor", "", 0);
	bench_column(bench, "latency_us", "", 1);
}

static int call_once(struct offload_run *run, enum call_kind kind, size_t size,
		     uint32_t seed, struct bench_cost *cost)
{
	struct peer *peer = &run->peer;
	int err;

	if (peer->check && kind == CALL_INPUT)
		pattern_fill(peer->buffer, 0, size, seed);
	bench_start(run->bench, cost);
	err = peer->call(peer, kind, size, seed);
	bench_stop(run->bench, cost);
	if (err)
		return EXIT_FAILURE;
	if (peer->check && kind == CALL_OUTPUT &&
	    !pattern_holds(peer->buffer, size, seed))
		return msg_error("a buffer of %zu bytes came back garbled; suspect the peer, the memory, or cache coherency",
				 size);
	return 0;
}

static int compare(const void *a, const void *b)
{
	const uint64_t *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* Subtracts the cost of @count readings of the clock or counter from @total. */
static uint64_t less_overhead(uint64_t total, uint64_t count, uint64_t overhead)
{
	overhead = overhead * count / DEFAULT_ITERATIONS;
	return total > overhead ? total - overhead : 0;
}

/* Uses the nearest-rank method. */
static struct cell percentile(const struct offload_run *run, uint64_t count,
			      unsigned int percent)
{
	uint64_t ns = run->took[(count * percent + 99) / 100 - 1];
	struct cell cell = cell_fixed(less_overhead(ns, 1, run->overhead.ns),
				      3);

	cell.estimate = ns < (uint64_t)FINE_STEPS * run->step_ns;
	return cell;
}

static int write_row(struct offload_run *run, enum call_kind kind, size_t size,
		     uint64_t count, struct bench_cost *cost)
{
	static const char *const names[] = { "noop", "input", "output" };
	const struct peer *peer = &run->peer;
	struct bench *bench = run->bench;
	unsigned int i;

	qsort(run->took, count, sizeof(*run->took), compare);
	for (i = 0; i < bench->plan.nr; i++)
		cost->count[i] = less_overhead(cost->count[i], count,
					       run->overhead.count[i]);
	cost->uncounted |= run->overhead.uncounted;

	bench_cell(bench, cell_text(names[kind]));
	bench_cell(bench, cell_u64(size));
	bench_cell(bench, cell_u64(count));
	bench_cell(bench,
		   cell_fixed(less_overhead(cost->ns, count, run->overhead.ns) /
				      count,
			      3));
	bench_cell(bench, percentile(run, count, 50));
	bench_cell(bench, count < LEAST_FOR_P99 ? cell_absent() :
						  percentile(run, count, 99));
	bench_counter_cells(bench, cost, count);
	bench_cell(bench, cell_text(peer->label));
	bench_cell(bench, cell_text(peer->shared ? "shared" : "copied"));
	bench_cell(bench, cell_text(peer->poll ? "polling" : "sleeping"));
	bench_cell(bench, cell_text(run->governor));
	bench_cell(bench, run->latency_us < 0 ? cell_absent() :
						cell_u64(run->latency_us));
	return bench_row(bench);
}

static int measure(struct offload_run *run, enum call_kind kind, size_t size)
{
	uint64_t before, count = 0, end = monotonic_ns() + ROW_NS;
	struct bench_cost untimed = {}, cost = {};

	if (call_once(run, kind, size, ~0U, &untimed))
		return EXIT_FAILURE;
	do {
		before = cost.ns;
		if (call_once(run, kind, size, count, &cost))
			return EXIT_FAILURE;
		run->took[count++] = cost.ns - before;
	} while (run->iterations ? count < run->iterations :
				   count < DEFAULT_ITERATIONS &&
					   (count < LEAST_ITERATIONS ||
					    monotonic_ns() < end));
	return write_row(run, kind, size, count, &cost);
}

/* Keeps the fastest try, or an interruption would be subtracted too. */
static void measure_overhead(struct offload_run *run)
{
	struct bench_cost cost;
	unsigned int tries, i;

	for (tries = 0; tries < 3; tries++) {
		cost = (struct bench_cost){};
		for (i = 0; i < DEFAULT_ITERATIONS; i++) {
			bench_start(run->bench, &cost);
			bench_stop(run->bench, &cost);
		}
		if (!tries || cost.ns < run->overhead.ns)
			run->overhead = cost;
	}
	run->step_ns = peemu_clock_step_ns();
}

static int measure_all(struct offload_run *run)
{
	struct bench *bench = run->bench;
	unsigned int i;

	if (bench_open_counters(bench, true))
		return EXIT_FAILURE;
	describe(run);
	add_columns(bench);
	measure_overhead(run);
	for (i = 0; i < bench->nr_sizes; i++)
		if (!bench->size[i] && measure(run, CALL_NOOP, 0))
			return EXIT_FAILURE;
	for (i = 0; i < 2 * bench->nr_sizes; i++)
		if (bench->size[i % bench->nr_sizes] &&
		    measure(run, i < bench->nr_sizes ? CALL_INPUT : CALL_OUTPUT,
			    bench->size[i % bench->nr_sizes]))
			return EXIT_FAILURE;
	return 0;
}

static int run_with_peer(struct offload_run *run)
{
	struct peer *peer = &run->peer;
	int status;

	run->took = calloc(run->iterations ?: DEFAULT_ITERATIONS,
			   sizeof(*run->took));
	if (!run->took)
		return msg_error("out of memory; give a smaller -n");
	status = peer->device ? rpmsg_peer_open(peer) : process_peer_open(peer);
	if (!status)
		status = hold_latency(run) ?: measure_all(run);
	if (run->latency_fd >= 0)
		close(run->latency_fd);
	peer->close(peer);
	free(run->took);
	return status;
}

int bench_offload(struct bench *bench, int argc, char **argv)
{
	struct offload_run run = {
		.bench = bench,
		.argv = argv,
		.peer.cpu = -1,
		.latency_us = -1,
		.latency_fd = -1,
	};

	if (parse_arguments(&run, argc, argv))
		return EXIT_USAGE;
	if (choose_sizes(&run) || choose_cpus(&run))
		return EXIT_FAILURE;
	return bench_open_output(bench) ?: run_with_peer(&run);
}
