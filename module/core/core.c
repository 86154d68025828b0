// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the samplers running as CPUs, tools and counters come and go. Each such
 * event only records the new state. reconcile() then stops streams, moves
 * counters and starts streams until they match that state.
 */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mutex.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>

#include "core/core.h"
#include "core/counters.h"
#include "core/marks.h"
#include "stream/ddr-source.h"

#define DDR_RETRY_NS (600ULL * NSEC_PER_SEC)

static void retry_work_fn(struct work_struct *work);

/* Nests inside the hotplug lock. */
static DEFINE_MUTEX(core_mutex);
static DECLARE_DELAYED_WORK(retry_work, retry_work_fn);
static LIST_HEAD(samplers);
static enum cpuhp_state hotplug_state;
/* A CPU leaves this mask before perf stops on it, and cpu_online_mask only later. */
static struct cpumask online;
static bool allow_direct;
static bool asleep;

/* All samplers read the same DDR counters, on the same CPU. */
static struct {
	struct peemu_ddr *of_module; /* those of emiflist, or NULL */
	struct peemu_ddr *counters; /* those, unless a tool has its own */
	struct cpumask cpus; /* where we would like to read them */
	int asked_cpu;
	int cpu; /* the one that the driver chose, or an error */
	bool started;
	u64 retry_ns; /* when counters that failed their trial get another */
} ddr;

void peemu_lock(void)
{
	cpus_read_lock();
	mutex_lock(&core_mutex);
}

void peemu_unlock(void)
{
	mutex_unlock(&core_mutex);
	cpus_read_unlock();
}

bool peemu_core_cpu_is_online(unsigned int cpu)
{
	return cpumask_test_cpu(cpu, &online);
}

static bool is_usable(unsigned int cpu)
{
	return peemu_core_cpu_is_online(cpu) && !asleep;
}

/* The last sample is of the period that is due, or of the next if that has one. */
static void pause_stream(struct peemu_sampler *sampler,
			 struct peemu_stream *stream)
{
	u64 period;

	if (!stream || !stream->timer.running)
		return;
	peemu_timer_cancel(&stream->timer);
	period = peemu_sampler_period(sampler);
	if (stream->timer.done >= period)
		period++;
	peemu_stream_stop(stream, period,
			  asleep ? PEEMU_STOP_SLEEP : PEEMU_STOP_PAUSE);
}

static void stop_ddr(void)
{
	struct peemu_sampler *sampler;

	if (!ddr.started)
		return;
	list_for_each_entry(sampler, &samplers, node)
		pause_stream(sampler, sampler->ddr);
	peemu_ddr_stop(ddr.counters);
	ddr.started = false;
}

/* A usable CPU, if possible one that is sampled and in use for this; or -1. */
static int choose_ddr_cpu(void)
{
	int cpu, other = -1;

	if (ddr.started && is_usable(ddr.asked_cpu)) {
		if (cpumask_test_cpu(ddr.asked_cpu, &ddr.cpus))
			return ddr.asked_cpu;
		other = ddr.asked_cpu;
	}
	for_each_online_cpu(cpu) {
		if (is_usable(cpu) && cpumask_test_cpu(cpu, &ddr.cpus))
			return cpu;
		if (is_usable(cpu) && other < 0)
			other = cpu;
	}
	return other;
}

static void choose_ddr_counters(void)
{
	struct peemu_ddr *counters = ddr.of_module;
	struct peemu_sampler *sampler;

	list_for_each_entry(sampler, &samplers, node)
		counters = sampler->config.own_ddr ?: counters;
	if (counters == ddr.counters)
		return;
	stop_ddr();
	ddr.counters = counters;
	ddr.retry_ns = 0;
	list_for_each_entry(sampler, &samplers, node)
		if (sampler->ddr)
			peemu_ddr_source_connect(sampler->ddr->source, NULL, 0);
}

/* Returns true if it is worth another try later. */
static bool reconcile_ddr(void)
{
	struct peemu_sampler *sampler;
	int cpu;

	choose_ddr_counters();
	cpu = choose_ddr_cpu();
	if (cpu != ddr.asked_cpu || (ddr.started && !is_usable(ddr.cpu)))
		stop_ddr();
	list_for_each_entry(sampler, &samplers, node)
		if (sampler->ddr && sampler->ddr->timer.running &&
		    READ_ONCE(sampler->ddr->source->stopped))
			stop_ddr();
	if (!ddr.counters || ddr.started || cpu < 0)
		return false;
	/* The trial loads the memory bus, so it is not repeated each second. */
	if (ktime_get_ns() < ddr.retry_ns)
		return true;

	ddr.asked_cpu = cpu;
	ddr.cpu = peemu_ddr_start(ddr.counters, cpu);
	ddr.started = ddr.cpu >= 0;
	if (ddr.cpu == -ENODATA)
		ddr.retry_ns = ktime_get_ns() + DDR_RETRY_NS;
	/* A driver may still choose a CPU that is going offline. */
	if (ddr.started && !is_usable(ddr.cpu))
		stop_ddr();
	return !ddr.started;
}

/* Returns true if it is worth another try later. */
static bool reconcile_cpu(unsigned int cpu)
{
	struct peemu_sampler *sampler;
	struct peemu_stream *stream;

	if (is_usable(cpu)) {
		if (peemu_pmu(cpu)->state != PEEMU_STATE_COUNTING)
			peemu_pmu_probe(cpu, allow_direct);
		return peemu_counters_allocate(&samplers, cpu);
	}

	/* Perf turns off the events of an offline CPU for good. */
	list_for_each_entry(sampler, &samplers, node) {
		stream = peemu_sampler_stream(sampler, cpu);
		if (!stream)
			continue;
		pause_stream(sampler, stream);
		peemu_counters_release(stream);
		peemu_source_set_state(stream->source, U16_MAX,
				       PEEMU_STATE_OFFLINE);
	}
	return false;
}

static enum peemu_state ddr_state(void)
{
	if (ddr.started)
		return PEEMU_STATE_COUNTING;
	if (ddr.cpu == -ENODATA)
		return PEEMU_STATE_DEAD;
	return ddr.cpu == -EBUSY ? PEEMU_STATE_BUSY : PEEMU_STATE_FAILED;
}

static void start_streams(struct peemu_sampler *sampler)
{
	bool resumed = !peemu_sampler_set_start(sampler), same;
	struct peemu_stream *stream;

	peemu_for_each_cpu_stream(stream, sampler)
		if (!stream->timer.running &&
		    is_usable(stream->source->info.cpu))
			peemu_stream_start(stream, sampler->start_ns, resumed);

	stream = sampler->ddr;
	if (!stream)
		return;
	/* A tool may have other events, or have begun before emiflist changed. */
	same = ddr.counters &&
	       peemu_config_same_ddr(&sampler->config.ddr,
				     peemu_ddr_info(ddr.counters));
	peemu_source_set_state(stream->source, U16_MAX,
			       !same && ddr.counters != ddr.of_module ?
				       PEEMU_STATE_BORROWED :
				       ddr_state());
	if (stream->timer.running || !ddr.started || !same)
		return;
	peemu_ddr_source_connect(stream->source, ddr.counters, ddr.cpu);
	peemu_stream_start(stream, sampler->start_ns, resumed);
}

static void reconcile(void)
{
	struct peemu_sampler *sampler;
	bool again = reconcile_ddr();
	unsigned int cpu;

	lockdep_assert_held(&core_mutex);
	for_each_online_cpu(cpu)
		again |= reconcile_cpu(cpu);
	list_for_each_entry(sampler, &samplers, node)
		start_streams(sampler);
	if (again)
		queue_delayed_work(peemu_workqueue, &retry_work, HZ);
}

static void retry_work_fn(struct work_struct *work)
{
	peemu_lock();
	reconcile();
	peemu_unlock();
}

void peemu_core_check(struct peemu_sampler *sampler)
{
	struct peemu_stream *stream;

	peemu_for_each_periodic(stream, sampler)
		if (READ_ONCE(stream->source->stopped))
			queue_delayed_work(peemu_workqueue, &retry_work,
					   HZ / 10);
}

/* The streams' last samples share a period, so that readers can sum them. */
static void stop_sampler(struct peemu_sampler *sampler)
{
	struct peemu_stream *stream;
	u64 last = 0;

	peemu_for_each_periodic(stream, sampler) {
		peemu_timer_cancel(&stream->timer);
		last = max(last, stream->timer.done + 1);
	}
	last = max(last, peemu_sampler_period(sampler));
	peemu_for_each_stream(stream, sampler)
		peemu_stream_stop(stream, last, PEEMU_STOP_END);
	list_del_init(&sampler->node);
}

static void release_counters(struct peemu_sampler *sampler)
{
	struct peemu_stream *stream;

	peemu_for_each_cpu_stream(stream, sampler)
		peemu_counters_release(stream);
}

/* The counters of the events that stay keep running, and change hands. */
static void inherit_totals(struct peemu_sampler *sampler,
			   struct peemu_sampler *old)
{
	struct peemu_stream *stream, *from;

	if (sampler->config.values.off)
		release_counters(old);
	peemu_for_each_cpu_stream(stream, sampler) {
		from = peemu_sampler_stream(old, stream->source->info.cpu);
		if (from)
			peemu_source_inherit(stream->source, from->source);
	}
	/* A sum over other controllers is another total. */
	if (sampler->ddr && sampler->config.ddr.units == old->config.ddr.units)
		peemu_source_inherit(sampler->ddr->source, old->ddr->source);
}

void peemu_core_add(struct peemu_sampler *sampler, struct peemu_sampler *old)
{
	peemu_marks_redirect(sampler, old);
	if (old) {
		stop_sampler(old);
		inherit_totals(sampler, old);
		release_counters(old);
	}
	list_add_tail(&sampler->node, &samplers);
	ddr.retry_ns = 0;
	reconcile();
}

void peemu_core_remove(struct peemu_sampler *sampler)
{
	if (list_empty(&sampler->node))
		return;
	peemu_marks_redirect(NULL, sampler);
	stop_sampler(sampler);
	release_counters(sampler);
	reconcile();
}

unsigned int peemu_core_nr_tools(void)
{
	struct peemu_sampler *sampler;
	unsigned int count = 0;

	list_for_each_entry(sampler, &samplers, node)
		count += peemu_sampler_is_tool(sampler);
	return count;
}

bool peemu_core_backend_changes(bool allow)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (peemu_pmu(cpu)->backend == PEEMU_BACKEND_DIRECT ||
		    peemu_pmu(cpu)->state == PEEMU_STATE_NO_DRIVER)
			return allow != allow_direct;
	return false;
}

void peemu_core_allow_direct(bool allow)
{
	bool was_asleep = asleep, changes = peemu_core_backend_changes(allow);
	unsigned int cpu;

	allow_direct = allow;
	if (!changes)
		return;
	if (!allow) {
		/* A backend must give up all counters first, as it does for sleep. */
		asleep = true;
		reconcile();
		for_each_online_cpu(cpu)
			peemu_pmu_probe(cpu, allow);
		asleep = was_asleep;
	}
	reconcile();
}

void peemu_core_use_ddr(struct peemu_ddr *counters, const struct cpumask *cpus)
{
	cpumask_copy(&ddr.cpus, cpus);
	ddr.retry_ns = 0;
	ddr.of_module = counters;
	choose_ddr_counters();
}

bool peemu_core_tool_uses_ddr(void)
{
	struct peemu_sampler *sampler;

	list_for_each_entry(sampler, &samplers, node)
		if (peemu_sampler_is_tool(sampler) && sampler->ddr)
			return true;
	return false;
}

static int set_cpu_up(unsigned int cpu, bool up)
{
	mutex_lock(&core_mutex);
	if (up) {
		peemu_pmu_probe(cpu, allow_direct);
		cpumask_set_cpu(cpu, &online);
	} else {
		cpumask_clear_cpu(cpu, &online);
	}
	if (!list_empty(&samplers))
		reconcile();
	mutex_unlock(&core_mutex);
	return 0;
}

static int cpu_came_online(unsigned int cpu)
{
	return set_cpu_up(cpu, true);
}

static int cpu_goes_offline(unsigned int cpu)
{
	return set_cpu_up(cpu, false);
}

/* Sleep may wipe the counters, so release them all and take them again after. */
static int sleep_changed(struct notifier_block *block, unsigned long action,
			 void *unused)
{
	peemu_lock();
	asleep = action == PM_SUSPEND_PREPARE ||
		 action == PM_HIBERNATION_PREPARE ||
		 action == PM_RESTORE_PREPARE;
	reconcile();
	peemu_unlock();
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = {
	.notifier_call = sleep_changed,
};

int __init peemu_core_init(void)
{
	int err;

	peemu_workqueue = alloc_workqueue(KBUILD_MODNAME,
					  WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!peemu_workqueue)
		return -ENOMEM;

	/* A CPU comes online for perf before us, and goes offline for perf after us. */
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "peemuperf:online",
				cpu_came_online, cpu_goes_offline);
	if (err < 0)
		goto destroy_queue;
	hotplug_state = err;

	err = register_pm_notifier(&sleep_notifier);
	if (!err)
		return 0;

	cpuhp_remove_state(hotplug_state);
destroy_queue:
	destroy_workqueue(peemu_workqueue);
	return err;
}

void peemu_core_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state(hotplug_state);
	cancel_delayed_work_sync(&retry_work);
	destroy_workqueue(peemu_workqueue);
}
