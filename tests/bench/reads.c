// SPDX-License-Identifier: GPL-2.0
/* Nanoseconds, which are guest instructions, for a reading and for a region. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <peemu.h>

#define TIMES 10000

#define MEASURE(name, action)                                      \
	do {                                                       \
		uint64_t start = peemu_time_ns();                  \
                                                                   \
		for (int i = 0; i < TIMES; i++)                    \
			if (action)                                \
				exit(1);                           \
		printf("%s=%.0f\n", name,                          \
		       (double)(peemu_time_ns() - start) / TIMES); \
	} while (0)

static void measure_read(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.read_format = PERF_FORMAT_GROUP };
	uint64_t values[6];
	int fd[5];

	/* Cycles, then instructions: the emulator counts little else. */
	for (int i = 0; i < 5; i++, attr.config = PERF_COUNT_HW_INSTRUCTIONS)
		fd[i] = syscall(SYS_perf_event_open, &attr, 0, -1,
				i ? fd[0] : -1, 0);
	MEASURE("syscall", read(fd[0], values, sizeof(values)) != 48);
	for (int i = 0; i < 5; i++)
		close(fd[i]);
}

int main(void)
{
	struct peemu_counters *counters = peemu_counters_open("cycles,8,8,8,8");
	uint64_t values[5];

	if (!counters) {
		fprintf(stderr, "%s\n", peemu_error());
		return 1;
	}
	MEASURE("reading", peemu_counters_read(counters, values));
	peemu_counters_close(counters);
	measure_read();

	peemu_region_begin("frame");
	peemu_region_end("frame");
	MEASURE("region",
		peemu_region_begin("frame") || peemu_region_end("frame"));
	return 0;
}
