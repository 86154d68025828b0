/* SPDX-License-Identifier: MIT */
/*
 * One interface to the ARM11's PMU and the later ones. A counter is numbered
 * from 0, or is PEEMU_CYCLE_COUNTER.
 */
#ifndef PEEMU_FW_PMU_H
#define PEEMU_FW_PMU_H

#include <peemu/regs.h>

#include "port.h"

/* Stops the cycle counter wherever events are prohibited. */
#define PMCR_DISABLE_PROHIBITED 0x20U
/* From PMUv3: flag an overflow only at 64 bits. Their reset value is unknown. */
#define PMCR_LONG_CYCLES 0x40U
#define PMCR_LONG_EVENTS 0x80U

/*
 * Set once the cycle counter is a clock, the log's or an RTOS's: it must never
 * be zeroed then. Weak, so that either C file links without the other.
 */
WEAK int peemu_fw_cycles_are_clock;

#ifdef __aarch64__

static inline UNTRACED int is_arm11(const struct peemu_pmu_id *id)
{
	(void)id;
	return 0;
}

/* These are never called. They keep #ifdef out of the code below. */
#define peemu_read_arm11_pmnc() 0UL
#define peemu_write_arm11_pmnc(value) ((void)(value))
#define peemu_read_arm11_cycles() 0UL
#define peemu_read_arm11_count0() 0UL
#define peemu_read_arm11_count1() 0UL

#else

static inline UNTRACED int is_arm11(const struct peemu_pmu_id *id)
{
	return id->version == PEEMU_PMU_ARM11;
}

#endif

/* In the ARM11's control register; a 1 written to one clears it. */
#define ARM11_OVERFLOWS 0x700U

static inline UNTRACED unsigned long arm11_overflow(unsigned int counter)
{
	return 0x100UL << (counter == PEEMU_CYCLE_COUNTER ? 2 : counter);
}

/* Set and clear control bits, which all these PMUs number alike. */
static inline UNTRACED void pmu_control(const struct peemu_pmu_id *id,
					unsigned long set, unsigned long clear)
{
	clear |= PEEMU_PMCR_ZERO_EVENTS | PEEMU_PMCR_ZERO_CYCLES;
	if (is_arm11(id)) {
		clear |= ARM11_OVERFLOWS;
		peemu_write_arm11_pmnc((peemu_read_arm11_pmnc() & ~clear) |
				       set);
	} else {
		clear |= PMCR_DISABLE_PROHIBITED;
		peemu_write_pmcr((peemu_read_pmcr() & ~clear) | set);
	}
	peemu_isb();
}

static inline UNTRACED unsigned long pmu_read(const struct peemu_pmu_id *id,
					      unsigned int counter)
{
	if (counter == PEEMU_CYCLE_COUNTER)
		return is_arm11(id) ? peemu_read_arm11_cycles() :
				      peemu_read_pmccntr();
	if (is_arm11(id))
		return counter ? peemu_read_arm11_count1() :
				 peemu_read_arm11_count0();
	peemu_select_counter(counter);
	return (uint32_t)peemu_read_pmxevcntr();
}

/* Count @code on @counter, at every privilege level. */
static inline UNTRACED void pmu_program(const struct peemu_pmu_id *id,
					unsigned int counter, unsigned int code)
{
	if (is_arm11(id)) {
		unsigned int shift = counter ? 12 : 20;

		if (counter != PEEMU_CYCLE_COUNTER)
			pmu_control(id, code << shift, 0xffUL << shift);
		return;
	}
	if (id->version >= PEEMU_PMU_V2)
		code |= PEEMU_TYPE_EL2;
	/* PMUv1 has no filter for the cycle counter. */
	if (counter != PEEMU_CYCLE_COUNTER || id->version >= PEEMU_PMU_V2) {
		peemu_select_counter(counter);
		peemu_write_pmxevtyper(code);
	}
	peemu_write_pmcntenset(1UL << counter);
	peemu_isb();
}

static inline UNTRACED int pmu_overflowed(const struct peemu_pmu_id *id,
					  unsigned int counter)
{
	if (is_arm11(id))
		return !!(peemu_read_arm11_pmnc() & arm11_overflow(counter));
	return peemu_read_pmovsclr() >> counter & 1;
}

static inline UNTRACED void pmu_clear_overflow(const struct peemu_pmu_id *id,
					       unsigned int counter)
{
	if (is_arm11(id))
		pmu_control(id, arm11_overflow(counter), 0);
	else
		peemu_write_pmovsclr(1UL << counter);
}

/* Makes each counter that we read as 32 bits flag its overflow at 32 bits. */
static inline UNTRACED void pmu_flag_wraps(const struct peemu_pmu_id *id)
{
	if (id->version >= PEEMU_PMU_V3)
		pmu_control(id, 0,
			    PMCR_LONG_EVENTS |
				    (sizeof(long) < 8 ? PMCR_LONG_CYCLES : 0));
}

/* Whether @counter moves while instructions run. */
static inline UNTRACED int pmu_moves(const struct peemu_pmu_id *id,
				     unsigned int counter)
{
	unsigned long before = pmu_read(id, counter);
	unsigned int tries;

	for (tries = 0; tries < 1000; tries++)
		if (pmu_read(id, counter) != before)
			return 1;
	return 0;
}

static inline UNTRACED int pmu_cycles_enabled(const struct peemu_pmu_id *id)
{
	if (is_arm11(id))
		return peemu_read_arm11_pmnc() & PEEMU_PMCR_ENABLE;
	return peemu_read_pmcr() & PEEMU_PMCR_ENABLE &&
	       peemu_read_pmcntenset() >> PEEMU_CYCLE_COUNTER & 1;
}

/* Starts the cycle counter, undivided and not reset. Returns 1 if it runs. */
static inline UNTRACED int pmu_start(const struct peemu_pmu_id *id)
{
	pmu_program(id, PEEMU_CYCLE_COUNTER, 0);
	pmu_control(id, PEEMU_PMCR_ENABLE, PEEMU_PMCR_DIVIDE_64);
	return pmu_moves(id, PEEMU_CYCLE_COUNTER);
}

#endif /* PEEMU_FW_PMU_H */
