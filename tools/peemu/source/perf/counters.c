// SPDX-License-Identifier: GPL-2.0
/*
 * Every hardware event is pinned, so the kernel never multiplexes it: it either
 * has a counter or fails. The events of a CPU or a cgroup are one group, which
 * the kernel can read at each switch. Those of a thread stand alone, since the
 * kernel refuses to read an inherited group while a child is exiting.
 */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "peemu/source/cores.h"
#include "peemu/source/perf/code.h"

/* What read() gives for a clock event, which may lead a group. */
struct reading {
	uint64_t nr, running_ns;
	uint64_t value[PEEMU_MAX_VALUES + 1];
};

static bool read_event(int fd, struct reading *reading)
{
	return read(fd, reading, sizeof(*reading)) > 0;
}

bool perf_run_on(unsigned int cpu, void (*work)(void *arg), void *arg)
{
	cpu_set_t before;

	if (sched_getaffinity(0, sizeof(before), &before) || pin_to_cpu(0, cpu))
		return false;
	work(arg);
	sched_setaffinity(0, sizeof(before), &before);
	return true;
}

static int open_event(const struct perf_plan *plan,
		      struct perf_event_attr *attr, pid_t tid, int cpu,
		      int leader)
{
	const struct peemu_target *target = plan->targets.target;
	int fd;

	attr->read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->pinned = leader < 0;
	attr->inherit = plan->scope == SCOPE_TASKS;
	/* An event that comes disabled is waiting for its turn. */
	attr->enable_on_exec = attr->inherit && !attr->disabled &&
			       target->type == PEEMU_TARGET_EXEC;
	attr->disabled |= leader < 0;
	if (plan->scope != SCOPE_CGROUP)
		return peemu_perf_open(attr, tid, cpu, leader);
	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, target->id, cpu, leader,
		     PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);
	return fd < 0 ? -errno : fd;
}

static int open_clock(const struct perf_plan *plan, pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.exclude_kernel = plan->user_only,
		.exclude_hv = plan->user_only,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_GROUP,
		.sample_id_all = 1,
		.context_switch = plan->threads,
		.task = plan->threads,
		.comm = plan->threads,
	};

	if (plan->threads && plan->scope != SCOPE_TASKS) {
		attr.sample_period = 1;
		attr.sample_type |= PERF_SAMPLE_READ;
	}
	return open_event(plan, &attr, tid, cpu, -1);
}

static void close_set(const struct perf_set *set)
{
	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
		if (set->fd[i] >= 0)
			close(set->fd[i]);
	if (set->code >= 0)
		close(set->code);
	close(set->clock);
}

/* Whether @err is about this one event, and not about us or the target. */
static bool is_event_error(int err)
{
	return err == -EINVAL || err == -ENOENT || err == -EOPNOTSUPP ||
	       err == -EBUSY;
}

static int open_set(struct perf_set *set, struct perf_plan *plan, pid_t tid,
		    unsigned int cpu, uint32_t values)
{
	memset(set->fd, -1, sizeof(set->fd));
	set->clock = open_clock(plan, tid, cpu);
	if (set->clock < 0)
		return set->clock;
	set->code = -1;
	if (plan->profile) {
		struct perf_event_attr attr = perf_code_attr(plan);

		set->code = open_event(plan, &attr, tid, cpu, -1);
		if (set->code < 0) {
			close_set(set);
			return set->code;
		}
	}
	for (unsigned int i = 0; i < plan->info.nr_values; i++) {
		struct perf_event_attr attr = perf_plan_attr(plan, cpu, i);
		int fd;

		if (!(values & BIT(i)))
			continue;
		fd = open_event(plan, &attr, tid, cpu,
				plan->scope == SCOPE_TASKS ? -1 : set->clock);
		if (fd >= 0) {
			set->fd[i] = fd;
		} else if (is_event_error(fd)) {
			plan->cpus[cpu].state[i] = PEEMU_STATE_FAILED;
		} else {
			close_set(set);
			return fd;
		}
	}
	return 0;
}

static uint32_t countable(const struct perf_plan *plan, unsigned int cpu)
{
	uint32_t values = 0;

	for (unsigned int i = 0; i < plan->info.nr_values; i++)
		if (plan->cpus[cpu].state[i] == PEEMU_STATE_COUNTING)
			values |= BIT(i);
	return values;
}

static bool group_fits(const struct perf_set *set)
{
	struct reading reading;
	bool fits;

	ioctl(set->clock, PERF_EVENT_IOC_ENABLE, 0);
	fits = read_event(set->clock, &reading);
	ioctl(set->clock, PERF_EVENT_IOC_DISABLE, 0);
	return fits;
}

/* While others hold counters, leave out events, from the last to the first. */
static int open_group(struct perf_counters *counters, struct perf_plan *plan,
		      unsigned int cpu)
{
	for (;;) {
		int err = open_set(counters->set, plan, -1, cpu,
				   countable(plan, cpu));
		uint32_t values = countable(plan, cpu);

		if (err)
			return err;
		if (!values || group_fits(counters->set))
			break;
		close_set(counters->set);
		plan->cpus[cpu].state[31 - __builtin_clz(values)] =
			PEEMU_STATE_BUSY;
	}
	counters->nr_sets = 1;
	return 0;
}

static int open_tasks(struct perf_counters *counters, struct perf_plan *plan,
		      unsigned int cpu, const pid_t *tids, size_t nr_tids)
{
	for (size_t i = 0; i < nr_tids; i++) {
		int err = open_set(&counters->set[counters->nr_sets], plan,
				   tids[i], cpu, countable(plan, cpu));

		/* A thread may have exited since we listed it. */
		if (err && err != -ESRCH)
			return err;
		counters->nr_sets += !err;
	}
	return counters->nr_sets ? 0 : -ESRCH;
}

static int share_ring(struct perf_counters *counters, size_t size)
{
	int owner = counters->set[0].clock;
	int err = perf_ring_map(&counters->ring, owner, size);

	for (unsigned int i = 1; !err && i < counters->nr_sets; i++)
		if (ioctl(counters->set[i].clock, PERF_EVENT_IOC_SET_OUTPUT,
			  owner))
			err = -errno;
	return err;
}

static int share_code_ring(struct perf_counters *counters, size_t size)
{
	int owner = counters->set[0].code;
	int err = perf_ring_map(&counters->code_ring, owner, size);

	if (!err && counters->code_ring.size < size)
		err = -ENOMEM;
	for (unsigned int i = 1; !err && i < counters->nr_sets; i++)
		if (ioctl(counters->set[i].code, PERF_EVENT_IOC_SET_OUTPUT,
			  owner))
			err = -errno;
	return err;
}

void perf_counters_enable(const struct perf_counters *counters,
			  unsigned int value, bool on)
{
	for (unsigned int i = 0; i < counters->nr_sets; i++)
		if (counters->set[i].fd[value] >= 0)
			ioctl(counters->set[i].fd[value],
			      on ? PERF_EVENT_IOC_ENABLE :
				   PERF_EVENT_IOC_DISABLE,
			      0);
}

int perf_counters_open(struct perf_counters *counters, struct perf_plan *plan,
		       unsigned int cpu, const pid_t *tids, size_t nr_tids,
		       size_t ring_size)
{
	bool tasks = plan->scope == SCOPE_TASKS;
	int err;

	counters->set = calloc(nr_tids ?: 1, sizeof(*counters->set));
	if (!counters->set)
		return -ENOMEM;
	err = tasks ? open_tasks(counters, plan, cpu, tids, nr_tids) :
		      open_group(counters, plan, cpu);
	if (!err && plan->profile)
		err = share_code_ring(counters, perf_code_ring_size(plan));
	/* A user may lock 512 KiB for each CPU, and the tracer needs half. */
	if (!err && plan->threads)
		err = share_ring(counters, tasks && plan->profile ?
						   ring_size / 2 :
						   ring_size);
	if (err) {
		perf_counters_close(counters);
		return err;
	}
	counters->opened = countable(plan, cpu);
	if (tasks && plan->targets.target[0].type == PEEMU_TARGET_EXEC)
		return 0;
	for (unsigned int i = 0; tasks && i < plan->info.nr_values; i++)
		if (!(plan->rotor.resting & BIT(i)))
			perf_counters_enable(counters, i, true);
	for (unsigned int i = 0; i < counters->nr_sets; i++) {
		ioctl(counters->set[i].clock, PERF_EVENT_IOC_ENABLE, 0);
		if (plan->profile)
			ioctl(counters->set[i].code, PERF_EVENT_IOC_ENABLE, 0);
	}
	return 0;
}

void perf_counters_close(struct perf_counters *counters)
{
	perf_ring_unmap(&counters->ring);
	perf_ring_unmap(&counters->code_ring);
	for (unsigned int i = 0; i < counters->nr_sets; i++)
		close_set(&counters->set[i]);
	free(counters->set);
	*counters = (struct perf_counters){};
}

static void add_single_events(const struct perf_set *set, uint32_t values,
			      struct perf_totals *totals)
{
	struct {
		uint64_t value, running_ns;
	} reading;

	for (unsigned int i = 0; values >> i; i++) {
		if (!(values & BIT(i)))
			continue;
		if (read(set->fd[i], &reading, sizeof(reading)) <= 0) {
			totals->failed |= BIT(i);
			continue;
		}
		totals->value[i] += reading.value;
		totals->counted_ns[i] += reading.running_ns;
	}
}

void perf_counters_read(const struct perf_counters *counters,
			const struct perf_plan *plan,
			struct perf_totals *totals)
{
	uint32_t values = counters->opened, awake = ~plan->rotor.asleep;
	struct reading reading;

	*totals = (struct perf_totals){};
	for (unsigned int n = 0; n < counters->nr_sets; n++) {
		const struct perf_set *set = &counters->set[n];
		unsigned int at = 1;

		if (!read_event(set->clock, &reading)) {
			totals->failed = values;
			ioctl(set->clock, PERF_EVENT_IOC_ENABLE, 0);
			continue;
		}
		totals->run_ns += reading.running_ns;
		totals->switches += reading.value[0];
		/* A CPU that goes offline breaks its groups up. */
		totals->offline = plan->scope != SCOPE_TASKS && values &&
				  reading.nr == 1;
		if (plan->scope == SCOPE_TASKS || totals->offline) {
			add_single_events(set, values & awake, totals);
			continue;
		}
		/* The group's reading does not say how long each member ran. */
		add_single_events(set, values & awake & plan->rotor.rotating,
				  totals);
		for (unsigned int i = 0; values >> i; i++)
			if (values & BIT(i))
				totals->value[i] = reading.value[at++];
	}
}
