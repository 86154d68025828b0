/* SPDX-License-Identifier: GPL-2.0 */
/* Whether evtrigger has fired, and on what. */
#ifndef PEEMU_TRIGGER_H
#define PEEMU_TRIGGER_H

#include <linux/atomic.h>

#include "lane.h"

enum peemu_firing_state {
	PEEMU_ARMED,
	PEEMU_CHANGING,
	PEEMU_FIRED,
	PEEMU_DISARMED
};

/* The rest is valid once @state is PEEMU_FIRED. */
struct peemu_firing {
	atomic_t state;
	bool announced;
	unsigned int cpu;
	u32 pid;
	char comm[16];
	u64 time_ns;
	u64 period;
	u64 amount;
};

static inline bool peemu_trigger_fired(const struct peemu_firing *firing)
{
	/* Pairs with the release in peemu_trigger_fire(). */
	return atomic_read_acquire(&firing->state) == PEEMU_FIRED;
}

void peemu_trigger_announce(struct peemu_sampler *sampler);
void peemu_trigger_rearm(struct peemu_sampler *sampler);
/* These two need the lane's lock. */
void peemu_trigger_fire(struct peemu_lane *lane, u64 amount);
void peemu_trigger_follow(struct peemu_lane *lane);

#endif /* PEEMU_TRIGGER_H */
