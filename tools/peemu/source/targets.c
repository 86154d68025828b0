// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/util/message.h"
#include "lib/shared.h"
#include "peemu/source/targets.h"

/* From Linux 4.5, which may be newer than the toolchain's headers. */
#ifndef CGROUP2_SUPER_MAGIC
#define CGROUP2_SUPER_MAGIC 0x63677270
#endif

#define ID_SEPARATORS ", \t\r\n"

bool task_stat_parse(const char *text, struct task_stat *stat)
{
	/* The name may itself hold spaces and brackets. */
	const char *name = strchr(text, '('), *end = strrchr(text, ')');

	if (!name || end <= name)
		return false;
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(end - name - 1),
		 name + 1);
	return sscanf(end,
		      ") %c %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %u %*s %llu",
		      &stat->state, &stat->parent, &stat->threads,
		      &stat->start_ticks) == 4;
}

static bool has_exited(const struct peemu_target *target, int stat_fd)
{
	char text[512];
	ssize_t len = pread(stat_fd, text, sizeof(text) - 1, 0);
	struct task_stat stat;

	text[len > 0 ? len : 0] = '\0';
	if (!task_stat_parse(text, &stat))
		return true;
	/* A process's first thread stays a zombie while the others run on. */
	return strchr("ZX", stat.state) &&
	       (target->type == PEEMU_TARGET_THREAD || stat.threads <= 1);
}

/* As with perf, -p takes any thread of the process. */
static int process_of(int id)
{
	char path[32], text[512], *line;

	snprintf(path, sizeof(path), "/proc/%d/status", id);
	peemu_read_text(path, text, sizeof(text));
	line = strstr(text, "\nTgid:");
	return line ? atoi(line + strlen("\nTgid:")) : id;
}

static int open_task(struct peemu_target *target, int *stat_fd,
		     const char *option, const char *word)
{
	bool process = target->type == PEEMU_TARGET_PROCESS;
	const char *kind = process ? "process" : "thread";
	char path[48], *end;
	long id = strtol(word, &end, 10);

	if (*end || id <= 0 || id >= INT_MAX)
		return msg_usage("%s '%s': expected the number of a %s; 'ps' and 'pidof' give it",
				 option, word, kind);
	target->id = process ? process_of(id) : id;
	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", target->id,
		 target->id);
	*stat_fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*stat_fd < 0 && access("/proc/self", F_OK))
		return msg_error("%s needs /proc; run 'mount -t proc none /proc'",
				 option);
	if (*stat_fd < 0 || has_exited(target, *stat_fd))
		return msg_error("%s %ld: there is no such %s; 'ps' lists those that run",
				 option, id, kind);
	return 0;
}

static int open_cgroup_folder(const char *mount, const char *name)
{
	char path[PATH_MAX];
	struct statfs fs;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", mount, name);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || (!fstatfs(fd, &fs) && (fs.f_type == CGROUP_SUPER_MAGIC ||
					     fs.f_type == CGROUP2_SUPER_MAGIC)))
		return fd;
	close(fd);
	return -1;
}

/* @name is a whole path, or as with perf a path below the cgroups' mount. */
static int open_cgroup(struct peemu_target *target, const char *name)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *mount;
	bool mounted = false;

	target->id = name[0] == '/' ? open_cgroup_folder("", name) : -1;
	while (target->id < 0 && mounts && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup2") &&
		    (strcmp(mount->mnt_type, "cgroup") ||
		     !hasmntopt(mount, "perf_event")))
			continue;
		mounted = true;
		target->id = open_cgroup_folder(mount->mnt_dir, name);
	}
	if (mounts)
		endmntent(mounts);
	if (target->id >= 0)
		return 0;
	return msg_error("-G '%s': there is no such cgroup; %s", name,
			 mounted ?
				 "/proc/PID/cgroup names a process's" :
				 "run 'mount -t cgroup2 none /sys/fs/cgroup' first");
}

static int add_one(struct targets *targets, enum peemu_target_type type,
		   const char *option, const char *word)
{
	struct peemu_target *target = &targets->target[targets->nr];
	int status;

	if (targets->nr == PEEMU_MAX_TARGETS)
		return msg_usage("%s: at most %d targets can be counted; put them in a cgroup, and use -G",
				 option, PEEMU_MAX_TARGETS);
	target->type = type;
	if (type == PEEMU_TARGET_CGROUP)
		status = open_cgroup(target, word);
	else
		status = open_task(target, &targets->stat_fd[targets->nr],
				   option, word);
	targets->nr += !status;
	return status;
}

int targets_add(struct targets *targets, enum peemu_target_type type,
		const char *option, const char *list)
{
	/* A cgroup's name may have spaces. Those in "$(pidof x)" part the IDs. */
	const char *separators = type == PEEMU_TARGET_CGROUP ? "," :
							       ID_SEPARATORS;
	char word[PATH_MAX];
	int status = 0;

	list += strspn(list, separators);
	if (!*list)
		return msg_usage("%s: the list is empty", option);
	while (*list && !status) {
		int len = strcspn(list, separators);

		snprintf(word, sizeof(word), "%.*s", len, list);
		status = add_one(targets, type, option, word);
		list += len + strspn(list + len, separators);
	}
	return status;
}

bool targets_can_exit(const struct targets *targets)
{
	for (unsigned int i = 0; i < targets->nr; i++)
		if (targets->target[i].type != PEEMU_TARGET_PROCESS &&
		    targets->target[i].type != PEEMU_TARGET_THREAD)
			return false;
	return targets->nr;
}

bool targets_exited(const struct targets *targets)
{
	for (unsigned int i = 0; i < targets->nr; i++)
		if (!has_exited(&targets->target[i], targets->stat_fd[i]))
			return false;
	return true;
}

static int add_tid(pid_t **tids, size_t *nr, pid_t tid)
{
	pid_t *more;

	for (size_t i = 0; i < *nr; i++)
		if ((*tids)[i] == tid)
			return 0;
	more = realloc(*tids, (*nr + 1) * sizeof(*more));
	if (!more)
		return -ENOMEM;
	more[(*nr)++] = tid;
	*tids = more;
	return 0;
}

static int add_process(pid_t **tids, size_t *nr, pid_t pid)
{
	const struct dirent *entry;
	char path[32];
	int err = 0;
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	dir = opendir(path);
	if (!dir)
		return errno == ENOENT ? 0 : -errno;
	while (!err && (entry = readdir(dir)))
		if (entry->d_name[0] != '.')
			err = add_tid(tids, nr, atoi(entry->d_name));
	closedir(dir);
	return err;
}

int targets_threads(const struct targets *targets, pid_t **tids, size_t *nr)
{
	int err = 0;

	*tids = NULL;
	*nr = 0;
	for (unsigned int i = 0; !err && i < targets->nr; i++) {
		const struct peemu_target *target = &targets->target[i];

		err = target->type == PEEMU_TARGET_PROCESS ?
			      add_process(tids, nr, target->id) :
			      add_tid(tids, nr, target->id);
	}
	return err;
}
