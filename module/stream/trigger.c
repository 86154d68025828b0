// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "stream/record.h"
#include "stream/trigger.h"
#include "text.h"

bool peemu_trigger_fire(struct peemu_trigger *trigger,
			struct peemu_sample *sample, u64 amount)
{
	if (atomic_read(&trigger->state) != PEEMU_ARMED ||
	    atomic_cmpxchg(&trigger->state, PEEMU_ARMED, PEEMU_FIRING))
		return false;

	sample->flags |= PEEMU_SAMPLE_TRIGGER;
	trigger->logged = false;
	trigger->function = trigger->inspect(trigger->context, sample);
	trigger->location_flags = peemu_sample_location(sample)->flags;
	trigger->cpu = sample->cpu;
	trigger->pid = sample->pid;
	memcpy(trigger->comm, sample->comm, sizeof(trigger->comm) - 1);
	trigger->time_ns = sample->header.time_ns;
	trigger->period = sample->period;
	trigger->amount = amount;
	/* Orders the stores above before the state; see peemu_trigger_fired(). */
	atomic_set_release(&trigger->state, PEEMU_FIRED);
	return true;
}

void peemu_trigger_log(struct peemu_trigger *trigger)
{
	char who[32] = "an interrupt", where[96] = "";
	u64 seconds;
	u32 ns;

	if (!peemu_trigger_fired(trigger) || trigger->logged)
		return;
	trigger->logged = true;
	peemu_make_printable(trigger->comm);
	/* An interrupt runs on whichever task it finds, and that is not to blame. */
	if (!(trigger->location_flags & PEEMU_LOCATION_INTERRUPT))
		snprintf(who, sizeof(who), "%s[%u]", trigger->comm,
			 trigger->pid);
	if (trigger->function)
		snprintf(where, sizeof(where), ", in %ps",
			 (void *)trigger->function);
	else if (trigger->location_flags & PEEMU_LOCATION_USER)
		strscpy(where, ", in user code", sizeof(where));
	seconds = div_u64_rem(trigger->time_ns, NSEC_PER_SEC, &ns);
	pr_notice("evtrigger=%s fired at %llu.%06u on CPU %u in %s: %llu%s%s; save the history with peemu capture\n",
		  trigger->config->text, seconds, ns / 1000, trigger->cpu, who,
		  trigger->amount,
		  trigger->config->type ? " in one period" : " ns late", where);
}
