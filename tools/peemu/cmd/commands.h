/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, one file each. top also has top-draw.c to lay out a frame,
 * and screen.c to drive the terminal. Each function gets its own name as
 * argv[0], and returns the exit status.
 */
#ifndef PEEMU_COMMANDS_H
#define PEEMU_COMMANDS_H

#include <stdbool.h>

int cmd_stat(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_set(int argc, char **argv);
int cmd_lend(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_capture(int argc, char **argv);

/*
 * One run of the host's record --remote, given its arguments. The recording goes
 * to @fd, since -o and -r are the host's business.
 */
int record_for_agent(int argc, char **argv, int fd, bool first);
/* Becomes peemu-report. If that is missing, @remedy starts the advice. */
int run_reporter(char **argv, const char *remedy);

#endif /* PEEMU_COMMANDS_H */
