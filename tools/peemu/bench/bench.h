/* SPDX-License-Identifier: GPL-2.0 */
/*
 * peemu bench runs a known workload with counters. bench.c has the options,
 * counters and table that both workloads use. memory.c is the memory workload,
 * and ceiling.c the same on all CPUs. They use the loops of stream.c, and ddr.c for
 * the DDR's counts. offload.c times calls to a peer (peer.h), which is process.c or
 * rpmsg.c. A function that fails prints the reason.
 */
#ifndef PEEMU_BENCH_H
#define PEEMU_BENCH_H

#include "common/util/options.h"
#include "common/output/outfile.h"
#include "common/table/table.h"
#include "lib/shared.h"

#define BENCH_MAX_SIZES 64
#define BENCH_MAX_SIZE (1UL << 30)
#define BENCH_MAX_COLUMNS 40
#define BENCH_COLUMN_LEN 64

enum {
	BENCH_OPT_FORMAT = 0x100,
	BENCH_OPT_COLUMNS,
	BENCH_OPT_SIZES,
	BENCH_OPT_OWN, /* the first that a workload may use */
};

#define BENCH_LETTERS ":e:C:o:h"

/* clang-format off */
#define BENCH_OPTIONS							\
	{ "event", required_argument, NULL, 'e' },			\
	{ "events", required_argument, NULL, 'e' },			\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "output", required_argument, NULL, 'o' },			\
	{ "format", required_argument, NULL, BENCH_OPT_FORMAT },	\
	{ "columns", required_argument, NULL, BENCH_OPT_COLUMNS },	\
	{ "sizes", required_argument, NULL, BENCH_OPT_SIZES },		\
	{ "help", no_argument, NULL, 'h' }

#define BENCH_USAGE							       \
	"      --sizes LIST     such as 32K,1M\n"			       \
	"  -e, --event LIST     events to count, or none (cycles, instructions, misses)\n" \
	"  -C, --cpu CPU        where to run (the first that is allowed)\n"    \
	"  -o, --output FILE    write to FILE, not to standard output\n"	       \
	"      --format FORMAT  table, csv or json (by FILE's ending, else table)\n" \
	"      --columns LIST   only these columns; +NAME adds one; or all\n"
/* clang-format on */

struct bench {
	const char *events;
	int cpu; /* -1 until one is chosen */
	size_t size[BENCH_MAX_SIZES];
	unsigned int nr_sizes;

	struct peemu_plan plan;
	struct peemu_counters *counters; /* NULL if there are none */
	int loan;

	const char *path;
	struct outfile out;
	struct table table;
	struct column column[BENCH_MAX_COLUMNS];
	char heading[BENCH_MAX_COLUMNS][BENCH_COLUMN_LEN];
	struct cell cell[BENCH_MAX_COLUMNS];
	unsigned int nr_cells;
};

/* What some work took. */
struct bench_cost {
	uint64_t ns;
	uint64_t count[PEEMU_MAX_COUNTERS];
	bool uncounted;
};

int cmd_bench(int argc, char **argv);
int bench_memory(struct bench *bench, int argc, char **argv);
int bench_ceiling(struct bench *bench, uint64_t time_ns);
int bench_offload(struct bench *bench, int argc, char **argv);

/* These return 0, or an exit status. */
int bench_option(struct bench *bench, int option, const char *arg);
int bench_cpu_option(int *cpu, const char *name, const char *arg);
/* Takes the first allowed CPU other than @avoid if *@cpu is -1. */
int bench_choose_cpu(int *cpu, int avoid);
int bench_run_on(pid_t pid, int cpu);
int bench_open_output(struct bench *bench);
/* With @kernel, the counts include the kernel's work if that is permitted. */
int bench_open_counters(struct bench *bench, bool kernel);

/* These add the time and the counts between the two calls to @cost. */
void bench_start(struct bench *bench, struct bench_cost *cost);
void bench_stop(struct bench *bench, struct bench_cost *cost);

/* How large each of two buffers may be, beside @other bytes, on this board. */
uint64_t bench_size_allowed(uint64_t other);
/* Refuses a size over @allowed. Returns 0 or EXIT_FAILURE. */
int bench_largest_size(const struct bench *bench, uint64_t allowed,
		       size_t *largest);
/* Maps a buffer and touches all its pages. A @size of 0 is valid. */
void *bench_buffer(size_t size, bool shared);
void bench_free(void *buffer, size_t size);

/* Adds a column. A @width of 0 makes it a column of text. */
void bench_column(struct bench *bench, const char *name, const char *suffix,
		  unsigned int width);
void bench_counter_columns(struct bench *bench, const char *suffix);
void bench_cell(struct bench *bench, struct cell cell);
void bench_counter_cells(struct bench *bench, const struct bench_cost *cost,
			 double divisor);
/* Writes the cells as a row, at once. Returns 0 or EXIT_FAILURE. */
int bench_row(struct bench *bench);

#endif /* PEEMU_BENCH_H */
