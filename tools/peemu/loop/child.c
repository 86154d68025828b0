// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/output/command.h"
#include "common/util/message.h"
#include "common/util/thread.h"
#include "peemu/loop/child.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* This is static, since the thread may outlive the struct child. */
static struct {
	pthread_t thread;
	pid_t pid; /* 0 if there is no thread */
	uint64_t end_ns;
} watcher;

static int cannot_run(const char *name, int err)
{
	const char *error = strerror(err);
	char path[PATH_MAX];

	if (err == ENOENT && !find_command(name, path))
		error = "its interpreter is missing; check its #! line, or its C library";
	else if (err == ENOENT && !strchr(name, '/'))
		error = "it is not on PATH; write ./NAME for one in this folder";
	msg_error("cannot run '%s': %s", name, error);
	return err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Returns only if the command did not start, and then writes to @error_pipe. */
static int run(const struct child *child, int start_pipe, int error_pipe)
{
	int status = EXIT_CANNOT_RUN;
	char go;

	if (child->stdout_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if ((!child->prepare || !child->prepare(child->context)) &&
	    read(start_pipe, &go, 1) == 1) {
		execvp(child->argv[0], child->argv);
		status = cannot_run(child->argv[0], errno);
	}
	return write(error_pipe, "", 1) == 1 ? status : EXIT_CANNOT_RUN;
}

static void close_pipes(struct child *child)
{
	close(child->start_pipe);
	close(child->error_pipe);
}

int child_fork(struct child *child)
{
	char path[PATH_MAX];
	/* Check now, so that a misspelt name replaces no output file. */
	int err = find_command(child->argv[0], path);
	int start_pipe[2], error_pipe[2];
	pid_t pid;

	if (err)
		return cannot_run(child->argv[0], err);
	if (pipe2(start_pipe, O_CLOEXEC))
		return cannot_run(child->argv[0], errno);
	if (pipe2(error_pipe, O_CLOEXEC | O_NONBLOCK)) {
		err = errno;
		close(start_pipe[0]);
		close(start_pipe[1]);
		return cannot_run(child->argv[0], err);
	}
	child->start_pipe = start_pipe[1];
	child->error_pipe = error_pipe[0];
	pid = fork();
	if (!pid) {
		close_pipes(child);
		_exit(run(child, start_pipe[0], error_pipe[1]));
	}
	err = errno;
	close(start_pipe[0]);
	close(error_pipe[1]);
	if (pid < 0) {
		close_pipes(child);
		return cannot_run(child->argv[0], err);
	}
	child->pid = pid;
	return 0;
}

static void *watch(void *arg __maybe_unused)
{
	siginfo_t info;

	waitid(P_PID, watcher.pid, &info, WEXITED | WNOWAIT);
	watcher.end_ns = monotonic_ns();
	return NULL;
}

/*
 * A thread notes when the command ends, because a write to an SD card can block
 * the main thread and its signals for seconds.
 */
static void start_watcher(pid_t pid)
{
	watcher.pid = pid;
	if (thread_start(&watcher.thread, watch, NULL))
		watcher.pid = 0;
}

void child_release(struct child *child)
{
	if (!child->pid)
		return;
	if (child->timed)
		start_watcher(child->pid);
	child->start_ns = monotonic_ns();
	child->not_started = write(child->start_pipe, "", 1) != 1;
	if (child->not_started)
		msg_error("'%s' ended before it could start", child->argv[0]);
}

void child_cancel(struct child *child)
{
	if (!child->pid || child->start_ns)
		return;
	close_pipes(child);
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
}

bool child_ended(struct child *child)
{
	int status;
	char failed;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) <= 0)
		return !child->pid;
	child->pid = 0;
	child->end_ns = monotonic_ns();
	if (watcher.pid && !pthread_join(watcher.thread, NULL))
		child->end_ns = watcher.end_ns;
	watcher.pid = 0;
	child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->status = child->signal ? EXIT_SIGNAL + child->signal :
					WEXITSTATUS(status);
	if (read(child->error_pipe, &failed, 1) == 1)
		child->not_started = true;
	close_pipes(child);
	return true;
}
