// SPDX-License-Identifier: GPL-2.0
/*
 * Counters programmed by hand, on a CPU for which perf has no driver. No
 * interrupt is used: the sampler reads often enough to see every wrap. All
 * state belongs to its CPU, and changes there with interrupts off.
 */

#include <linux/bitops.h>
#include <linux/smp.h>
#include <peemu/regs.h>

#include "pmu/backend.h"

struct direct_pmu {
	u32 enabled; /* as in PMCNTENSET; 0 while the PMU is not ours */
	/* The registers as they were found. */
	unsigned long pmcr, cnten, inten, overflow, select;
	unsigned long type[PEEMU_MAX_VALUES], count[PEEMU_MAX_VALUES];
};

struct change {
	struct peemu_pmu *pmu;
	unsigned int slot;
	bool add;
};

static DEFINE_PER_CPU(struct direct_pmu, direct_pmus);

/* Slot 0 is the cycle counter, and slot N event counter N - 1. */
static unsigned int counter_number(unsigned int slot)
{
	return slot ? slot - 1 : PEEMU_CYCLE_COUNTER;
}

/* Before PMUv2 the cycle counter has no filter. */
static bool has_type(const struct peemu_pmu *pmu, unsigned int slot)
{
	return slot || pmu->id.version >= PEEMU_PMU_V2;
}

static unsigned long read_count(unsigned int slot)
{
	if (!slot)
		return peemu_read_pmccntr();
	peemu_select_counter(slot - 1);
	return peemu_read_pmxevcntr();
}

static u64 update(struct peemu_counter *counter, unsigned int slot)
{
	u32 now = read_count(slot);

	counter->total += now - counter->last;
	counter->last = now;
	return counter->total;
}

static void save(const struct peemu_pmu *pmu, struct direct_pmu *direct)
{
	unsigned int slot;

	direct->pmcr = peemu_read_pmcr();
	direct->cnten = peemu_read_pmcntenset();
	direct->inten = peemu_read_pmintenset();
	direct->overflow = peemu_read_pmovsclr();
	direct->select = peemu_read_pmselr();
	for (slot = 0; slot <= pmu->id.counters; slot++) {
		direct->count[slot] = read_count(slot);
		if (!has_type(pmu, slot))
			continue;
		peemu_select_counter(counter_number(slot));
		direct->type[slot] = peemu_read_pmxevtyper();
	}
}

static void restore(const struct peemu_pmu *pmu,
		    const struct direct_pmu *direct)
{
	u32 ran = direct->pmcr & PEEMU_PMCR_ENABLE ? direct->cnten : 0;
	unsigned int slot;

	peemu_write_pmcntenclr(~0U);
	for (slot = 0; slot <= pmu->id.counters; slot++) {
		if (has_type(pmu, slot)) {
			peemu_select_counter(counter_number(slot));
			peemu_write_pmxevtyper(direct->type[slot]);
		}
		/* A counter that was running keeps its value, so that it never falls. */
		if (ran & BIT(counter_number(slot)))
			continue;
		if (slot)
			peemu_write_pmxevcntr(direct->count[slot]);
		else
			peemu_write_pmccntr(direct->count[slot]);
	}
	peemu_write_pmselr(direct->select);
	peemu_write_pmovsclr((u32)~direct->overflow);
	peemu_write_pmcr(direct->pmcr);
	peemu_write_pmintenset(direct->inten);
	peemu_write_pmcntenset(direct->cnten);
	peemu_isb();
}

static u32 event_type(const struct peemu_pmu *pmu, u32 code)
{
	return peemu_event_type(pmu->id.version >= PEEMU_PMU_V2 ?
					PEEMU_TYPE_EL2 :
					0,
				code);
}

/* Sets up every register that counting needs, and takes new baselines. */
static void program(struct peemu_pmu *pmu, const struct direct_pmu *direct)
{
	unsigned int slot;

	peemu_write_pmintenclr(~0U);
	peemu_write_pmcntenclr(~direct->enabled);
	for (slot = 0; slot <= pmu->id.counters; slot++) {
		if (!(direct->enabled & BIT(counter_number(slot))))
			continue;
		if (has_type(pmu, slot)) {
			peemu_select_counter(counter_number(slot));
			peemu_write_pmxevtyper(
				event_type(pmu, pmu->counter[slot].code));
		}
		pmu->counter[slot].last = read_count(slot);
	}
	peemu_write_pmcntenset(direct->enabled);
	peemu_write_pmcr((direct->pmcr | PEEMU_PMCR_ENABLE) &
			 ~PEEMU_PMCR_DIVIDE_64);
	peemu_isb();
}

/* A core that lost power behind the kernel's back comes up with these clear. */
static bool is_wiped(const struct direct_pmu *direct)
{
	return (peemu_read_pmcr() &
		(PEEMU_PMCR_ENABLE | PEEMU_PMCR_DIVIDE_64)) !=
		       PEEMU_PMCR_ENABLE ||
	       (u32)peemu_read_pmcntenset() != direct->enabled;
}

void peemu_direct_sleep(struct peemu_pmu *pmu)
{
	struct direct_pmu *direct = this_cpu_ptr(&direct_pmus);
	unsigned int slot;

	if (!direct->enabled)
		return;
	if (is_wiped(direct)) {
		pmu->resets++;
		return;
	}
	for (slot = 0; slot <= pmu->id.counters; slot++)
		if (direct->enabled & BIT(counter_number(slot)))
			update(&pmu->counter[slot], slot);
}

void peemu_direct_wake(struct peemu_pmu *pmu)
{
	struct direct_pmu *direct = this_cpu_ptr(&direct_pmus);

	if (direct->enabled)
		program(pmu, direct);
}

static void apply_change(void *data)
{
	struct direct_pmu *direct = this_cpu_ptr(&direct_pmus);
	const struct change *change = data;
	u32 bit = BIT(counter_number(change->slot));

	if (direct->enabled)
		peemu_direct_sleep(change->pmu);
	else
		save(change->pmu, direct);

	if (change->add)
		direct->enabled |= bit;
	else
		direct->enabled &= ~bit;

	if (direct->enabled)
		program(change->pmu, direct);
	else
		restore(change->pmu, direct);
}

static void change_counter(struct peemu_pmu *pmu, struct peemu_counter *counter,
			   bool add)
{
	struct change change = { pmu, counter - pmu->counter, add };

	smp_call_function_single(pmu->cpu, apply_change, &change, 1);
}

static int direct_add(struct peemu_pmu *pmu, struct peemu_counter *counter)
{
	change_counter(pmu, counter, true);
	return PEEMU_STATE_COUNTING;
}

static void direct_remove(struct peemu_pmu *pmu, struct peemu_counter *counter)
{
	change_counter(pmu, counter, false);
}

static unsigned int direct_read(struct peemu_pmu *pmu,
				const struct peemu_counter_ref *ref,
				unsigned int count, u64 *total)
{
	struct direct_pmu *direct = this_cpu_ptr(&direct_pmus);
	unsigned int bit, inactive = 0, end = BIT(count);
	struct peemu_counter *counter;

	if (unlikely(direct->enabled && is_wiped(direct))) {
		pmu->resets++;
		program(pmu, direct);
	}

	for (bit = 1; bit != end; bit <<= 1, ref++, total++) {
		counter = ref->counter;
		if (counter) {
			*total = ref->offset +
				 update(counter, counter - pmu->counter);
		} else {
			inactive |= bit;
			*total = ref->offset;
		}
	}
	return inactive;
}

static int direct_retype(struct peemu_pmu *pmu, struct peemu_counter *counter,
			 u32 code, u64 *count)
{
	unsigned int slot = counter - pmu->counter;

	WRITE_ONCE(counter->code, code | PEEMU_CODE_ROTATES);
	peemu_select_counter(counter_number(slot));
	peemu_write_pmxevtyper(event_type(pmu, code));
	*count = update(counter, slot);
	return 0;
}

const struct peemu_backend_ops peemu_direct_ops = {
	.add = direct_add,
	.remove = direct_remove,
	.read = direct_read,
	.retype = direct_retype,
};
