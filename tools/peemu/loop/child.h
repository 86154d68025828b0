/* SPDX-License-Identifier: GPL-2.0 */
/* The command after "--". */
#ifndef PEEMU_CHILD_H
#define PEEMU_CHILD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A command that a signal ended has this status, plus the signal's number. */
#define EXIT_SIGNAL 128

/* The caller sets the first five members, and zeroes the others. */
struct child {
	char **argv; /* NULL if there is no command */
	bool stdout_taken; /* we use stdout, so its output goes to stderr */
	int (*prepare)(void *context); /* in the child; may be NULL */
	void *context;
	bool timed; /* make @end_ns exact, even if we are busy then */

	pid_t pid; /* 0 before the fork, and after it is reaped */
	int start_pipe; /* the child waits for a byte here before its exec */
	int error_pipe; /* the child writes a byte here if its exec fails */
	int status; /* as a shell gives it */
	int signal; /* that ended it, or 0 */
	bool not_started; /* it ended before its exec */
	uint64_t start_ns; /* 0 until it is released */
	uint64_t end_ns;
};

/*
 * Forks, and holds the child back from its exec until child_release().
 * Returns 0, or after a message an exit status: 127 if there is no such
 * command, 126 if it cannot be run.
 */
int child_fork(struct child *child);
void child_release(struct child *child);
/* Ends a child that was never released. Otherwise it does nothing. */
void child_cancel(struct child *child);
/* True once it has ended. It never waits. */
bool child_ended(struct child *child);

#endif /* PEEMU_CHILD_H */
