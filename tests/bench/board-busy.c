// SPDX-License-Identifier: GPL-2.0
/*
 * "board-busy [-t] COMMAND..." prints the nanoseconds for which a board with
 * one CPU was not idle while COMMAND ran, and COMMAND's peak memory in KiB. So
 * interrupts and kernel threads count, and no PMU counter is taken for it.
 * COMMAND writes to /tmp/output, or with -t to a terminal.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* /proc/stat has the same, but only to 10 ms. */
static long long idle_ns(void)
{
	static char text[16384];
	int fd = open("/proc/timer_list", O_RDONLY);
	const char *at;

	if (read(fd, text, sizeof(text) - 1) <= 0 || close(fd))
		err(1, "/proc/timer_list");
	at = strstr(text, ".idle_sleeptime");
	if (!at)
		errx(1, "this kernel does not time its idle loop");
	return atoll(strchr(at, ':') + 1);
}

int main(int argc, char **argv)
{
	int terminal = argc > 1 && !strcmp(argv[1], "-t");
	int out, master = -1, status;
	long long idle, start, took;
	struct rusage usage;
	char shown[4096];
	pid_t pid;

	argv += 1 + terminal;
	if (!terminal)
		out = creat("/tmp/output", 0644);
	else if (openpty(&master, &out, NULL, NULL, NULL))
		err(1, "openpty");

	idle = idle_ns();
	start = now_ns();
	pid = vfork();
	if (!pid) {
		dup2(out, STDOUT_FILENO);
		execvp(*argv, argv);
		_exit(127);
	}
	close(out);
	while (terminal && read(master, shown, sizeof(shown)) > 0)
		;
	if (wait4(pid, &status, 0, &usage) < 0)
		err(1, "%s", *argv);
	took = now_ns() - start;
	printf("%lld %ld\n", took - (idle_ns() - idle), usage.ru_maxrss);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
