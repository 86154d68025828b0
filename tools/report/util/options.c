// SPDX-License-Identifier: GPL-2.0
/* The options that peemu report and peemu diff share. */
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "common/util/options.h"
#include "report/util/alloc.h"
#include "report/util/options.h"

/* The kernel cuts a program's name to this length. */
#define COMM_LENGTH 15

int options_take(struct report_options *options, int option, const char *text)
{
	struct stat st;

	switch (option) {
	case 'o':
		options->output = text;
		return 0;
	case OPTION_FORMAT:
		options->format = text;
		return 0;
	case OPTION_COLUMNS:
		options->columns = text;
		return 0;
	case OPTION_FROM:
		options->from = text;
		return 0;
	case OPTION_TO:
		options->to = text;
		return 0;
	case OPTION_TOP:
		return option_count("--top", text, &options->top);
	case 'a':
		options->whole_board = true;
		return 0;
	case OPTION_PROFILE:
		if (!strcasecmp(text, "calls"))
			options->profile = PROFILE_CALLS;
		else if (!strcasecmp(text, "samples"))
			options->profile = PROFILE_SAMPLES;
		else
			return option_refuse("--profile", text,
					     "expected calls or samples");
		return 0;
	case OPTION_FILTER:
		array_add(options->filters, options->nr_filters, text);
		return 0;
	case OPTION_SYSROOT:
		if (stat(text, &st))
			return option_refuse("--sysroot", text,
					     strerror(errno));
		array_add(options->sysroots, options->nr_sysroots, text);
		return 0;
	}
	return EXIT_USAGE;
}

bool options_want_process(const struct report_options *options, uint32_t pid,
			  const char *name)
{
	const char *want = options->process;
	uint64_t number;

	if (!want || !strcasecmp(want, name))
		return true;
	if (!peemu_parse_count(want, &number))
		return pid && number == pid;
	/* Take a program's path too, as the user gave it to peemu record. */
	return !strncasecmp(basename(want), name, COMM_LENGTH);
}

void options_free(struct report_options *options)
{
	free(options->filters);
	free(options->sysroots);
}
