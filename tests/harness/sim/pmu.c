// SPDX-License-Identifier: GPL-2.0
/* PMUs with the names and the habits of the kernel's DDR PMU drivers. */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/string.h>

#include "pmu.h"

#define MAX_PMUS 2
#define MMDC_EVENTS 6
#define IMX8_COUNTERS 3
#define ROCKCHIP_BUS_BYTES 2

enum kind {
	MMDC,
	IMX8,
	IMX9,
	MESON,
	ROCKCHIP,
	K3
};

static const char *const kind_names[] = {
	[MMDC] = "mmdc",
	[IMX8] = "imx8_ddr",
	[IMX9] = "imx9_ddr",
	[MESON] = "meson_ddr_bw",
	[ROCKCHIP] = "rockchip_ddr",
	[K3] = "k3_ddr",
};

struct sim_pmu {
	struct pmu pmu;
	char name[16];
	enum kind kind;
	unsigned int cpu;
	atomic_t events;
	unsigned int active;
	/* An i.MX8's one filter, as config1, and how many events use it. */
	u32 filter;
	unsigned int filtered;
	/* An MMDC's events, and the traffic at its last reset and freeze. */
	unsigned long taken;
	struct sim_counts at_reset;
	struct sim_counts at_freeze;
	bool frozen;
};

static struct sim_pmu pmus[MAX_PMUS];
static unsigned int nr_pmus;
static struct perf_event *rival;
static int hotplug_state;

static unsigned int burst_len = BYTES_PER_ACCESS / ROCKCHIP_BUS_BYTES;
module_param(burst_len, uint, 0600);
MODULE_PARM_DESC(
	burst_len,
	"LENGTH: Rockchip's driver leaves it 0 on DDR3, DDR4 and LPDDR5");

static unsigned int mmdc_write_bytes = BYTES_PER_ACCESS;
module_param(mmdc_write_bytes, uint, 0600);
MODULE_PARM_DESC(mmdc_write_bytes, "BYTES of each write on an MMDC");

static struct sim_pmu *to_sim(struct pmu *pmu)
{
	return container_of(pmu, struct sim_pmu, pmu);
}

static struct sim_counts filtered_traffic(const struct sim_pmu *sim, u32 filter)
{
	struct sim_counts counts;
	unsigned long flags;

	raw_spin_lock_irqsave(&sim_lock, flags);
	sim_traffic_advance();
	counts = sim_traffic_matching(sim - pmus, filter, filter >> 16);
	raw_spin_unlock_irqrestore(&sim_lock, flags);
	return counts;
}

static struct sim_counts traffic(const struct sim_pmu *sim)
{
	return filtered_traffic(sim, U32_MAX);
}

struct sim_counts sim_pmu_traffic(void)
{
	return traffic(pmus);
}

static bool is_filtered(const struct perf_event *event)
{
	return to_sim(event->pmu)->kind == IMX8 &&
	       (event->attr.config == 0x41 || event->attr.config == 0x42);
}

static u32 mmdc_counter(const struct sim_pmu *sim, unsigned int code)
{
	struct sim_counts now = sim->frozen ? sim->at_freeze : traffic(sim);
	u32 reads = now.reads - sim->at_reset.reads;
	u32 writes = now.writes - sim->at_reset.writes;
	const u32 counter[MMDC_EVENTS] = {
		now.cycles - sim->at_reset.cycles,
		(reads + writes) * SIM_BUSY_PER_ACCESS,
		reads,
		writes,
		reads * BYTES_PER_ACCESS,
		writes * mmdc_write_bytes,
	};

	return counter[code];
}

static u64 counter(struct perf_event *event)
{
	const struct sim_pmu *sim = to_sim(event->pmu);
	struct sim_counts now = filtered_traffic(sim, is_filtered(event) ?
							      sim->filter :
							      U32_MAX);
	u64 code = event->attr.config;

	switch (sim->kind) {
	case MMDC:
		return mmdc_counter(sim, code);
	case IMX8:
		if (is_filtered(event))
			return (code == 0x41 ? now.reads : now.writes) *
			       BYTES_PER_ACCESS;
		if (code == 0x2a || code == 0x2b)
			return code == 0x2a ? now.reads : now.writes;
		break;
	case ROCKCHIP:
		/* Its bytes of all channels, then of each, then of both ways. */
		if (!code)
			return now.cycles;
		if (code == 0xb)
			now.reads += now.writes;
		else if (code > 4)
			return 0;
		return (code & 1 ? now.reads : now.writes) * burst_len *
		       ROCKCHIP_BUS_BYTES;
	case K3:
		if (code <= 1)
			return code ? now.reads : now.writes;
		break;
	default:
		break;
	}
	return now.writes * code;
}

/* The driver adds the counter and then clears it. The 8MP's stops when full. */
static void imx8_read(struct perf_event *event)
{
	u64 count = counter(event) - local64_read(&event->hw.prev_count);

	if (of_machine_is_compatible("fsl,imx8mp"))
		count = min_t(u64, count, U32_MAX);
	local64_add((u32)count, &event->count);
	udelay(IMX_CLEAR_US);
	local64_set(&event->hw.prev_count, counter(event));
}

static void sim_read(struct perf_event *event)
{
	u64 now;

	WARN_ON(smp_processor_id() != event->cpu || !irqs_disabled());
	if (to_sim(event->pmu)->kind == IMX8) {
		imx8_read(event);
		return;
	}
	now = counter(event);
	local64_add((u32)(now - local64_xchg(&event->hw.prev_count, now)),
		    &event->count);
}

static void sim_destroy(struct perf_event *event)
{
	atomic_dec(&to_sim(event->pmu)->events);
}

static int sim_event_init(struct perf_event *event)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0)
		return -EOPNOTSUPP;
	if (sim->kind == MMDC && event->attr.config >= MMDC_EVENTS)
		return -EINVAL;
	if (sim->kind != ROCKCHIP)
		event->cpu = sim->cpu;
	atomic_inc(&sim->events);
	event->destroy = sim_destroy;
	return 0;
}

/* On an MMDC, this resets the counters of all events. */
static void sim_start(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	sim->at_reset = traffic(sim);
	sim->frozen = false;
	local64_set(&event->hw.prev_count, counter(event));
}

/* And this freezes them. */
static void sim_stop(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	if (!sim->frozen)
		sim->at_freeze = traffic(sim);
	sim->frozen = true;
	sim_read(event);
}

static int sim_add(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	if (is_filtered(event) && sim->filtered &&
	    sim->filter != event->attr.config1)
		return -EINVAL;
	if (sim->kind == IMX8 && sim->active == IMX8_COUNTERS)
		return -EOPNOTSUPP;
	if (is_filtered(event)) {
		sim->filter = event->attr.config1;
		sim->filtered++;
	}
	event->hw.idx = 0;
	sim_start(event, flags);
	if (sim->kind == MMDC &&
	    test_and_set_bit(event->attr.config, &sim->taken))
		return -EAGAIN;
	sim->active++;
	return 0;
}

static void sim_del(struct perf_event *event, int flags)
{
	struct sim_pmu *sim = to_sim(event->pmu);

	if (sim->kind == MMDC)
		clear_bit(event->attr.config, &sim->taken);
	/* The i.MX8's driver would use the index, and write outside its counters. */
	WARN_ON(event->hw.idx < 0);
	event->hw.idx = -1;
	sim->filtered -= is_filtered(event);
	sim->active--;
	sim_stop(event, flags);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr,
			    char *buffer)
{
	return sysfs_emit(buffer, "%u\n", to_sim(dev_get_drvdata(dev))->cpu);
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *sim_attrs[] = { &dev_attr_cpumask.attr, NULL };
ATTRIBUTE_GROUPS(sim);

static int sim_offline(unsigned int cpu)
{
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu), i;

	for (i = 0; i < nr_pmus; i++) {
		if (pmus[i].cpu != cpu || target >= nr_cpu_ids)
			continue;
		perf_pmu_migrate_context(&pmus[i].pmu, cpu, target);
		pmus[i].cpu = target;
	}
	return 0;
}

static int remove_pmus(void)
{
	unsigned int i;

	for (i = 0; i < nr_pmus; i++)
		if (atomic_read(&pmus[i].events))
			return -EBUSY;
	while (nr_pmus)
		perf_pmu_unregister(&pmus[--nr_pmus].pmu);
	return 0;
}

static int add_pmu(const char *name, unsigned int cpu)
{
	struct sim_pmu *sim = &pmus[nr_pmus];
	unsigned int kind = 0;
	int err;

	while (!str_has_prefix(name, kind_names[kind]))
		if (++kind == ARRAY_SIZE(kind_names))
			return -EINVAL;
	if (nr_pmus == MAX_PMUS || cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;

	*sim = (struct sim_pmu){ .kind = kind, .cpu = cpu };
	sprintf(sim->name, "%s", name);
	sim->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups = sim_groups,
		.event_init = sim_event_init,
		.add = sim_add,
		.del = sim_del,
		.start = sim_start,
		.stop = sim_stop,
		.read = sim_read,
	};
	if (kind == IMX9)
		sim_imx9_init(&sim->pmu);
	if (kind == MESON)
		sim_meson_init(&sim->pmu);
	err = perf_pmu_register(&sim->pmu, sim->name, -1);
	if (!err)
		nr_pmus++;
	return err;
}

static int set_pmu(const char *text, const struct kernel_param *kp)
{
	char name[sizeof(pmus->name)];
	unsigned int cpu;

	if (!hotplug_state)
		return -EAGAIN;
	if (sysfs_streq(text, "none"))
		return remove_pmus();
	if (sscanf(text, "%15s %u", name, &cpu) != 2)
		return -EINVAL;
	return add_pmu(name, cpu);
}

static const struct kernel_param_ops pmu_ops = { .set = set_pmu };
module_param_cb(pmu, &pmu_ops, NULL, 0200);
MODULE_PARM_DESC(pmu, "NAME CPU: registers a PMU; none removes all");

static int set_rival(const char *text, const struct kernel_param *kp)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmus->pmu.type,
	};
	struct perf_event *event;
	unsigned int pinned;

	if (rival)
		perf_event_release_kernel(rival);
	rival = NULL;
	if (sysfs_streq(text, "none"))
		return 0;
	if (!nr_pmus || sscanf(text, "%llu %u %llx", &attr.config, &pinned,
			       &attr.config1) < 2)
		return -EINVAL;
	attr.pinned = pinned;
	event = perf_event_create_kernel_counter(&attr, pmus->cpu, NULL, NULL,
						 NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	rival = event;
	return 0;
}

static const struct kernel_param_ops rival_ops = { .set = set_rival };
module_param_cb(rival, &rival_ops, NULL, 0200);
MODULE_PARM_DESC(rival,
		 "CODE PINNED [CONFIG1]: an event on the first PMU; none");

int sim_pmus_init(void)
{
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
						  "ddr-sim:online", NULL,
						  sim_offline);
	return min(hotplug_state, 0);
}

void sim_pmus_exit(void)
{
	remove_pmus();
	cpuhp_remove_state_nocalls(hotplug_state);
}
