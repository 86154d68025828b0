/* SPDX-License-Identifier: GPL-2.0 */
/* The program that reaches the board. It has a shell there on two pipes. */
#ifndef REPORT_TRANSPORT_H
#define REPORT_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct transport {
	const char *board;
	const char *program; /* a shell command */
	int timeout_s; /* of silence, after which the link counts as lost */
	pid_t pid;
	int in, out;
};

/* Returns 0, or prints a message and returns an exit status. */
int transport_open(struct transport *transport, const char *board);
/*
 * The end of its input makes the agent end all that it has started. If the link
 * @works, this gives it the time for that.
 */
void transport_close(struct transport *transport, bool works);

/*
 * These return 0 or a negative errno. A line loses its newline, and what does not
 * fit. @patient waits for ever, as a password may take long.
 */
int transport_read_line(struct transport *transport, char *line, size_t size,
			bool patient);
int transport_write(struct transport *transport, const void *data, size_t size);
/* Explains a positive errno, as struct link has it. The text lasts until the next call. */
const char *transport_error(const struct transport *transport, int error);

#endif /* REPORT_TRANSPORT_H */
