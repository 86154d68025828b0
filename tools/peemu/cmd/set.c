// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/choices.h"
#include "common/util/escape.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "lib/shared.h"
#include "peemu/cmd/commands.h"
#include "peemu/source/device.h"

#define MAX_PARAMETERS 32
#define NAME_LEN 32
#define VALUE_LEN 512

struct parameter {
	char name[NAME_LEN];
	const char *new; /* NULL unless it is to change */
};

struct parameters {
	unsigned int nr;
	struct parameter all[MAX_PARAMETERS];
	/* Those on the command line. */
	unsigned int nr_named;
	struct parameter *named[MAX_PARAMETERS];
};

static const char usage[] =
	"Usage: peemu set [NAME[=VALUE]]...\n"
	"Change the module's parameters: all of those given, or none.\n"
	"NAME alone shows one, and no argument shows all.\n"
	"\nExamples:\n"
	"  peemu set\n"
	"  peemu set evdelay=100ms evlist=instructions,l2_miss emifcnt=1\n";

static const struct options options = { usage, ":h", only_help, NULL };

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct parameter *)a)->name,
		      ((const struct parameter *)b)->name);
}

static int list_parameters(struct parameters *list)
{
	DIR *dir = opendir(MODULE_PARAMETERS);
	const struct dirent *entry;

	if (!dir && errno != ENOENT)
		return msg_error("cannot read %s: %s", MODULE_PARAMETERS,
				 strerror(errno));
	if (!dir && access(MODULE_STATUS, F_OK))
		return msg_error(MODULE_MISSING);
	if (!dir)
		return msg_error(
			"sysfs is not mounted; run 'mount -t sysfs none /sys'");
	while ((entry = readdir(dir)) && list->nr < MAX_PARAMETERS)
		if (entry->d_name[0] != '.' && strlen(entry->d_name) < NAME_LEN)
			stpcpy(list->all[list->nr++].name, entry->d_name);
	closedir(dir);
	qsort(list->all, list->nr, sizeof(list->all[0]), by_name);
	return 0;
}

static int unknown_name(const struct parameters *list, const char *name)
{
	struct choices choices;

	choices_init(&choices, name);
	for (unsigned int i = 0; i < list->nr; i++)
		choices_add(&choices, list->all[i].name);
	return msg_usage("no parameter '%s'; write NAME=VALUE, where NAME is one of %s%s",
			 name, choices.list, did_you_mean(choices.guess.best));
}

static int take_argument(struct parameters *list, char *arg)
{
	char *name = peemu_trim_spaces(strsep(&arg, "="));
	struct parameter *parameter = list->all;
	unsigned int i;

	while (parameter < list->all + list->nr &&
	       strcasecmp(parameter->name, name))
		parameter++;
	if (parameter == list->all + list->nr)
		return unknown_name(list, name);
	for (i = 0; i < list->nr_named; i++)
		if (list->named[i] == parameter)
			return msg_usage("%s is given twice", parameter->name);
	parameter->new = arg ? peemu_trim_spaces(arg) : NULL;
	list->named[list->nr_named++] = parameter;
	return 0;
}

static int apply(const struct parameters *list)
{
	static struct peemu_settings settings;
	size_t used = 0;
	unsigned int i;

	for (i = 0; i < list->nr_named; i++) {
		const struct parameter *parameter = list->named[i];

		if (!parameter->new)
			continue;
		if (geteuid())
			return msg_error("only root may change %s",
					 parameter->name);
		/* The module refuses a value that has to be cut here. */
		used += sprintf(settings.text + used, "%s=%.*s",
				parameter->name, PEEMU_TEXT_LEN,
				parameter->new);
		if (++used + NAME_LEN + PEEMU_TEXT_LEN + 2 >
		    sizeof(settings.text))
			return msg_usage("the values are too long");
	}
	return used && device_set(&settings) ? EXIT_FAILURE : 0;
}

static int show(const struct parameter *parameter)
{
	char path[sizeof(MODULE_PARAMETERS) + NAME_LEN], value[VALUE_LEN];

	snprintf(path, sizeof(path), MODULE_PARAMETERS "/%s", parameter->name);
	if (!peemu_read_text(path, value, sizeof(value)))
		return msg_error("cannot read %s: %s", parameter->name,
				 strerror(errno));
	printf("%s=", parameter->name);
	escape_terminal(stdout, peemu_trim_spaces(value));
	putchar('\n');
	return 0;
}

int cmd_set(int argc, char **argv)
{
	static struct parameters list;
	unsigned int i;
	int status;

	if (options_parse(&options, NULL, argc, argv))
		return EXIT_USAGE;
	status = list_parameters(&list);
	for (; !status && optind < argc; optind++)
		status = take_argument(&list, argv[optind]);
	if (!status)
		status = apply(&list);
	for (i = 0; !status && i < list.nr_named; i++)
		if (!list.named[i]->new)
			status = show(list.named[i]);
	for (i = 0; !status && !list.nr_named && i < list.nr; i++)
		status = show(&list.all[i]);
	return status;
}
