// SPDX-License-Identifier: GPL-2.0
/* Counters borrowed from perf, which owns the PMU wherever it has a driver. */

#include <linux/err.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <peemu/regs.h>

#include "pmu/backend.h"

/*
 * Where the PMU's interrupt does not work, the driver sees a wrap only if it is asked
 * in time. So we ask it whenever a counter has risen this far.
 */
#define MAX_RISE BIT(26)

/* The bits of an event type that are the same in the register and in the driver. */
#define TYPE_MASK (PEEMU_TYPE_NO_USER | PEEMU_TYPE_NO_KERNEL | 0xff)

#define NO_INDEX (-2)

#define CPU_CYCLES 0x11

static struct perf_event *create_event(unsigned int cpu, u32 code, bool run)
{
	bool cycles = code == PEEMU_CODE_CYCLES;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
		.config = cycles ? PERF_COUNT_HW_CPU_CYCLES : (u16)code,
		.exclude_user = !!(code & PEEMU_CODE_KERNEL),
		.exclude_kernel = !!(code & PEEMU_CODE_USER),
		.exclude_hv = !!(code & (PEEMU_CODE_USER | PEEMU_CODE_KERNEL)),
		/* A multiplexed count would be an estimate. */
		.pinned = 1,
		.disabled = !run,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

int peemu_perf_probe(struct peemu_pmu *pmu)
{
	struct perf_event *event;

	event = create_event(pmu->cpu, PEEMU_CODE_CYCLES, false);
	if (IS_ERR(event))
		return PTR_ERR(event);
	strscpy(pmu->name, event->pmu->name ?: "", sizeof(pmu->name));
	perf_event_release_kernel(event);
	return 0;
}

void peemu_perf_attach(struct peemu_counter *counter, struct perf_event *event)
{
	counter->event = event;
	counter->filter = event->hw.config_base & ~U16_MAX;
	counter->index = NO_INDEX;
	counter->failed_index = NO_INDEX;
}

static int perf_add(struct peemu_pmu *pmu, struct peemu_counter *counter)
{
	struct perf_event *event = create_event(pmu->cpu, counter->code, true);

	if (IS_ERR(event))
		return PEEMU_STATE_FAILED;
	/* Creation succeeds even where no hardware counter is free. */
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		if (PEEMU_CYCLES_ONCE && (u16)counter->code == CPU_CYCLES &&
		    pmu->counter[0].users)
			return PEEMU_STATE_CYCLES_ONCE;
		return PEEMU_STATE_BUSY;
	}
	peemu_perf_attach(counter, event);
	return PEEMU_STATE_COUNTING;
}

static void perf_remove(struct peemu_pmu *pmu, struct peemu_counter *counter)
{
	perf_event_release_kernel(counter->event);
}

static __always_inline u32 read_register(unsigned int number)
{
	if (number == PEEMU_CYCLE_COUNTER)
		return peemu_read_pmccntr();
	peemu_select_counter(number);
	return peemu_read_pmxevcntr();
}

/*
 * Whether hardware counter @number is the event's. A vendor's driver may number them
 * in its own way, so we check that the driver reads what we read.
 */
static bool is_counter_of(struct perf_event *event, const struct peemu_pmu *pmu,
			  unsigned int number)
{
	u32 before;

	if (number != PEEMU_CYCLE_COUNTER) {
		if (number >= pmu->id.counters)
			return false;
		peemu_select_counter(number);
		if ((peemu_read_pmxevtyper() ^ event->hw.config_base) &
		    TYPE_MASK)
			return false;
	}
	before = read_register(number);
	event->pmu->read(event);
	return (u32)local64_read(&event->hw.prev_count) - before <=
	       read_register(number) - before;
}

/*
 * What perf_event_read_local() does, which is not exported. It is sound for a
 * pinned event, on its own CPU with interrupts off, while the event is active.
 */
static noinline u64 ask_driver(struct peemu_pmu *pmu,
			       struct peemu_counter *counter)
{
	struct perf_event *event = counter->event;
	int index = event->hw.idx;

	if (index != counter->index && index != counter->failed_index) {
		counter->index = NO_INDEX;
		counter->number = peemu_counter_of_index(index);
		if (peemu_has_registers(&pmu->id) &&
		    is_counter_of(event, pmu, counter->number))
			counter->index = index;
		else
			counter->failed_index = index;
	}
	event->pmu->read(event);
	return local64_read(&event->count);
}

/*
 * Adds the register's rise to what the driver has counted, as a program with user
 * access does. That takes a fifth of the time of a call to the driver.
 */
static __always_inline u64 read_active(struct peemu_pmu *pmu,
				       struct peemu_counter *counter)
{
	struct perf_event *event = counter->event;
	u64 last, count;
	u32 rise;

	if (unlikely(event->hw.idx != counter->index))
		return ask_driver(pmu, counter);
	last = local64_read(&event->hw.prev_count);
	count = local64_read(&event->count);
	rise = read_register(counter->number) - last;
	/* The PMU's interrupt can be an NMI, and may have changed both just now. */
	if (unlikely(rise >= MAX_RISE ||
		     (IS_ENABLED(CONFIG_ARM64_PSEUDO_NMI) &&
		      last != local64_read(&event->hw.prev_count))))
		return ask_driver(pmu, counter);
	return count + rise;
}

static unsigned int perf_read(struct peemu_pmu *pmu,
			      const struct peemu_counter_ref *ref,
			      unsigned int count, u64 *total)
{
	unsigned int bit, inactive = 0, end = BIT(count);
	bool restore = peemu_has_registers(&pmu->id);
	/* A program with user access may have selected a counter. */
	unsigned long selected = restore ? peemu_read_pmselr() : 0;
	struct peemu_counter *counter;

	for (bit = 1; bit != end; bit <<= 1, ref++, total++) {
		counter = ref->counter;
		if (likely(counter &&
			   counter->event->state == PERF_EVENT_STATE_ACTIVE)) {
			*total = ref->offset + read_active(pmu, counter);
			continue;
		}
		inactive |= bit;
		*total = ref->offset +
			 (counter ? local64_read(&counter->event->count) : 0);
	}
	if (restore)
		peemu_write_pmselr(selected);
	return inactive;
}

/*
 * Perf's calls for changing events sleep, so we write the event type ourselves. We
 * also store it in config_base, from which the driver restores it after idle.
 */
static int perf_retype(struct peemu_pmu *pmu, struct peemu_counter *counter,
		       u32 code, u64 *count)
{
	struct perf_event *event = counter->event;
	unsigned long selected;

	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return -EAGAIN;
	if (unlikely(event->hw.idx != counter->index))
		ask_driver(pmu, counter);
	/* By its type at the time, perf may have moved it to a fixed counter. */
	if (counter->number >= PEEMU_CYCLE_COUNTER)
		return -EAGAIN;
	if (event->hw.idx != counter->index)
		return -EOPNOTSUPP;

	selected = peemu_read_pmselr();
	event->hw.config_base = peemu_event_type(counter->filter, code);
	peemu_select_counter(counter->number);
	peemu_write_pmxevtyper(event->hw.config_base);
	*count = read_active(pmu, counter);
	peemu_write_pmselr(selected);
	return 0;
}

const struct peemu_backend_ops peemu_perf_ops = {
	.add = perf_add,
	.remove = perf_remove,
	.read = perf_read,
	.retype = perf_retype,
};
