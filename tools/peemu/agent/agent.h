/* SPDX-License-Identifier: GPL-2.0 */
/*
 * peemu agent: the board's end of peemu record --remote. The host starts it, and
 * talks to it over its standard input and output, as common/remote/link.h says.
 * agent.c runs the recorder, processes.c ends what a run has left, and binaries.c
 * finds the files that the host asks for.
 */
#ifndef PEEMU_AGENT_H
#define PEEMU_AGENT_H

#include <dirent.h>
#include <sys/types.h>

#include "common/remote/link.h"

int cmd_agent(int argc, char **argv);

/* Returns the next process in @proc, which is /proc or NULL, or else 0. */
pid_t next_process(DIR *proc);
/*
 * Ends the process group @group, and with @all every other descendant too. The
 * caller must be their subreaper.
 */
void end_processes(pid_t group, bool all);

/* Answers a LINK_FETCH. @since_ns is the date at which the agent started. */
void send_binary(struct link *link, const struct link_fetch *fetch,
		 const char *path, uint64_t since_ns);
uint64_t date_ns(void);

#endif /* PEEMU_AGENT_H */
