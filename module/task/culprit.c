// SPDX-License-Identifier: GPL-2.0
/*
 * Code that turns interrupts off is still on the stack when it turns them on, and
 * our timer finds it there. But a handler that is called with interrupts off has
 * returned by then, and the timer finds an innocent task. So while a trigger waits
 * for a late timer, probes note each handler that runs long without an interrupt.
 */

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>
#include <linux/timer.h>

#include "task/culprit.h"
#include "task/probes.h"
#include "task/stack.h"

struct handler {
	unsigned long function; /* or 0 */
	const struct task_struct *task; /* on which it began; only compared */
	u64 begin_ns, end_ns;
	bool returned; /* or else it was interrupted */
};

static DEFINE_PER_CPU(struct handler, running);
static DEFINE_PER_CPU(struct handler, last_long);
static u64 long_ns;
static bool watching;

/* Ends the time of the handler that runs, if any. @next, unless it is NULL, follows. */
static void change_handler(void *next)
{
	struct handler *handler;
	unsigned long flags;

	local_irq_save(flags);
	handler = this_cpu_ptr(&running);
	if (handler->function || next)
		handler->end_ns = ktime_get_ns();
	handler->returned = !next;
	/* On PREEMPT_RT, another task may have preempted a timer's handler. */
	if (handler->function && handler->task == current &&
	    handler->end_ns - handler->begin_ns >= long_ns)
		*this_cpu_ptr(&last_long) = *handler;
	handler->function = (unsigned long)next;
	handler->task = current;
	handler->begin_ns = handler->end_ns;
	local_irq_restore(flags);
}

static void on_hrtimer(void *data, struct hrtimer *timer, ktime_t *now)
{
	change_handler(peemu_hrtimer_function(timer));
}

static void after_hrtimer(void *data, struct hrtimer *timer)
{
	change_handler(NULL);
}

static void on_timer(void *data, PEEMU_TIMER_ARGS(struct timer_list *timer))
{
	change_handler(timer->function);
}

static void after_timer(void *data, struct timer_list *timer)
{
	change_handler(NULL);
}

static void on_irq(void *data, int irq, struct irqaction *action)
{
	change_handler(action->handler);
}

static void after_irq(void *data, int irq, struct irqaction *action, int result)
{
	change_handler(NULL);
}

/* The exits come first, so that no handler is seen to start and never to end. */
static const struct peemu_probe probes[] = {
	{ "hrtimer_expire_exit", after_hrtimer },
	{ "timer_expire_exit", after_timer },
	{ "irq_handler_exit", after_irq },
	{ "hrtimer_expire_entry", on_hrtimer },
	{ "timer_expire_entry", on_timer },
	{ "irq_handler_entry", on_irq },
	{},
};

void peemu_culprit_watch(u64 late_ns)
{
	unsigned int cpu;

	if (long_ns == late_ns / 2)
		return;
	if (watching)
		peemu_probes_remove(probes, NULL);
	for_each_possible_cpu(cpu)
		per_cpu(running, cpu).function = 0;
	long_ns = late_ns / 2;
	/* With no tracepoints, the stack alone must serve. */
	watching = late_ns != U64_MAX && !peemu_probes_add(probes, NULL);
}

unsigned long peemu_culprit_find(void *writer,
				 const struct peemu_sample *sample)
{
	struct peemu_location *location = peemu_sample_location(sample);
	const struct handler *handler = this_cpu_ptr(&last_long);
	u64 deadline_ns = sample->header.time_ns - sample->late_ns;

	/* A handler is to blame if it took more than half of the delay. */
	if (!handler->function ||
	    handler->end_ns <=
		    max(handler->begin_ns, deadline_ns) + sample->late_ns / 2)
		return peemu_stack_save_whole(writer, sample, 0);

	if (handler->returned) {
		location->pc = handler->function;
		location->flags =
			PEEMU_LOCATION_HANDLER |
			(IS_ENABLED(CONFIG_ARM) ? PEEMU_LOCATION_32BIT : 0);
	}
	return peemu_stack_save_whole(writer, sample, handler->function);
}
