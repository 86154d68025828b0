// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/remote/link.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "report/remote/transport.h"
#include "report/util/alloc.h"

/* The agent is deaf for up to 4 s while it ends a run's processes. */
#define MIN_TIMEOUT_S 6
#define MAX_TIMEOUT_S 86400
#define CLOSE_NS (6 * NSEC_PER_SEC)
#define CLOSE_STEP_US 2000
/* Of what a login script prints with no newline. */
#define MAX_LINE (64U << 10)

static int set_timeout(struct transport *transport)
{
	const char *text = getenv("PEEMU_TIMEOUT"), *error;
	uint64_t ns = 0;

	transport->timeout_s = LINK_TIMEOUT_S;
	if (!text || !*text)
		return 0;
	error = peemu_parse_time(text, NSEC_PER_SEC, &ns);
	if (!error && (ns < MIN_TIMEOUT_S * NSEC_PER_SEC ||
		       ns > MAX_TIMEOUT_S * NSEC_PER_SEC))
		error = "give from 6 s to 24 h";
	transport->timeout_s = ns / NSEC_PER_SEC;
	return option_refuse("PEEMU_TIMEOUT", text, error);
}

/*
 * The board is told only to run "sh". One plain word means the same to every login
 * shell, and to a transport that uses none.
 */
static void exec_transport(const struct transport *transport, int in, int out)
{
	char *script;

	/* It shares our terminal, to ask for a password, but must outlast Ctrl-C. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	if (asprintf(&script, "exec %s \"$@\"", transport->program) >= 0)
		execl("/bin/sh", "sh", "-c", script, "sh", transport->board,
		      "sh", NULL);
	_exit(msg_error("cannot run /bin/sh: %s", strerror(errno)));
}

int transport_open(struct transport *transport, const char *board)
{
	const char *program = getenv("PEEMU_RSH") ?: "";
	int up[2], down[2];

	*transport = (struct transport){
		.board = board,
		.program = program[strspn(program, " \t")] ? program : "ssh",
	};
	if (set_timeout(transport))
		return EXIT_USAGE;
	if (pipe2(up, O_CLOEXEC) || pipe2(down, O_CLOEXEC))
		return msg_error("cannot make a pipe: %s", strerror(errno));
	transport->pid = fork();
	if (transport->pid < 0)
		return msg_error("cannot fork: %s", strerror(errno));
	if (!transport->pid)
		exec_transport(transport, up[0], down[1]);
	close(up[0]);
	close(down[1]);
	transport->in = down[0];
	transport->out = up[1];
	fcntl(transport->out, F_SETFL, O_NONBLOCK);
	signal(SIGPIPE, SIG_IGN);
	return 0;
}

static bool has_ended(const struct transport *transport)
{
	uint64_t end = monotonic_ns() + CLOSE_NS;

	while (!waitpid(transport->pid, NULL, WNOHANG)) {
		if (monotonic_ns() >= end)
			return false;
		usleep(CLOSE_STEP_US);
	}
	return true;
}

void transport_close(struct transport *transport, bool works)
{
	close(transport->out);
	close(transport->in);
	if (works && has_ended(transport))
		return;
	kill(transport->pid, SIGTERM);
	if (has_ended(transport))
		return;
	kill(transport->pid, SIGKILL);
	waitpid(transport->pid, NULL, 0);
}

static bool is_ready(int fd, short events, int ms)
{
	struct pollfd wanted = { fd, events, 0 };

	return poll(&wanted, 1, ms);
}

/* A byte at a time, since what follows the line is the link's. */
int transport_read_line(struct transport *transport, char *line, size_t size,
			bool patient)
{
	int ms = patient ? -1 : transport->timeout_s * 1000;

	for (size_t used = 0; used < MAX_LINE; used++) {
		char *to = line + MIN(used, size - 1);

		if (!is_ready(transport->in, POLLIN, ms))
			return -ETIMEDOUT;
		if (read(transport->in, to, 1) != 1)
			return -EPIPE;
		if (*to == '\n') {
			*to = '\0';
			return 0;
		}
	}
	return -EPROTO;
}

int transport_write(struct transport *transport, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t more;

		if (!is_ready(transport->out, POLLOUT,
			      transport->timeout_s * 1000))
			return -ETIMEDOUT;
		more = write(transport->out, (const char *)data + done,
			     size - done);
		if (more < 0 && errno != EAGAIN)
			return -EPIPE;
		done += MAX(more, 0);
	}
	return 0;
}

const char *transport_error(const struct transport *transport, int error)
{
	static char text[512];

	if (error == ENOMEM)
		out_of_memory();
	if (error == ETIMEDOUT)
		snprintf(text, sizeof(text),
			 "lost the link to %s, which was silent for %d s (PEEMU_TIMEOUT allows more)",
			 transport->board, transport->timeout_s);
	else if (error == EPROTO)
		snprintf(text, sizeof(text),
			 "%s sent what is not peemu's protocol (the transport must pass bytes unchanged)",
			 transport->board);
	else
		snprintf(text, sizeof(text), "%s the link to %s",
			 error == ECANCELED ? "closed" : "lost",
			 transport->board);
	return text;
}
