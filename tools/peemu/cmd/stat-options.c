// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <peemu/events.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "peemu/cmd/stat.h"

enum {
	OPT_FORMAT = OPT_OWN,
	OPT_COLUMNS,
	OPT_RATES,
	OPT_TASKS,
	OPT_PER_PROCESS,
	OPT_PER_THREAD
};

static const char usage[] =
	"Usage: peemu stat [OPTION]... [[--] COMMAND [ARG]...]\n"
	"Count COMMAND and its children, and print the totals to standard error.\n"
	"With -a, -C or nothing to count, print the board's counts for each period.\n"
	"\n" TARGET_USAGE "      --per-process      a row for each process\n"
	"      --per-thread       a row for each thread\n"
	"  -r, --repeat N         run COMMAND N times, for the mean and its spread\n"
	"  -I, --interval PERIOD  a row each 50us to 1h; a bare number is ms (evdelay)\n"
	"  -n, --count N          stop after N periods\n"
	"  -A, --no-aggr          a row for each CPU, not their sum\n" SAMPLER_USAGE
	"  -o, --output FILE      write to FILE; - is standard output\n"
	"      --format FORMAT    table, csv or json (by FILE's ending, else table)\n"
	"  -x, --field-separator SEP  CSV with SEP; the totals have perf's fields\n" COLUMNS_USAGE
	"      --rates            events per second, not per period\n"
	"      --tasks            also the task that each sample found running\n\n"
	"EVENT:u counts user mode alone, and EVENT:k the kernel. -e also takes\n"
	"task-clock and context-switches, which need no counter.\n"
	"\nExamples:\n"
	"  peemu stat -- ./codec clip.mp4\n"
	"  peemu stat -I 100ms -n 20 -e cache\n"
	"  peemu stat --per-process --duration 5\n"
	"  peemu stat -I 1ms --duration 2 -o counts.csv\n";

static const struct option long_options[] = {
	SAMPLER_OPTIONS,
	TARGET_OPTIONS,
	{ "count", required_argument, NULL, 'n' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "output", required_argument, NULL, 'o' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "columns", required_argument, NULL, OPT_COLUMNS },
	{ "rates", no_argument, NULL, OPT_RATES },
	{ "tasks", no_argument, NULL, OPT_TASKS },
	{ "per-process", no_argument, NULL, OPT_PER_PROCESS },
	{ "per-thread", no_argument, NULL, OPT_PER_THREAD },
	{},
};

/* A run may be cut short at any time, so JSON is an object a line. */
static const struct table_ops *find_format(const char *name)
{
	if (!strcasecmp(name, "json") || !strcasecmp(name, "jsonl"))
		return &table_json_lines;
	return table_format(name);
}

static const char *set_separator(struct stat_options *options, const char *arg)
{
	/* perf takes these two characters for a tab. */
	options->separator = strcmp(arg, "\\t") ? arg : "\t";
	if (!*arg || strlen(arg) > MAX_SEPARATOR_LEN)
		return "the separator must have 1 to 8 characters";
	for (arg = options->separator; *arg; arg++)
		if (isalnum((unsigned char)*arg) || strchr(".\"\\\r\n", *arg))
			return "this could be part of a value; use one such as , ; | or \\t";
	return NULL;
}

/* Collects the targets' options as they were typed, for the totals' heading. */
static int add_targets(struct stat_options *options, int option,
		       const char *arg)
{
	size_t used = strlen(options->targets),
	       room = sizeof(options->targets) - used;
	const char *kind = option == 'p' ? "process" :
			   option == 't' ? "thread" :
					   "cgroup";

	if ((size_t)snprintf(options->targets + used, room, "%s%s %s",
			     used ? " and " : "", kind, arg) >= room)
		memcpy(options->targets + sizeof(options->targets) - 4, "...",
		       4);
	return sampler_option(&options->sampler, option, arg);
}

static int take_option(void *context, int option, const char *arg)
{
	struct stat_options *options = context;

	switch (option) {
	case 'n':
		return option_count("-n", arg, &options->count);
	case 'A':
		options->totals.per_cpu = true;
		return 0;
	case 'o':
		options->path = arg;
		return 0;
	case 'r':
		options->repeat = true;
		return option_refuse("-r", arg,
				     peemu_parse_count(arg, &options->runs));
	case 'x':
		return option_refuse("-x", arg, set_separator(options, arg));
	case 'p':
	case 't':
	case 'G':
		return add_targets(options, option, arg);
	case OPT_FORMAT:
		options->format = find_format(arg);
		if (options->format)
			return 0;
		return table_refuse_format(arg,
					   "; 'peemu report' makes the others from a recording");
	case OPT_COLUMNS:
		options->columns = arg;
		return 0;
	case OPT_RATES:
		options->rates = true;
		return 0;
	case OPT_TASKS:
		options->tasks = true;
		return 0;
	case OPT_PER_PROCESS:
		options->per_process = true;
		return 0;
	case OPT_PER_THREAD:
		options->per_thread = true;
		return 0;
	default:
		return sampler_option(&options->sampler, option, arg);
	}
}

static const struct options parser = {
	usage, "+:n:Ao:r:x:" SAMPLER_LETTERS TARGET_LETTERS, long_options,
	take_option
};

/* Takes the two events that need no counter out of the sampler's list. */
static int take_thread_events(struct stat_options *options)
{
	char *events = options->sampler.config.events;
	char rest[PEEMU_TEXT_LEN + 1] = "", *end = rest;
	struct totals_options *totals = &options->totals;
	const char *word;
	size_t len;

	if (!*events)
		return 0;
	for (word = events; *word; word += len ?: 1) {
		size_t name = strcspn(word, ":" EVENT_SEPARATORS);

		len = strcspn(word, EVENT_SEPARATORS);
		if (peemu_word_is(word, name, "task_clock")) {
			totals->task_clock = true;
		} else if (peemu_word_is(word, name, "context_switches") ||
			   peemu_word_is(word, name, "cs")) {
			totals->switches = true;
		} else {
			if (len)
				end = stpcpy(mempcpy(end, word, len), ",");
			continue;
		}
		if (name < len)
			return msg_usage("-e '%.*s': this event has no modes; write %.*s",
					 (int)len, word, (int)name, word);
	}
	if (!totals->task_clock && !totals->switches)
		return 0;
	if (end > rest)
		end[-1] = '\0';
	stpcpy(events, *rest ? rest : "none");
	return 0;
}

static int choose_format(struct stat_options *options)
{
	const char *ending = options->path ? strrchr(options->path, '.') : NULL;

	if (options->separator && options->format &&
	    options->format != &table_csv)
		return msg_usage("-x gives CSV; leave out --format");
	if (options->separator)
		options->format = &table_csv;
	if (!options->format && ending)
		options->format = find_format(ending + 1);
	if (!options->format)
		options->format = &table_text;
	return 0;
}

/* Decides whose counts these are. As with perf, -p, -t and -G come before -a. */
static void choose_targets(struct stat_options *options)
{
	struct sampler_options *sampler = &options->sampler;

	if (!sampler->targets.nr && (!options->command || sampler->whole_board))
		return;
	if (!sampler->targets.nr)
		snprintf(options->targets, sizeof(options->targets),
			 "'%.120s' and its children", options->command[0]);
	options->totals.targets = options->targets;
	if (!sampler->config.events[0]) {
		options->totals.task_clock = true;
		options->totals.switches = true;
	}
}

static enum stat_output choose_output(const struct stat_options *options)
{
	bool periods = options->sampler.config.period_ns || options->count;

	if (options->per_process || options->per_thread)
		return periods ? STAT_THREADS_BY_PERIOD : STAT_THREADS;
	if (periods || options->rates || options->tasks)
		return STAT_PERIODS;
	if (options->repeat || options->separator)
		return STAT_TOTALS;
	return options->totals.targets && options->format == &table_text ?
		       STAT_TOTALS :
		       STAT_PERIODS;
}

static int check_together(const struct stat_options *options)
{
	if (options->per_process && options->per_thread)
		return msg_usage(
			"give --per-process or --per-thread, not both");
	if ((options->per_process || options->per_thread) &&
	    (options->totals.per_cpu || options->rates || options->tasks))
		return msg_usage(
			"-A, --rates and --tasks are for the rows of CPUs; leave them out with --per-process or --per-thread");
	if (options->columns && options->output == STAT_TOTALS)
		return msg_usage(
			"--columns is for rows, and these are totals; -I or --per-process gives rows");
	if (options->repeat && !options->command)
		return msg_usage("-r needs a command to repeat");
	if (options->repeat &&
	    (options->output != STAT_TOTALS || options->totals.per_cpu))
		return msg_usage(
			"-r gives totals alone; leave out -I, -n, -A, --rates, --tasks, --per-process and --per-thread");
	return 0;
}

/* Whether @word is the rest of the value @before, as in "-I 10 ms" or "-e a, b". */
static bool is_stray_word(const char *before, const char *word)
{
	size_t len = strlen(before);
	char time[64];
	uint64_t ns;

	if (!len || !strncmp(before, "-x", 2) || !strncmp(before, "--field", 7))
		return false;
	if (len > 1 && before[len - 1] == ',')
		return true;
	snprintf(time, sizeof(time), "1%s", word);
	return isdigit((unsigned char)before[len - 1]) &&
	       !peemu_parse_time(time, 1, &ns);
}

int stat_parse(struct stat_options *options, int argc, char **argv)
{
	struct sampler_options *sampler = &options->sampler;

	if (options_parse(&parser, options, argc, argv))
		return EXIT_USAGE;
	if (optind < argc && !is_stray_word(argv[optind - 1], argv[optind]))
		options->command = argv + optind;
	else if (command_operand(&options->command, argc, argv))
		return EXIT_USAGE;
	choose_targets(options);
	if (take_thread_events(options) || choose_format(options))
		return EXIT_USAGE;
	options->output = choose_output(options);
	if (options->totals.targets || options->per_process ||
	    options->per_thread) {
		sampler->config.flags |= PEEMU_CONFIG_THREADS;
		sampler->need_instructions = true;
		sampler->totals_only = !options->per_process &&
				       !options->per_thread;
	}
	if (options->totals.task_clock || options->totals.switches)
		sampler->config.flags |= PEEMU_CONFIG_THREADS;
	/* A target may run on any CPU, also on one that evcpus leaves out. */
	if (options->totals.targets && !sampler->config.cpus[0])
		stpcpy(sampler->config.cpus, "all");
	return check_together(options);
}
