/* SPDX-License-Identifier: GPL-2.0 */
/* Says which code the timer has interrupted. */
#ifndef PEEMU_LOCATION_H
#define PEEMU_LOCATION_H

#include <linux/preempt.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <asm/irq_regs.h>
#include <uapi/peemuperf.h>

#ifdef CONFIG_ARM64
#define peemu_is_32bit(regs) compat_user_mode(regs)
#define peemu_is_thumb(regs) (compat_user_mode(regs) && compat_thumb_mode(regs))
#else
#define peemu_is_32bit(regs) true
#define peemu_is_thumb(regs) thumb_mode(regs)
#endif

/* @regs is NULL outside an interrupt. */
static __always_inline void peemu_locate(struct peemu_location *location,
					 struct pt_regs *regs, bool jitter)
{
	u32 flags = jitter ? PEEMU_LOCATION_JITTER : 0;

	location->pid = current->tgid;
	location->pc = 0;
	if (likely(regs)) {
		location->pc = instruction_pointer(regs);
		if (user_mode(regs))
			flags |= PEEMU_LOCATION_USER;
		else if (in_serving_softirq())
			flags |= PEEMU_LOCATION_SOFTIRQ;
		if (peemu_is_32bit(regs))
			flags |= PEEMU_LOCATION_32BIT;
		if (peemu_is_thumb(regs))
			flags |= PEEMU_LOCATION_THUMB;
	}
	location->flags = flags;
}

#endif /* PEEMU_LOCATION_H */
