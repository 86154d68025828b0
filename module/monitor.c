// SPDX-License-Identifier: GPL-2.0
/* The sampler that the parameters describe, and that /proc and the log show. */

#include <linux/sched.h>
#include <linux/string.h>
#include <peemu/reasons.h>

#include "log.h"
#include "monitor.h"

DECLARE_WAIT_QUEUE_HEAD(peemu_monitor_wait);
atomic_t peemu_monitor_notices;

static struct peemu_sampler *monitor;

/* A change of parameters must not cost the event that evtrigger caught. */
static struct peemu_sampler *held;

struct peemu_sampler *peemu_monitor(void)
{
	return monitor;
}

struct peemu_sampler *peemu_monitor_history(void)
{
	return held ?: monitor;
}

static void monitor_notify(struct peemu_sampler *sampler)
{
	atomic_inc(&peemu_monitor_notices);
	wake_up_all(&peemu_monitor_wait);
	peemu_board_check(sampler);
	peemu_trigger_announce(sampler);
	peemu_log_update(sampler);
}

/* The first lane on which a value is missing for no choice of the user's. */
static struct peemu_lane *find_fault(const struct peemu_sampler *sampler,
				     unsigned int value)
{
	unsigned int i;

	for (i = 0; i < sampler->nr_cpus; i++) {
		struct peemu_lane *lane = sampler->lane[i];
		u8 state = lane->state[value];

		/* What the whole PMU suffers from is said once, of cycles. */
		if (state > PEEMU_STATE_OFFLINE &&
		    (!value || state != lane->state[0]))
			return lane;
	}
	return NULL;
}

static void warn_of_faults(const struct peemu_sampler *old)
{
	const struct peemu_values *values = &monitor->setup.values;
	struct peemu_lane *lane;
	unsigned int i;

	for (i = 0; i < values->count; i++) {
		lane = find_fault(monitor, i);
		if (!lane ||
		    (old &&
		     !strcmp(old->setup.values.name[i], values->name[i]) &&
		     find_fault(old, i)))
			continue;
		pr_warn("%s reads n/a on CPU %d: %s\n", values->name[i],
			lane->cpu, peemu_state_reason(lane->state[i]));
	}
	if (monitor->ddr && monitor->ddr->state[0])
		pr_warn("the DDR reads n/a: %s\n",
			peemu_state_reason(monitor->ddr->state[0]));
}

static void let_go(void)
{
	peemu_sampler_destroy(held);
	held = NULL;
}

void peemu_monitor_replace(struct peemu_sampler *sampler)
{
	struct peemu_sampler *old = monitor;

	peemu_log_follow(NULL);
	monitor = sampler;
	if (sampler) {
		sampler->notify = monitor_notify;
		if (held || (old && peemu_trigger_fired(&old->firing)))
			atomic_set(&sampler->firing.state, PEEMU_DISARMED);
		peemu_board_add(sampler, old);
		warn_of_faults(old);
		/* Those who wait for a period must ask the new sampler. */
		peemu_sampler_notify(sampler);
	} else {
		peemu_board_remove(old);
		let_go();
	}

	if (sampler && old && !held && peemu_trigger_fired(&old->firing))
		held = old;
	else
		peemu_sampler_destroy(old);
}

void peemu_monitor_rearm(void)
{
	peemu_trigger_rearm(monitor);
	let_go();
}
