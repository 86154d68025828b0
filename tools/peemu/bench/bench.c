// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/choices.h"
#include "common/util/memory.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "peemu/bench/bench.h"
#include "peemu/source/cores.h"
#include "peemu/source/loan.h"

#define COUNTER_WIDTH 10

static const char usage[] =
	"Usage: peemu bench memory|offload [OPTION]...\n"
	"Run a known workload, with counters.\n\n"
	"  memory   read, write and copy, from 1 KiB to past the last cache\n"
	"  offload  hand a buffer to another processor, and wait for it\n\n"
	"'peemu bench WORKLOAD --help' shows a workload's options.\n"
	"\nExamples:\n"
	"  peemu bench memory\n"
	"  peemu bench offload --sizes 4K,1M\n";

static int sizes_option(struct bench *bench, const char *arg)
{
	const char *at = arg, *error;
	uint64_t size = 0;
	char word[32];
	size_t len;

	for (bench->nr_sizes = 0; *(at += strspn(at, ",; \t\r\n")); at += len) {
		len = strcspn(at, ",;");
		snprintf(word, sizeof(word), "%.*s", (int)len, at);
		error = len < sizeof(word) ? peemu_parse_size(word, &size) :
					     "too long";
		if (!error && size > BENCH_MAX_SIZE)
			error = "the most is 1G";
		if (error)
			return msg_usage("--sizes '%s': %s; put commas between sizes",
					 word, error);
		if (bench->nr_sizes == BENCH_MAX_SIZES)
			return msg_usage("--sizes: the most is %d of them",
					 BENCH_MAX_SIZES);
		bench->size[bench->nr_sizes++] = size;
	}
	return bench->nr_sizes ? 0 : msg_usage("--sizes: the list is empty");
}

int bench_cpu_option(int *cpu, const char *name, const char *arg)
{
	uint64_t number;

	if (peemu_parse_count(arg, &number) || number >= CPU_SETSIZE)
		return option_refuse(name, arg, "give the number of one CPU");
	*cpu = number;
	return 0;
}

int bench_option(struct bench *bench, int option, const char *arg)
{
	switch (option) {
	case 'e':
		bench->events = arg;
		return 0;
	case 'o':
		bench->path = arg;
		return 0;
	case 'C':
		return bench_cpu_option(&bench->cpu, "-C", arg);
	case BENCH_OPT_FORMAT:
		return table_format_option(arg, &bench->table.ops);
	case BENCH_OPT_COLUMNS:
		bench->table.wanted = arg;
		return 0;
	default:
		return sizes_option(bench, arg);
	}
}

int bench_choose_cpu(int *cpu, int avoid)
{
	cpu_set_t allowed;
	int i;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return msg_error("cannot list the CPUs: %s", strerror(errno));
	for (i = 0; *cpu < 0 && i < CPU_SETSIZE; i++)
		if (i != avoid && CPU_ISSET(i, &allowed))
			*cpu = i;
	if (*cpu < 0)
		*cpu = avoid;
	return 0;
}

int bench_run_on(pid_t pid, int cpu)
{
	if (pin_to_cpu(pid, cpu))
		return msg_error("cannot run on CPU %d: it is absent, offline or outside this cpuset",
				 cpu);
	return 0;
}

static int try_events(struct bench *bench, const char *events, bool kernel)
{
	unsigned int needed;
	bool cycles;

	if (peemu_plan_make(&bench->plan, events))
		return -1;
	bench->plan.kernel = kernel;
	bench->counters = peemu_counters_open_plan(&bench->plan, true);
	if (bench->counters)
		return 0;
	if (errno != EBUSY || bench->loan >= 0)
		return -1;
	needed = peemu_plan_needs(&bench->plan, &cycles);
	bench->loan = lend_counters(needed, cycles);
	if (bench->loan < 0)
		return -1;
	msg_note("borrowing the module's counters, which read n/a meanwhile");
	bench->counters = peemu_counters_open_plan(&bench->plan, true);
	return bench->counters ? 0 : -1;
}

int bench_open_counters(struct bench *bench, bool kernel)
{
	static const char misses[] = PEEMU_DEFAULT_EVENTS
		",l1d_cache_refill,l2d_cache_refill";
	bool with_kernel;
	unsigned int i;

	if (bench->events && !strcasecmp(bench->events, "none"))
		return 0;
	if (bench->events && try_events(bench, bench->events, kernel))
		return msg_error("-e: %s", peemu_error());
	if (!bench->events && try_events(bench, misses, kernel) &&
	    try_events(bench, PEEMU_DEFAULT_EVENTS, kernel)) {
		msg_note("no counters: %s", peemu_error());
		bench->plan.nr = 0;
		return 0;
	}

	for (i = 0; i < bench->plan.nr; i++)
		if (bench->plan.absent & BIT(i))
			msg_note("%s reads n/a: this core does not implement the event",
				 bench->plan.name[i]);
	with_kernel = peemu_counters_flags(bench->counters) &
		      PEEMU_COUNTS_KERNEL;
	if (kernel || with_kernel)
		msg_note("counts %s the kernel's work for this process",
			 with_kernel ? "include" : "leave out");
	return 0;
}

/*
 * Reads by system call. After a sleep, a direct read would cost more than the
 * overhead that is subtracted.
 */
static void add_counts(struct bench *bench, struct bench_cost *cost, int sign)
{
	uint64_t values[PEEMU_MAX_COUNTERS] = { 0 };
	unsigned int i;

	if (bench->counters && !peemu_counters_ask(bench->counters, values))
		cost->uncounted = true;
	for (i = 0; i < bench->plan.nr; i++)
		cost->count[i] += sign * values[i];
}

void bench_start(struct bench *bench, struct bench_cost *cost)
{
	add_counts(bench, cost, -1);
	cost->ns -= monotonic_ns();
}

void bench_stop(struct bench *bench, struct bench_cost *cost)
{
	cost->ns += monotonic_ns();
	add_counts(bench, cost, 1);
}

uint64_t bench_size_allowed(uint64_t other)
{
	uint64_t half = memory_available() / 2;

	return half > other ? (half - other) / 2 : 0;
}

int bench_largest_size(const struct bench *bench, uint64_t allowed,
		       size_t *largest)
{
	unsigned int i;

	*largest = 0;
	for (i = 0; i < bench->nr_sizes; i++)
		if (bench->size[i] > *largest)
			*largest = bench->size[i];
	if (*largest <= allowed)
		return 0;
	/* Advise a margin, since the free memory will differ at the next try. */
	return msg_error("two such buffers would take over half of the free memory; keep --sizes under %uK",
			 (unsigned int)((allowed - allowed / 16) >> 10));
}

/* Others may have taken the memory that was free when the size was chosen. */
static bool fill(char *buffer, size_t size)
{
	for (size_t at = 0; at < size; at += MEMORY_STEP) {
		if (at && memory_is_short())
			return false;
		memset(buffer + at, 1, MIN(size - at, MEMORY_STEP));
	}
	return true;
}

void *bench_buffer(size_t size, bool shared)
{
	void *buffer = mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
			    MAP_ANONYMOUS | (shared ? MAP_SHARED : MAP_PRIVATE),
			    -1, 0);

	/* Untouched pages would all be the one page of zeros. */
	if (buffer != MAP_FAILED && !fill(buffer, size)) {
		bench_free(buffer, size);
		buffer = MAP_FAILED;
	}
	if (buffer == MAP_FAILED) {
		msg_error("no memory for a buffer of %zu bytes; give smaller --sizes",
			  size);
		return NULL;
	}
	return buffer;
}

void bench_free(void *buffer, size_t size)
{
	if (buffer)
		munmap(buffer, size + 1);
}

void bench_column(struct bench *bench, const char *name, const char *suffix,
		  unsigned int width)
{
	unsigned int i = bench->table.nr_columns++;

	stpcpy(stpncpy(bench->heading[i], name, PEEMU_EVENT_NAME_LEN), suffix);
	bench->column[i] = (struct column){ bench->heading[i], !width, width };
}

void bench_counter_columns(struct bench *bench, const char *suffix)
{
	unsigned int i;

	for (i = 0; i < bench->plan.nr; i++)
		bench_column(bench, bench->plan.name[i], suffix, COUNTER_WIDTH);
}

void bench_cell(struct bench *bench, struct cell cell)
{
	bench->cell[bench->nr_cells++] = cell;
}

void bench_counter_cells(struct bench *bench, const struct bench_cost *cost,
			 double divisor)
{
	unsigned int i;

	for (i = 0; i < bench->plan.nr; i++)
		if (cost->uncounted || bench->plan.absent & BIT(i))
			bench_cell(bench, cell_absent());
		else
			bench_cell(bench,
				   cell_double(cost->count[i] / divisor, 2));
}

int bench_open_output(struct bench *bench)
{
	const char *ending = bench->path ? strrchr(bench->path, '.') : NULL;
	int status = outfile_open(&bench->out, bench->path, 0);

	if (!bench->table.ops && ending)
		bench->table.ops = table_format(ending + 1);
	if (!bench->table.ops)
		bench->table.ops = &table_text;
	bench->table.out = bench->out.file;
	return status;
}

int bench_row(struct bench *bench)
{
	if (!bench->table.columns) {
		bench->table.columns = bench->column;
		table_begin(&bench->table);
	}
	bench->nr_cells = 0;
	table_row(&bench->table, bench->cell);
	return table_flush(&bench->table) ? EXIT_FAILURE :
					    outfile_publish(&bench->out);
}

static int finish(struct bench *bench, int status)
{
	if (bench->table.error == TABLE_USAGE) {
		bench->table.error = 0;
		status = EXIT_USAGE;
	} else if (bench->table.columns) {
		table_end(&bench->table);
		if (bench->table.ops == &table_json)
			putc('\n', bench->out.file);
	}
	if (bench->out.file && bench->out.file != stdout) {
		int error = bench->table.error ?: status ? -ECANCELED : 0;

		if (outfile_close(&bench->out, error) && !status)
			status = EXIT_FAILURE;
	}
	peemu_counters_close(bench->counters);
	if (bench->loan >= 0)
		close(bench->loan);
	return status;
}

int cmd_bench(int argc, char **argv)
{
	static const char *const workloads[] = { "memory", "offload", NULL };
	struct bench bench = {
		.cpu = -1,
		.loan = -1,
		.table.live = true,
	};

	if (argc < 2)
		return msg_usage("name a workload: memory or offload");
	if (!strcasecmp(argv[1], "memory"))
		return finish(&bench, bench_memory(&bench, argc - 1, argv + 1));
	if (!strcasecmp(argv[1], "offload"))
		return finish(&bench,
			      bench_offload(&bench, argc - 1, argv + 1));
	if (strcmp(argv[1], "--help") && strcmp(argv[1], "-h"))
		return msg_usage("unknown workload '%s': expected memory or offload%s",
				 argv[1],
				 did_you_mean_one_of(argv[1], workloads));
	fputs(usage, stdout);
	return 0;
}
