// SPDX-License-Identifier: GPL-2.0
/*
 * peemu-report: the subcommands of peemu that need more than libc.
 *
 * Includes point one way: util, symbols, reader, view, then format and diff, and
 * the commands in this folder. import and remote use only util and symbols.
 */
#include <stdio.h>
#include <string.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/version.h"
#include "report/commands.h"
#include "report/import/command.h"
#include "report/remote/command.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *help;
} commands[] = {
	{ "report", cmd_report, "analyse a recording" },
	{ "diff", cmd_diff, "compare recordings" },
	{ "import", cmd_import, "turn another tool's trace into a recording" },
};

static void usage(FILE *out)
{
	fputs("Usage: peemu-report COMMAND [OPTIONS]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].help);
	fputs("\npeemu runs this program for these commands. Each takes --help.\n"
	      "\nExamples:\n"
	      "  peemu report run.rec\n"
	      "  peemu diff before.rec after.rec\n",
	      out);
}

int main(int argc, char **argv)
{
	struct peemu_guess guess;

	hold_standard_files();
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	/* Users never type this one, so the help does not list it. */
	if (!strcmp(argv[1], "record")) {
		msg_set_command(argv[1]);
		return cmd_record_remote(argc - 1, argv + 1);
	}
	peemu_guess_init(&guess, argv[1], PEEMU_WHOLE);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		peemu_guess_try(&guess, commands[i].name);
		if (!strcmp(argv[1], commands[i].name)) {
			msg_set_command(argv[1]);
			return commands[i].run(argc - 1, argv + 1);
		}
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		usage(stdout);
	else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		puts("peemu-report " PEEMU_VERSION);
	else
		return msg_usage("'%s' is not a command%s", argv[1],
				 did_you_mean(guess.best));
	return finish_stdout(EXIT_SUCCESS);
}
