/* SPDX-License-Identifier: MIT */
/*
 * One thread's counters: a perf group on each kind of core, summed. They run
 * free from the open. Nothing in group.c allocates or locks.
 *
 * pmu.c finds the PMUs, and plan.c turns an event list into codes for each.
 * group.c opens those, and reads them by read(2), or through direct.c or bound.c.
 * With no PMU driver, it asks the peemuperf module instead, through module.c.
 * counters.c puts the public calls on top.
 */
#ifndef LIB_GROUP_H
#define LIB_GROUP_H

#include "lib/counters/bound.h"
#include "lib/counters/direct.h"
#include "lib/counters/module.h"

/* The architectural event, for when the cycle counter is taken. */
#define PEEMU_CPU_CYCLES 0x11

/*
 * A daemon may close what it did not open. Were the number then reused, we would
 * read the program's data, so take one that it is unlikely to reach.
 */
#define PEEMU_FIRST_FD 512

#define PEEMU_PERF_FORMAT                                     \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | \
	 PERF_FORMAT_TOTAL_TIME_RUNNING)

/* The perf group on one kind of core. */
struct peemu_cluster {
	int fd[PEEMU_MAX_COUNTERS]; /* of each value, or -1 */
	struct perf_event_mmap_page
		*page[PEEMU_MAX_COUNTERS]; /* for direct reads */
	int leader; /* the first fd */
	int poller; /* a timer that makes the kernel read the group, or -1 */
	void *poller_ring;
	uint64_t off_ns; /* how long it had gone uncounted at the last restart */
};

/* A group that is all zero is closed, and has no values. */
struct peemu_group {
	unsigned int nr; /* of values; those that the core lacks read 0 */
	bool direct; /* @sources is valid until the kernel touches the counters */
	bool unguarded; /* SIGILL is blocked or caught, so no read is direct */
	bool kernel; /* the counts include the kernel's work */
	bool bound; /* the module reads the events, through @bound_fd */
	int bound_fd;
	uint32_t reads; /* for peemu_group_check_is_due() */
	unsigned int held; /* how many event counters it takes */
	unsigned int nr_clusters;
	pid_t pid; /* the process that opened it */
	struct peemu_direct sources;
	struct peemu_cluster cluster[PEEMU_MAX_PMUS];
	struct peemu_module_counts module; /* in place of any cluster */
};

/* Each way of reading has a cost of its own. */
enum peemu_way {
	PEEMU_WAY_USUAL,
	PEEMU_WAY_UNGUARDED,
	PEEMU_WAY_BOUND,
	PEEMU_NR_WAYS
};

static inline enum peemu_way peemu_group_way(const struct peemu_group *group)
{
	if (group->bound)
		return PEEMU_WAY_BOUND;
	return group->unguarded ? PEEMU_WAY_UNGUARDED : PEEMU_WAY_USUAL;
}

/* With @borrow, peemu record is asked for counters if too few are free. */
int peemu_group_open(struct peemu_group *group, const struct peemu_plan *plan,
		     bool borrow);
void peemu_group_close(struct peemu_group *group);

/* Retake lost counters, and forget that anything went uncounted. */
void peemu_group_restart(struct peemu_group *group);

/*
 * These keep errno. They return false, leaving @values alone, if events went
 * uncounted. Any thread or signal handler may ask the kernel; only the thread
 * itself may refresh, which also prepares direct reads.
 */
bool peemu_group_ask(const struct peemu_group *group, uint64_t *values);
bool peemu_group_refresh(struct peemu_group *group, uint64_t *values);

/* Ends direct reads if a SIGILL could now kill the caller, which owns @group. */
static inline void peemu_group_check_guard(struct peemu_group *group)
{
	if (!PEEMU_HAS_DIRECT || !group->direct || peemu_direct_is_guarded())
		return;
	group->unguarded = true;
	group->direct = false;
}

/*
 * The check takes system calls, so it is due once in 1024 reads. They are counted
 * in the top 10 bits, where the wrap to 0 needs no mask.
 */
PEEMU_INLINE bool peemu_group_check_is_due(struct peemu_group *group)
{
	return PEEMU_HAS_DIRECT && unlikely(!(group->reads += 1U << 22));
}

/* Reads without changing @group. If it fails, @values may be spoiled: refresh. */
PEEMU_INLINE bool peemu_group_peek(const struct peemu_group *group,
				   uint64_t *values)
{
	if (PEEMU_HAS_DIRECT && likely(group->direct))
		return peemu_direct_read(&group->sources, values,
					 sizeof(*values));
	return !group->nr || peemu_group_ask(group, values);
}

PEEMU_INLINE bool peemu_group_read(struct peemu_group *group, uint64_t *values)
{
	if (PEEMU_HAS_DIRECT && likely(group->direct) &&
	    likely(peemu_direct_read(&group->sources, values, sizeof(*values))))
		return true;
	return !group->nr || peemu_group_refresh(group, values);
}

#endif /* LIB_GROUP_H */
