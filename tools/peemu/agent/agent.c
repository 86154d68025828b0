// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "common/util/signals.h"
#include "peemu/agent/agent.h"
#include "peemu/cmd/commands.h"
#include "peemu/loop/child.h"

/* The streams before this one are pipes, which all the runs of -r share. */
#define NR_PIPES LINK_BINARY

struct agent {
	struct link link;
	int far_end[NR_PIPES]; /* the recorder's end of each pipe */
	struct backlog arguments;
	uint64_t since_ns;
	pid_t recorder; /* it leads the run's process group; 0 between runs */
	bool interrupted, stop;
	/* A run has ended. Its status goes out once each stream is at @total. */
	bool draining;
	uint64_t total[NR_PIPES];
	int status;
};

/* In the recorder's process. */
static int record(struct agent *agent, bool first)
{
	char *at = agent->arguments.data, *end = at + agent->arguments.end;
	char **argv = calloc(end - at + 1, sizeof(*argv));
	int argc = 0;

	if (!argv)
		return msg_error("out of memory");
	for (; at < end; at += strlen(at) + 1)
		argv[argc++] = at;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(agent->far_end[fd], fd);
	link_close(&agent->link);
	return record_for_agent(argc, argv, agent->far_end[LINK_RECORDING],
				first);
}

static void run_ended(struct agent *agent, int status)
{
	agent->recorder = 0;
	agent->status = status;
	agent->draining = true;
	/* A daemon may write for ever, so send only what the pipes hold now. */
	for (int id = LINK_STDOUT; id < NR_PIPES; id++) {
		const struct link_stream *stream = &agent->link.stream[id];
		int held = 0;

		ioctl(stream->fd, FIONREAD, &held);
		agent->total[id] = stream->total + held;
	}
}

static bool start_run(struct agent *agent, bool first)
{
	const struct backlog *arguments = &agent->arguments;
	sigset_t all, before;
	pid_t pid;

	if (agent->recorder || !arguments->end ||
	    arguments->data[arguments->end - 1])
		return false;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	pid = fork();
	/* Both sides do this, since either may come first. */
	if (pid >= 0)
		setpgid(pid, pid);
	if (!pid) {
		signals_reset();
		signals_set_terminal(getppid());
		prctl(PR_SET_PDEATHSIG, SIGHUP);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!pid)
		exit(record(agent, first));
	agent->recorder = pid;
	if (pid < 0)
		run_ended(agent, msg_error("cannot fork: %s", strerror(errno)));
	return true;
}

/* Each signal takes the way that it would take on the board's own terminal. */
static void pass_signal(struct agent *agent, int number, bool by_terminal)
{
	if (!agent->recorder)
		return;
	agent->interrupted = true;
	if (by_terminal)
		kill(-agent->recorder, number);
	else
		sigqueue(agent->recorder, number, (union sigval){});
}

static bool fetch(struct agent *agent, const char *payload, size_t size)
{
	struct link_fetch wanted;

	if (size <= sizeof(wanted) || payload[size - 1])
		return false;
	memcpy(&wanted, payload, sizeof(wanted));
	send_binary(&agent->link, &wanted, payload + sizeof(wanted),
		    agent->since_ns);
	return true;
}

static bool take_frame(void *context, const struct link_frame *frame,
		       const char *payload)
{
	struct agent *agent = context;

	switch (frame->type) {
	case LINK_ARGUMENTS:
		return backlog_add(&agent->arguments, payload, frame->size);
	case LINK_RUN:
		return start_run(agent, frame->value == 1);
	case LINK_SIGNAL:
		pass_signal(agent, frame->value, frame->detail);
		return true;
	case LINK_FETCH:
		return fetch(agent, payload, frame->size);
	default:
		return frame->type == LINK_DATA;
	}
}

static void reap(struct agent *agent)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != agent->recorder)
			continue;
		/* A command that ends by itself may have meant to start a daemon. */
		end_processes(pid, agent->interrupted || WIFSIGNALED(status));
		run_ended(agent, WIFSIGNALED(status) ?
					 EXIT_SIGNAL + WTERMSIG(status) :
					 WEXITSTATUS(status));
	}
}

static bool is_drained(const struct agent *agent)
{
	for (int id = LINK_STDOUT; id < NR_PIPES; id++) {
		const struct link_stream *stream = &agent->link.stream[id];

		if (stream->fd >= 0 && stream->total < agent->total[id])
			return false;
	}
	return true;
}

static void serve(struct agent *agent, int signal_fd)
{
	struct link *link = &agent->link;
	struct caught_signal caught;

	while (!link->error && !agent->stop) {
		link_wait(link, signal_fd, 0);
		while (signals_next(&caught)) {
			agent->stop |= caught.number != SIGCHLD;
			reap(agent);
		}
		if (agent->draining && is_drained(agent)) {
			agent->draining = false;
			link_send(link,
				  (struct link_frame){ .type = LINK_EXIT,
						       .value = agent->status },
				  NULL);
		}
	}
}

static int open_pipes(struct agent *agent)
{
	for (int id = 0; id < NR_PIPES; id++) {
		int ends[2], ours = id == LINK_STDIN;

		if (pipe2(ends, O_CLOEXEC))
			return -1;
		link_attach(&agent->link, id, ends[ours]);
		agent->far_end[id] = ends[!ours];
	}
	return 0;
}

int cmd_agent(int argc, char **argv)
{
	struct agent agent = { .since_ns = date_ns() };
	uint64_t timeout_s = LINK_TIMEOUT_S;
	int signal_fd;

	if (isatty(STDIN_FILENO) ||
	    (argc > 1 && peemu_parse_count(argv[1], &timeout_s)))
		return msg_error("only 'peemu record --remote' runs this");
	puts(LINK_HELLO);
	fflush(stdout);
	/* The command inherits nothing of how the transport treats signals. */
	setsid();
	for (int number = 1; number < SIGSYS; number++)
		signal(number, SIG_DFL);
	signals_reset();
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	link_open(&agent.link, STDIN_FILENO, STDOUT_FILENO, true,
		  timeout_s * NSEC_PER_SEC);
	link_set_handler(&agent.link, take_frame, &agent);
	signal_fd = signals_open();
	if (signal_fd < 0 || open_pipes(&agent))
		return msg_error("cannot make a pipe: %s", strerror(errno));
	serve(&agent, signal_fd);
	/* This comes first, so that no process stays blocked on a full pipe. */
	link_close(&agent.link);
	if (agent.recorder)
		end_processes(agent.recorder, true);
	free(agent.arguments.data);
	return EXIT_SUCCESS;
}
