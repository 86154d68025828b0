/* SPDX-License-Identifier: GPL-2.0 */
/* Signals as input to a poll() loop. */
#ifndef COMMON_SIGNALS_H
#define COMMON_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

struct caught_signal {
	int number;
	bool by_terminal; /* so the command has got it too */
};

/*
 * Catches SIGCHLD and the signals that ask for an end, and makes a failed
 * write an error rather than a signal. Returns a descriptor to poll, or -1.
 * A command is forked before this, so that it inherits none of it.
 */
int signals_open(void);
/*
 * The first call notes which signals we were started with ignored, so it must
 * come before anything changes one, as outfile_open() does. Later calls put
 * every signal back to that, so that the next command inherits no change.
 */
void signals_reset(void);
/* From now on, a kill() by @pid counts as a terminal's signal. */
void signals_set_terminal(pid_t pid);
void signals_catch(int number);
bool signals_next(struct caught_signal *caught);

#endif /* COMMON_SIGNALS_H */
