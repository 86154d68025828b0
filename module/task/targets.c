// SPDX-License-Identifier: GPL-2.0
/*
 * There is a bit for each thread ID. Each fork sets or clears the child's bit,
 * so a reused ID is never mistaken, and an exit needs no work. The threads of a
 * cgroup have no bits, since they can be moved at any time.
 */

#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/sched.h>

#include "stream/memory.h"
#include "task/targets.h"

/* How far up a sample looks for an ancestor that is a target. */
#define MAX_ANCESTORS 32

struct peemu_targets {
	unsigned int count;
	struct {
		u32 type;
		struct pid *pid;
		struct cgroup *cgroup;
	} target[PEEMU_MAX_TARGETS];
	bool has_cgroups;
	pid_t waiting; /* the ID of a thread that becomes a target at its exec */
	DECLARE_BITMAP(ids, PID_MAX_LIMIT);
};

#ifdef CONFIG_CGROUPS
static bool is_in_cgroup(struct task_struct *task, struct cgroup *cgroup)
{
	return cgroup && task_under_cgroup_hierarchy(task, cgroup);
}
#else
#define is_in_cgroup(task, cgroup) false
#define cgroup_get_from_fd(fd) ERR_PTR(-EOPNOTSUPP)
#define cgroup_put(cgroup) \
	do {               \
	} while (0)
#endif

int peemu_targets_add(struct peemu_targets **list,
		      const struct peemu_target *target)
{
	struct peemu_targets *targets =
		*list ?: peemu_memory_alloc(sizeof(*targets));
	struct cgroup *cgroup = NULL;
	struct pid *pid = NULL;

	if (!targets)
		return -ENOMEM;
	*list = targets;
	if (target->type > PEEMU_TARGET_CGROUP)
		return -EINVAL;
	if (targets->count == PEEMU_MAX_TARGETS ||
	    (target->type == PEEMU_TARGET_EXEC && targets->waiting))
		return -E2BIG;

	if (target->type == PEEMU_TARGET_CGROUP) {
		cgroup = cgroup_get_from_fd(target->id);
		if (IS_ERR(cgroup))
			return PTR_ERR(cgroup);
		targets->has_cgroups = true;
	} else {
		pid = find_get_pid(target->id);
		if (!pid)
			return -ESRCH;
		if (target->type == PEEMU_TARGET_EXEC)
			targets->waiting = pid_nr(pid);
	}
	targets->target[targets->count].type = target->type;
	targets->target[targets->count].pid = pid;
	targets->target[targets->count++].cgroup = cgroup;
	return 0;
}

void peemu_targets_destroy(struct peemu_targets *targets)
{
	unsigned int i;

	for (i = 0; targets && i < targets->count; i++) {
		put_pid(targets->target[i].pid);
		if (targets->target[i].cgroup)
			cgroup_put(targets->target[i].cgroup);
	}
	peemu_memory_free(targets, sizeof(*targets));
}

void peemu_targets_mark(struct peemu_targets *targets)
{
	struct task_struct *task, *thread;
	unsigned int i;

	rcu_read_lock();
	for (i = 0; targets && i < targets->count; i++) {
		task = pid_task(targets->target[i].pid, PIDTYPE_PID);
		if (!task || targets->target[i].type == PEEMU_TARGET_EXEC)
			continue;
		set_bit(task->pid, targets->ids);
		if (targets->target[i].type != PEEMU_TARGET_PROCESS)
			continue;
		for_each_thread(task, thread)
			set_bit(thread->pid, targets->ids);
	}
	rcu_read_unlock();
}

void peemu_targets_inherit(struct peemu_targets *targets,
			   struct task_struct *child)
{
	if (targets)
		assign_bit(child->pid, targets->ids,
			   test_bit(current->pid, targets->ids));
}

void peemu_targets_exec(struct peemu_targets *targets, bool was_target)
{
	if (!targets)
		return;
	if (current->pid == targets->waiting)
		targets->waiting = 0;
	else if (!was_target || targets->has_cgroups)
		return;
	set_bit(current->pid, targets->ids);
}

static bool descends_from_target(const struct peemu_targets *targets,
				 struct task_struct *task)
{
	unsigned int level;

	for (level = 0; level < MAX_ANCESTORS && task->pid && pid_alive(task);
	     level++) {
		if (task->tgid == targets->waiting ||
		    test_bit(task->tgid, targets->ids))
			return true;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

bool peemu_targets_have(struct peemu_targets *targets, struct task_struct *task,
			bool sampled)
{
	unsigned int i;
	bool found;

	if (!targets || !task->pid)
		return false;
	found = test_bit(task->pid, targets->ids);
	if (found || !(sampled || targets->has_cgroups))
		return found;

	rcu_read_lock();
	found = sampled && descends_from_target(targets, task);
	for (i = 0; i < targets->count && !found; i++)
		found = is_in_cgroup(task, targets->target[i].cgroup);
	rcu_read_unlock();
	return found;
}
