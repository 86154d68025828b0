/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's end of peemu record --remote.
 *
 *	command.c    makes the whole trip, by way of the others
 *	transport.c  runs ssh, or what PEEMU_RSH names, with a shell on the board
 *	start.c      has that shell start the agent, which it sends if need be
 *	run.c        has the agent record once, and writes the file
 *	scan.c       notes which binaries that recording names, as it passes
 *	fetch.c      copies those into the cache
 *
 * Nothing that the board sends is trusted. It never names a file on the host, and
 * each size has a limit.
 */
#ifndef REPORT_REMOTE_H
#define REPORT_REMOTE_H

#include "common/output/outfile.h"
#include "common/remote/link.h"
#include "report/remote/scan.h"
#include "report/remote/transport.h"

struct remote {
	struct transport transport;
	struct link link;
	int signal_fd;
	struct wish_list wanted;
};

/* These return 0, or print a message and return an exit status. */
int start_agent(struct transport *transport);
/*
 * Makes recording @number of the arguments that the agent has been given, and
 * closes @out. The status may be the command's.
 */
int remote_run(struct remote *remote, struct outfile *out, uint64_t number,
	       bool *interrupted);

/* A file that cannot be had gets a warning. */
void remote_fetch(struct remote *remote);

#endif /* REPORT_REMOTE_H */
