// SPDX-License-Identifier: GPL-2.0

#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "task/account.h"
#include "task/probes.h"

/* The probes run with preemption off, and the first with interrupts off too. */
static void on_switch(void *data,
		      PEEMU_SWITCH_ARGS(bool preempt, struct task_struct *prev,
					struct task_struct *next))
{
	struct peemu_tracker *tracker = data;
	struct peemu_account *account =
		READ_ONCE(tracker->account[smp_processor_id()]);

	if (account)
		peemu_account_switch(account, prev, next);
}

static void on_new_task(void *data, struct task_struct *child,
			PEEMU_CLONE_FLAGS flags)
{
	struct peemu_tracker *tracker = data;

	peemu_targets_inherit(tracker->targets, child);
}

/* Charges what the current thread has counted so far. Needs interrupts off. */
static struct peemu_account *charge_current(struct peemu_tracker *tracker)
{
	struct peemu_account *account =
		READ_ONCE(tracker->account[smp_processor_id()]);

	return account && peemu_account_charge(account) ? account : NULL;
}

/*
 * An exec renames the thread, at the point from which perf counts a command too.
 * By then a thread that was not the leader has taken over the leader's ID.
 */
static void on_rename(void *data, struct task_struct *task, const char *name)
{
	struct peemu_tracker *tracker = data;
	struct peemu_account *account;
	unsigned long flags;

	if (task != current)
		return;
	local_irq_save(flags);
	account = charge_current(tracker);
	peemu_targets_exec(tracker->targets,
			   account && peemu_account_is_target(account));
	if (account)
		peemu_account_identify(account, task);
	local_irq_restore(flags);
}

static const struct peemu_probe probes[] = {
	{ "sched_switch", on_switch },
	{ "task_newtask", on_new_task },
	{ "task_rename", on_rename },
	{},
};

static void wake_tool(struct irq_work *work)
{
	peemu_wake(container_of(work, struct peemu_tracker, irq_work)->wakeup);
}

struct peemu_tracker *peemu_tracker_create(struct peemu_targets *targets,
					   u32 flags)
{
	struct peemu_tracker *tracker;
	int err = -ENOENT;

	tracker = kzalloc(struct_size(tracker, account, nr_cpu_ids),
			  GFP_KERNEL);
	if (!tracker)
		return NULL;
	tracker->targets = targets;
	tracker->pid_ns = get_pid_ns(task_active_pid_ns(current));
	init_irq_work(&tracker->irq_work, wake_tool);

	if (flags & PEEMU_CONFIG_OWN_COUNTS) {
		tracker->totals = peemu_thread_totals_create();
		if (!tracker->totals)
			err = -ENOMEM;
	}
	if (err != -ENOMEM && !(flags & PEEMU_CONFIG_SAMPLED))
		err = peemu_probes_add(probes, tracker);
	tracker->sampled = err;
	if (err && err != -ENOENT) {
		peemu_tracker_destroy(tracker);
		return NULL;
	}
	/* This follows the probes, so that no child of a target is missed. */
	peemu_targets_mark(targets);
	return tracker;
}

void peemu_tracker_destroy(struct peemu_tracker *tracker)
{
	unsigned int cpu;

	if (!tracker)
		return;
	if (!tracker->sampled)
		peemu_probes_remove(probes, tracker);
	irq_work_sync(&tracker->irq_work);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		peemu_account_destroy(tracker->account[cpu]);
	peemu_thread_totals_destroy(tracker->totals);
	put_pid_ns(tracker->pid_ns);
	kfree(tracker);
}

bool peemu_tracker_attach(struct peemu_tracker *tracker,
			  struct peemu_stream *samples,
			  struct peemu_stream *threads,
			  struct peemu_stream *switches)
{
	struct peemu_account *account = peemu_account_create(tracker, samples,
							     threads, switches);

	tracker->wakeup = samples->source->wakeup;
	/* The probes run already: they must see the fields before the pointer. */
	smp_store_release(&tracker->account[samples->source->info.cpu],
			  account);
	return account;
}

void peemu_tracker_finish(struct peemu_tracker *tracker, u64 period)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		if (!tracker->account[cpu])
			continue;
		local_irq_disable();
		peemu_account_end_period(tracker->account[cpu], period, true);
		local_irq_enable();
	}
}

int peemu_tracker_read_own(struct peemu_tracker *tracker,
			   struct peemu_own_counts *counts)
{
	struct peemu_account *account;
	int err = -ENODATA;

	if (!tracker->totals || tracker->sampled)
		return -EOPNOTSUPP;
	local_irq_disable();
	account = charge_current(tracker);
	if (account)
		err = peemu_account_read_own(account, counts);
	local_irq_enable();
	return err;
}
