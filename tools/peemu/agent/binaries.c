// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/util.h"
#include "peemu/agent/agent.h"
#include "peemu/record/names/files.h"

static uint64_t to_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

uint64_t date_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return to_ns(now);
}

static int open_build(const struct link_fetch *fetch, const char *path,
		      struct stat *st)
{
	int fd = file_open_regular(path, st);
	struct build_id id = {};

	if (fd < 0)
		return -1;
	elf_build_id(fd, 0, &id);
	if (id.size == fetch->build_id_size &&
	    !memcmp(id.bytes, fetch->build_id, id.size))
		return fd;
	close(fd);
	return -1;
}

/* A process that still runs leads to a file in a container, or a deleted one. */
static int open_through_process(const struct link_fetch *fetch,
				const char *path, struct stat *st)
{
	DIR *proc = opendir("/proc");
	char other[PATH_MAX + 32];
	int fd = -1;
	pid_t pid;

	while (fd < 0 && (pid = next_process(proc))) {
		snprintf(other, sizeof(other), "/proc/%d/root%s", pid, path);
		fd = open_build(fetch, other, st);
		snprintf(other, sizeof(other), "/proc/%d/exe", pid);
		if (fd < 0)
			fd = open_build(fetch, other, st);
	}
	if (proc)
		closedir(proc);
	return fd;
}

static enum link_answer judge(const struct link_fetch *fetch,
			      const struct stat *st, uint64_t since_ns)
{
	uint64_t changed = to_ns(st->st_ctim), size = st->st_size;

	/* It may be another build by now. A later date is from an unset clock. */
	if (!fetch->build_id_size && changed > since_ns && changed <= date_ns())
		return LINK_FILE_MISSING;
	if (size <= fetch->cached)
		return LINK_FILE_CACHED;
	return size > fetch->limit ? LINK_FILE_TOO_LARGE : LINK_FILE_FOLLOWS;
}

void send_binary(struct link *link, const struct link_fetch *fetch,
		 const char *path, uint64_t since_ns)
{
	struct link_frame answer = { LINK_FILE, LINK_FILE_MISSING, 0, 0 };
	struct stat st;
	int fd = open_build(fetch, path, &st);

	if (fd < 0 && fetch->mapped && fetch->build_id_size && !fetch->cached)
		fd = open_through_process(fetch, path, &st);
	if (fd >= 0) {
		answer.detail = judge(fetch, &st, since_ns);
		answer.value = st.st_size;
	}
	link_send(link, answer, NULL);
	if (answer.detail == LINK_FILE_FOLLOWS)
		link_attach(link, LINK_BINARY, fd);
	else if (fd >= 0)
		close(fd);
}
