// SPDX-License-Identifier: GPL-2.0
/* Time, timers, work and CPUs: one queue, run in the order of its deadlines. */

#include "board.h"

u64 shim_now;
unsigned int shim_cpu;
struct cpumask shim_online;
struct task_struct shim_task = { 1, 1, "task" };
void (*shim_preempt)(void);

static LIST_HEAD(queue);
static int (*cpu_came)(unsigned int cpu), (*cpu_leaves)(unsigned int cpu);

void INIT_LIST_HEAD(struct list_head *head)
{
	head->next = head;
	head->prev = head;
}

void list_add_tail(struct list_head *node, struct list_head *head)
{
	node->prev = head->prev;
	node->next = head;
	head->prev->next = node;
	head->prev = node;
}

void list_del_init(struct list_head *node)
{
	node->prev->next = node->next;
	node->next->prev = node->prev;
	INIT_LIST_HEAD(node);
}

void smp_call_function_single(int cpu, void (*call)(void *), void *data,
			      int wait)
{
	unsigned int from = shim_cpu;

	assert(cpumask_test_cpu(cpu, &shim_online));
	shim_cpu = cpu;
	call(data);
	shim_cpu = from;
}

static bool is_pending(const struct work_struct *work)
{
	return work->node.next && !list_empty(&work->node);
}

void shim_queue(struct work_struct *work, unsigned int cpu, u64 due)
{
	if (is_pending(work))
		return;
	work->cpu = cpu;
	work->due = due;
	list_add_tail(&work->node, &queue);
}

void cancel_work_sync(struct work_struct *work)
{
	if (is_pending(work))
		list_del_init(&work->node);
}

static void run_work(void *data)
{
	struct work_struct *work = data;

	list_del_init(&work->node);
	work->function(work);
}

void flush_work(struct work_struct *work)
{
	if (is_pending(work))
		smp_call_function_single(work->cpu, run_work, work, 1);
}

static void run_timer(struct work_struct *work)
{
	struct hrtimer *timer = container_of(work, struct hrtimer, work);

	timer->function(timer);
	shim_queue(work, shim_cpu, work->due);
}

void shim_timer_setup(struct hrtimer *timer,
		      enum hrtimer_restart (*function)(struct hrtimer *))
{
	timer->work.function = run_timer;
	timer->function = function;
}

void shim_timer_start(struct hrtimer *timer, u64 ns)
{
	cancel_work_sync(&timer->work);
	shim_queue(&timer->work, shim_cpu, ns);
}

void shim_stall(u64 ns)
{
	shim_now += ns;
}

void shim_run(u64 ns)
{
	struct work_struct *work, *next;
	u64 end = shim_now + ns;

	for (;;) {
		next = NULL;
		list_for_each_entry(work, &queue, node)
			if (work->due <= end &&
			    (!next || work->due < next->due))
				next = work;
		if (!next)
			break;
		shim_now = max(shim_now, next->due);
		flush_work(next);
	}
	shim_now = end;
}

void shim_plug(unsigned int cpu, bool online)
{
	if (online == !!cpumask_test_cpu(cpu, &shim_online))
		return;
	shim_online.bits |= BIT(cpu);
	(online ? cpu_came : cpu_leaves)(cpu);
	if (!online)
		shim_online.bits &= ~BIT(cpu);
}

int cpuhp_setup_state(enum cpuhp_state state, const char *name,
		      int (*came)(unsigned int), int (*leaves)(unsigned int))
{
	unsigned int cpu;

	cpu_came = came;
	cpu_leaves = leaves;
	for_each_cpu(cpu, cpu_possible_mask)
		shim_plug(cpu, true);
	return 0;
}

void cpuhp_remove_state(enum cpuhp_state state)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpu_possible_mask)
		shim_plug(cpu, false);
}
