// SPDX-License-Identifier: GPL-2.0
/*
 * Does to a CPU what drivers and firmware do to it on real boards. Each
 * parameter acts on the CPU of the task that writes or reads it.
 */

#include <linux/cpu_pm.h>
#include <linux/hrtimer.h>
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/timer.h>
#include <peemu/regs.h>

#include "spin.h"

#define TIMER_STALL_US 2000

/* PMCR.LP. A core whose event counters have only 32 bits ignores it. */
#define PMCR_LONG_EVENTS 0x80

/* Inline, so that a stall is in the function that the tests expect. */
static __always_inline void busy_wait(unsigned int us)
{
	u64 end = ktime_get_ns() + (u64)us * NSEC_PER_USEC;

	/* The emulator runs this far faster than it reads a clock. */
	while (ktime_get_ns() < end)
		spin(10);
}

static int keep_interrupts_off(const char *text, const struct kernel_param *kp)
{
	unsigned int us;

	if (kstrtouint(text, 0, &us))
		return -EINVAL;
	local_irq_disable();
	busy_wait(us);
	local_irq_enable();
	return 0;
}

static DEFINE_RAW_SPINLOCK(driver_lock);

/* The unlock is a tail call, so this function has left the stack by then. */
static void slow_timer(struct timer_list *timer)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&driver_lock, flags);
	busy_wait(TIMER_STALL_US);
	raw_spin_unlock_irqrestore(&driver_lock, flags);
}

static enum hrtimer_restart slow_hrtimer(struct hrtimer *timer)
{
	busy_wait(TIMER_STALL_US);
	return HRTIMER_NORESTART;
}

static struct timer_list softirq_timer, irqsafe_timer;
static struct hrtimer hard_timer;

/* In 50 ms, a timer of this kind keeps interrupts off for TIMER_STALL_US. */
static int start_slow_timer(const char *text, const struct kernel_param *kp)
{
	if (sysfs_streq(text, "softirq"))
		mod_timer(&softirq_timer, jiffies + HZ / 20);
	else if (sysfs_streq(text, "irqsafe"))
		mod_timer(&irqsafe_timer, jiffies + HZ / 20);
	else if (sysfs_streq(text, "hrtimer"))
		hrtimer_start(&hard_timer, ms_to_ktime(50),
			      HRTIMER_MODE_REL_PINNED_HARD);
	else
		return -EINVAL;
	return 0;
}

/* A known loop to which the timer's ticks add next to nothing. */
static int run_known_loop(const char *text, const struct kernel_param *kp)
{
	unsigned int millions;

	if (kstrtouint(text, 0, &millions) || millions % 100)
		return -EINVAL;
	for (; millions; millions -= 100) {
		local_irq_disable();
		spin(100000000 / SPIN_TURN);
		local_irq_enable();
		cond_resched();
	}
	return 0;
}

/* Fills every register that the direct backend uses. */
static void fill_pmu(unsigned int pmcr, unsigned int enable, unsigned long seed)
{
	unsigned int i;

	peemu_write_pmcntenclr(~0U);
	for (i = 0; i < PEEMU_PMCR_COUNTERS(peemu_read_pmcr()); i++) {
		peemu_select_counter(i);
		peemu_write_pmxevtyper(seed ? 0x40 + i : 0);
		peemu_write_pmxevcntr(seed * (i + 1));
	}
	peemu_write_pmccntr(seed);
	peemu_select_counter(seed ? 2 : 0);
	peemu_write_pmintenclr(~0U);
	peemu_write_pmintenset(enable);
	peemu_write_pmcr(pmcr);
	peemu_write_pmcntenset(enable);
}

/*
 * "scribble" leaves the PMU as a boot loader might, "wipe" as a loss of power
 * that the kernel is not told of, and "idle" as one that it is told of.
 */
static int set_pmu(const char *text, const struct kernel_param *kp)
{
	int err = 0;

	local_irq_disable();
	if (sysfs_streq(text, "scribble")) {
		fill_pmu(PEEMU_PMCR_DIVIDE_64 | PMCR_LONG_EVENTS, 0x5,
			 ULONG_MAX / 0x70);
	} else if (sysfs_streq(text, "wipe")) {
		fill_pmu(0, 0, 0);
	} else if (sysfs_streq(text, "idle") && !cpu_pm_enter()) {
		fill_pmu(0, 0, 0);
		cpu_pm_exit();
	} else {
		err = -EINVAL;
	}
	local_irq_enable();
	return err;
}

static int get_pmu(char *buffer, const struct kernel_param *kp)
{
	unsigned long select;
	unsigned int i;
	int length;

	local_irq_disable();
	select = peemu_read_pmselr();
	length = sprintf(buffer, "%lx %lx %lx %lx %lx %lx", peemu_read_pmcr(),
			 peemu_read_pmcntenset(), peemu_read_pmintenset(),
			 peemu_read_pmovsclr(), select, peemu_read_pmccntr());
	for (i = 0; i < PEEMU_PMCR_COUNTERS(peemu_read_pmcr()); i++) {
		peemu_select_counter(i);
		length += sprintf(buffer + length, " %lx:%lx",
				  peemu_read_pmxevtyper(),
				  peemu_read_pmxevcntr());
	}
	peemu_select_counter(select);
	local_irq_enable();
	return length;
}

/* Sets PMUSERENR. On ARMv7 its one bit gives user mode both reads and writes. */
static int set_user_access(const char *text, const struct kernel_param *kp)
{
	unsigned long bits;

	if (kstrtoul(text, 0, &bits))
		return -EINVAL;
	asm volatile(
		PEEMU_WRITE_INSN("pmuserenr_el0", "c9, c14, 0")::"r"(bits));
	return 0;
}

static const struct kernel_param_ops access_ops = { .set = set_user_access };
static const struct kernel_param_ops stall_ops = { .set = keep_interrupts_off };
static const struct kernel_param_ops timer_ops = { .set = start_slow_timer };
static const struct kernel_param_ops loop_ops = { .set = run_known_loop };
static const struct kernel_param_ops pmu_ops = { .set = set_pmu,
						 .get = get_pmu };

module_param_cb(stall_us, &stall_ops, NULL, 0200);
module_param_cb(slow_timer, &timer_ops, NULL, 0200);
module_param_cb(loop_millions, &loop_ops, NULL, 0200);
module_param_cb(user_access, &access_ops, NULL, 0200);
module_param_cb(pmu, &pmu_ops, NULL, 0600);

static int __init meddle_init(void)
{
	timer_setup(&softirq_timer, slow_timer, TIMER_PINNED);
	timer_setup(&irqsafe_timer, slow_timer, TIMER_PINNED | TIMER_IRQSAFE);
	hrtimer_setup(&hard_timer, slow_hrtimer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit meddle_exit(void)
{
	timer_delete_sync(&softirq_timer);
	timer_delete_sync(&irqsafe_timer);
	hrtimer_cancel(&hard_timer);
}

module_init(meddle_init);
module_exit(meddle_exit);

MODULE_DESCRIPTION("Stalls CPUs and wipes PMUs, for peemuperf's tests");
MODULE_LICENSE("GPL");
