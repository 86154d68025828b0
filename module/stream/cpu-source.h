/* SPDX-License-Identifier: GPL-2.0 */
/* The source that reads one CPU's counters. Value 0 is cycles. */
#ifndef PEEMU_CPU_SOURCE_H
#define PEEMU_CPU_SOURCE_H

#include "pmu/pmu.h"
#include "stream/source.h"

/* The totals of an event and of cycles, when the event was last absent. */
struct peemu_rate_base {
	u64 count;
	u64 cycles;
};

/*
 * A reference after the values' holds a counter on which values take turns. A value
 * that rotates only points at that counter while it is its turn.
 */
#define PEEMU_MAX_REFS (2 * PEEMU_MAX_VALUES)

/* A value that rotates. */
struct peemu_turn_taker {
	int code; /* for this core, or -1 */
	u8 value;
	u8 group;
	u8 holder; /* the reference that holds its counter */
};

/**
 * struct peemu_cpu_source - one CPU's counters, as one sampler sees them
 * @source: the common part
 * @pmu: the CPU's PMU
 * @resets: those of @pmu, when it was last read
 * @ref: each value's counter, if it has one now
 * @rotating: a mask of the values that rotate
 * @nr_groups: how many groups they form
 * @group: the one that is counted now, or 0 before the start
 * @nr_takers: how many values rotate
 * @taker: for each of those
 * @polled_ns: the time of @polled
 * @polled: the totals at the last poll
 * @rate_base: tells each event's usual rate, by which a lost wrap is noticed
 */
struct peemu_cpu_source {
	struct peemu_source source;
	struct peemu_pmu *pmu;
	u32 resets;
	struct peemu_counter_ref ref[PEEMU_MAX_REFS];
	u16 rotating;
	u8 nr_groups, group;
	unsigned int nr_takers;
	struct peemu_turn_taker taker[PEEMU_MAX_VALUES];
	u64 polled_ns;
	u64 polled[PEEMU_MAX_VALUES];
	struct peemu_rate_base rate_base[PEEMU_MAX_VALUES];
};

static inline struct peemu_cpu_source *
to_cpu_source(const struct peemu_source *source)
{
	return (struct peemu_cpu_source *)source;
}

struct peemu_source *peemu_cpu_source_create(unsigned int cpu,
					     unsigned int nr_values,
					     const char (*name)[PEEMU_NAME_LEN],
					     struct peemu_wakeup *wakeup);

/* Before the start: @group is as in struct peemu_rotation. */
void peemu_cpu_source_set_groups(struct peemu_source *source, const u8 *group);

/* Sets what the value of @taker counts in its turns; -1 for nothing. */
static inline void peemu_cpu_source_set_event(struct peemu_turn_taker *taker,
					      int code)
{
	WRITE_ONCE(taker->code, code);
}

/*
 * Reads the totals between two samples, and returns a mask of the values that
 * have not been counting. It needs the stream's CPU with interrupts off, but
 * takes no lock and wakes nobody, so the scheduler can call it.
 */
static inline u16 peemu_cpu_source_peek(struct peemu_source *source, u64 *total)
{
	struct peemu_cpu_source *cpu = to_cpu_source(source);
	struct peemu_pmu *pmu = cpu->pmu;
	u16 inactive = pmu->ops->read(pmu, cpu->ref, source->info.nr_values,
				      total);

	if (unlikely(cpu->resets != pmu->resets))
		return peemu_source_all_values(source);
	return inactive | peemu_source_take_interrupted(source);
}

/*
 * Moves the reference @value to another counter, or to none for NULL, and keeps
 * its total.
 * Needs the stream's lock and its CPU.
 */
void peemu_cpu_source_connect(struct peemu_source *source, unsigned int value,
			      struct peemu_counter *counter);

#endif /* PEEMU_CPU_SOURCE_H */
