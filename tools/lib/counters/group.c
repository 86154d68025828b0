// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/counters/group.h"
#include "lib/session.h"

/* No core's 32-bit counter can wrap in this time. */
#define POLL_NS 250000000
/* A refresh fails if the thread is switched out in the middle of it. */
#define REFRESH_TRIES 8

/* The event counters that this thread's groups hold. */
static PEEMU_TLS unsigned int held;

/*
 * Many 32-bit boards have no working PMU interrupt, and the kernel then sees a
 * wrap only if something reads the counter in time. A sampling timer in the
 * group does; it needs a ring, which nobody has to empty.
 */
static int open_poller(struct peemu_cluster *cluster, bool kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = POLL_NS,
		.sample_type = PERF_SAMPLE_READ,
		.read_format = PEEMU_PERF_FORMAT,
		.exclude_kernel = !kernel,
	};
	int fd = peemu_perf_open(&attr, 0, -1, cluster->leader);
	void *ring;

	if (fd < 0)
		return fd;
	fd = peemu_move_fd(fd, PEEMU_FIRST_FD);
	cluster->poller = fd;
	ring = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		return -ENOMEM;
	cluster->poller_ring = ring;
	return 0;
}

static int open_cluster(struct peemu_group *group,
			const struct peemu_plan *plan, bool move_cycles)
{
	unsigned int i, code, at = group->nr_clusters++;
	struct peemu_cluster *cluster = &group->cluster[at];
	void *page;
	int fd;

	memset(cluster->fd, -1, sizeof(cluster->fd));
	cluster->leader = -1;
	cluster->poller = -1;
	for (i = 0; i < plan->nr; i++) {
		if (plan->absent >> i & 1)
			continue;
		code = plan->pmu[at].code[i];
		/* There is one cycle counter, for the first that wants it. */
		if (plan->cycles >> i & 1 &&
		    (move_cycles || plan->cycles & ((1U << i) - 1)))
			code = PEEMU_CPU_CYCLES;
		fd = peemu_pmu_open(plan->pmu[at].type, code, group->kernel,
				    cluster->leader);
		if (fd < 0)
			return fd;
		fd = peemu_move_fd(fd, PEEMU_FIRST_FD);
		cluster->fd[i] = fd;
		if (cluster->leader < 0)
			cluster->leader = fd;
		if (!PEEMU_HAS_DIRECT)
			continue;
		page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
		cluster->page[i] = page == MAP_FAILED ? NULL : page;
	}
	if (PEEMU_HAS_DIRECT || cluster->leader < 0)
		return 0;
	return open_poller(cluster, group->kernel);
}

void peemu_group_close(struct peemu_group *group)
{
	/* The child of a fork does not inherit perf's mappings. */
	bool mapped = group->pid == getpid();
	struct peemu_cluster *cluster;
	unsigned int i;

	if (group->bound)
		close(group->bound_fd);
	while (group->nr_clusters) {
		cluster = &group->cluster[--group->nr_clusters];
		if (mapped && cluster->poller_ring)
			munmap(cluster->poller_ring, 2 * getpagesize());
		if (cluster->poller >= 0)
			close(cluster->poller);
		for (i = group->nr; i--;) {
			if (mapped && cluster->page[i])
				munmap(cluster->page[i], getpagesize());
			if (cluster->fd[i] >= 0)
				close(cluster->fd[i]);
		}
	}
	peemu_module_close(&group->module);
	held -= group->held < held ? group->held : held;
	memset(group, 0, sizeof(*group));
}

/* This avoids read(), which is a cancellation point and may be the program's. */
static bool read_cluster(const struct peemu_cluster *cluster,
			 struct peemu_perf_reading *reading)
{
	int saved = errno;
	long len = syscall(SYS_read, cluster->leader, reading,
			   sizeof(*reading));

	errno = saved;
	return len > (long)offsetof(struct peemu_perf_reading, value);
}

/* Add @cluster's counts to @values. */
static bool add_cluster(const struct peemu_group *group,
			const struct peemu_cluster *cluster, uint64_t *values)
{
	struct peemu_perf_reading reading;
	unsigned int i, at = 0;

	if (cluster->leader < 0)
		return true;
	if (!read_cluster(cluster, &reading))
		return false;

	/* With one PMU, time uncounted was spent on a CPU that it lacks. */
	if (group->nr_clusters == 1 &&
	    reading.enabled_ns - reading.running_ns > cluster->off_ns)
		return false;
	for (i = 0; i < group->nr; i++)
		if (cluster->fd[i] >= 0)
			values[i] += reading.value[at++];
	return true;
}

/* @own gets the counts of cluster @mine alone, unless that is NULL. */
static bool sum_clusters(const struct peemu_group *group, uint64_t *values,
			 const struct peemu_cluster *mine, uint64_t *own)
{
	uint64_t sum[PEEMU_MAX_COUNTERS];
	unsigned int i;

	memset(sum, 0, group->nr * sizeof(*sum));
	if (mine) {
		if (!add_cluster(group, mine, sum))
			return false;
		memcpy(own, sum, group->nr * sizeof(*sum));
	}
	for (i = 0; i < group->nr_clusters; i++)
		if (&group->cluster[i] != mine &&
		    !add_cluster(group, &group->cluster[i], sum))
			return false;
	memcpy(values, sum, group->nr * sizeof(*sum));
	return true;
}

bool peemu_group_ask(const struct peemu_group *group, uint64_t *values)
{
	uint64_t ns;

	if (group->bound &&
	    peemu_read_bound(group->bound_fd, group->nr, values, &ns))
		return true;
	if (group->module.sampler)
		return peemu_module_read(&group->module, group->nr, values);
	return sum_clusters(group, values, NULL, NULL);
}

/* The cluster whose counters this thread can read just now, or NULL. */
static const struct peemu_cluster *running_on(const struct peemu_group *group)
{
	const struct peemu_cluster *cluster;
	unsigned int i;

	if (group->unguarded || !peemu_direct_allowed())
		return NULL;
	for (cluster = group->cluster;
	     cluster < group->cluster + group->nr_clusters; cluster++) {
		for (i = 0; i < group->nr; i++)
			if (cluster->fd[i] >= 0 &&
			    !(cluster->page[i] &&
			      load_once(&cluster->page[i]->index)))
				break;
		if (i == group->nr)
			return cluster;
	}
	return NULL;
}

bool peemu_group_refresh(struct peemu_group *group, uint64_t *values)
{
	unsigned int tries = REFRESH_TRIES;
	const struct peemu_cluster *cluster;
	uint64_t own[PEEMU_MAX_COUNTERS];
	bool direct = false;

	if (group->bound)
		return peemu_group_ask(group, values);
	/*
	 * A signal handler loads @direct and then @sources. The fences keep our
	 * stores of @sources between the two stores of @direct.
	 */
	group->direct = false;
	signal_fence();
	while (!direct && tries--) {
		cluster = running_on(group);
		if (!cluster)
			return peemu_group_ask(group, values);
		peemu_direct_prepare(&group->sources, cluster->page, group->nr);
		if (!sum_clusters(group, values, cluster, own))
			return false;
		direct = peemu_direct_bind(&group->sources, cluster->page, own,
					   values);
	}
	signal_fence();
	group->direct = direct;
	peemu_group_check_guard(group);
	return true;
}

void peemu_group_restart(struct peemu_group *group)
{
	struct peemu_cluster *cluster = group->cluster;
	struct peemu_perf_reading reading;

	if (group->module.sampler)
		peemu_module_restart(&group->module);
	for (; cluster < group->cluster + group->nr_clusters; cluster++) {
		if (cluster->leader < 0)
			continue;
		ioctl(cluster->leader, PERF_EVENT_IOC_ENABLE, 0);
		if (read_cluster(cluster, &reading))
			cluster->off_ns = reading.enabled_ns -
					  reading.running_ns;
	}
}

static void bind_unless_direct(struct peemu_group *group)
{
	if (group->direct || group->nr_clusters != 1 ||
	    group->cluster->leader < 0)
		return;
	group->bound_fd = peemu_bind_events(group->cluster->fd, group->nr);
	group->bound = group->bound_fd >= 0;
}

/* Returns 0 or -errno, with @group closed. */
static int try_open(struct peemu_group *group, const struct peemu_plan *plan,
		    bool kernel, bool move_cycles)
{
	uint64_t values[PEEMU_MAX_COUNTERS];
	int err = 0;

	memset(group, 0, sizeof(*group));
	group->nr = plan->nr;
	group->kernel = kernel;
	group->pid = getpid();
	if (plan->by_module)
		err = peemu_module_open(&group->module, plan, kernel);
	while (!err && !plan->by_module && group->nr_clusters < plan->nr_pmus)
		err = open_cluster(group, plan, move_cycles);
	if (!err) {
		peemu_group_restart(group);
		if (peemu_group_refresh(group, values))
			return 0;
		err = -EBUSY;
	}
	peemu_group_close(group);
	return err;
}

static int try_each_way(struct peemu_group *group,
			const struct peemu_plan *plan)
{
	bool kernel = plan->kernel;
	int err = try_open(group, plan, kernel, false);

	if (kernel ? err == -EACCES : err == -EOPNOTSUPP || err == -EINVAL) {
		kernel = !kernel;
		err = try_open(group, plan, kernel, false);
	}
	if (err == -EBUSY && plan->cycles && plan->movable &&
	    !try_open(group, plan, kernel, true))
		return 0;
	return err;
}

static int explain(int error)
{
	int cpu = sched_getcpu();
	struct peemu_perf_pmu pmu;
	char level[16];

	switch (error) {
	case EACCES:
	case EPERM:
		peemu_read_text(PEEMU_PARANOID, level, sizeof(level));
		return peemu_fail(EACCES,
				  "no permission to count (kernel.perf_event_paranoid is %s); run as root, or 'sysctl kernel.perf_event_paranoid=1'",
				  level);
	case EBUSY:
		if (cpu >= 0 && !peemu_pmu_of_cpu(cpu, &pmu))
			return peemu_fail(ENODEV,
					  "the kernel's PMU driver does not cover CPU %d; run on one that it does, as with 'taskset 1'",
					  cpu);
		if (access("/sys/module/peemuperf", F_OK))
			return peemu_fail(EBUSY,
					  "too few counters are free; stop perf or whatever else counts, or list fewer events");
		return peemu_fail(EBUSY,
				  "too few counters are free beside the peemuperf module; run under 'peemu record', which borrows them, or under 'peemu lend'");
	case EINVAL:
		return peemu_fail(EINVAL,
				  "the kernel refused these events together; list fewer");
	case ENOMEM:
		return peemu_fail(ENOMEM,
				  "no locked memory for the counters; raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	case EMFILE:
		return peemu_fail(EMFILE,
				  "each event of each thread takes a file descriptor; raise 'ulimit -n'");
	default:
		return peemu_fail(error,
				  "perf_event_open: %s; run 'peemu doctor'",
				  strerror(error));
	}
}

static int explain_module(int error)
{
	if (error == EOPNOTSUPP)
		return peemu_fail(ENODEV,
				  "the kernel has neither a PMU driver nor tracepoints, so only time can be measured; 'peemu doctor' says what to change");
	if (error == EBUSY || error == EINVAL)
		return peemu_fail(EBUSY,
				  "the peemuperf module cannot count these events now; end other peemu commands, or list fewer events");
	return peemu_fail(error,
			  "the peemuperf module gives no counts: %s; run as root",
			  strerror(error));
}

int peemu_group_open(struct peemu_group *group, const struct peemu_plan *plan,
		     bool borrow)
{
	int err = try_each_way(group, plan);
	bool cycles;
	unsigned int needed = peemu_plan_needs(plan, &cycles);

	if (err && plan->by_module)
		return explain_module(-err);
	if (err == -EBUSY && borrow &&
	    peemu_session_borrow(held + needed,
				 cycles || held + needed > plan->counters))
		err = try_each_way(group, plan);
	if (err)
		return explain(-err);
	bind_unless_direct(group);
	group->held = needed;
	held += needed;
	return 0;
}
