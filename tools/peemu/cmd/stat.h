/* SPDX-License-Identifier: GPL-2.0 */
/*
 * peemu stat. stat-options.c parses the arguments, stat.c runs the sampler and
 * prints its rows, and stat-summary.c prints the totals for -r and -x.
 */
#ifndef PEEMU_STAT_H
#define PEEMU_STAT_H

#include "peemu/loop/options.h"
#include "peemu/loop/totals.h"

#define MAX_SEPARATOR_LEN 8

enum stat_output {
	STAT_TOTALS, /* and no rows before them */
	STAT_PERIODS,
	STAT_THREADS, /* or processes, for the whole run */
	STAT_THREADS_BY_PERIOD,
};

struct stat_options {
	struct sampler_options sampler;
	char **command;
	enum stat_output output;
	struct totals_options totals;
	const char *path;
	const struct table_ops *format;
	const char *separator; /* of -x, or NULL */
	const char *columns; /* of --columns, or NULL */
	uint64_t count; /* of periods, or 0 */
	bool repeat;
	uint64_t runs; /* with @repeat; 0 runs until a signal */
	bool per_process, per_thread, rates, tasks;
	char targets[160]; /* the text for totals.targets */
};

/* Returns 0, or prints a message and returns an exit status. */
int stat_parse(struct stat_options *options, int argc, char **argv);

/* One line of the totals, over several runs. */
struct stat_mean {
	struct total_line line; /* of the first run, or of one that lacked it */
	bool estimate, scaled;
	double counted_pct; /* the mean */
	double run_ns; /* the mean time that it covers */
	double mean,
		squares; /* the sum of the squared differences from @mean */
};

/* All zero to begin with. */
struct stat_summary {
	uint64_t runs;
	char *scope; /* whose counts they are */
	unsigned int nr;
	struct stat_mean mean[MAX_TOTAL_LINES + 1];
};

/* Adds a run that took @elapsed_ns. Returns 0, or -1 after a message. */
int stat_summary_add(struct stat_summary *summary,
		     const struct stat_options *options,
		     const struct device *device, const struct rows *rows,
		     uint64_t elapsed_ns);
/* These two return 0 or -errno. */
int stat_summary_print(FILE *out, const struct stat_summary *summary,
		       const struct stat_options *options);
/* The totals of a single run, in the fields of "perf stat -x". */
int stat_print_fields(FILE *out, const struct stat_options *options,
		      const struct device *device, const struct rows *rows);

#endif /* PEEMU_STAT_H */
