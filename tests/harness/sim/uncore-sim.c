// SPDX-License-Identifier: GPL-2.0
/*
 * PMUs that are no part of a CPU, with the sysfs files and the habits of their drivers
 * in Linux 6.12. Event N happens N million times a second, times @speed.
 *
 * l2c_310	arch/arm/mm/cache-l2x0-pmu.c: two counters, and no format. Its events
 *		move to another CPU when theirs goes offline.
 * arm_dsu_N	drivers/perf/arm_dsu_pmu.c: one for each cluster, which here is one
 *		CPU. So its events have nowhere to move to, and its cpumask empties.
 * CCI_400_r1	drivers/perf/arm-cci.c: events that need a source.
 *
 * No ARM driver in that kernel has the rest, so these follow its sysfs ABI alone:
 *
 * vendor	no cpumask: each CPU reads the same counter. It has a scale and a unit
 *		as mmdc's are written, a snapshot, and a term in two pieces.
 * vendor_cpus	every online CPU is in its cpumask, and reads a counter of its own,
 *		but for an event that is per package.
 */
#include <linux/cpuhotplug.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#define DSU_CYCLES 0x11
#define CCI_CYCLES 0xff
#define VENDOR_LEVEL 0x30
#define MAX_CPUS 2

enum kind {
	L2C,
	DSU,
	CCI,
	VENDOR,
	VENDOR_CPUS
};

struct sim_pmu {
	const char *name;
	enum kind kind;
	unsigned int counters; /* besides one for the event @cycles */
	u64 cycles;
	const struct attribute_group **groups;
	int home; /* its first CPU */

	struct pmu pmu;
	struct cpumask cpus;
	unsigned int used[MAX_CPUS];
	bool cycles_used;
};

static unsigned int level = 40;
module_param(level, uint, 0600);
MODULE_PARM_DESC(level, "NUMBER: what vendor/queue/ reads");

static DEFINE_RAW_SPINLOCK(clock_lock);
static u64 clock_ns, clock_at;
static unsigned int speed = 1;
static int hotplug_state;

/* Time that runs at @speed, and from now on at @next unless that is negative. */
static u64 sim_clock(int next)
{
	unsigned long flags;
	u64 now;

	raw_spin_lock_irqsave(&clock_lock, flags);
	now = ktime_get_ns();
	clock_ns += (now - clock_at) * speed;
	clock_at = now;
	if (next >= 0)
		speed = next;
	now = clock_ns;
	raw_spin_unlock_irqrestore(&clock_lock, flags);
	return now;
}

static int set_speed(const char *text, const struct kernel_param *kp)
{
	u8 next;
	int err = kstrtou8(text, 0, &next);

	if (!err)
		sim_clock(next);
	return err;
}

static const struct kernel_param_ops speed_ops = { .set = set_speed };
module_param_cb(speed, &speed_ops, NULL, 0200);
MODULE_PARM_DESC(speed, "FACTOR: for all rates; 0 stops the events");

static struct sim_pmu *to_sim(struct pmu *pmu)
{
	return container_of(pmu, struct sim_pmu, pmu);
}

/* The drivers keep ahead of a wrap with a timer or an interrupt, so this has none. */
static u64 counter(const struct perf_event *event)
{
	return div_u64(sim_clock(-1) *
			       (event->attr.config + event->attr.config1),
		       NSEC_PER_USEC);
}

static void sim_read(struct perf_event *event)
{
	u64 now = counter(event);

	WARN_ON(smp_processor_id() != event->cpu);
	if (to_sim(event->pmu)->kind == VENDOR &&
	    event->attr.config == VENDOR_LEVEL)
		local64_set(&event->count, level);
	else
		local64_add(now - local64_xchg(&event->hw.prev_count, now),
			    &event->count);
}

static void sim_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, counter(event));
}

static void sim_stop(struct perf_event *event, int flags)
{
	sim_read(event);
}

static int sim_add(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	if (sim->cycles && event->attr.config == sim->cycles) {
		if (sim->cycles_used)
			return -EAGAIN;
		sim->cycles_used = true;
	} else {
		if (sim->used[event->cpu] == sim->counters)
			return -EAGAIN;
		sim->used[event->cpu]++;
	}
	sim_start(event, flags);
	return 0;
}

static void sim_del(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	sim_stop(event, flags);
	if (sim->cycles && event->attr.config == sim->cycles)
		sim->cycles_used = false;
	else
		sim->used[event->cpu]--;
}

static int sim_event_init(struct perf_event *event)
{
	struct sim_pmu *sim = to_sim(event->pmu);
	u64 config = event->attr.config;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 ||
	    event->cpu >= MAX_CPUS || event->attach_state & PERF_ATTACH_TASK)
		return -EINVAL;
	if (sim->kind == L2C && config & ~0xf)
		return -EINVAL;
	/* Sources 0 to 4 are slave interfaces, whose codes end at 0x14. */
	if (sim->kind == CCI && config != CCI_CYCLES &&
	    (config & 0x1f) > (config >> 5 < 5 ? 0x14 : 0x11))
		return -ENOENT;
	if (sim->kind == DSU && event->cpu != sim->home)
		return -EINVAL;
	if (sim->kind < VENDOR)
		event->cpu = cpumask_first(&sim->cpus);
	return event->cpu < nr_cpu_ids ? 0 : -EINVAL;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr,
			    char *buffer)
{
	return cpumap_print_to_pagebuf(true, buffer,
				       &to_sim(dev_get_drvdata(dev))->cpus);
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *cpumask_attrs[] = { &dev_attr_cpumask.attr, NULL };
static const struct attribute_group cpumask_group = { .attrs = cpumask_attrs };

static ssize_t text_show(struct device *dev, struct device_attribute *attr,
			 char *buffer)
{
	return sprintf(buffer, "%s\n",
		       (char *)container_of(attr, struct dev_ext_attribute,
					    attr)
			       ->var);
}

/* clang-format off */
#define TEXT(file, text)						\
	(&((struct dev_ext_attribute[]){ {				\
		.attr = { .attr = { .name = file, .mode = 0444 },	\
			  .show = text_show },				\
		.var = text,						\
	} })[0].attr.attr)

#define FOLDER(folder, ...)						\
	(&(const struct attribute_group){				\
		.name = folder,						\
		.attrs = (struct attribute *[]){ __VA_ARGS__, NULL },	\
	})

static const struct attribute_group *l2c_groups[] = {
	FOLDER("events",
	       TEXT("co", "config=0x1"),
	       TEXT("drhit", "config=0x2"),
	       TEXT("drreq", "config=0x3"),
	       TEXT("dwhit", "config=0x4"),
	       TEXT("dwreq", "config=0x5")),
	&cpumask_group,
	NULL,
};

static const struct attribute_group *dsu_groups[] = {
	FOLDER("format", TEXT("event", "config:0-31")),
	FOLDER("events",
	       TEXT("cycles", "event=0x11"),
	       TEXT("bus_access", "event=0x19"),
	       TEXT("l3d_cache_refill", "event=0x2a")),
	&cpumask_group,
	NULL,
};

static const struct attribute_group *cci_groups[] = {
	FOLDER("format",
	       TEXT("event", "config:0-4"),
	       TEXT("source", "config:5-7")),
	FOLDER("events",
	       TEXT("cycles", "config=0xff"),
	       TEXT("si_rrq_hs_any", "source=?,event=0x0"),
	       TEXT("si_wrq_hs_any", "source=?,event=0xc")),
	&cpumask_group,
	NULL,
};

static const struct attribute_group *vendor_groups[] = {
	FOLDER("format",
	       TEXT("event", "config:0-7"),
	       TEXT("port", "config1:0,4-5")),
	FOLDER("events",
	       TEXT("read-bytes", "event=0x20"),
	       TEXT("read-bytes.scale", "0.000001"),
	       TEXT("read-bytes.unit", "MB"),
	       TEXT("queue", "event=0x30"),
	       TEXT("queue.snapshot", "1"),
	       TEXT("dead", "event=0x0")),
	NULL,
};

static const struct attribute_group *vendor_cpus_groups[] = {
	FOLDER("format", TEXT("event", "config:0-7")),
	FOLDER("events",
	       TEXT("own", "event=0x1"),
	       TEXT("shared", "event=0x2"),
	       TEXT("shared.per-pkg", "1")),
	&cpumask_group,
	NULL,
};

/* clang-format on */

static struct sim_pmu pmus[] = {
	{ "l2c_310", L2C, 2, 0, l2c_groups },
	{ "arm_dsu_0", DSU, 6, DSU_CYCLES, dsu_groups },
	{ "arm_dsu_1", DSU, 6, DSU_CYCLES, dsu_groups, 1 },
	{ "CCI_400_r1", CCI, 4, CCI_CYCLES, cci_groups },
	{ "vendor", VENDOR, 4, 0, vendor_groups },
	{ "vendor_cpus", VENDOR_CPUS, 4, 0, vendor_cpus_groups },
};

static int sim_online(unsigned int cpu)
{
	struct sim_pmu *sim;

	for (sim = pmus; sim < pmus + ARRAY_SIZE(pmus); sim++)
		if (sim->kind == VENDOR_CPUS ||
		    (sim->kind == DSU ? cpu == sim->home :
					cpumask_empty(&sim->cpus)))
			cpumask_set_cpu(cpu, &sim->cpus);
	return 0;
}

static int sim_offline(unsigned int cpu)
{
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);
	struct sim_pmu *sim;

	for (sim = pmus; sim < pmus + ARRAY_SIZE(pmus); sim++) {
		if (!cpumask_test_and_clear_cpu(cpu, &sim->cpus) ||
		    (sim->kind != L2C && sim->kind != CCI) ||
		    target >= nr_cpu_ids)
			continue;
		perf_pmu_migrate_context(&sim->pmu, cpu, target);
		cpumask_set_cpu(target, &sim->cpus);
	}
	return 0;
}

static void remove_pmus(unsigned int nr)
{
	while (nr--)
		perf_pmu_unregister(&pmus[nr].pmu);
}

static int __init uncore_sim_init(void)
{
	unsigned int nr;
	int err;

	clock_at = ktime_get_ns();
	for (nr = 0; nr < ARRAY_SIZE(pmus); nr++) {
		pmus[nr].pmu = (struct pmu){
			.module = THIS_MODULE,
			.task_ctx_nr = perf_invalid_context,
			.attr_groups = pmus[nr].groups,
			.event_init = sim_event_init,
			.add = sim_add,
			.del = sim_del,
			.start = sim_start,
			.stop = sim_stop,
			.read = sim_read,
		};
		err = perf_pmu_register(&pmus[nr].pmu, pmus[nr].name, -1);
		if (err)
			goto remove;
	}
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "uncore-sim:online",
				sim_online, sim_offline);
	if (err < 0)
		goto remove;
	hotplug_state = err;
	return 0;

remove:
	remove_pmus(nr);
	return err;
}

static void __exit uncore_sim_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	remove_pmus(ARRAY_SIZE(pmus));
}

module_init(uncore_sim_init);
module_exit(uncore_sim_exit);
MODULE_DESCRIPTION("Models of PMUs outside the CPU, for peemuperf's tests");
MODULE_LICENSE("GPL");
