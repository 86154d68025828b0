// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "report/output.h"
#include "report/progress.h"

static const char *unfinished;

static void remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
}

static void on_signal(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void guard(const char *path)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

	unfinished = path;
	atexit(remove_unfinished);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], on_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	/* A file size limit then fails the write, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_temporary(struct output *output, mode_t mode)
{
	const char *target = output->target;
	const char *name = target ? basename(target) : NULL;
	sigset_t all, before;
	char *path;
	int fd;

	if (!name || asprintf(&path, "%.*s.peemu-XXXXXX", (int)(name - target),
			      target) < 0)
		return NULL;
	output->temporary = path;
	/* A signal between these two would leave the file behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		guard(path);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (fd < 0)
		return NULL;
	/* FAT has no modes, and that is no reason to fail. */
	fchmod(fd, mode);
	return fdopen(fd, "w+");
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_stdout(const struct stat *st)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && same_file(&out, st);
}

int output_check(const char *path, const char *input)
{
	struct stat in, out;

	if (path && !stat(path, &out) && S_ISREG(out.st_mode) &&
	    !(strcmp(input, "-") ? stat(input, &in) :
				   fstat(STDIN_FILENO, &in)) &&
	    same_file(&in, &out))
		return msg_usage("-o '%s' would overwrite the input; give another name",
				 path);
	return 0;
}

int output_open(struct output *output, const char *path)
{
	struct stat st;

	*output = (struct output){ .file = stdout, .path = "standard output" };
	if (path && strcmp(path, "-")) {
		output->path = path;
		if (stat(path, &st)) {
			output->target = strdup(path);
			output->file = open_temporary(output, new_file_mode());
		} else if (is_stdout(&st)) {
			output->file = stdout;
		} else if (S_ISREG(st.st_mode)) {
			output->target = realpath(path, NULL);
			output->file = open_temporary(output,
						      st.st_mode & 0777);
		} else {
			output->file = fopen(path, "we");
		}
	}
	if (!output->file)
		return output_close(output, -errno);
	progress_mute(isatty(fileno(output->file)));
	return 0;
}

int output_close(struct output *output, int error)
{
	FILE *file = output->file;

	progress_mute(false);
	if (file && !error && (fflush(file) || ferror(file)))
		error = -(errno ?: EIO);
	if (file && file != stdout && fclose(file) && !error)
		error = -errno;
	if (!error && output->temporary &&
	    rename(output->temporary, output->target))
		error = -errno;
	if (error)
		remove_unfinished();
	unfinished = NULL;
	free(output->temporary);
	free(output->target);
	if (error && error != -ECANCELED)
		msg_error("cannot write %s: %s", output->path,
			  strerror(-error));
	return error ? EXIT_FAILURE : 0;
}
