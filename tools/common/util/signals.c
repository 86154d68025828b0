// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/util/signals.h"
#include "common/util/util.h"

static int queue[2] = { -1, -1 };
static atomic_int unhandled;
static pid_t terminal;

static bool asks_for_end(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGQUIT;
}

static void on_signal(int number, siginfo_t *info, void *context __maybe_unused)
{
	struct caught_signal caught = { number, info->si_code == SI_KERNEL };
	int saved = errno;

	if (terminal && info->si_code == SI_USER && info->si_pid == terminal)
		caught.by_terminal = true;
	/* If we block on a pipe that nobody reads, a third signal kills us. */
	if (asks_for_end(number) && ++unhandled == 3) {
		signal(number, SIG_DFL);
		raise(number);
	}
	if (write(queue[1], &caught, sizeof(caught)) < 0)
		errno = saved;
}

void signals_set_terminal(pid_t pid)
{
	terminal = pid;
}

void signals_catch(int number)
{
	const struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	sigaction(number, &action, NULL);
}

int signals_open(void)
{
	if (pipe2(queue, O_CLOEXEC | O_NONBLOCK))
		return -1;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signals_catch(SIGCHLD);
	signals_catch(SIGINT);
	signals_catch(SIGQUIT);
	signals_catch(SIGTERM);
	/* Under nohup, a recording is meant to outlive the console. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		signals_catch(SIGHUP);
	return queue[0];
}

void signals_reset(void)
{
	static sigset_t ignored;
	static bool known;

	for (int number = 1; number < SIGSYS; number++) {
		struct sigaction action;

		if (known)
			signal(number, sigismember(&ignored, number) ? SIG_IGN :
								       SIG_DFL);
		else if (!sigaction(number, NULL, &action) &&
			 action.sa_handler == SIG_IGN)
			sigaddset(&ignored, number);
	}
	known = true;
	if (queue[0] < 0)
		return;
	close(queue[0]);
	close(queue[1]);
	queue[0] = -1;
	queue[1] = -1;
}

bool signals_next(struct caught_signal *caught)
{
	unhandled = 0;
	return read(queue[0], caught, sizeof(*caught)) == sizeof(*caught);
}
