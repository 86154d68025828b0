/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_REMOTE_COMMAND_H
#define REPORT_REMOTE_COMMAND_H

/*
 * peemu checks the options of record --remote, and then runs
 *
 *	peemu-report record BOARD OUTPUT RUNS COMMAND_AT ARGUMENT...
 *
 * The ARGUMENTs are record's own, from the word "record" on. RUNS is -r's number
 * or 0, and COMMAND_AT is the index of the command among the ARGUMENTs.
 */
int cmd_record_remote(int argc, char **argv);

#endif /* REPORT_REMOTE_COMMAND_H */
