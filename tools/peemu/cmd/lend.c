// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "common/util/message.h"
#include "peemu/cmd/commands.h"
#include "peemu/source/loan.h"
#include "peemu/loop/loop.h"

#define ALL_COUNTERS (PEEMU_MAX_VALUES - 1)

static const char usage[] =
	"Usage: peemu lend [--] COMMAND [ARG]...\n"
	"Run COMMAND with all of the CPUs' counters free. The module's own counts are\n"
	"n/a until COMMAND ends.\n"
	"\nExamples:\n"
	"  peemu lend -- perf stat -e cycles,instructions ./program\n";

static const struct options options = { usage, "+:h", only_help, NULL };

int cmd_lend(int argc, char **argv)
{
	static const struct loop_ops no_ops;
	struct run_loop loop = { .ops = &no_ops, .no_sampler = true };
	struct peemu_config config = loan_config(ALL_COUNTERS, true);
	struct device loan = { .fd = -1 };
	int status;

	if (options_parse(&options, NULL, argc, argv))
		return EXIT_USAGE;
	if (optind == argc)
		return msg_usage(
			"name the command to run, as in 'peemu lend -- perf stat ./program'");
	loop.child.argv = argv + optind;

	status = loop_open(&loop);
	/* Without the module the counters are free already. */
	if (!status && !access(MODULE_STATUS, F_OK) &&
	    device_start(&loan, &config))
		status = EXIT_FAILURE;
	if (!status)
		status = loop_start(&loop) ?: loop_run(&loop);
	status = loop_close(&loop, status);
	device_close(&loan);
	return status;
}
