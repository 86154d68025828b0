/* SPDX-License-Identifier: GPL-2.0 */
/* The processes, threads and cgroups that -p, -t and -G name. */
#ifndef PEEMU_TARGETS_H
#define PEEMU_TARGETS_H

#include <stdbool.h>
#include <sys/types.h>
#include <uapi/peemuperf.h>

struct targets {
	unsigned int nr;
	struct peemu_target target[PEEMU_MAX_TARGETS];
	/* A process's or thread's file in /proc, which no reused ID can take. */
	int stat_fd[PEEMU_MAX_TARGETS];
};

/*
 * Adds each item of a list such as "812,815". Returns 0, or prints a message
 * that names @option and returns an exit status.
 */
int targets_add(struct targets *targets, enum peemu_target_type type,
		const char *option, const char *list);
/* Whether there are targets, and all are processes or threads. */
bool targets_can_exit(const struct targets *targets);
/* Whether all have exited. Ask only if targets_can_exit(). */
bool targets_exited(const struct targets *targets);
/* Lists each thread of the targets once. Returns 0 or -errno. Free *@tids. */
int targets_threads(const struct targets *targets, pid_t **tids, size_t *nr);

/* Some fields of /proc/PID/task/TID/stat. */
struct task_stat {
	char name[16];
	char state;
	unsigned int parent, threads;
	unsigned long long start_ticks;
};

bool task_stat_parse(const char *text, struct task_stat *stat);

#endif /* PEEMU_TARGETS_H */
