// SPDX-License-Identifier: GPL-2.0

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "pmu/backend.h"
#include "pmu/bound.h"

/**
 * struct peemu_bound - one thread's perf events
 * @thread: only compared. Once it has exited, its events are never active again.
 * @nr: of values
 * @unused: a mask of the values that have no event
 * @reading: only @thread writes this, so it needs no lock
 * @ref: for each value
 * @counter: for each value
 * @file: these keep the events alive
 */
struct peemu_bound {
	struct task_struct *thread;
	unsigned int nr, unused;
	struct peemu_perf_counts reading;
	struct peemu_counter_ref ref[PEEMU_MAX_VALUES];
	struct peemu_counter counter[PEEMU_MAX_VALUES];
	struct file *file[PEEMU_MAX_VALUES];
};

/* perf_event_get() is not exported. Only the kernel can name an anonymous inode. */
static struct perf_event *event_of(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	if (dentry->d_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(dentry->d_name.name, "[perf_event]"))
		return NULL;
	return file->private_data;
}

/* If some CPU cannot count @event, only read(2) tells that the thread ran there. */
static bool counts_on_every_cpu(const struct perf_event *event)
{
	const struct peemu_pmu *pmu;
	unsigned int cpu;

	for_each_present_cpu(cpu) {
		pmu = peemu_pmu(cpu);
		if (pmu->backend != PEEMU_BACKEND_PERF ||
		    strcmp(pmu->name, event->pmu->name ?: ""))
			return false;
	}
	return event->cpu < 0;
}

static int bind_value(struct peemu_bound *bound, unsigned int value, int fd)
{
	struct perf_event *event;

	bound->file[value] = fget(fd);
	if (!bound->file[value])
		return -EBADF;
	event = event_of(bound->file[value]);
	/* Perf may multiplex an event that is not pinned, and we would not see it. */
	if (!event || event->hw.target != current || event->attr.inherit ||
	    !event->group_leader->attr.pinned)
		return -EINVAL;
	if (!counts_on_every_cpu(event))
		return -ENODEV;
	peemu_perf_attach(&bound->counter[value], event);
	bound->ref[value].counter = &bound->counter[value];
	return 0;
}

struct peemu_bound *peemu_bound_create(const struct peemu_perf_fds *fds)
{
	struct peemu_bound *bound;
	unsigned int i;
	int err = 0;

	if (fds->nr > PEEMU_MAX_VALUES)
		return ERR_PTR(-EINVAL);
	bound = kzalloc(sizeof(*bound), GFP_KERNEL);
	if (!bound)
		return ERR_PTR(-ENOMEM);
	bound->thread = current;
	bound->nr = fds->nr;
	for (i = 0; i < bound->nr && !err; i++) {
		if (fds->fd[i] < 0)
			bound->unused |= BIT(i);
		else
			err = bind_value(bound, i, fds->fd[i]);
	}
	if (!err)
		return bound;
	peemu_bound_destroy(bound);
	return ERR_PTR(err);
}

void peemu_bound_destroy(struct peemu_bound *bound)
{
	unsigned int i;

	for (i = 0; bound && i < bound->nr; i++)
		if (bound->file[i])
			fput(bound->file[i]);
	kfree(bound);
}

int peemu_bound_read(struct peemu_bound *bound, void __user *to)
{
	struct peemu_perf_counts *reading = &bound->reading;
	unsigned int inactive;

	if (current != bound->thread)
		return -ESRCH;
	/* While the thread runs, those of its events that are active are on this CPU. */
	local_irq_disable();
	reading->time_ns = ktime_get_ns();
	inactive = peemu_perf_ops.read(peemu_pmu(smp_processor_id()),
				       bound->ref, bound->nr, reading->value);
	local_irq_enable();
	if (inactive != bound->unused)
		return -ENODATA;
	/* A constant size needs no check for hardened usercopy, so it is faster. */
	return copy_to_user(to, reading, sizeof(*reading)) ? -EFAULT : 0;
}
