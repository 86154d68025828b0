// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/message.h"
#include "common/options.h"
#include "common/parse.h"
#include "peemu/commands.h"
#include "peemu/module.h"

#define REFUSED "refused:"
#define MAX_PARAMETERS 32
#define NAME_LEN 32
#define VALUE_LEN 512
#define WHY_LEN 1024
#define TRIGGER "evtrigger"

struct parameter {
	char name[NAME_LEN];
	char old[VALUE_LEN];
	const char *new; /* NULL unless it is to change */
};

struct parameters {
	unsigned int nr;
	struct parameter all[MAX_PARAMETERS];
	/* Those on the command line; the first @nr_done have been written. */
	unsigned int nr_named, nr_done;
	struct parameter *named[MAX_PARAMETERS];
};

static const char usage[] =
	"Usage: peemu set [NAME[=VALUE]]...\n"
	"Change the module's parameters: all of those given, or none.\n"
	"NAME alone shows one, and no argument shows all.\n\n"
	"  peemu set evdelay=100ms evlist=instructions,l2_miss emifcnt=1\n";

static const struct option long_options[] = {
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const struct options options = { usage, ":h", long_options, NULL };

static int open_parameter(const struct parameter *parameter, int flags)
{
	char path[sizeof(MODULE_PARAMETERS) + NAME_LEN];

	snprintf(path, sizeof(path), MODULE_PARAMETERS "/%s", parameter->name);
	return open(path, flags | O_CLOEXEC);
}

static int read_parameter(struct parameter *parameter)
{
	int fd = open_parameter(parameter, O_RDONLY), err;
	ssize_t len = -1;

	if (fd >= 0)
		len = read(fd, parameter->old, sizeof(parameter->old) - 1);
	err = errno;
	if (fd >= 0)
		close(fd);
	if (len < 0)
		return msg_error("cannot read %s: %s", parameter->name,
				 strerror(err));
	parameter->old[len] = '\0';
	trim_spaces(parameter->old);
	return 0;
}

/* Returns 0 or an errno. */
static int write_parameter(const struct parameter *parameter, const char *value)
{
	int fd = open_parameter(parameter, O_WRONLY), err = 0;

	if (fd < 0)
		return errno;
	/* A write of nothing would never reach the module. */
	if (write(fd, *value ? value : "\n", strlen(value) ?: 1) < 0)
		err = errno;
	close(fd);
	return err;
}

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
	char names[MAX_PARAMETERS * (NAME_LEN + 2)] = "", *p = names;
	unsigned int i;

	for (i = 0; i < list->nr; i++)
		p = stpcpy(stpcpy(p, i ? ", " : ""), list->all[i].name);
	return msg_usage("no parameter '%s'; write NAME=VALUE, where NAME is one of %s",
			 name, names);
}

static int take_argument(struct parameters *list, char *arg)
{
	char *name = trim_spaces(strsep(&arg, "="));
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
	parameter->new = arg ? trim_spaces(arg) : NULL;
	list->named[list->nr_named++] = parameter;
	return 0;
}

static void explain_refusal(char why[WHY_LEN],
			    const struct parameter *parameter, int err)
{
	char line[WHY_LEN], *reason = NULL;
	FILE *status;

	if (err == EACCES) {
		snprintf(why, WHY_LEN, "only root may change %s",
			 parameter->name);
		return;
	}
	status = fopen(MODULE_STATUS, "re");
	while (status && !reason && fgets(line, sizeof(line), status))
		if (!strncmp(line, REFUSED, strlen(REFUSED)))
			reason = trim_spaces(line + strlen(REFUSED));
	if (status)
		fclose(status);
	/* The line may be an older refusal's, if ours never reached the module. */
	if (reason && strstr(reason, parameter->name))
		snprintf(why, WHY_LEN, "%s", reason);
	else
		snprintf(why, WHY_LEN, "%s=%s: %s", parameter->name,
			 parameter->new, strerror(err));
}

static bool is_trigger(const struct parameter *parameter)
{
	return !strcmp(parameter->name, TRIGGER);
}

/*
 * Writes the first of the remaining values that the module takes. One may need
 * another, as emifcnt=1 needs emifunits, and the order should not matter.
 */
static bool write_next(struct parameters *list, char why[WHY_LEN])
{
	struct parameter **rest = list->named + list->nr_done;
	unsigned int i;

	for (i = 0; list->nr_done + i < list->nr_named; i++) {
		struct parameter *parameter = rest[i];
		int err = 0;

		if (i && is_trigger(parameter) && !strstr(why, TRIGGER))
			break;
		if (parameter->new)
			err = write_parameter(parameter, parameter->new);
		if (err) {
			explain_refusal(why, parameter, err);
			continue;
		}
		for (; i; i--)
			rest[i] = rest[i - 1];
		rest[0] = parameter;
		list->nr_done++;
		return true;
	}
	return false;
}

/* Writing it lets go of the event that it holds, which no undo brings back. */
static void put_trigger_last(struct parameters *list)
{
	unsigned int i;

	for (i = 1; i < list->nr_named; i++) {
		struct parameter *before = list->named[i - 1];

		if (is_trigger(before) && before->new) {
			list->named[i - 1] = list->named[i];
			list->named[i] = before;
		}
	}
}

static void undo(struct parameters *list)
{
	while (list->nr_done--) {
		const struct parameter *parameter = list->named[list->nr_done];
		int err = parameter->new ?
				  write_parameter(parameter, parameter->old) :
				  0;

		if (err)
			msg_error("cannot put %s back to %s: %s",
				  parameter->name, parameter->old,
				  strerror(err));
	}
}

static int change(struct parameters *list)
{
	char why[WHY_LEN] = "";
	sigset_t all;

	/* Ctrl-C must not leave half of the change behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	put_trigger_last(list);
	while (list->nr_done < list->nr_named) {
		if (write_next(list, why))
			continue;
		msg_error("%s", why);
		undo(list);
		return EXIT_FAILURE;
	}
	return 0;
}

static int show(struct parameter *parameter)
{
	if (read_parameter(parameter))
		return EXIT_FAILURE;
	printf("%s=", parameter->name);
	escape_terminal(stdout, parameter->old);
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
	for (i = 0; !status && i < list.nr_named; i++)
		status = read_parameter(list.named[i]);
	if (!status)
		status = change(&list);
	for (i = 0; !status && i < list.nr_named; i++)
		if (!list.named[i]->new)
			status = show(list.named[i]);
	for (i = 0; !status && !list.nr_named && i < list.nr; i++)
		status = show(&list.all[i]);
	return status;
}
