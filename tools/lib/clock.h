/* SPDX-License-Identifier: MIT */
/* The cheapest clock that runs alike on every CPU. */
#ifndef LIB_CLOCK_H
#define LIB_CLOCK_H

#include "lib/internal.h"

#define PEEMU_NS_PER_S 1000000000

/* Whether peemu_timer() may be used. If not, ticks are nanoseconds. */
bool peemu_has_timer(void);

/* The barrier stops the core from reading it ahead of earlier code. */
PEEMU_INLINE uint64_t peemu_timer(void)
{
	uint64_t ticks = 0;

#if defined(__aarch64__)
	asm volatile("isb\nmrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
#elif defined(__arm__) && __ARM_ARCH >= 7
	asm volatile("isb\nmrrc p15, 1, %Q0, %R0, c14"
		     : "=r"(ticks)
		     :
		     : "memory");
#elif defined(__arm__)
	/* An ARMv6 build may run on a later core. That word is its isb. */
	asm volatile(".inst 0xf57ff06f\nmrrc p15, 1, %Q0, %R0, c14"
		     : "=r"(ticks)
		     :
		     : "memory");
#elif defined(__x86_64__)
	signal_fence();
	ticks = __builtin_ia32_rdtsc();
	signal_fence();
#endif
	return ticks;
}

/* The ticks and CLOCK_MONOTONIC of one moment, as nearly as can be. */
void peemu_clock_pair(uint64_t *ticks, uint64_t *ns);

/* The step of CLOCK_MONOTONIC, by trial: clock_getres() says 1 ns regardless. */
uint32_t peemu_clock_step_ns(void);

#endif /* LIB_CLOCK_H */
