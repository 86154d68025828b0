// SPDX-License-Identifier: GPL-2.0
/*
 * DDR controllers that have a PMU driver in the kernel. We keep perf events from
 * open to close, even while they are disabled, so that the driver cannot unload.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/gfp.h>
#include <linux/of.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "ddr/uncore.h"

/* Covers the time between taking a timestamp and reading the counter. */
#define MMDC_SLACK_NS (10 * NSEC_PER_MSEC)

/* The i.MX8MP's byte counters stop when they are full, at this or a little more. */
#define IMX8_FULL (U32_MAX - 0xff)

/* From this interval on, few reads meet the pause between two of its windows. */
#define MESON_LONG_NS (10 * NSEC_PER_MSEC)
/* Its interrupt handler needs about one for the few registers that start a window. */
#define MESON_HANDLER_US 5

/* The PMUs of one kind. */
struct uncore_pmus {
	const struct uncore_kind *kind;
	unsigned int nr;
	int type[PEEMU_DDR_MAX_UNITS];
};

struct uncore_counter {
	struct perf_event *event;
	u64 last;
};

/**
 * struct uncore - the PMUs' counters
 * @ddr: the common part
 * @driver: the PMUs' kind
 * @plan: what the counters of each unit count
 * @filter_stuck: a change of the filter failed, so the counts are another master's
 * @probe: uncached memory, for a MESON
 * @rest: how far each value has fallen below its total, as a negative number
 * @nr_counters: how many have an event
 * @counter: those of the first unit, then those of the next
 */
struct uncore {
	struct peemu_ddr ddr;
	enum uncore_model driver;
	struct uncore_plan plan;
	bool filter_stuck;
	struct peemu_ddr_memory probe;
	s64 rest[PEEMU_DDR_MAX_UNITS][PEEMU_MAX_DDR_VALUES];
	unsigned int nr_counters;
	struct uncore_counter counter[PEEMU_DDR_MAX_UNITS * UNCORE_MAX_COUNTERS];
};

static typeof(((struct device *)NULL)->bus) pmu_bus;

static struct uncore *to_uncore(struct peemu_ddr *ddr)
{
	return container_of(ddr, struct uncore, ddr);
}

static struct perf_event *create_event(struct perf_event_attr *attr, int cpu)
{
	attr->size = sizeof(*attr);
	attr->disabled = 1;
	return perf_event_create_kernel_counter(attr, cpu, NULL, NULL, NULL);
}

/*
 * No exported call looks a PMU up by name. But all PMUs are devices on one bus,
 * so we create a dummy event and take the bus from its PMU.
 */
static int find_bus(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};
	struct perf_event *event;

	if (READ_ONCE(pmu_bus))
		return 0;
	event = create_event(&attr, raw_smp_processor_id());
	if (IS_ERR(event))
		return PTR_ERR(event);
	if (event->pmu->dev)
		WRITE_ONCE(pmu_bus, event->pmu->dev->bus);
	perf_event_release_kernel(event);
	return 0;
}

static int collect_pmu(struct device *dev, void *data)
{
	const struct pmu *pmu = dev_get_drvdata(dev);
	struct uncore_pmus *pmus = data;
	const char *name = pmus->kind->pmu;

	if (strncmp(dev_name(dev), name, strlen(name)))
		return 0;
	if (pmus->nr == ARRAY_SIZE(pmus->type))
		return -E2BIG;
	pmus->type[pmus->nr++] = pmu->type;
	return 0;
}

/* Fills in @pmus, which starts empty. */
static int find_pmus(struct uncore_pmus *pmus)
{
	const struct uncore_kind *kind;
	int err = find_bus();

	if (err || !READ_ONCE(pmu_bus))
		return err;

	for (kind = peemu_uncore_kinds; *kind->pmu; kind++) {
		if (*kind->machine && !of_machine_is_compatible(kind->machine))
			continue;
		pmus->kind = kind;
		err = bus_for_each_dev(pmu_bus, NULL, pmus, collect_pmu);
		if (err || pmus->nr)
			break;
	}
	return err;
}

static int uncore_present(void)
{
	struct uncore_pmus pmus = {};

	return find_pmus(&pmus) ?: !!pmus.nr;
}

bool peemu_uncore_lacks_reads(void)
{
	struct uncore_pmus pmus = {};

	return !find_pmus(&pmus) && pmus.nr && pmus.kind->driver == MESON;
}

static struct device_attribute *find_cpumask(const struct pmu *pmu)
{
	const struct attribute_group *const *group;
	struct attribute *const *attr;

	for (group = pmu->attr_groups; group && *group; group++)
		for (attr = (*group)->attrs; attr && *attr; attr++)
			if (!(*group)->name &&
			    !strcmp((*attr)->name, "cpumask"))
				return container_of(*attr,
						    struct device_attribute,
						    attr);
	return NULL;
}

/* The CPU that the driver of @event names in sysfs, or an error. */
static int driver_cpu(const struct perf_event *event)
{
	struct device_attribute *attr = find_cpumask(event->pmu);
	char *page;
	u16 cpu;

	if (!attr)
		return event->cpu;
	page = (char *)get_zeroed_page(GFP_KERNEL);
	if (!page)
		return -ENOMEM;
	attr->show(event->pmu->dev, attr, page);
	if (kstrtou16(page, 10, &cpu))
		cpu = event->cpu;
	free_page((unsigned long)page);
	return cpu;
}

/*
 * Most drivers move a new event to their own CPU. Rockchip's leaves that to
 * the caller, and on hotplug saves only the events that are there.
 */
static struct perf_event *create_on_driver_cpu(struct perf_event_attr *attr)
{
	struct perf_event *first, *event;
	int cpu;

	first = create_event(attr, raw_smp_processor_id());
	if (IS_ERR(first))
		return first;
	cpu = driver_cpu(first);
	if (cpu == first->cpu)
		return first;
	event = cpu < 0 ? ERR_PTR(cpu) : create_event(attr, cpu);
	perf_event_release_kernel(first);
	return event;
}

static int add_counter(struct uncore *uncore, struct perf_event_attr *attr,
		       struct peemu_error *error)
{
	struct perf_event *event = create_on_driver_cpu(attr);
	const char *name = uncore->ddr.info.controller;

	if (IS_ERR(event))
		return peemu_refuse(error, PTR_ERR(event),
				    "%s refuses r%02llx with error %ld; /sys/bus/event_source/devices lists the codes for emiflist",
				    name, attr->config, PTR_ERR(event));
	uncore->counter[uncore->nr_counters++].event = event;

	/* A sample is taken on one CPU, and a driver is read on its own. */
	if (event->cpu != uncore->counter[0].event->cpu)
		return peemu_refuse(error, -EXDEV,
				    "%s: emifcnt needs these PMUs on one CPU; take CPU %d offline and online again",
				    name,
				    max(event->cpu,
					uncore->counter[0].event->cpu));
	return 0;
}

static int add_counters(struct uncore *uncore, const struct uncore_pmus *pmus,
			struct peemu_error *error)
{
	struct perf_event_attr attr = { .pinned = 1 };
	unsigned int u, i;
	int err = 0;

	cpus_read_lock();
	for (u = 0; u < pmus->nr; u++) {
		for (i = 0; i < uncore->plan.nr && !err; i++) {
			attr.type = pmus->type[u];
			attr.config = uncore->plan.counter[i].config;
			err = add_counter(uncore, &attr, error);
		}
	}
	cpus_read_unlock();
	return err;
}

static int uncore_open(struct peemu_ddr *ddr, struct peemu_error *error)
{
	struct uncore *uncore = to_uncore(ddr);
	struct uncore_pmus pmus = {};
	int err;

	/* The driver may have gone since uncore_present(). */
	if (find_pmus(&pmus) || !pmus.nr)
		return -ENODEV;
	uncore->driver = pmus.kind->driver;
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && uncore->driver == ROCKCHIP)
		return peemu_refuse(error, -EOPNOTSUPP,
				    "reading rockchip_ddr from a timer can hang a PREEMPT_RT kernel; use emifcnt=0, or another kernel");
	err = peemu_ddr_identify(ddr, pmus.kind->pmu, pmus.nr, pmus.nr, error);
	if (!err)
		err = peemu_uncore_plan(&uncore->plan, ddr, pmus.kind, error);
	if (!err && uncore->driver == MESON)
		err = peemu_ddr_memory_get(&uncore->probe, PEEMU_DDR_STRIDE);
	return err ?: add_counters(uncore, &pmus, error);
}

static void uncore_close(struct peemu_ddr *ddr)
{
	struct uncore *uncore = to_uncore(ddr);
	unsigned int i;

	for (i = 0; i < uncore->nr_counters; i++)
		perf_event_release_kernel(uncore->counter[i].event);
	peemu_ddr_memory_put(&uncore->probe);
}

static void uncore_stop(struct peemu_ddr *ddr)
{
	struct uncore *uncore = to_uncore(ddr);
	unsigned int i;

	for (i = 0; i < uncore->nr_counters; i++)
		perf_event_disable(uncore->counter[i].event);
}

static bool counts_on(const struct perf_event *event, int cpu)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE &&
	       READ_ONCE(event->oncpu) == cpu;
}

static bool is_filtered(const struct uncore *uncore, unsigned int i)
{
	return uncore->plan.counter[i % uncore->plan.nr].filtered;
}

/*
 * Hotplug can leave an event dead for good: in Linux 6.12 a driver that
 * moves to another CPU takes only the first of its pinned events along.
 */
static int renew_event(struct uncore_counter *counter, u32 config1)
{
	struct perf_event_attr attr = counter->event->attr;
	struct perf_event *event;

	attr.config1 = config1;
	event = create_on_driver_cpu(&attr);
	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_release_kernel(counter->event);
	counter->event = event;
	return 0;
}

static int uncore_start(struct peemu_ddr *ddr, unsigned int unused)
{
	struct uncore *uncore = to_uncore(ddr);
	u32 filter = uncore->plan.filter[ddr->turn];
	u64 enabled, running;
	unsigned int i;
	int cpu, err;

	uncore->filter_stuck = false;
	memset(uncore->rest, 0, sizeof(uncore->rest));
	for (i = 0; i < uncore->nr_counters; i++) {
		err = renew_event(&uncore->counter[i],
				  is_filtered(uncore, i) ? filter : 0);
		if (err)
			return err;
	}

	/* The driver has yet to move off a CPU that is leaving. */
	cpu = uncore->counter[0].event->cpu;
	if (!cpu_active(cpu))
		return -EAGAIN;

	for (i = 0; i < uncore->nr_counters; i++)
		perf_event_enable(uncore->counter[i].event);

	/* The baselines come last, since each start resets all of an MMDC. */
	for (i = 0; i < uncore->nr_counters; i++) {
		struct uncore_counter *counter = &uncore->counter[i];

		if (!counts_on(counter->event, cpu)) {
			uncore_stop(ddr);
			return -EBUSY;
		}
		counter->last = perf_event_read_value(counter->event, &enabled,
						      &running);
	}
	return cpu;
}

static bool read_count(struct perf_event *event, u64 *count)
{
	if (unlikely(!counts_on(event, smp_processor_id())))
		return false;
	event->pmu->read(event);
	*count = local64_read(&event->count);
	return true;
}

enum verdict {
	COUNTING,
	WAS_RESET,
	STOPPED,
};

/*
 * An MMDC's last counter is its clock, which shows whether perf has another user.
 * When that user stops an event, all counters freeze: two reads of the clock are
 * then equal. When it starts one, all counters reset, and the driver takes that
 * for a wrap: the clock, which is under 1 GHz, then gains more than 1 a nanosecond.
 */
static enum verdict check_mmdc(const struct uncore_counter *clock,
			       u64 elapsed_ns)
{
	u64 count, again;

	if (!read_count(clock->event, &count) ||
	    !read_count(clock->event, &again) || count == again)
		return STOPPED;
	return count - clock->last > elapsed_ns + MMDC_SLACK_NS ? WAS_RESET :
								  COUNTING;
}

/*
 * Another user's start makes a MESON's count fall, and its stop halts the count.
 * There is no clock to show that, so we make an access. The count also halts after
 * each window of 100 ms, until the driver's interrupt is served. Short intervals
 * often end in that pause, so one of them alone is not taken for a stop.
 *
 * The handler takes no lock. It adds the window to its sum and then clears the
 * register, and a read in between has that window twice. So we wait for a handler
 * on another CPU, and take the lowest reading as @count. On PREEMPT_RT we may have
 * interrupted the handler, and no reading in the pause can be trusted.
 */
static enum verdict check_meson(struct uncore *uncore,
				const struct uncore_counter *counter,
				u64 elapsed_ns, u64 *count)
{
	u64 first, again;

	if (!read_count(counter->event, &first))
		return STOPPED;
	peemu_ddr_make_traffic(uncore->probe.address, PEEMU_DDR_STRIDE);
	if (!read_count(counter->event, &again))
		return STOPPED;
	if (first == again) {
		udelay(MESON_HANDLER_US);
		read_count(counter->event, &again);
	}
	*count = min(first, again);
	if (first == again) {
		if (*count <= counter->last || elapsed_ns >= MESON_LONG_NS)
			return STOPPED;
		if (IS_ENABLED(CONFIG_PREEMPT_RT))
			return WAS_RESET;
	}
	return *count < counter->last ? WAS_RESET : COUNTING;
}

static bool read_unit(struct uncore *uncore, unsigned int unit, u64 elapsed_ns)
{
	const struct uncore_plan *plan = &uncore->plan;
	struct uncore_counter *counter = &uncore->counter[unit * plan->nr];
	struct peemu_ddr_reading *reading = &uncore->ddr.reading;
	enum verdict verdict = COUNTING;
	s64 *rest = uncore->rest[unit];
	unsigned int i, value, left;
	u64 count = 0, rise;

	if (uncore->driver == MMDC)
		verdict = check_mmdc(&counter[plan->nr - 1], elapsed_ns);
	else if (uncore->driver == MESON)
		verdict = check_meson(uncore, counter, elapsed_ns, &count);
	if (verdict == STOPPED)
		return false;
	reading->resets += verdict == WAS_RESET;

	for (i = 0; i < plan->nr; i++) {
		if (uncore->driver != MESON &&
		    !read_count(counter[i].event, &count))
			return false;
		rise = verdict == WAS_RESET ? 0 : count - counter[i].last;
		counter[i].last = count;
		left = plan->counter[i].values & ~uncore->ddr.resting;
		for (; left; left &= left - 1) {
			value = __ffs(left);
			rest[value] += (s64)rise * plan->counter[i].weight;
			if (uncore->driver == IMX8MP && rise >= IMX8_FULL)
				reading->overflows[value]++;
		}
	}
	/* Counters are read in turn, so a difference can be a little below zero. */
	for (value = 0; value < uncore->ddr.info.nr_values; value++) {
		if (rest[value] < 0)
			continue;
		reading->total[unit][value] += rest[value];
		rest[value] = 0;
	}
	return true;
}

static bool uncore_read(struct peemu_ddr *ddr, u64 elapsed_ns)
{
	struct uncore *uncore = to_uncore(ddr);
	unsigned int unit;

	for (unit = 0; unit < ddr->info.units; unit++)
		if (!read_unit(uncore, unit, elapsed_ns))
			return false;
	return !uncore->filter_stuck;
}

/*
 * The driver writes the filter only when it adds an event, and perf's calls for
 * that sleep. So we do what perf's own rotation does: on the events' CPU, with
 * interrupts off, we have the driver delete them and add them again.
 */
static void uncore_rotate(struct peemu_ddr *ddr)
{
	struct uncore *uncore = to_uncore(ddr);
	struct perf_event *event;
	unsigned int i;
	u64 old;

	for (i = 0; i < uncore->nr_counters; i++)
		if (!counts_on(uncore->counter[i].event, smp_processor_id()))
			uncore->filter_stuck = true;
	if (uncore->filter_stuck)
		return;

	for (i = 0; i < uncore->nr_counters; i++) {
		event = uncore->counter[i].event;
		if (is_filtered(uncore, i))
			event->pmu->del(event, 0);
	}
	for (i = 0; i < uncore->nr_counters; i++) {
		if (!is_filtered(uncore, i))
			continue;
		event = uncore->counter[i].event;
		old = event->attr.config1;
		event->attr.config1 = uncore->plan.filter[ddr->turn];
		/* Another user may hold the old filter. Perf needs the event back. */
		if (event->pmu->add(event, PERF_EF_START)) {
			event->attr.config1 = old;
			event->pmu->add(event, PERF_EF_START);
			uncore->filter_stuck = true;
		}
		uncore->counter[i].last = local64_read(&event->count);
	}
}

const struct peemu_ddr_driver peemu_uncore_driver = {
	.size = sizeof(struct uncore),
	.present = uncore_present,
	.open = uncore_open,
	.close = uncore_close,
	.start = uncore_start,
	.stop = uncore_stop,
	.read = uncore_read,
	.rotate = uncore_rotate,
};
