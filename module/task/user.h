/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the current thread's user registers and stack from an interrupt.
 *
 * A program can point its stack or its frame pointer anywhere. Reading a device's
 * registers could have side effects or hang the bus, and a page fault takes long.
 * So peemu_user_page_is_ram() first has the MMU translate the address, which cannot
 * fault. Another thread may still unmap the page, so the reads also need
 * pagefault_disable().
 */
#ifndef PEEMU_USER_H
#define PEEMU_USER_H

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "stream/location.h"

/* In the PAR, which holds the result of a translation. */
#define PAR_FAULT BIT(0)

#ifdef CONFIG_ARM64

/* The outer attributes, which are 0 for device memory. */
#define PAR_OUTER GENMASK(63, 60)

static inline bool peemu_user_page_is_ram(unsigned long address)
{
	u64 par;

	uaccess_ttbr0_enable();
	asm volatile("at s1e0r, %0" : : "r"(address));
	isb();
	par = read_sysreg_par();
	uaccess_ttbr0_disable();
	return !(par & PAR_FAULT) && par & PAR_OUTER;
}

/* These two remove a pointer authentication code. */
static inline u64 peemu_user_address(u64 address)
{
	return address & (TASK_SIZE_64 - 1);
}

static inline u64 peemu_kernel_lr(const struct pt_regs *regs)
{
	return regs->regs[30] | -TASK_SIZE_64;
}

static inline void peemu_user_registers(struct peemu_stack_head *head,
					const struct pt_regs *regs)
{
	if (compat_user_mode(regs)) {
		head->sp = (u32)regs->compat_sp;
		head->lr = (u32)regs->compat_lr;
		head->fp = (u32)regs->compat_fp;
		head->r7 = regs->regs[7];
		head->r12 = regs->regs[12];
	} else {
		head->sp = regs->sp;
		head->lr = peemu_user_address(regs->regs[30]);
		head->fp = regs->regs[29];
	}
}

static inline unsigned long peemu_user_thread_pointer(void)
{
	return is_compat_task() ? peemu_tp_value(current) :
				  read_sysreg(tpidr_el0);
}

/*
 * Reads the record at *@address, which is below TASK_SIZE, and moves that on to the
 * next. Returns false if it faults.
 */
static inline bool peemu_user_read_frame(struct peemu_frame *frame,
					 unsigned long *address)
{
	const u64 __user *word = (const u64 __user *)*address;
	u64 fp, lr;

	if (!peemu_get_user(&fp, word) || !peemu_get_user(&lr, word + 1))
		return false;
	*frame = (struct peemu_frame){ fp, peemu_user_address(lr) };
	*address = fp;
	return true;
}

#else /* CONFIG_ARM */

#include <linux/elf.h>
#include <asm/cputype.h>

static inline bool peemu_user_page_is_ram(unsigned long address)
{
	unsigned int domains;
	u64 par;

	/* The platform is "v6l" or "v7l". Not every ARMv6 core can translate. */
	if (ELF_PLATFORM[1] < '7' && read_cpuid_part() != ARM_CPU_PART_ARM1176)
		return false;
	domains = uaccess_save_and_enable();
	/* ATS1CUR: as a read by user code. */
	asm volatile("mcr p15, 0, %0, c7, c8, 2" : : "r"(address));
	isb();
#ifdef CONFIG_ARM_LPAE
	asm volatile("mrrc p15, 0, %Q0, %R0, c7" : "=r"(par));
#else
	par = ({
		u32 low;

		asm volatile("mrc p15, 0, %0, c7, c4, 0" : "=r"(low));
		low;
	});
#endif
	uaccess_restore(domains);
	return !(par & PAR_FAULT) &&
	       pfn_valid(PHYS_PFN(par & GENMASK_ULL(39, 0)));
}

/* The kernel's unwinder finds the caller of a leaf by itself. */
static inline u64 peemu_kernel_lr(const struct pt_regs *regs)
{
	return 0;
}

static inline void peemu_user_registers(struct peemu_stack_head *head,
					const struct pt_regs *regs)
{
	head->sp = regs->ARM_sp;
	head->lr = regs->ARM_lr;
	head->fp = regs->ARM_fp;
	head->r7 = regs->ARM_r7;
	head->r12 = regs->ARM_ip;
}

static inline unsigned long peemu_user_thread_pointer(void)
{
	return current_thread_info()->tp_value[0];
}

/* AArch32 has no fixed layout for a frame record. */
static inline bool peemu_user_read_frame(struct peemu_frame *frame,
					 unsigned long *address)
{
	return false;
}

#endif

#endif /* PEEMU_USER_H */
