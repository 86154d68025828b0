// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/output/content.h"
#include "common/util/message.h"
#include "common/output/outfile.h"

#define OLD_NAME "%s.old"
#define FAILED_NAME "%s.failed-%u.old"
/* The longest name that leaves room for those endings. */
#define MAX_KEPT_NAME (NAME_MAX - 24)

struct protected_file {
	struct protected_file *next;
	struct stat st;
	char path[];
};

static struct protected_file *inputs;
static bool inputs_unknown, has_source, private_source;

/* The temporary file is removed when this process dies, but not its children. */
static const struct outfile *volatile unfinished;
static pid_t writer;

static int stat_input(const char *path, struct stat *st)
{
	return strcmp(path, "-") ? stat(path, st) : fstat(STDIN_FILENO, st);
}

void outfile_protect(const char *path)
{
	struct protected_file *input;
	struct stat st;

	if (stat_input(path, &st) || !S_ISREG(st.st_mode))
		return;
	if (!strcmp(path, "-"))
		path = "standard input";
	input = malloc(sizeof(*input) + strlen(path) + 1);
	if (!input) {
		inputs_unknown = true;
		return;
	}
	input->st = st;
	strcpy(input->path, path);
	input->next = inputs;
	inputs = input;
}

void outfile_source(const char *path)
{
	struct stat st;

	outfile_protect(path);
	has_source = true;
	if (stat_input(path, &st) || !S_ISREG(st.st_mode) ||
	    !(st.st_mode & 0004))
		private_source = true;
}

static const struct protected_file *find_input(int folder, const char *name)
{
	const struct protected_file *input = inputs;
	struct stat st;

	if (fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
		return NULL;
	while (input && !same_file(&input->st, &st))
		input = input->next;
	return input;
}

static int refuse_input(const struct outfile *out, int folder, const char *name)
{
	const struct protected_file *input = find_input(folder, name);

	if (inputs_unknown)
		return msg_error("out of memory");
	if (!input)
		return 0;
	return msg_usage("writing to %s would overwrite the input '%s'; give -o another name",
			 out->path, input->path);
}

static int failed_to(const struct outfile *out, const char *verb, int error)
{
	return msg_error("cannot %s %s: %s", verb, out->path, strerror(error));
}

/* Makes the name NAME.failed-@number.old, or NAME.old for a @number of 0. */
static char *kept_name(char name[NAME_MAX + 1], const struct file_place *place,
		       unsigned int number)
{
	char stem[MAX_KEPT_NAME + 1] = "";

	memcpy(stem, place->name, strnlen(place->name, MAX_KEPT_NAME));
	if (number)
		sprintf(name, FAILED_NAME, stem, number);
	else
		sprintf(name, OLD_NAME, stem);
	return name;
}

static bool exists(int folder, const char *name)
{
	struct stat st;

	return !fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW);
}

/*
 * Checks that the existing file may be replaced. Sets @name to the name under
 * which it will be kept, or to "". Only a good recording may replace NAME.old.
 */
static int plan_replacement(const struct outfile *out, char name[NAME_MAX + 1])
{
	const struct file_place *place = &out->place;
	enum content now = content_of(place->folder, place->name), old;
	int status = refuse_input(out, place->folder, place->name);
	unsigned int number = 0;

	*name = '\0';
	if (status || now == CONTENT_NONE)
		return status;
	if (now == CONTENT_PROGRAM)
		return msg_usage("%s is a program; give -o another name",
				 out->path);
	if (now == CONTENT_OTHER && !(out->flags & OUTFILE_RECORDING))
		return 0;
	if (strlen(place->name) > MAX_KEPT_NAME)
		return failed_to(out, "keep the old", ENAMETOOLONG);

	old = content_of(place->folder, kept_name(name, place, 0));
	if (old == CONTENT_NONE ||
	    (now == CONTENT_GOOD_RUN && old != CONTENT_PROGRAM))
		return refuse_input(out, place->folder, name);
	while (exists(place->folder, kept_name(name, place, ++number)))
		;
	return 0;
}

/* Renames the last failed run to NAME.old, and removes the other failed runs. */
static void drop_failed_runs(struct outfile *out)
{
	const struct file_place *place = &out->place;
	char name[NAME_MAX + 1];
	unsigned int number = 0;

	kept_name(name, place, 0);
	if (*out->kept && !find_input(place->folder, name) &&
	    content_of(place->folder, name) != CONTENT_PROGRAM &&
	    !renameat(place->folder, out->kept, place->folder, name))
		*out->kept = '\0';
	while (exists(place->folder, kept_name(name, place, ++number)))
		if (strcmp(name, out->kept) &&
		    !find_input(place->folder, name) &&
		    content_of(place->folder, name) == CONTENT_FAILED_RUN)
			unlinkat(place->folder, name, 0);
}

static void remove_unfinished(void)
{
	if (unfinished && writer == getpid())
		unlinkat(unfinished->place.folder, unfinished->temporary, 0);
	unfinished = NULL;
}

static void on_signal(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void remove_at_exit(const struct outfile *out)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT,
				     SIGTERM };
	struct sigaction action;

	if (!writer)
		atexit(remove_unfinished);
	writer = getpid();
	unfinished = out;
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &action) &&
		    action.sa_handler == SIG_DFL)
			signal(fatal[i], on_signal);
}

static void block_signals(sigset_t *before)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, before);
}

/* Never reuse the old file: others may hold it open, or have links to it. */
static int create_temporary(struct outfile *out, const struct stat *replaced)
{
	bool private = out->flags || private_source;
	mode_t mode = replaced ? replaced->st_mode & 0666 : 0666;
	sigset_t before;
	int fd;

	block_signals(&before);
	do {
		sprintf(out->temporary, ".peemu-%x-%x", getpid(),
			(unsigned int)monotonic_ns());
		fd = openat(out->place.folder, out->temporary,
			    O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			    private ? 0600 : mode);
	} while (fd < 0 && errno == EEXIST);
	if (fd >= 0)
		remove_at_exit(out);
	sigprocmask(SIG_SETMASK, &before, NULL);
	/* The umask is for new files only. FAT has no modes, and may refuse. */
	if (fd >= 0 && replaced && !private && replaced->st_uid == geteuid())
		fchmod(fd, mode);
	return fd;
}

/* A board may lack the links in /dev, so @name matches even without them. */
static bool leads_to(const char *path, int fd, const char *name)
{
	struct stat st, other;

	if (!strcmp(path, name))
		return true;
	/* Two outputs to /dev/null do not disturb each other. */
	return strcmp(path, "/dev/null") && !stat(path, &st) &&
	       !fstat(fd, &other) && same_file(&st, &other);
}

bool outfile_is_stdout(const char *path)
{
	return !path || !strcmp(path, "-") ||
	       leads_to(path, STDOUT_FILENO, "/dev/stdout");
}

static void leave_folder(struct outfile *out)
{
	if (out->place.folder >= 0)
		close(out->place.folder);
	out->place.folder = -1;
}

static int use_descriptor(struct outfile *out, int fd)
{
	out->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (out->file)
		return 0;
	failed_to(out, "create", errno);
	if (fd >= 0)
		close(fd);
	return EXIT_FAILURE;
}

static int open_directly(struct outfile *out, const struct stat *expected)
{
	const struct file_place *place = &out->place;
	int flags = place->in_proc ? O_APPEND : O_NOFOLLOW;
	int status = use_descriptor(out, openat(place->folder, place->name,
						O_WRONLY | O_NOCTTY |
							O_CLOEXEC | flags));
	struct stat st;

	leave_folder(out);
	if (status || !expected)
		return status;
	/* Another user may have swapped the FIFO or the device meanwhile. */
	if (fstat(fileno(out->file), &st) || !same_file(&st, expected))
		return failed_to(out, "create", EAGAIN);
	return 0;
}

static int open_temporary(struct outfile *out, const struct stat *replaced)
{
	int fd = create_temporary(out, replaced);

	if (fd < 0 && errno == EACCES)
		return msg_error("cannot create %s: you may not write to its folder; give -o another place, or use '-o - >FILE'",
				 out->path);
	return use_descriptor(out, fd);
}

static int open_path(struct outfile *out)
{
	struct file_place *place = &out->place;
	int error = place_find(place, out->path);
	char name[NAME_MAX + 1];
	struct stat st;
	bool found;

	if (error == -EPERM)
		return msg_error("cannot create %s: it leads to another user's symbolic link or FIFO; give -o the real path, or another name",
				 out->path);
	if (error)
		return failed_to(out, "create", -error);
	if (place->in_proc)
		return open_directly(out, NULL);
	found = !fstatat(place->folder, place->name, &st, AT_SYMLINK_NOFOLLOW);
	if (found && !S_ISREG(st.st_mode))
		return open_directly(out, &st);
	return plan_replacement(out, name) ?:
		       open_temporary(out, found ? &st : NULL);
}

/* The shell has made this file, and chose its mode before it knew the content. */
static int check_redirection(const struct outfile *out, bool named)
{
	int fd = fileno(out->file), status = 0;
	struct stat st;

	/* Rows may be appended to a log that the command names too. */
	if (has_source || out->flags & OUTFILE_RECORDING)
		status = refuse_input(out, fd, "");
	if (!status && !fstat(fd, &st) && S_ISREG(st.st_mode) &&
	    (out->flags & OUTFILE_RECORDING ||
	     (named && (out->flags || private_source))))
		fchmod(fd, st.st_mode & 0700);
	return status;
}

int outfile_open(struct outfile *out, const char *path, unsigned int flags)
{
	int status = 0;

	*out = (struct outfile){ .path = path,
				 .flags = flags,
				 .place.folder = -1 };
	/* A file size limit then fails the write, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (outfile_is_stdout(path)) {
		out->path = "standard output";
		out->file = stdout;
	} else if (leads_to(path, STDERR_FILENO, "/dev/stderr")) {
		status = use_descriptor(out, fcntl(STDERR_FILENO,
						   F_DUPFD_CLOEXEC, 0));
	} else {
		status = open_path(out);
	}
	if (!status && out->place.folder < 0)
		status = check_redirection(out, path && strcmp(path, "-"));
	if (status)
		outfile_close(out, -ECANCELED);
	return status;
}

int outfile_open_pipe(struct outfile *out, int fd, const char *name)
{
	*out = (struct outfile){ .path = name, .place.folder = -1 };
	return use_descriptor(out, fd);
}

static int swap_in(struct outfile *out, const char *kept)
{
	const struct file_place *place = &out->place;
	int folder = place->folder, error;
	char old[NAME_MAX + 1];

	if (*kept && renameat(folder, place->name, folder, kept))
		return msg_error("cannot keep %s as %s: %s; give -o another name",
				 out->path, kept, strerror(errno));
	if (renameat(folder, out->temporary, folder, place->name)) {
		error = errno;
		if (*kept)
			renameat(folder, kept, folder, place->name);
		return failed_to(out, "replace", error);
	}
	unfinished = NULL;
	*out->temporary = '\0';
	if (strcmp(kept, kept_name(old, place, 0)))
		strcpy(out->kept, kept);
	else if (!(out->flags & OUTFILE_RECORDING))
		msg_note("the recording in %s is kept as %s", out->path, kept);
	return 0;
}

int outfile_publish(struct outfile *out)
{
	char kept[NAME_MAX + 1];
	sigset_t before;
	int status;

	if (outfile_is_published(out))
		return 0;
	block_signals(&before);
	status = plan_replacement(out, kept) ?: swap_in(out, kept);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

static void finish_recording(struct outfile *out)
{
	const struct file_place *place = &out->place;
	int folder = openat(place->folder, ".", O_RDONLY | O_CLOEXEC);

	/* The new name must survive a power loss before older files go. */
	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
	if (content_of(place->folder, place->name) == CONTENT_GOOD_RUN)
		drop_failed_runs(out);
}

int outfile_close(struct outfile *out, int error)
{
	FILE *file = out->file;
	int status = EXIT_FAILURE;

	if (file && !error && (fflush(file) || ferror(file)))
		error = -(errno ?: EIO);
	if (file && file != stdout && fclose(file) && !error)
		error = -errno;
	out->file = NULL;
	if (!error)
		status = outfile_publish(out);
	else if (error != -ECANCELED)
		failed_to(out, "write", -error);
	remove_unfinished();
	if (!status && out->place.folder >= 0 && out->flags & OUTFILE_RECORDING)
		finish_recording(out);
	if (*out->kept)
		msg_note("the last %s is kept as %s, until a good recording replaces it",
			 out->path, out->kept);
	leave_folder(out);
	return status;
}
