/* SPDX-License-Identifier: MIT */
/* What differs between cores: masking interrupts, and having a PMU. */
#ifndef PEEMU_FW_PORT_H
#define PEEMU_FW_PORT_H

#include "peemu-fw.h"

/* These files may be built with the same flags as the code that they log. */
#define UNTRACED __attribute__((__no_instrument_function__))
#define INLINED inline __attribute__((__always_inline__))
#define NOT_INLINED __attribute__((__noinline__))
#define WEAK __attribute__((__weak__))

#if defined(_TMS320C6X) && !defined(PEEMU_FW_PORTABLE)

#include <c6x.h>

#define HAS_PMU 0
#define HAS_TSCL
#define barrier() ((void)0)
#define irq_save _disable_interrupts
#define irq_restore _restore_interrupts

#elif defined(PEEMU_FW_PORTABLE) || !(defined(__arm__) || defined(__aarch64__))

#define HAS_PMU 0
#define barrier() ((void)0)
#define irq_save peemu_fw_irq_save
#define irq_restore peemu_fw_irq_restore

#else

#if defined(__aarch64__)
#define HAS_PMU 1
#define IRQ_SAVE "mrs %0, daif; msr daifset, #3"
#define IRQ_RESTORE "msr daif, %0"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define HAS_PMU 0
#define IRQ_SAVE "mrs %0, primask; cpsid i"
#define IRQ_RESTORE "msr primask, %0"
#else
#define HAS_PMU 1
#define IRQ_SAVE "mrs %0, cpsr; cpsid if"
#define IRQ_RESTORE "msr cpsr_c, %0"
#endif

#define barrier() __asm__ __volatile__("" : : : "memory")

static inline UNTRACED unsigned long irq_save(void)
{
	unsigned long state;

	__asm__ __volatile__(IRQ_SAVE : "=r"(state) : : "memory");
	return state;
}

static inline UNTRACED void irq_restore(unsigned long state)
{
	__asm__ __volatile__(IRQ_RESTORE : : "r"(state) : "memory");
}

#endif

/*
 * The task hooks that TI's SYS/BIOS projects name. Firmware may have its own,
 * with task handles for arguments. So ours are weak, and not in peemu-fw.h.
 */
void TaskRegisterId(int32_t hook_set);
void mySwitch(const void *prev, const void *next);

static inline UNTRACED void put_text(void (*put)(char c), const char *text)
{
	while (*text)
		put(*text++);
}

#endif /* PEEMU_FW_PORT_H */
