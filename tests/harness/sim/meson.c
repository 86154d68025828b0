// SPDX-License-Identifier: GPL-2.0
/*
 * Amlogic's meson_ddr_bw, after meson_ddr_pmu_core.c and meson_g12_ddr_pmu.c. The
 * monitor counts for a window, and then waits for the driver's interrupt, which adds
 * the count to a sum and starts the next window. All events share both. The channels,
 * which count single ports, are left out.
 */
#include <linux/math64.h>

#include "pmu.h"

#define WINDOW_NS (100 * NSEC_PER_MSEC)
#define BYTES_PER_GRANT 16
/* From the handler's addition until its new window clears the register. */
#define HANDLER_NS (3 * NSEC_PER_USEC)

static unsigned int meson_irq_us = 5;
module_param(meson_irq_us, uint, 0600);
MODULE_PARM_DESC(meson_irq_us, "TIME from a window's end to its interrupt");

static bool meson_race;
module_param(meson_race, bool, 0600);
MODULE_PARM_DESC(meson_race, "1: a read meets each interrupt, on another CPU");

static struct {
	bool enabled;
	u64 window_end;
	u32 grants; /* the register */
	u64 sum; /* the driver's */
	u64 time, traffic; /* how far the model has come */
	u64 handler_end;
	u32 old_grants; /* the register until then */
} monitor;

/* The traffic since the last call is taken to have been even. */
static void advance(void)
{
	struct sim_counts counts = sim_pmu_traffic();
	u64 traffic = (counts.reads + counts.writes) *
		      (BYTES_PER_ACCESS / BYTES_PER_GRANT);
	u64 now = ktime_get_mono_fast_ns(), interrupt, end, part;
	bool counting;

	while (monitor.enabled && monitor.time < now) {
		interrupt = monitor.window_end + meson_irq_us * NSEC_PER_USEC;
		counting = monitor.time < monitor.window_end;
		end = clamp(counting ? monitor.window_end : interrupt,
			    monitor.time, now);
		part = div64_u64((traffic - monitor.traffic) *
					 (end - monitor.time),
				 now - monitor.time);
		monitor.traffic += part;
		monitor.time = end;
		if (counting) {
			monitor.grants += part;
		} else if (end >= interrupt) {
			monitor.sum += monitor.grants;
			monitor.old_grants = monitor.grants;
			monitor.handler_end = meson_race ? now + HANDLER_NS : 0;
			monitor.grants = 0;
			monitor.window_end = end + WINDOW_NS;
		}
	}
	if (!monitor.enabled) {
		monitor.traffic = traffic;
		monitor.time = now;
	}
}

/* It sets the count, so that can fall. */
static void meson_read(struct perf_event *event)
{
	u32 grants;

	WARN_ON(smp_processor_id() != event->cpu || !irqs_disabled());
	advance();
	grants = monitor.time < monitor.handler_end ? monitor.old_grants :
						      monitor.grants;
	local64_set(&event->count,
		    event->attr.config ? 0 : monitor.sum + grants);
}

static void meson_start(struct perf_event *event, int flags)
{
	advance();
	monitor.sum = 0;
	if (!monitor.enabled)
		monitor.window_end = monitor.time + WINDOW_NS;
	monitor.enabled = true;
}

static void meson_stop(struct perf_event *event, int flags)
{
	meson_read(event);
	monitor.enabled = false;
	monitor.grants = 0;
}

static int meson_add(struct perf_event *event, int flags)
{
	meson_start(event, flags);
	return 0;
}

void sim_meson_init(struct pmu *pmu)
{
	pmu->add = meson_add;
	pmu->del = meson_stop;
	pmu->start = meson_start;
	pmu->stop = meson_stop;
	pmu->read = meson_read;
}
