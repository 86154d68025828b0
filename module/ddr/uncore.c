// SPDX-License-Identifier: GPL-2.0
/*
 * DDR controllers that have a PMU driver in the kernel. We keep perf events from
 * open to close, even while they are disabled, so that the driver cannot unload.
 */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/gfp.h>
#include <linux/of.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "ddr/driver.h"

#define MMDC_EVENT_CYCLES 0
/* Covers the time between taking a timestamp and reading the counter. */
#define MMDC_SLACK_NS (10 * NSEC_PER_MSEC)

/* The AXI filter of the i.MX8MP, set to pass every master. */
#define IMX8_ALL_MASTERS 0xffff0000

/* The i.MX8MP's byte counters stop when they are full, at this or a little more. */
#define IMX8_FULL (U32_MAX - 0xff)

#define NONE PEEMU_DDR_NO_CODE

enum uncore_model {
	/* Any other user of the PMU resets or freezes our counters. */
	MMDC,
	/* It clears a counter after each read, and loses what came between. */
	IMX8,
	/* On PREEMPT_RT its read can sleep, on a lock that its timer holds. */
	ROCKCHIP,
	K3,
};

/*
 * The drivers extend their 32-bit counters from an interrupt, which a stalled
 * CPU does not take. After @wrap_ms unread, a counter may have wrapped or, on
 * an i.MX8, stopped.
 */
static const struct {
	char pmu[13]; /* the PMUs' name, less the number */
	u8 counters; /* for events; perf cannot rotate them from an interrupt */
	u16 wrap_ms;
} drivers[] = {
	[MMDC] = { "mmdc", 5, 500 },
	[IMX8] = { "imx8_ddr", 3, 400 },
	[ROCKCHIP] = { "rockchip_ddr", PEEMU_DDR_MAX_EVENTS, 2000 },
	[K3] = { "k3_ddr", 4, 4000 },
};

/**
 * struct uncore_kind - how to count on one SoC's PMUs
 * @driver: enum uncore_model
 * @machine: the root's compatible, or empty for any. The first match wins.
 * @codes: the events
 * @bytes: per count, or 0 if unknown. All but 1 assume the width of the bus.
 * @config1: for reads and writes
 */
struct uncore_kind {
	u8 driver;
	char machine[11];
	struct peemu_ddr_codes codes;
	u8 bytes;
	u32 config1;
};

static const struct uncore_kind kinds[] = {
	{ MMDC, "", { 4, 5, 1, 5 }, 1 },
	{ IMX8, "fsl,imx8mp", { 0x41, 0x42, NONE, 0xff }, 1, IMX8_ALL_MASTERS },
	{ IMX8, "fsl,imx8mq", { 0x2a, 0x2b, NONE, 0xff }, 16 },
	{ IMX8, "fsl,imx8mm", { 0x2a, 0x2b, NONE, 0xff }, 16 },
	{ IMX8, "fsl,imx8mn", { 0x2a, 0x2b, NONE, 0xff }, 8 },
	{ IMX8, "", { 0x2a, 0x2b, NONE, 0xff }, 0 },
	{ ROCKCHIP, "", { 1, 2, NONE, 0xb }, 1 },
	{ K3, "", { 1, 0, NONE, 0x23 }, 0 },
};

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

struct uncore {
	struct peemu_ddr ddr;
	enum uncore_model driver;
	unsigned int nr_counters;
	/* The values of the first unit, then those of the next. */
	struct uncore_counter
		counter[PEEMU_DDR_MAX_UNITS * PEEMU_MAX_DDR_VALUES];
};

static typeof_member(struct device, bus) pmu_bus;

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
	const char *name = drivers[pmus->kind->driver].pmu;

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

	for (kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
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
			const u16 *code, struct peemu_error *error)
{
	const struct peemu_ddr_codes *codes = &pmus->kind->codes;
	struct perf_event_attr attr = { .pinned = 1 };
	unsigned int u, i;
	int err = 0;

	cpus_read_lock();
	for (u = 0; u < pmus->nr; u++) {
		for (i = 0; i < uncore->ddr.info.nr_values && !err; i++) {
			bool data = code[i] == codes->reads ||
				    code[i] == codes->writes;

			attr.type = pmus->type[u];
			attr.config = code[i];
			attr.config1 = data ? pmus->kind->config1 : 0;
			err = add_counter(uncore, &attr, error);
		}
	}
	cpus_read_unlock();
	return err;
}

static int uncore_open(struct peemu_ddr *ddr, struct peemu_error *error)
{
	struct uncore *uncore = to_uncore(ddr);
	const struct uncore_kind *kind;
	u16 code[PEEMU_MAX_DDR_VALUES];
	struct uncore_pmus pmus = {};
	unsigned int i;
	int err;

	/* The driver may have gone since uncore_present(). */
	if (find_pmus(&pmus) || !pmus.nr)
		return -ENODEV;
	kind = pmus.kind;
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && kind->driver == ROCKCHIP)
		return peemu_refuse(error, -EOPNOTSUPP,
				    "reading rockchip_ddr from a timer can hang a PREEMPT_RT kernel; use emifcnt=0, or another kernel");
	if (ddr->config.nr_events > drivers[kind->driver].counters)
		return peemu_refuse(error, -EINVAL,
				    "too many DDR events: %s counts %u at a time",
				    drivers[kind->driver].pmu,
				    drivers[kind->driver].counters);
	err = peemu_ddr_identify(ddr, drivers[kind->driver].pmu, pmus.nr,
				 pmus.nr, error);
	if (!err)
		err = peemu_ddr_translate(ddr, &kind->codes, code, error);
	if (err)
		return err;

	ddr->info.bytes = kind->bytes;
	if (kind->driver == K3 && !ddr->config.bytes)
		ddr->info.bytes = peemu_k3_bytes();
	if (ddr->info.bytes > 1)
		ddr->info.flags |= PEEMU_DDR_ESTIMATE;
	if (kind->driver == IMX8)
		ddr->info.flags |= PEEMU_DDR_INEXACT;
	ddr->wrap_ns = (u64)drivers[kind->driver].wrap_ms * NSEC_PER_MSEC;
	uncore->driver = kind->driver;
	if (kind->driver == MMDC) {
		for (i = 0; i < ddr->info.nr_values; i++)
			if (code[i] == MMDC_EVENT_CYCLES)
				return peemu_refuse(error, -EINVAL,
						    "mmdc always counts r00, as ddr_cycles; emiflist takes r01 to r05");
		code[ddr->info.nr_values++] = MMDC_EVENT_CYCLES;
	}
	return add_counters(uncore, &pmus, code, error);
}

static void uncore_close(struct peemu_ddr *ddr)
{
	struct uncore *uncore = to_uncore(ddr);
	unsigned int i;

	for (i = 0; i < uncore->nr_counters; i++)
		perf_event_release_kernel(uncore->counter[i].event);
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

/*
 * Hotplug can leave an event dead for good: in Linux 6.12 a driver that
 * moves to another CPU takes only the first of its pinned events along.
 */
static int renew_event(struct uncore_counter *counter)
{
	struct perf_event_attr attr = counter->event->attr;
	struct perf_event *event = create_on_driver_cpu(&attr);

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_release_kernel(counter->event);
	counter->event = event;
	return 0;
}

static int uncore_start(struct peemu_ddr *ddr, unsigned int unused)
{
	struct uncore *uncore = to_uncore(ddr);
	u64 enabled, running;
	unsigned int i;
	int cpu, err;

	for (i = 0; i < uncore->nr_counters; i++) {
		err = renew_event(&uncore->counter[i]);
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

/*
 * An MMDC's last value is its clock, which shows whether perf has another user.
 * When that user stops an event, all counters freeze: two reads of the clock are
 * then equal. When it starts one, all counters reset, and the driver takes that
 * for a wrap: the clock, which is under 1 GHz, then gains more than 1 a nanosecond.
 */
static bool read_unit(struct uncore *uncore, unsigned int unit, u64 elapsed_ns)
{
	unsigned int nr_values = uncore->ddr.info.nr_values, i;
	struct uncore_counter *counter = &uncore->counter[unit * nr_values];
	struct peemu_ddr_reading *reading = &uncore->ddr.reading;
	u64 count, again;
	bool reset = false;

	if (uncore->driver == MMDC) {
		const struct uncore_counter *clock = &counter[nr_values - 1];

		if (!read_count(clock->event, &count) ||
		    !read_count(clock->event, &again) || count == again)
			return false;
		reset = count - clock->last > elapsed_ns + MMDC_SLACK_NS;
		reading->resets += reset;
	}
	for (i = 0; i < nr_values; i++) {
		if (!read_count(counter[i].event, &count))
			return false;
		if (uncore->driver == IMX8 &&
		    count - counter[i].last >= IMX8_FULL)
			reading->overflows[i]++;
		if (!reset)
			reading->total[unit][i] += count - counter[i].last;
		counter[i].last = count;
	}
	return true;
}

static bool uncore_read(struct peemu_ddr *ddr, u64 elapsed_ns)
{
	unsigned int unit;

	for (unit = 0; unit < ddr->info.units; unit++)
		if (!read_unit(to_uncore(ddr), unit, elapsed_ns))
			return false;
	return true;
}

const struct peemu_ddr_driver peemu_uncore_driver = {
	.size = sizeof(struct uncore),
	.present = uncore_present,
	.open = uncore_open,
	.close = uncore_close,
	.start = uncore_start,
	.stop = uncore_stop,
	.read = uncore_read,
};
