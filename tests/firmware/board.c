// SPDX-License-Identifier: GPL-2.0
/* Semihosting, and a timer on QEMU's mps2-an386, virt and versatilepb. */
#include "board.h"

#define SYS_WRITEC 0x03
#define SYS_GET_CMDLINE 0x15
#define SYS_EXIT_EXTENDED 0x20
#define APPLICATION_EXIT 0x20026

static UNTRACED void poke(uintptr_t address, uint32_t value)
{
	__atomic_store_n((uint32_t *)address, value, __ATOMIC_RELAXED);
}

UNTRACED void put(char c)
{
	semihost(SYS_WRITEC, &c);
}

UNTRACED const char *command_line(void)
{
	static char text[256];
	uintptr_t block[] = { (uintptr_t)text, sizeof(text) };

	semihost(SYS_GET_CMDLINE, block);
	return text;
}

UNTRACED void power_off(void)
{
	static const uintptr_t block[] = { APPLICATION_EXIT, 0 };

	semihost(SYS_EXIT_EXTENDED, block);
}

#if M_PROFILE

#define SYSTICK 0xe000e010
#define ICSR 0xe000ed04
#define FPGA_COUNTER 0x40028018

UNTRACED void start_timer(void)
{
	poke(SYSTICK + 4, 24);
	poke(SYSTICK, 7);
}

UNTRACED void stop_timer(void)
{
	poke(SYSTICK, 0);
}

UNTRACED void interrupt(void)
{
	on_interrupt();
}

UNTRACED uint32_t board_clock(void)
{
	return __atomic_load_n((uint32_t *)FPGA_COUNTER, __ATOMIC_RELAXED);
}

UNTRACED void raise_nmi(void)
{
	poke(ICSR, 1U << 31);
	__asm__ __volatile__("isb" : : : "memory");
}

#elif defined(__aarch64__)

#define GIC_DISTRIBUTOR 0x08000000
#define GIC_CPU 0x08010000
#define VIRTUAL_TIMER 27

static UNTRACED void set_timer(unsigned long enable)
{
	__asm__ __volatile__("msr cntv_tval_el0, %0" : : "r"(63UL));
	__asm__ __volatile__("msr cntv_ctl_el0, %0" : : "r"(enable));
}

UNTRACED void start_timer(void)
{
	poke(GIC_DISTRIBUTOR, 1);
	poke(GIC_DISTRIBUTOR + 0x100, 1U << VIRTUAL_TIMER);
	poke(GIC_CPU + 4, 0xff);
	poke(GIC_CPU, 1);
	set_timer(1);
	enable_interrupts();
}

UNTRACED void stop_timer(void)
{
	set_timer(0);
}

UNTRACED void interrupt(void)
{
	set_timer(1);
	on_interrupt();
}

#else

#define VIC 0x10140000
#define SP804 0x101e2000
#define SP804_IRQ 4

UNTRACED void start_timer(void)
{
	poke(SP804, 1);
	poke(SP804 + 8, 0xe2);
	poke(VIC + 0x10, 1U << SP804_IRQ);
	enable_interrupts();
}

UNTRACED void stop_timer(void)
{
	poke(VIC + 0x14, 1U << SP804_IRQ);
}

UNTRACED void interrupt(void)
{
	poke(SP804 + 12, 1);
	on_interrupt();
}

#endif
