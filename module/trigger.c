// SPDX-License-Identifier: GPL-2.0
/* The flight recorder: evtrigger freezes the history around one sample. */

#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "sampler.h"

void peemu_trigger_fire(struct peemu_lane *lane, u64 amount)
{
	struct peemu_firing *firing = &lane->sampler->firing;
	struct peemu_sample *sample = lane->latest;

	if (atomic_read(&firing->state) != PEEMU_ARMED ||
	    atomic_cmpxchg(&firing->state, PEEMU_ARMED, PEEMU_CHANGING))
		return;

	sample->flags |= PEEMU_SAMPLE_TRIGGER;
	firing->announced = false;
	firing->cpu = sample->cpu;
	firing->pid = sample->pid;
	memcpy(firing->comm, sample->comm, sizeof(firing->comm) - 1);
	firing->time_ns = sample->header.time_ns;
	firing->period = sample->period;
	firing->amount = amount;
	/* Pairs with the acquire in peemu_trigger_fired(). */
	atomic_set_release(&firing->state, PEEMU_FIRED);
	peemu_sampler_notify(lane->sampler);
}

/* Each lane sees for itself, within a few samples, and keeps half a ring more. */
void peemu_trigger_follow(struct peemu_lane *lane)
{
	const struct peemu_firing *firing = &lane->sampler->firing;
	s64 after = lane->ring.capacity / 2;

	if (lane->keep != U64_MAX || !peemu_trigger_fired(firing))
		return;
	if (lane->done > firing->period)
		after -= lane->done - firing->period;
	lane->keep = lane->ring.written + max(after, 0LL);
}

void peemu_trigger_announce(struct peemu_sampler *sampler)
{
	const struct peemu_trigger *trigger = &sampler->setup.trigger;
	struct peemu_firing *firing = &sampler->firing;
	char comm[sizeof(firing->comm)];
	u64 seconds;
	u32 ns;

	if (!peemu_trigger_fired(firing) || firing->announced)
		return;
	firing->announced = true;
	strscpy(comm, firing->comm, sizeof(comm));
	peemu_make_printable(comm);
	seconds = div_u64_rem(firing->time_ns, NSEC_PER_SEC, &ns);
	pr_notice("evtrigger=%s fired at %llu.%06u on CPU %u in %s[%u]: %llu%s; save the history with peemu capture\n",
		  trigger->text, seconds, ns / 1000, firing->cpu, comm,
		  firing->pid, firing->amount,
		  trigger->type ? " in one period" : " ns late");
}

/* The history starts afresh, and the ring gets the samples that /proc shows. */
static void thaw(struct peemu_lane *lane)
{
	struct peemu_ring *spill = &lane->spill;
	u32 back = min(peemu_lane_tell_loss(lane), spill->capacity);

	if (lane->type == PEEMU_RECORD_MARK)
		back = 0;
	for (; back; back--, lane->lost--)
		lane->latest =
			memcpy(peemu_ring_push(&lane->ring),
			       peemu_ring_at(spill, spill->written - back),
			       spill->size);
	lane->lost_told = lane->lost;
	lane->dropped = (struct peemu_notes){};
	/* The latest sample is its baseline. */
	lane->tail = lane->ring.written -
		     (lane->ring.written && lane->nr_values);
	lane->keep = U64_MAX;
}

void peemu_trigger_rearm(struct peemu_sampler *sampler)
{
	struct peemu_lane **lane;

	atomic_cmpxchg(&sampler->firing.state, PEEMU_DISARMED, PEEMU_ARMED);
	if (!peemu_trigger_fired(&sampler->firing))
		return;
	/* Let the announcement finish with this firing. */
	flush_work(&sampler->work);
	atomic_set(&sampler->firing.state, PEEMU_CHANGING);
	for (lane = sampler->lane; *lane; lane++) {
		peemu_lane_lock(*lane);
		thaw(*lane);
		peemu_lane_unlock(*lane);
	}
	/* No lane may fire before all have been thawed. */
	atomic_set_release(&sampler->firing.state, PEEMU_ARMED);
}
