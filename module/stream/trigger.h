/* SPDX-License-Identifier: GPL-2.0 */
/*
 * evtrigger: it fires on one sample of any of a sampler's streams. Each stream
 * then freezes its history, until the trigger is armed again.
 */
#ifndef PEEMU_TRIGGER_H
#define PEEMU_TRIGGER_H

#include <linux/atomic.h>
#include <uapi/peemuperf.h>

struct peemu_trigger_config {
	char text[64]; /* as the user wrote it; empty for none */
	u16 type; /* of the records that it watches, or 0 for lateness */
	unsigned int value;
	u64 limit; /* the count or the nanoseconds that fire it; 0 for none */
};

enum peemu_trigger_state {
	PEEMU_ARMED,
	PEEMU_FIRING, /* one CPU is filling in the event */
	PEEMU_FIRED,
	PEEMU_DISARMED
};

/*
 * Saves the stack of the @sample that fires the trigger, and may correct its
 * location. Returns the kernel function to name, or 0.
 */
typedef unsigned long peemu_inspect_fn(void *context,
				       const struct peemu_sample *sample);

struct peemu_trigger {
	const struct peemu_trigger_config *config;
	peemu_inspect_fn *inspect;
	void *context; /* for @inspect */
	atomic_t state;
	/* The event. These are valid once the state is PEEMU_FIRED. */
	bool logged;
	unsigned int cpu;
	u32 location_flags;
	unsigned long function;
	u32 pid;
	char comm[16];
	u64 time_ns;
	u64 period;
	u64 amount;
};

static inline void peemu_trigger_init(struct peemu_trigger *trigger,
				      const struct peemu_trigger_config *config,
				      peemu_inspect_fn *inspect, void *context)
{
	trigger->config = config;
	trigger->inspect = inspect;
	trigger->context = context;
}

/*
 * The acquire pairs with the release in peemu_trigger_fire(): whoever sees
 * PEEMU_FIRED also sees the event's fields, which were stored before it.
 */
static inline bool peemu_trigger_fired(const struct peemu_trigger *trigger)
{
	return atomic_read_acquire(&trigger->state) == PEEMU_FIRED;
}

/*
 * Arms a disarmed trigger. The cmpxchg orders the thawing of the streams
 * before the cmpxchg of the next firing.
 */
static inline void peemu_trigger_arm(struct peemu_trigger *trigger)
{
	atomic_cmpxchg(&trigger->state, PEEMU_DISARMED, PEEMU_ARMED);
}

static inline void peemu_trigger_disarm(struct peemu_trigger *trigger)
{
	atomic_set(&trigger->state, PEEMU_DISARMED);
}

/* The count of @value, or for a @type of 0 the lateness, that fires it. */
static inline u64 peemu_trigger_limit(const struct peemu_trigger *trigger,
				      u16 type, unsigned int value)
{
	const struct peemu_trigger_config *config = trigger->config;

	return config->limit && config->type == type && config->value == value ?
		       config->limit :
		       U64_MAX;
}

static inline u64 peemu_trigger_late_limit(const struct peemu_trigger *trigger)
{
	return peemu_trigger_limit(trigger, 0, 0);
}

/* Fires on @sample and flags it. Returns false if the trigger was not armed. */
bool peemu_trigger_fire(struct peemu_trigger *trigger,
			struct peemu_sample *sample, u64 amount);

/* Logs the event, once. For process context. */
void peemu_trigger_log(struct peemu_trigger *trigger);

#endif /* PEEMU_TRIGGER_H */
