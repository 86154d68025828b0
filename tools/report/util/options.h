/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asked of a report. What was not given is 0 or NULL. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum profile_choice {
	PROFILE_CALLS = 1,
	PROFILE_SAMPLES,
};

struct report_options {
	const struct view *view;
	const char *output, *format;
	const char *from, *to;
	const char *sort;
	const char *columns;
	const char *histogram;
	const char *function;
	const char *weight;
	const char *process;
	const char **filters;
	size_t nr_filters;
	const char **sysroots;
	size_t nr_sysroots;
	uint64_t top;
	uint64_t depth;
	enum profile_choice profile;
	bool whole_board;
	bool reverse;
	bool merge;
	bool threads;
	bool phases;
	bool per_cpu;
	bool rates;
};

/* Values for getopt_long() of the options that every command has. */
enum {
	OPTION_FROM = 256,
	OPTION_TO,
	OPTION_FORMAT,
	OPTION_SYSROOT,
	OPTION_FILTER,
	OPTION_TOP,
	OPTION_COLUMNS,
	OPTION_PROFILE,
	OPTION_OWN,
};

/* Returns 0, or EXIT_USAGE after a message. */
int options_take(struct report_options *options, int option, const char *text);
/* Whether --process lets this process through; all pass without it. */
bool options_want_process(const struct report_options *options, uint32_t pid,
			  const char *name);
void options_free(struct report_options *options);

#endif /* REPORT_OPTIONS_H */
