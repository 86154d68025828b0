// SPDX-License-Identifier: GPL-2.0
/*
 * The command on the board. This file picks a subcommand. From the top down:
 *
 *	agent/                 serves a host's record --remote
 *	cmd/, doctor/, bench/  the subcommands
 *	record/                writes recordings, and traces a program
 *	loop/                  runs a sampler and a command until the end
 *	source/                talks to the module, and describes the board
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/version.h"
#include "peemu/agent/agent.h"
#include "peemu/bench/bench.h"
#include "peemu/cmd/commands.h"
#include "peemu/doctor/doctor.h"

struct subcommand {
	const char *name;
	int (*run)(int argc, char **argv); /* NULL if peemu-report runs it */
	const char *summary;
};

static const struct subcommand commands[] = {
	{ "stat", cmd_stat, "count a command, a process or the whole board" },
	{ "top", cmd_top, "watch the processes, the CPUs and the DDR live" },
	{ "list", cmd_list, "list this board's events" },
	{ "set", cmd_set, "show or change the module's parameters" },
	{ "lend", cmd_lend, "free the PMU for a command, such as perf" },
	{ "doctor", cmd_doctor, "prove the counters on known work" },
	{ "record", cmd_record, "write a recording" },
	{ "capture", cmd_capture, "save the module's history as a recording" },
	{ "bench", cmd_bench, "run a known workload, with counters" },
	{ "report", NULL, "analyse a recording" },
	{ "diff", NULL, "compare two recordings" },
	{ "import", NULL, "convert another tool's trace to a recording" },
};

static void print_help(FILE *out)
{
	size_t i;

	fputs("Usage: peemu COMMAND [OPTION]...\n"
	      "Read, record and report the CPU and DDR counters of an ARM board.\n\n",
	      out);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s%s\n", commands[i].name,
			commands[i].summary);
	fputs("\n'peemu COMMAND --help' shows a command's options.\n"
	      "Exit status: 0, 1 for a failure, 2 for bad usage.\n"
	      "\nExamples:\n"
	      "  peemu doctor\n"
	      "  peemu stat -- ./codec clip.mp4\n"
	      "  peemu record -g -o run.rec -- ./codec clip.mp4\n"
	      "  peemu report run.rec\n",
	      out);
}

static int run_command(int argc, char **argv)
{
	struct peemu_guess guess;
	size_t i;

	peemu_guess_init(&guess, argv[1], PEEMU_WHOLE);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct subcommand *command = &commands[i];

		peemu_guess_try(&guess, command->name);
		if (strcasecmp(argv[1], command->name))
			continue;
		msg_set_command(command->name);
		argv[1] = (char *)command->name;
		if (!command->run)
			return run_reporter(argv, "copy the file to");
		return command->run(argc - 1, argv + 1);
	}
	return msg_usage("unknown %s '%s'%s",
			 argv[1][0] == '-' ? "option" : "command", argv[1],
			 did_you_mean(guess.best));
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_command(3, (char *[]){ argv[0], argv[2], "--help",
						  NULL });
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") ||
	    !strcmp(argv[1], "-h")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "version") || !strcmp(argv[1], "--version") ||
	    !strcmp(argv[1], "-V")) {
		puts("peemu " PEEMU_VERSION);
		return EXIT_SUCCESS;
	}
	/* Only record --remote runs this one, so the help does not list it. */
	if (!strcmp(argv[1], "agent"))
		return cmd_agent(argc - 1, argv + 1);
	return run_command(argc, argv);
}

int main(int argc, char **argv)
{
	hold_standard_files();
	return finish_stdout(dispatch(argc, argv));
}
