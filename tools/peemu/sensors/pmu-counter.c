// SPDX-License-Identifier: GPL-2.0
/*
 * One event, with a perf event on each CPU that reads a part of its PMU.
 *
 * perf gives two times with a count. "Enabled" rises while the event exists on a CPU,
 * and "running" while it also has a counter. So enabled less running is the time spent
 * waiting for a turn. Our own clock less enabled is the time in which the event was
 * stopped, which perf does not report: it stops for good if its CPU goes offline and
 * the driver moves it to no other.
 */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/util/message.h"
#include "lib/shared.h"
#include "peemu/sensors/pmu.h"

#define CPUS "/sys/devices/system/cpu"
/* How often we look whether the PMU has gained CPUs. */
#define CHECK_NS (100 * NSEC_PER_MSEC)
/* perf's clock may be behind ours by this much, and by 1%. */
#define CLOCK_SLACK_NS (100 * NSEC_PER_USEC)

struct perf_values {
	uint64_t count, enabled, running;
};

struct pmu_counter {
	struct pmu_event event;
	struct pmu_reading total;
	bool per_cpu; /* it has no cpumask, and each CPU has a counter of its own */
	bool may_grow; /* a CPU was offline at the last check */
	uint64_t checked_ns;
	unsigned int nr_parts;
	struct part {
		int fd;
		struct perf_values last;
	} * part;
};

static int open_event(const struct pmu_event *event, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = event->type,
		.config = event->config[0],
		.config1 = event->config[1],
		.config2 = event->config[2],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
	};

	return peemu_perf_open(&attr, pid, cpu, -1);
}

static int package_of(unsigned int cpu)
{
	char path[96], text[16];

	sprintf(path, CPUS "/cpu%u/topology/physical_package_id", cpu);
	peemu_read_text(path, text, sizeof(text));
	return atoi(text);
}

static bool has_package(const uint16_t *cpus, unsigned int nr, unsigned int cpu)
{
	while (nr--)
		if (package_of(cpus[nr]) == package_of(cpu))
			return true;
	return false;
}

/* Finds the CPUs on which to open the event now. Returns how many. */
static unsigned int find_cpus(struct pmu_counter *counter,
			      uint16_t cpus[MAX_CPUS])
{
	const struct pmu_event *event = &counter->event;
	unsigned int nr = 0, most = MAX_CPUS;
	struct cpu_list online, mask;
	char text[PMU_TEXT_LEN], present[PMU_TEXT_LEN];

	peemu_read_text(CPUS "/present", present, sizeof(present));
	peemu_read_text(CPUS "/online", text, sizeof(text));
	counter->may_grow = strcmp(text, present);
	if (peemu_parse_cpus(text, &online))
		return 0;
	mask = online;
	/* With no cpumask, all CPUs may read one counter. Their sum would be false. */
	if (!pmu_read(text, "%s/cpumask", event->pmu))
		most = counter->per_cpu ? MAX_CPUS : 1;
	else if (peemu_parse_cpus(text, &mask))
		return 0;
	for (unsigned int cpu = 0; cpu < MAX_CPUS && nr < most; cpu++) {
		if (!mask.bits[cpu / 32])
			cpu |= 31;
		if (cpu_list_has(&mask, cpu) && cpu_list_has(&online, cpu) &&
		    !(event->per_package && has_package(cpus, nr, cpu)))
			cpus[nr++] = cpu;
	}
	return nr;
}

static void close_parts(struct pmu_counter *counter)
{
	while (counter->nr_parts)
		close(counter->part[--counter->nr_parts].fd);
	free(counter->part);
	counter->part = NULL;
}

/* Opens all or none. Returns 0 or -errno. */
static int open_parts(struct pmu_counter *counter, const uint16_t *cpus,
		      unsigned int nr)
{
	close_parts(counter);
	if (!nr)
		return -ENXIO;
	counter->part = calloc(nr, sizeof(*counter->part));
	if (!counter->part)
		return -ENOMEM;
	while (counter->nr_parts < nr) {
		int fd = open_event(&counter->event, -1,
				    cpus[counter->nr_parts]);

		if (fd < 0) {
			close_parts(counter);
			return fd;
		}
		counter->part[counter->nr_parts++].fd = fd;
	}
	return 0;
}

/*
 * Sets @rise to what happened since the last call. Its time enabled is that of the part
 * with the least, and 0 after a fault. Returns the parts' mean wait for a counter.
 */
static uint64_t read_parts(struct pmu_counter *counter,
			   struct perf_values *rise)
{
	bool snapshot = counter->event.sensor.kind == SENSOR_PMU_SNAPSHOT;
	uint64_t waited = 0;

	*rise = (struct perf_values){};
	for (unsigned int i = 0; i < counter->nr_parts; i++) {
		struct perf_values *last = &counter->part[i].last, now;
		uint64_t enabled, running;

		if (read(counter->part[i].fd, &now, sizeof(now)) != sizeof(now))
			now = *last;
		enabled = now.enabled - last->enabled;
		running = now.running - last->running;
		/* A driver's count can fall, as when another user resets it. */
		if (snapshot || now.count >= last->count)
			rise->count += now.count - (snapshot ? 0 : last->count);
		else
			enabled = 0;
		rise->enabled = i ? MIN(rise->enabled, enabled) : enabled;
		rise->running = i ? MIN(rise->running, running) : running;
		waited += (enabled - MIN(running, enabled)) / counter->nr_parts;
		*last = now;
	}
	return waited;
}

/*
 * Opens the event afresh if it has stopped, or if its PMU has more CPUs now. A look at
 * sysfs costs more than a reading, so there is none while all CPUs are online.
 */
static bool follow_hotplug(struct pmu_counter *counter, bool stopped)
{
	struct perf_values first;
	uint16_t cpus[MAX_CPUS];
	unsigned int nr;

	if (!stopped && !counter->may_grow)
		return false;
	if (counter->total.time_ns - counter->checked_ns <
	    CHECK_NS - CHECK_NS / 10)
		return false;
	counter->checked_ns = counter->total.time_ns;
	nr = find_cpus(counter, cpus);
	if (!stopped && nr <= counter->nr_parts)
		return false;
	open_parts(counter, cpus, nr);
	read_parts(counter, &first);
	counter->total.time_ns = monotonic_ns();
	return true;
}

const struct pmu_reading *pmu_counter_read(struct pmu_counter *counter)
{
	struct pmu_reading *total = &counter->total;
	uint64_t last = total->time_ns, before = monotonic_ns(), stopped = 0;
	struct perf_values rise;
	uint64_t waited = read_parts(counter, &rise), after = monotonic_ns();

	if (!last) {
		total->time_ns = after;
		counter->checked_ns = after;
		return total;
	}
	/* We may be preempted around the read. perf's time tells when it happened. */
	total->time_ns = MIN(MAX(last + rise.enabled, before), after);
	if (!rise.enabled ||
	    rise.enabled + rise.enabled / 100 + CLOCK_SLACK_NS < before - last)
		stopped = before - last - rise.enabled;
	if (follow_hotplug(counter, !rise.enabled))
		stopped = total->time_ns - last;

	if (counter->event.sensor.kind != SENSOR_PMU_SNAPSHOT) {
		total->count += rise.count;
		total->waited_ns += waited;
	} else if (rise.running && !stopped) {
		total->count += rise.count;
		total->nr_values++;
	}
	total->stopped_ns += stopped;
	return total;
}

static void explain(const struct pmu_event *event, int err)
{
	const char *name = event->sensor.name;
	char level[16];

	peemu_read_text(PEEMU_PARANOID, level, sizeof(level));
	if ((err == EACCES || err == EPERM) && geteuid() && atoi(level) > 0)
		msg_error("-e %s: it counts for the whole board, which needs root while kernel.perf_event_paranoid is %s; as root, run 'sysctl kernel.perf_event_paranoid=0'",
			  name, level);
	else if (err == ENXIO)
		msg_error("-e %s: all CPUs of %s are offline; bring one online",
			  name, event->pmu);
	else if (err == EINVAL || err == ENOENT || err == EOPNOTSUPP)
		msg_error("-e %s: the driver of %s refuses it: %s; check its values with the SoC's manual",
			  name, event->pmu, strerror(err));
	else
		msg_error("-e %s: perf_event_open() fails: %s", name,
			  strerror(err));
}

/* perf reads with interrupts off, and on PREEMPT_RT this driver's read can sleep. */
static bool would_hang(const struct pmu_event *event)
{
	struct utsname kernel;

	return !strcmp(event->pmu, "rockchip_ddr") && !uname(&kernel) &&
	       !fnmatch("*PREEMPT?RT*", kernel.version, 0);
}

/* perf lets a task have an event only if its PMU is part of each CPU. */
static bool is_per_cpu(const struct pmu_event *event)
{
	char text[PMU_TEXT_LEN];
	int fd;

	if (pmu_read(text, "%s/cpumask", event->pmu))
		return false;
	fd = open_event(event, 0, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

struct pmu_counter *pmu_counter_open(const struct pmu_event *event)
{
	struct pmu_counter *counter;
	uint16_t cpus[MAX_CPUS];
	int err = -ENOMEM;

	if (would_hang(event)) {
		msg_error("-e %s: reading %s can hang a PREEMPT_RT kernel; use another kernel",
			  event->sensor.name, event->pmu);
		return NULL;
	}
	counter = calloc(1, sizeof(*counter));
	if (counter) {
		counter->event = *event;
		counter->per_cpu = is_per_cpu(event);
		err = open_parts(counter, cpus, find_cpus(counter, cpus));
	}
	if (!err)
		return counter;
	explain(event, -err);
	free(counter);
	return NULL;
}

void pmu_counter_close(struct pmu_counter *counter)
{
	if (counter)
		close_parts(counter);
	free(counter);
}
