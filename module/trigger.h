/* SPDX-License-Identifier: GPL-2.0 */
/* What the module watches for between readers: peaks, and evtrigger. */
#ifndef PEEMU_TRIGGER_H
#define PEEMU_TRIGGER_H

#include <linux/atomic.h>

#include "lane.h"

struct peemu_setup;

struct peemu_trigger {
	char text[64]; /* empty for none */
	u16 type; /* of the lanes that it watches, or 0 for lateness */
	unsigned int value;
	u64 limit;
};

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

/* trigger.c. Parse needs the rest of @setup to be filled. */
int peemu_trigger_parse(struct peemu_setup *setup, const char *text,
			struct peemu_why *why);
void peemu_trigger_announce(struct peemu_sampler *sampler);
void peemu_trigger_rearm(struct peemu_sampler *sampler);
/* These two need the lane's lock. */
void peemu_trigger_fire(struct peemu_lane *lane, u64 amount);
void peemu_trigger_follow(struct peemu_lane *lane);

/* watch.c. All but the first need the lane's lock. */
void peemu_watch_init(struct peemu_lane *lane);
void peemu_watch_count(struct peemu_lane *lane,
		       const struct peemu_sample *previous, unsigned int value);
void peemu_watch_review(struct peemu_lane *lane, u64 now);
bool peemu_watch_peak(const struct peemu_lane *lane, unsigned int value,
		      u64 now, u64 *per_second);

#endif /* PEEMU_TRIGGER_H */
