// SPDX-License-Identifier: GPL-2.0
/*
 * The one sampling routine. It runs with interrupts off, up to 20,000 times a
 * second: it allocates nothing, and divides only when something is wrong.
 */

#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "sampler.h"

/* Four events a cycle at 3.5 GHz take this long to wrap 32 bits. */
#define SHORTEST_WRAP_NS (300 * NSEC_PER_MSEC)
#define ASSUMED_KHZ 3500000
#define WRAP BIT_ULL(32)

/*
 * The counters went unread for @gap_ns, so something hogged the CPU and its
 * clock ran throughout. Unless the PMU's interrupt carried the wraps, a count
 * that is a whole wrap short of what the clock would allow has lost one. An
 * event is allowed twice its rate so far, and at most four a cycle.
 */
static noinline void find_lost_wraps(struct peemu_lane *lane, const u64 *total,
				     u64 gap_ns)
{
	const u64 *before = lane->read_totals;
	u32 khz = max(lane->pmu->khz, lane->pmu->top_khz) ?: ASSUMED_KHZ;
	u64 cycles = div_u64(gap_ns, NSEC_PER_MSEC) * khz;
	unsigned int i, lost = 0;
	u64 per_256_cycles;

	for (i = 0; i < lane->nr_values; i++) {
		if (total[i] - before[i] >= WRAP)
			return;
		per_256_cycles = 256 + 32;
		if (i)
			per_256_cycles = div64_u64(before[i] * 2,
						   (before[0] >> 8) + 1);
		per_256_cycles = min_t(u64, per_256_cycles, 4 * 256);
		if (lane->tap[i].counter &&
		    total[i] - before[i] + WRAP <=
			    (cycles >> 8) * per_256_cycles)
			lost |= BIT(i);
	}
	lane->next.absent |= lost;
	lane->next.overflow |= lost;
}

static void note_reset(struct peemu_lane *lane, u32 resets)
{
	lane->resets = resets;
	lane->next.flags |= PEEMU_SAMPLE_RESET;
	lane->next.absent = BIT(lane->nr_values) - 1;
}

static __always_inline unsigned int read_pmu(struct peemu_lane *lane, u64 now,
					     u64 *total)
{
	struct peemu_pmu *pmu = lane->pmu;
	unsigned int idle;

	idle = pmu->ops->read(pmu, lane->tap, lane->nr_values, total);
	if (unlikely(pmu->resets != lane->resets))
		note_reset(lane, pmu->resets);
	if (unlikely(now - lane->read_ns > SHORTEST_WRAP_NS))
		find_lost_wraps(lane, total, now - lane->read_ns);
	lane->read_ns = now;
	lane->read_totals = total;
	return idle;
}

static const struct peemu_ddr_reading *fetch_ddr(struct peemu_lane *lane,
						 u64 now)
{
	const struct peemu_ddr_reading *reading;

	reading = peemu_ddr_read(lane->ddr->source, now);
	if (likely(reading))
		return reading;
	lane->ddr->broken = true;
	lane->next.absent = BIT(lane->nr_values) - 1;
	peemu_sampler_notify(lane->sampler);
	return &lane->ddr->seen;
}

static noinline unsigned int read_ddr(struct peemu_lane *lane, u64 now,
				      u64 *total)
{
	const struct peemu_ddr_reading *reading = fetch_ddr(lane, now);
	unsigned int i, unit, units = lane->sampler->setup.ddr.units;
	struct peemu_ddr_tap *tap = lane->ddr;

	if (unlikely(reading->resets != lane->resets))
		note_reset(lane, reading->resets);
	tap->seen.resets = reading->resets;

	for (i = 0; i < lane->nr_values; i++) {
		if (unlikely(reading->overflows[i] != tap->seen.overflows[i])) {
			tap->seen.overflows[i] = reading->overflows[i];
			lane->next.absent |= BIT(i);
			lane->next.overflow |= BIT(i);
		}
		total[i] = 0;
		for (unit = 0; unit < units; unit++) {
			tap->total[unit][i] += reading->total[unit][i] -
					       tap->seen.total[unit][i];
			tap->seen.total[unit][i] = reading->total[unit][i];
			total[i] += tap->total[unit][i];
		}
	}
	return 0;
}

void peemu_lane_poll(struct peemu_lane *lane, u64 now)
{
	u64 total[PEEMU_MAX_VALUES];

	if (!lane->pmu) {
		/* The source keeps the totals, and counts any trouble. */
		fetch_ddr(lane, now);
		return;
	}
	lane->next.absent |= read_pmu(lane, now, total);
	memcpy(lane->polled, total, lane->nr_values * sizeof(*total));
	lane->read_totals = lane->polled;
}

/* As a lane starts: what happened to its source before then is no news. */
void peemu_lane_rebase(struct peemu_lane *lane, struct peemu_ddr *ddr, u64 now)
{
	if (lane->pmu) {
		lane->resets = lane->pmu->resets;
		lane->read_ns = now;
		peemu_lane_poll(lane, now);
		return;
	}
	lane->ddr->broken = false;
	if (lane->ddr->source != ddr) {
		lane->ddr->source = ddr;
		memset(&lane->ddr->seen, 0, sizeof(lane->ddr->seen));
		lane->ddr->seen = *fetch_ddr(lane, now);
	}
	lane->resets = lane->ddr->seen.resets;
}

static noinline void drop(struct peemu_lane *lane,
			  const struct peemu_header *record)
{
	const struct peemu_sample *sample = (const void *)record;

	lane->lost++;
	if (lane->type == PEEMU_RECORD_MARK)
		return;
	lane->dropped.flags |= sample->flags & ~PEEMU_SAMPLE_LAST;
	lane->dropped.absent |= sample->absent;
	lane->dropped.overflow |= sample->overflow;
}

/* The record that follows a loss answers for the lost ones too. */
static noinline void tell_loss(struct peemu_lane *lane,
			       struct peemu_header *record)
{
	struct peemu_sample *sample = (void *)record;

	record->lost = min_t(u64, lane->lost - lane->lost_told, U32_MAX);
	lane->lost_told = lane->lost;
	if (lane->type == PEEMU_RECORD_MARK)
		return;
	sample->flags |= lane->dropped.flags;
	sample->absent |= lane->dropped.absent;
	sample->overflow |= lane->dropped.overflow;
	lane->dropped = (struct peemu_notes){};
}

static __always_inline void store(struct peemu_lane *lane,
				  const struct peemu_header *record)
{
	struct peemu_header *copy;

	if (unlikely(lane->ring.written >= lane->keep)) {
		drop(lane, record);
		return;
	}
	copy = memcpy(peemu_ring_push(&lane->ring), record, lane->ring.size);
	if (unlikely(lane->lost != lane->lost_told))
		tell_loss(lane, copy);
}

void peemu_lane_store(struct peemu_lane *lane,
		      const struct peemu_header *record)
{
	store(lane, record);
}

void peemu_lane_sample(struct peemu_lane *lane, u64 now, u32 late_ns)
{
	struct peemu_sample *sample = peemu_ring_push(&lane->recent);
	const struct peemu_sample *previous = lane->latest;
	struct task_struct *task = current;
	unsigned int i, absent;

	absent = likely(lane->pmu) ? read_pmu(lane, now, sample->value) :
				     read_ddr(lane, now, sample->value);
	absent |= lane->next.absent;

	sample->header.time_ns = now;
	sample->period = lane->due;
	sample->cpu = lane->cpu;
	sample->flags = lane->next.flags;
	sample->absent = absent;
	sample->overflow = lane->next.overflow;
	sample->late_ns = late_ns;
	sample->pid = task->pid;
	memcpy(sample->comm, task->comm, sizeof(sample->comm));
	lane->unlogged.absent |= absent;
	lane->unlogged.overflow |= lane->next.overflow;
	lane->next = (struct peemu_notes){};
	lane->latest = sample;
	lane->done = lane->due;

	for (i = 0; i < lane->nr_watched; i++)
		if (unlikely(sample->value[i] - previous->value[i] >
			     lane->bar[i]))
			peemu_watch_count(lane, previous, i);
	if (unlikely(late_ns > lane->late_bar))
		peemu_trigger_fire(lane, late_ns);

	store(lane, &sample->header);
	if (unlikely(lane->done >= lane->wake_at)) {
		lane->wake_at = U64_MAX;
		peemu_sampler_notify(lane->sampler);
	}
}
