/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler: one period, one list of events, and a lane for each stream. The
 * module's parameters own one and each tool another. None is ever changed; a
 * new configuration is a new sampler.
 */
#ifndef PEEMU_SAMPLER_H
#define PEEMU_SAMPLER_H

#include <linux/cpumask.h>
#include <linux/list.h>

#include "events.h"
#include "lane.h"
#include "trigger.h"

enum peemu_keep {
	PEEMU_KEEP_UNREAD, /* a tool's: a full ring drops new records */
	PEEMU_KEEP_LAST,
	PEEMU_KEEP_FIRST,
};

struct peemu_setup {
	u64 period_ns;
	u32 buffer;
	enum peemu_keep keep;
	u32 spare;
	bool spare_cycles;
	struct peemu_trigger trigger;
	struct peemu_ddr_info ddr;
	struct peemu_values values;
	struct cpumask cpus;
};

struct peemu_sampler {
	struct list_head node;
	u64 start_ns, start_real_ns;
	/* Called in process context, without peemu_lock(). */
	void (*notify)(struct peemu_sampler *sampler);
	void *context;
	struct work_struct work;
	struct peemu_firing firing;
	struct peemu_lane *ddr, *marks;
	struct peemu_setup setup;
	/* The CPUs' lanes in order, then the DDR's if any, then the marks'. */
	unsigned int nr_cpus;
	struct peemu_lane *lane[];
};

/* Every lane that takes samples. */
#define for_each_lane(each, sampler) \
	for (each = (sampler)->lane; (*each)->type != PEEMU_RECORD_MARK; each++)

extern struct workqueue_struct *peemu_workqueue;

/* These two check the value against its limits, and store it. */
int peemu_setup_period(struct peemu_setup *setup, u64 ns,
		       struct peemu_why *why);
int peemu_setup_buffer(struct peemu_setup *setup, u64 bytes,
		       struct peemu_why *why);

/* Whether new buffers leave memory for a copy of them, and for a successor. */
int peemu_setup_affordable(const struct peemu_setup *setup,
			   struct peemu_why *why);

/* A new sampler is at rest until peemu_board_add(). */
struct peemu_sampler *peemu_sampler_create(const struct peemu_setup *setup,
					   struct peemu_why *why);
void peemu_sampler_destroy(struct peemu_sampler *sampler);

/* snapshot.c: a sampler at rest that holds what @sampler's rings hold now. */
struct peemu_sampler *peemu_sampler_copy(struct peemu_sampler *sampler);

/* The lane of @cpu, or NULL if it is not sampled. */
struct peemu_lane *peemu_sampler_lane(const struct peemu_sampler *sampler,
				      unsigned int cpu);

/* The name of one of @lane's values. */
const char *peemu_value_name(const struct peemu_lane *lane, unsigned int value);

/* The latest period whose deadline has passed at @now. */
u64 peemu_sampler_period(const struct peemu_sampler *sampler, u64 now);

/* Whether every running lane has done @period; if not, a notice follows. */
bool peemu_sampler_reached(struct peemu_sampler *sampler, u64 period);

/* The latest period that every running lane has done. */
u64 peemu_sampler_done(struct peemu_sampler *sampler);

static inline void peemu_sampler_notify(struct peemu_sampler *sampler)
{
	queue_work(peemu_workqueue, &sampler->work);
}

static inline bool peemu_sampler_is_tool(const struct peemu_sampler *sampler)
{
	return sampler->setup.keep == PEEMU_KEEP_UNREAD;
}

#endif /* PEEMU_SAMPLER_H */
