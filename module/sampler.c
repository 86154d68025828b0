// SPDX-License-Identifier: GPL-2.0
/* A sampler's memory, and how far its lanes have come. */

#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "clock.h"
#include "sampler.h"
#include "watch.h"

#define MIN_MARKS 64U

/* The vmalloc space of a 32-bit kernel, unless its command line gives more. */
#define ARM_VMALLOC_KB (240 << 10)

struct workqueue_struct *peemu_workqueue;

static void free_lane(struct peemu_lane *lane)
{
	if (!lane)
		return;
	kvfree(lane->ring.data);
	kfree(lane->ddr);
	kfree(lane);
}

static void init_samples(struct peemu_lane *lane)
{
	const struct peemu_setup *setup = &lane->sampler->setup;

	/* Until the first sample, a blank that nothing overwrites in time. */
	lane->latest = lane->spill.end - lane->spill.size;
	lane->latest->absent = peemu_lane_values(lane);
	lane->next.flags = PEEMU_SAMPLE_FIRST;
	memset(lane->state, PEEMU_STATE_OFFLINE, sizeof(lane->state));
	lane->period_ns = setup->period_ns;
	lane->wake_at = U64_MAX;
	lane->late_bar = U32_MAX;
	lane->peak = lane->peaks;
	if (!peemu_sampler_is_tool(lane->sampler))
		peemu_watch_init(lane);
	/* Only an interrupt knows how late it is, and whom it interrupted. */
	peemu_clock_init(lane, setup->period_ns < PEEMU_FINE_NS ||
				       setup->trigger.text[0]);
}

static u32 sample_size(unsigned int nr_values)
{
	return sizeof(struct peemu_sample) + nr_values * sizeof(u64);
}

static struct peemu_lane *create_lane(struct peemu_sampler *sampler, u16 type,
				      unsigned int nr_values)
{
	const struct peemu_setup *setup = &sampler->setup;
	/* All rings hold the same stretch of time. */
	u32 capacity = setup->buffer / sample_size(max(setup->values.count,
						       setup->ddr.nr_values));
	u32 size = sample_size(nr_values);
	struct peemu_lane *lane;
	void *data;

	if (type == PEEMU_RECORD_MARK) {
		size = sizeof(struct peemu_mark);
		capacity = max(setup->buffer / 4 / size, MIN_MARKS);
	}
	lane = kzalloc(sizeof(*lane) + PEEMU_RECENT * size, GFP_KERNEL);
	if (!lane)
		return NULL;
	raw_spin_lock_init(&lane->lock);
	lane->sampler = sampler;
	lane->type = type;
	lane->nr_values = nr_values;
	peemu_ring_init(&lane->spill, lane->spill_data, size, PEEMU_RECENT);
	if (type != PEEMU_RECORD_MARK)
		init_samples(lane);

	data = kvzalloc(size * capacity, GFP_KERNEL | __GFP_NOWARN);
	peemu_ring_init(&lane->ring, data, size, capacity);
	if (type == PEEMU_RECORD_DDR)
		lane->ddr = kzalloc(sizeof(*lane->ddr), GFP_KERNEL);
	if (!data || (type == PEEMU_RECORD_DDR && !lane->ddr)) {
		free_lane(lane);
		return NULL;
	}

	lane->keep = setup->keep == PEEMU_KEEP_LAST ? U64_MAX : capacity;
	/* Places for the last samples: of a CPU that leaves, and of all. */
	if (peemu_sampler_is_tool(sampler))
		lane->keep -= 2;
	return lane;
}

static int create_lanes(struct peemu_sampler *sampler)
{
	const struct peemu_setup *setup = &sampler->setup;
	struct peemu_lane **next = sampler->lane, *lane;
	unsigned int cpu;

	for_each_cpu(cpu, &setup->cpus) {
		lane = create_lane(sampler, PEEMU_RECORD_CPU,
				   setup->values.count);
		if (!lane)
			return -ENOMEM;
		lane->cpu = cpu;
		lane->pmu = peemu_pmu(cpu);
		*next++ = lane;
		sampler->nr_cpus++;
	}
	if (setup->ddr.nr_values) {
		sampler->ddr = create_lane(sampler, PEEMU_RECORD_DDR,
					   setup->ddr.nr_values);
		if (!sampler->ddr)
			return -ENOMEM;
		*next++ = sampler->ddr;
	}
	sampler->marks = create_lane(sampler, PEEMU_RECORD_MARK, 0);
	*next = sampler->marks;
	return sampler->marks ? 0 : -ENOMEM;
}

static void run_notify(struct work_struct *work)
{
	struct peemu_sampler *sampler = container_of(work, struct peemu_sampler,
						     work);

	sampler->notify(sampler);
}

static unsigned int count_rings(const struct peemu_setup *setup)
{
	return cpumask_weight(&setup->cpus) + !!setup->ddr.nr_values;
}

/* Stays clear of the out-of-memory killer: @quarters of memory are allowed. */
static int check_memory(const struct peemu_setup *setup, unsigned int quarters,
			struct peemu_why *why)
{
	unsigned long free_kb = si_mem_available() << (PAGE_SHIFT - 10);
	/* The marks' ring is a quarter of the others' size. */
	unsigned long want_kb = (4 * count_rings(setup) + 1) *
				(setup->buffer >> 12);

	if (IS_ENABLED(CONFIG_ARM))
		free_kb = min_t(unsigned long, free_kb, ARM_VMALLOC_KB);
	if (want_kb <= free_kb / 4 * quarters)
		return 0;
	return peemu_refuse(why, -ENOMEM,
			    "the buffers would take %lu KiB, and may take %lu",
			    want_kb, free_kb / 4 * quarters);
}

int peemu_setup_affordable(const struct peemu_setup *setup,
			   struct peemu_why *why)
{
	return check_memory(setup, 1, why);
}

struct peemu_sampler *peemu_sampler_create(const struct peemu_setup *setup,
					   struct peemu_why *why)
{
	struct peemu_sampler *sampler;

	if (check_memory(setup, 3, why))
		return NULL;
	/* The list ends with the marks' lane and a NULL. */
	sampler = kzalloc(struct_size(sampler, lane, count_rings(setup) + 2),
			  GFP_KERNEL);
	if (sampler) {
		sampler->setup = *setup;
		INIT_LIST_HEAD(&sampler->node);
		INIT_WORK(&sampler->work, run_notify);
		if (!create_lanes(sampler))
			return sampler;
	}
	peemu_sampler_destroy(sampler);
	peemu_refuse(why, -ENOMEM, "out of memory; try a smaller buffer");
	return NULL;
}

void peemu_sampler_destroy(struct peemu_sampler *sampler)
{
	struct peemu_lane **lane;

	if (!sampler)
		return;
	cancel_work_sync(&sampler->work);
	for (lane = sampler->lane; *lane; lane++)
		free_lane(*lane);
	kfree(sampler);
}

struct peemu_lane *peemu_sampler_lane(const struct peemu_sampler *sampler,
				      unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < sampler->nr_cpus; i++)
		if (sampler->lane[i]->cpu == cpu)
			return sampler->lane[i];
	return NULL;
}

u64 peemu_sampler_period(const struct peemu_sampler *sampler, u64 now)
{
	return div64_u64(now - sampler->start_ns, sampler->setup.period_ns);
}

bool peemu_sampler_reached(struct peemu_sampler *sampler, u64 period)
{
	bool any = false, all = true;
	struct peemu_lane **lane;

	for_each_lane(lane, sampler) {
		if (peemu_lane_reached(*lane, period))
			any = true;
		else if (READ_ONCE((*lane)->running))
			all = false;
	}
	return any && all;
}

u64 peemu_sampler_done(struct peemu_sampler *sampler)
{
	u64 slowest = U64_MAX, latest = 0;
	struct peemu_lane **lane;

	for_each_lane(lane, sampler) {
		peemu_lane_lock(*lane);
		if ((*lane)->running)
			slowest = min(slowest, (*lane)->done);
		latest = max(latest, (*lane)->done);
		peemu_lane_unlock(*lane);
	}
	return min(slowest, latest);
}
