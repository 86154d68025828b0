// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "stream/cpu-source.h"
#include "stream/rotation.h"

/* Four events a cycle at 3.5 GHz take this long to wrap 32 bits. */
#define SHORTEST_WRAP_NS (300 * NSEC_PER_MSEC)
#define ASSUMED_KHZ 3500000
#define SHORTEST_POLL_MS 250
#define WRAP BIT_ULL(32)

/* Rates are in 256ths of an event a cycle. The known clock may be 1/8 too low. */
#define CYCLES_RATE (256 + 32)
#define TOP_RATE (4 * CYCLES_RATE)

static u32 highest_khz(const struct peemu_pmu *pmu)
{
	return max(pmu->khz, pmu->top_khz) ?: ASSUMED_KHZ;
}

/* The highest rate that we expect of a value: twice its mean so far. */
static u64 highest_rate(const struct peemu_cpu_source *cpu, const u64 *total,
			unsigned int value)
{
	const struct peemu_rate_base *base = &cpu->rate_base[value];
	u64 span = (total[0] - base->cycles) >> 8, rate;

	if (!value)
		return CYCLES_RATE;
	if (!span)
		return TOP_RATE;
	rate = div64_u64((total[value] - base->count) * 2, span);
	/* A value that rotates is counted for only a part of those cycles. */
	if (cpu->rotating & BIT(value))
		rate *= 2 * cpu->nr_groups;
	return min_t(u64, rate + 1, TOP_RATE);
}

/*
 * The counters were not read for @gap_ns, so the CPU ran with interrupts off
 * for that long. Returns a mask of the values that may have wrapped unseen:
 * those for which one more wrap would still be within their highest rate.
 */
static unsigned int lost_wraps(const struct peemu_cpu_source *cpu,
			       const u64 *before, const u64 *total, u64 gap_ns)
{
	u64 cycles = div_u64(gap_ns, NSEC_PER_MSEC) * highest_khz(cpu->pmu);
	unsigned int i, lost = 0;
	u64 count;

	for (i = 0; i < cpu->source.info.nr_values; i++) {
		count = total[i] - before[i];
		/*
		 * The PMU's interrupt did run, and has counted the wraps. Less
		 * would not show that: another sampler may have read the
		 * counter after us, just before the stall.
		 */
		if (count >= 2 * WRAP)
			return 0;
		if (cpu->ref[i].counter &&
		    count + WRAP <=
			    (cycles >> 8) * highest_rate(cpu, before, i))
			lost |= BIT(i);
	}
	return lost;
}

/* Looks into a reading that was not an ordinary one. */
static noinline void check_reading(struct peemu_cpu_source *cpu,
				   const u64 *total, unsigned int inactive,
				   const struct peemu_sample *previous, u64 now)
{
	u64 read_ns = max(cpu->polled_ns, previous->header.time_ns);
	struct peemu_source *source = &cpu->source;
	const u64 *before = cpu->polled;
	unsigned int i;

	if (cpu->resets != cpu->pmu->resets) {
		cpu->resets = cpu->pmu->resets;
		peemu_source_flag(source, PEEMU_SAMPLE_RESET, U16_MAX, 0);
	}
	if (read_ns != cpu->polled_ns)
		before = previous->value;
	if (now - read_ns > SHORTEST_WRAP_NS)
		peemu_source_flag(source, 0, 0,
				  lost_wraps(cpu, before, total,
					     now - read_ns));

	for (i = 0; (inactive | source->pending.absent) >> i; i++) {
		/* It has a counter, but perf has given that to another event. */
		if (inactive & BIT(i) && cpu->ref[i].counter)
			peemu_source_set_stopped(source,
						 source->stopped | BIT(i));
		if (source->pending.absent & BIT(i))
			cpu->rate_base[i] =
				(struct peemu_rate_base){ total[i], total[0] };
	}
}

static unsigned int cpu_read(struct peemu_source *source, u64 *total,
			     const struct peemu_sample *previous, u64 now)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	struct peemu_pmu *pmu = cpu->pmu;
	unsigned int inactive;

	inactive = pmu->ops->read(pmu, cpu->ref, source->info.nr_values,
				  total) &
		   ~source->resting;
	if (unlikely(inactive || source->pending.absent ||
		     cpu->resets != pmu->resets ||
		     now - previous->header.time_ns > SHORTEST_WRAP_NS))
		check_reading(cpu, total, inactive, previous, now);
	return inactive;
}

static void cpu_poll(struct peemu_source *source,
		     const struct peemu_sample *previous, u64 now)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	u64 total[PEEMU_MAX_VALUES] = {};

	peemu_source_flag(source, 0, cpu_read(source, total, previous, now), 0);
	memcpy(cpu->polled, total, sizeof(total));
	cpu->polled_ns = now;
}

/* A slower core wraps later, so an idle one need not be woken as often. */
static u32 cpu_poll_ns(const struct peemu_source *source)
{
	u32 ms = SHORTEST_POLL_MS * ASSUMED_KHZ /
		 highest_khz(to_cpu_source(source)->pmu);

	return clamp_t(u32, ms, SHORTEST_POLL_MS, MSEC_PER_SEC) * NSEC_PER_MSEC;
}

/* Resets and wraps while the stream was stopped have cost it nothing. */
static void cpu_start(struct peemu_source *source, u64 now)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);

	cpu->resets = cpu->pmu->resets;
	cpu->polled_ns = now;
}

static void cpu_zero(struct peemu_source *source, unsigned int values,
		     const u64 *total)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	unsigned int i;

	for (i = 0; i < source->info.nr_values; i++) {
		if (values & BIT(i))
			cpu->ref[i].offset -= total[i];
		cpu->rate_base[i].count = values & BIT(i) ? 0 : total[i];
		cpu->rate_base[i].cycles = cpu->rate_base[0].count;
	}
	/* The polled totals are from before this change. */
	cpu->polled_ns = 0;
}

/* The counter moves along with the total, so that no count is lost. */
static void cpu_inherit(struct peemu_source *source, unsigned int value,
			struct peemu_source *from, unsigned int old)
{
	swap(to_cpu_source(source)->ref[value], to_cpu_source(from)->ref[old]);
}

static u64 cpu_counted(const struct peemu_source *source, unsigned int unit,
		       unsigned int value, const struct peemu_sample *latest)
{
	return latest->value[value] - source->uncounted[value].count;
}

static void count_group(struct peemu_cpu_source *cpu, const u64 *total)
{
	const struct peemu_turn_taker *taker = cpu->taker;
	struct peemu_pmu *pmu = cpu->pmu;
	struct peemu_counter *counter;
	struct peemu_counter_ref *ref;
	u16 resting = cpu->rotating;
	u64 count;
	int code, err;

	for (; taker < cpu->taker + cpu->nr_takers; taker++) {
		ref = &cpu->ref[taker->value];
		*ref = (struct peemu_counter_ref){ NULL, total[taker->value] };
		if (taker->group != cpu->group)
			continue;
		counter = cpu->ref[taker->holder].counter;
		code = READ_ONCE(taker->code);
		if (!counter || code < 0)
			continue;
		err = pmu->ops->retype(pmu, counter, code, &count);
		if (err == -EAGAIN)
			peemu_source_set_stopped(&cpu->source,
						 cpu->source.stopped |
							 BIT(taker->value));
		if (err)
			continue;
		ref->counter = counter;
		ref->offset -= count;
		resting &= ~BIT(taker->value);
	}
	peemu_source_set_resting(&cpu->source, resting);
}

static void cpu_rotate(struct peemu_source *source, unsigned int turn,
		       const u64 *total)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	unsigned int group = peemu_group_of_turn(turn, cpu->nr_groups);

	if (group == cpu->group)
		return;
	cpu->group = group;
	count_group(cpu, total);
}

static const struct peemu_source_ops cpu_source_ops = {
	.read = cpu_read,
	.poll = cpu_poll,
	.poll_ns = cpu_poll_ns,
	.start = cpu_start,
	.zero = cpu_zero,
	.inherit = cpu_inherit,
	.counted = cpu_counted,
	.rotate = cpu_rotate,
	.type = PEEMU_RECORD_CPU,
	.size = sizeof(struct peemu_sample),
};

struct peemu_source *peemu_cpu_source_create(unsigned int number,
					     unsigned int nr_values,
					     const char (*name)[PEEMU_NAME_LEN],
					     struct peemu_wakeup *wakeup)
{
	struct peemu_cpu_source *cpu;

	cpu = peemu_source_alloc(sizeof(*cpu), &cpu_source_ops, nr_values, name,
				 wakeup);
	if (!cpu)
		return NULL;
	cpu->pmu = peemu_pmu(number);
	peemu_source_set_cpu(&cpu->source, number);
	return &cpu->source;
}

void peemu_cpu_source_set_groups(struct peemu_source *source, const u8 *group)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	u8 members[PEEMU_MAX_VALUES] = {};
	unsigned int i;

	for (i = 1; i < source->info.nr_values; i++) {
		if (!group[i])
			continue;
		cpu->taker[cpu->nr_takers++] = (struct peemu_turn_taker){
			.code = -1,
			.value = i,
			.group = group[i],
			.holder = PEEMU_MAX_VALUES + members[group[i]]++,
		};
		cpu->rotating |= BIT(i);
		cpu->nr_groups = max(cpu->nr_groups, group[i]);
	}
	peemu_source_set_resting(source, cpu->rotating);
}

/* Gives a holder another counter, and connects the current group to the holders again. */
static void connect_holder(struct peemu_cpu_source *cpu,
			   struct peemu_counter_ref *ref,
			   struct peemu_counter *counter)
{
	struct peemu_source *source = &cpu->source;
	u64 total[PEEMU_MAX_VALUES];

	cpu->pmu->ops->read(cpu->pmu, cpu->ref, source->info.nr_values, total);
	ref->counter = counter;
	peemu_source_set_stopped(source, source->stopped & ~cpu->rotating);
	count_group(cpu, total);
	if (cpu->group)
		peemu_source_flag(source, 0, cpu->rotating, 0);
}

void peemu_cpu_source_connect(struct peemu_source *source, unsigned int value,
			      struct peemu_counter *counter)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	struct peemu_counter_ref *ref = &cpu->ref[value];
	u64 before, after;

	if (value >= PEEMU_MAX_VALUES) {
		connect_holder(cpu, ref, counter);
		return;
	}
	cpu->pmu->ops->read(cpu->pmu, ref, 1, &before);
	ref->counter = counter;
	cpu->pmu->ops->read(cpu->pmu, ref, 1, &after);
	ref->offset += before - after;
	peemu_source_set_stopped(source, source->stopped & ~BIT(value));
}
