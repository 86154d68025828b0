// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/shared.h"
#include "peemu/agent/agent.h"

#define STEP_US 20000
/* SIGTERM has 2 s to work. A process that is stuck in a driver gets 2 s more. */
#define TERM_STEPS 100
#define ALL_STEPS 200

pid_t next_process(DIR *proc)
{
	const struct dirent *entry;
	pid_t pid = 0;

	while (!pid && proc && (entry = readdir(proc)))
		pid = atoi(entry->d_name);
	return pid;
}

static pid_t parent_of(pid_t pid)
{
	char path[32], text[128];
	const char *name_end;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	peemu_read_text(path, text, sizeof(text));
	name_end = strrchr(text, ')');
	if (!name_end || strlen(name_end) < strlen(") S "))
		return 0;
	return atoi(name_end + strlen(") S "));
}

/* Only we can reap our children, so none of these PIDs can be reused meanwhile. */
static void signal_daemons(pid_t group, int number)
{
	DIR *proc = opendir("/proc");
	pid_t pid;

	while ((pid = next_process(proc)))
		if (parent_of(pid) == getpid() && getpgid(pid) != group)
			kill(pid, number);
	if (proc)
		closedir(proc);
}

static bool any_left(pid_t group, bool all)
{
	pid_t pid;

	while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return all ? !pid : !kill(-group, 0);
}

void end_processes(pid_t group, bool all)
{
	for (int step = 0; step < ALL_STEPS && any_left(group, all); step++) {
		int number = step ? SIGKILL : SIGTERM;

		/* The children of those that die become ours, for the next step. */
		if (!step || step >= TERM_STEPS) {
			kill(-group, number);
			if (all)
				signal_daemons(group, number);
		}
		usleep(STEP_US);
	}
}
