/* SPDX-License-Identifier: GPL-2.0 */
/* The little that the test image needs from an emulated board. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define UNTRACED __attribute__((__no_instrument_function__))

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define M_PROFILE 1
#else
#define M_PROFILE 0
#endif

/* start.S */
long semihost(long operation, const void *argument);
/* Executes 2 * @turns + 1 instructions. */
void spin(unsigned long turns);
/* Saves the caller's stack pointer in @save, and resumes @stack. */
void swap_stacks(uintptr_t **save, uintptr_t *stack);
void enable_interrupts(void);

/* The words that swap_stacks() pops, and which of them it returns to. */
#ifdef __aarch64__
#define FRAME_WORDS 12
#else
#define FRAME_WORDS 10
#endif

/* board.c */
void put(char c);
const char *command_line(void);
void power_off(void);
/* Calls on_interrupt() every few thousand instructions. */
void start_timer(void);
void stop_timer(void);
void interrupt(void);
/* The M4's clock, in ticks of 40 instructions. */
uint32_t board_clock(void);
void raise_nmi(void);

/* image.c */
void on_interrupt(void);
void run(void);

#endif /* BOARD_H */
