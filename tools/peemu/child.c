// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "peemu/child.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static int check_file(const char *path)
{
	struct stat st;

	if (access(path, X_OK) || stat(path, &st))
		return errno;
	return S_ISDIR(st.st_mode) ? EISDIR : 0;
}

/* Done ahead of the exec, so that a misspelt name replaces no output file. */
static int check_command(const char *name)
{
	const char *dir = getenv("PATH");
	char path[PATH_MAX];
	int err = ENOENT;

	if (strchr(name, '/'))
		return check_file(name);
	if (!dir)
		return 0;
	do {
		int len = strcspn(dir, ":"), found;

		snprintf(path, sizeof(path), "%.*s%s%s", len, dir,
			 len ? "/" : "", name);
		found = check_file(path);
		if (!found)
			return 0;
		if (found == EACCES && !access(path, F_OK))
			err = found;
		dir += len;
	} while (*dir++);
	return err;
}

static int cannot_run(const char *name, int err)
{
	msg_error("cannot run '%s': %s", name,
		  err == ENOENT && !strchr(name, '/') ?
			  "it is not on PATH; write ./NAME for one in this folder" :
			  strerror(err));
	return err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run(const struct child *child, int gate)
{
	char go;

	if (child->stdout_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (child->prepare && child->prepare(child->context))
		return EXIT_FAILURE;
	if (read(gate, &go, 1) != 1)
		return EXIT_FAILURE;
	execvp(child->argv[0], child->argv);
	return cannot_run(child->argv[0], errno);
}

int child_fork(struct child *child)
{
	int err = check_command(child->argv[0]);
	int gate[2];
	pid_t pid;

	if (err)
		return cannot_run(child->argv[0], err);
	if (pipe2(gate, O_CLOEXEC))
		return cannot_run(child->argv[0], errno);
	pid = fork();
	if (!pid) {
		close(gate[1]);
		_exit(run(child, gate[0]));
	}
	err = errno;
	close(gate[0]);
	if (pid < 0) {
		close(gate[1]);
		return cannot_run(child->argv[0], err);
	}
	child->pid = pid;
	child->gate = gate[1];
	return 0;
}

void child_release(struct child *child)
{
	if (!child->pid)
		return;
	if (write(child->gate, "", 1) != 1)
		msg_error("'%s' ended before it could start", child->argv[0]);
	close(child->gate);
	child->gate = -1;
}

void child_cancel(struct child *child)
{
	if (!child->pid || child->gate < 0)
		return;
	close(child->gate);
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
}

bool child_ended(struct child *child)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, WNOHANG) > 0) {
		child->pid = 0;
		child->status = WIFSIGNALED(status) ?
					EXIT_SIGNAL + WTERMSIG(status) :
					WEXITSTATUS(status);
	}
	return !child->pid;
}
