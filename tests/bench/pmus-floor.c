// SPDX-License-Identifier: GPL-2.0
/* pmus-floor TYPE: wakes each 10 ms, reads two events of that PMU, and does no more. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EVENTS 2

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	uint64_t count;
	int fd[EVENTS];

	if (argc != 2)
		return 2;
	attr.type = atoi(argv[1]);
	for (int i = 0; i < EVENTS; i++) {
		attr.config = i + 2;
		fd[i] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	}
	while (!usleep(10000))
		for (int i = 0; i < EVENTS; i++)
			if (read(fd[i], &count, sizeof(count)) < 0)
				return 1;
	return 1;
}
