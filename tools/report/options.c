// SPDX-License-Identifier: GPL-2.0
/* The options that peemu report and peemu diff share. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common/message.h"
#include "common/parse.h"
#include "report/alloc.h"
#include "report/options.h"

static void append(const char ***list, size_t *nr, const char *text)
{
	*list = grow(*list, *nr, sizeof(text));
	(*list)[(*nr)++] = text;
}

int options_count(const char *option, const char *text, uint64_t *count)
{
	const char *why = parse_count(text, count);

	if (why || !*count)
		return msg_usage("%s '%s': %s", option, text,
				 why ?: "it must be at least 1");
	return 0;
}

int options_take(struct report_options *options, int option, const char *text)
{
	struct stat st;

	switch (option) {
	case OPTION_FROM:
		options->from = text;
		return 0;
	case OPTION_TO:
		options->to = text;
		return 0;
	case OPTION_TOP:
		return options_count("--top", text, &options->top);
	case OPTION_FILTER:
		append(&options->filters, &options->nr_filters, text);
		return 0;
	case OPTION_SYSROOT:
		if (stat(text, &st))
			return msg_usage("--sysroot '%s': %s", text,
					 strerror(errno));
		append(&options->sysroots, &options->nr_sysroots, text);
		return 0;
	}
	return EXIT_USAGE;
}

void options_free(struct report_options *options)
{
	free(options->filters);
	free(options->sysroots);
}
