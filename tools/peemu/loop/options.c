// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "peemu/loop/options.h"
#include "peemu/source/ddr-events.h"

#define MAX_DURATION_NS (3650 * 86400 * NSEC_PER_SEC)

static const char *set_period(struct peemu_config *config, const char *arg)
{
	uint64_t ns;
	const char *error = peemu_parse_time(arg, NSEC_PER_MSEC, &ns);

	if (error)
		return error;
	if (ns < PEEMU_MIN_PERIOD_NS || ns > PEEMU_MAX_PERIOD_NS)
		return "the period must be from 50us to 1h; a bare number is ms";
	config->period_ns = ns;
	return NULL;
}

static const char *set_duration(uint64_t *ns, const char *arg)
{
	const char *error = peemu_parse_time(arg, NSEC_PER_SEC, ns);

	if (!error && (!*ns || *ns > MAX_DURATION_NS))
		return "it must be more than 0, and at most ten years";
	return error;
}

static const char *set_buffer(struct peemu_config *config, const char *arg)
{
	uint64_t bytes;
	const char *error = peemu_parse_size(arg, &bytes);

	if (error)
		return error;
	if (bytes < PEEMU_MIN_BUFFER || bytes > PEEMU_MAX_BUFFER)
		return "the buffer must be from 4K to 64M";
	config->buffer = bytes;
	return NULL;
}

/* As with perf, a second -e adds to the first. The module checks the text. */
static const char *add_to_list(char list[PEEMU_TEXT_LEN], const char *arg)
{
	size_t used = strlen(list), room = PEEMU_TEXT_LEN - used;

	if (!arg[strspn(arg, " \t\r\n")])
		return "the list is empty";
	if ((size_t)snprintf(list + used, room, "%s%s", used ? "," : "", arg) >=
	    room)
		return "the list is longer than 255 characters";
	return NULL;
}

static const char *add_events(struct sampler_options *options, const char *arg)
{
	const char *error = "the list is empty";
	char word[PEEMU_TEXT_LEN + 1];
	size_t len;

	while (*(arg += strspn(arg, EVENT_SEPARATORS))) {
		len = strcspn(arg, EVENT_SEPARATORS);
		if (memchr(arg, '/', len)) {
			error = pmu_words_add(options->pmus, &arg);
			if (error)
				break;
			continue;
		}
		snprintf(word, sizeof(word), "%.*s", (int)len, arg);
		error = add_to_list(is_ddr_word(arg, len) ?
					    options->ddr :
					    options->config.events,
				    word);
		if (error)
			break;
		arg += len;
	}
	return error;
}

int sampler_option(struct sampler_options *options, int option, const char *arg)
{
	struct peemu_config *config = &options->config;

	switch (option) {
	case 'I':
		return option_refuse("-I", arg, set_period(config, arg));
	case 'e':
		return option_refuse("-e", arg, add_events(options, arg));
	case 'C':
		options->whole_board = true;
		/* As with perf, -C narrows -a. */
		if (!strcmp(config->cpus, "all"))
			config->cpus[0] = '\0';
		return option_refuse("-C", arg, add_to_list(config->cpus, arg));
	case 'a':
		options->whole_board = true;
		if (!config->cpus[0])
			add_to_list(config->cpus, "all");
		return 0;
	case 'p':
		return targets_add(&options->targets, PEEMU_TARGET_PROCESS,
				   "-p", arg);
	case 't':
		return targets_add(&options->targets, PEEMU_TARGET_THREAD, "-t",
				   arg);
	case 'G':
		return targets_add(&options->targets, PEEMU_TARGET_CGROUP, "-G",
				   arg);
	case OPT_DURATION:
		return option_refuse("--duration", arg,
				     set_duration(&options->duration_ns, arg));
	case OPT_BUFFER:
		return option_refuse("--buffer", arg, set_buffer(config, arg));
	case OPT_SENSORS:
		return sensor_options_parse(&options->sensors, arg);
	default:
		return EXIT_USAGE;
	}
}

int command_operand(char ***command, int argc, char **argv)
{
	bool dashes = !strcmp(argv[optind - 1], "--");

	*command = optind < argc ? argv + optind : NULL;
	if (dashes && !*command)
		return msg_usage("no command follows '--'");
	if (dashes)
		return 0;
	/* Without "--", this probably comes from "-I 10 ms" or "-e a, b". */
	return options_no_operand(argc, argv,
				  "quote a value that has spaces, and put '--' before a command");
}
