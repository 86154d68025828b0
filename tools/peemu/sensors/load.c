// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/util.h"
#include "peemu/sensors/load.h"

#define LINE_LEN 256
/* The fields of a CPU's line. The two that follow are part of the first two. */
#define FIELD_IDLE 3
#define FIELD_IOWAIT 4
#define NR_FIELDS 8
/* For each CPU. With fewer, one tick would change the load by over a fifth. */
#define LEAST_TICKS 5

enum {
	FIRST,
	PREVIOUS,
	LATEST,
	NR_READINGS
};

struct ticks {
	uint64_t busy, all; /* both 0 while the CPU is offline */
};

struct proc_load {
	int fd;
	unsigned int nr_cpus;
	char *text;
	uint64_t time_ns[NR_READINGS];
	struct {
		bool sampled;
		struct ticks ticks[NR_READINGS];
	} cpu[];
};

static void parse_line(struct proc_load *load, char *at)
{
	unsigned long cpu = strtoul(at, &at, 10);
	struct ticks ticks = {};

	for (unsigned int i = 0; i < NR_FIELDS; i++) {
		uint64_t value = strtoull(at, &at, 10);

		ticks.all += value;
		if (i != FIELD_IDLE && i != FIELD_IOWAIT)
			ticks.busy += value;
	}
	if (cpu < load->nr_cpus && load->cpu[cpu].sampled)
		load->cpu[cpu].ticks[LATEST] = ticks;
}

static void take_reading(struct proc_load *load)
{
	ssize_t len = pread(load->fd, load->text,
			    (load->nr_cpus + 1) * LINE_LEN - 1, 0);
	char *at = load->text;

	at[len > 0 ? len : 0] = '\0';
	load->time_ns[PREVIOUS] = load->time_ns[LATEST];
	load->time_ns[LATEST] = monotonic_ns();
	for (unsigned int cpu = 0; cpu < load->nr_cpus; cpu++) {
		struct ticks *ticks = load->cpu[cpu].ticks;

		ticks[PREVIOUS] = ticks[LATEST];
		ticks[LATEST] = (struct ticks){};
	}
	/* The first line is the sum of the others. */
	while ((at = strchr(at, '\n')) && !strncmp(++at, "cpu", 3))
		parse_line(load, at + 3);
}

struct proc_load *proc_load_open(const struct peemu_info *info,
				 const struct peemu_cpu_info *cpus)
{
	unsigned int nr = info->nr_cpus, cpu;
	struct proc_load *load =
		calloc(1, sizeof(*load) + nr * sizeof(load->cpu[0]));

	if (!load)
		return NULL;
	load->nr_cpus = nr;
	load->fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
	load->text = malloc((nr + 1) * LINE_LEN);
	if (load->fd < 0 || !load->text) {
		proc_load_close(load);
		return NULL;
	}
	for (cpu = 0; cpu < nr; cpu++)
		load->cpu[cpu].sampled = cpus[cpu].flags & PEEMU_CPU_SAMPLED;
	take_reading(load);
	for (cpu = 0; cpu < nr; cpu++)
		load->cpu[cpu].ticks[FIRST] = load->cpu[cpu].ticks[LATEST];
	return load;
}

void proc_load_close(struct proc_load *load)
{
	if (!load)
		return;
	if (load->fd >= 0)
		close(load->fd);
	free(load->text);
	free(load);
}

static void set_since(const struct proc_load *load, unsigned int since,
		      int only, struct conditions *sum)
{
	uint64_t busy = 0, all = 0, nr = 0;

	for (unsigned int cpu = 0; cpu < load->nr_cpus; cpu++) {
		const struct ticks *from = &load->cpu[cpu].ticks[since];
		const struct ticks *to = &load->cpu[cpu].ticks[LATEST];

		if ((only != ROW_ALL_CPUS && cpu != (unsigned int)only) ||
		    !from->all || to->all < from->all || to->busy < from->busy)
			continue;
		busy += to->busy - from->busy;
		all += to->all - from->all;
		nr++;
	}
	if (all >= LEAST_TICKS * nr)
		conditions_set_busy(sum, busy, all, true);
}

static bool is_near(uint64_t a, uint64_t b, uint64_t limit)
{
	return (a > b ? a - b : b - a) <= limit;
}

void proc_load_row(struct proc_load *load, const struct row *row,
		   struct conditions *sum)
{
	uint64_t slack = row->interval_ns / 4;

	if (row->time_ns > load->time_ns[LATEST])
		take_reading(load);
	if (is_near(load->time_ns[LATEST], row->time_ns, slack) &&
	    is_near(load->time_ns[PREVIOUS], row->time_ns - row->interval_ns,
		    slack))
		set_since(load, PREVIOUS, row->cpu, sum);
}

void proc_load_stop(struct proc_load *load)
{
	take_reading(load);
}

void proc_load_total(const struct proc_load *load, int cpu,
		     struct conditions *sum)
{
	set_since(load, FIRST, cpu, sum);
}
