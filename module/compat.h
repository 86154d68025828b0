/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module is written for the newest kernel; this backfills older ones.
 * Kbuild includes it ahead of every file.
 *
 * Stable and vendors' kernels have some newer functions backported, so a version
 * does not say that one is missing. Each backfill therefore includes the header that
 * might declare it, and then takes its name with a macro.
 */
#ifndef PEEMU_COMPAT_H
#define PEEMU_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/version.h>

#if !defined(CONFIG_ARM) && !defined(CONFIG_ARM64)
#error "peemuperf needs an arm or arm64 kernel: set KDIR, ARCH and CROSS_COMPILE"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 9, 0)
#error "peemuperf needs Linux 4.9 or later; peemu counts through perf without it"
#endif

#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 10, 0) && \
	!defined(CONFIG_ARM64_SW_TTBR0_PAN)
#define uaccess_ttbr0_enable() ((void)0)
#define uaccess_ttbr0_disable() ((void)0)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 11, 0)
#include <linux/math64.h>

#undef mul_u32_u32
#define mul_u32_u32(a, b) ((u64)(u32)(a) * (u32)(b))
#else
/* These were split from sched.h. */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 12, 0)
#define raw_copy_from_user __copy_from_user_inatomic
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 13, 0)
#include <linux/cpu.h>
#include <linux/wait.h>

#define wait_queue_head __wait_queue_head
#define cpus_read_lock() get_online_cpus()
#define cpus_read_unlock() put_online_cpus()
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 14, 0)
#define global_zone_page_state(item) global_page_state(item)
/* The kernel adds the newline to a parameter's value. */
#define PEEMU_SYSFS_ENDS_PARAMS 1
#else
#define PEEMU_SYSFS_ENDS_PARAMS 0
#endif

/* The PMU's driver never gives the event cpu_cycles an event counter. */
#define PEEMU_CYCLES_ONCE            \
	(IS_ENABLED(CONFIG_ARM64) && \
	 LINUX_VERSION_CODE < KERNEL_VERSION(4, 14, 0))

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 15, 0)
#undef assign_bit
#define assign_bit(nr, bits, value) \
	((value) ? set_bit(nr, bits) : clear_bit(nr, bits))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 16, 0)
#include <linux/eventpoll.h>
#include <linux/poll.h>

#define __poll_t unsigned int
#undef poll_to_key
#define poll_to_key(events) ((void *)(unsigned long)(events))
#ifndef EPOLLIN
#define EPOLLIN POLLIN
#define EPOLLPRI POLLPRI
#define EPOLLERR POLLERR
#define EPOLLHUP POLLHUP
#define EPOLLRDNORM POLLRDNORM
#endif
#endif

/* An arm64 kernel's copy of a 32-bit thread's pointer. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 17, 0)
#include <linux/compat.h>

#define peemu_tp_value(task) ((task)->thread.tp_value)
#else
#define peemu_tp_value(task) ((task)->thread.uw.tp_value)
#endif

/* From 4.18, slab.h has it. Our counts are of CPUs and streams, and cannot overflow. */
#ifndef struct_size
#define struct_size(p, member, count) offsetof(typeof(*(p)), member[count])
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 0, 0)
#define totalram_pages() totalram_pages
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 1, 0)
/* The two differ only for regular files. */
#define stream_open nonseekable_open
#endif

#if defined(__get_user_err) && !defined(__raw_get_user)
#define __raw_get_user __get_user_err
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 2, 0)
#include <linux/stacktrace.h>
#include <linux/string.h>

static inline void peemu_strscpy_pad(char *to, const char *from, size_t size)
{
	memset(to, 0, size);
	memcpy(to, from, strnlen(from, size - 1));
}

#undef strscpy_pad
#define strscpy_pad peemu_strscpy_pad

#ifdef CONFIG_STACKTRACE
static inline unsigned int peemu_stack_trace_save(unsigned long *store,
						  unsigned int size,
						  unsigned int skip)
{
	struct stack_trace trace = {
		.entries = store,
		.max_entries = size,
		.skip = skip,
	};

	save_stack_trace(&trace);
	/* A trace that leaves room ends with this mark. */
	if (trace.nr_entries && store[trace.nr_entries - 1] == ULONG_MAX)
		trace.nr_entries--;
	return trace.nr_entries;
}

#define stack_trace_save peemu_stack_trace_save
#endif
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 4, 0)
#include <linux/cpufreq.h>
#include <linux/hrtimer.h>

/* Without the real-time patch, all timers are hard. It has these modes from 4.14. */
#if !defined(CONFIG_PREEMPT_RT_BASE) || \
	LINUX_VERSION_CODE < KERNEL_VERSION(4, 14, 0)
#define HRTIMER_MODE_ABS_PINNED_HARD HRTIMER_MODE_ABS_PINNED
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

/* From 4.11 to 5.3, a new policy is only announced as a change. */
#ifndef CPUFREQ_CREATE_POLICY
#define CPUFREQ_CREATE_POLICY CPUFREQ_NOTIFY
#endif
#endif

/* The real-time patch before 5.4, in which a workqueue's lock can sleep. */
#ifdef CONFIG_PREEMPT_RT_BASE
#include <linux/delay.h>
#include <linux/irq_work.h>

#define PEEMU_QUEUE_WORK_SLEEPS 1

/* The kernel's own spins, and so could starve the thread that runs the work. */
static inline void peemu_irq_work_sync(struct irq_work *work)
{
	/* Pairs with the cmpxchg() that ends the work. */
	while (smp_load_acquire(&work->flags) & IRQ_WORK_BUSY)
		usleep_range(500, 1000);
}

#define irq_work_sync peemu_irq_work_sync
#else
#define PEEMU_QUEUE_WORK_SLEEPS 0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 5, 0)
#include <linux/compat.h>

#undef compat_ptr_ioctl
#ifdef CONFIG_COMPAT
static inline long peemu_compat_ptr_ioctl(struct file *file,
					  unsigned int command,
					  unsigned long argument)
{
	return file->f_op->unlocked_ioctl(file, command,
					  (unsigned long)compat_ptr(argument));
}

#define compat_ptr_ioctl peemu_compat_ptr_ioctl
#else
#define compat_ptr_ioctl NULL
#endif
#endif

#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 6, 0)
#include <linux/proc_fs.h>

#define proc_ops file_operations
#define proc_open open
#define proc_read read
#define proc_write write
#define proc_lseek llseek
#define proc_poll poll
#define proc_release release
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 8, 0)
#include <linux/capability.h>
#include <linux/vmalloc.h>

#ifndef CAP_PERFMON
#define CAP_PERFMON CAP_SYS_ADMIN
#define perfmon_capable() capable(CAP_SYS_ADMIN)
#endif

/* Before 4.12 it used high memory only if asked. */
#define __vmalloc(size, gfp) __vmalloc(size, (gfp) | __GFP_HIGHMEM, PAGE_KERNEL)
#endif

#if defined(CONFIG_ARM64) && !defined(read_sysreg_par)
#define read_sysreg_par() read_sysreg(par_el1)
#endif

/* The size of all CMA areas. Kernels before 5.12 do not tell a module. */
static inline unsigned long peemu_cma_pages(void)
{
	unsigned long pages = 0;
#if defined(CONFIG_CMA) && LINUX_VERSION_CODE >= KERNEL_VERSION(5, 12, 0)
	int node, zone;

	for_each_online_node(node)
		for (zone = 0; zone < MAX_NR_ZONES; zone++)
			pages += NODE_DATA(node)->node_zones[zone].cma_pages;
#endif
	return pages;
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 17, 0)
#define pde_data PDE_DATA
#endif

/* A probe's type must be its tracepoint's, or control-flow integrity traps. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 2, 0)
#define PEEMU_TIMER_ARGS(timer) timer
#else
#define PEEMU_TIMER_ARGS(timer) timer, unsigned long base
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 18, 0)
#define PEEMU_SWITCH_ARGS(...) __VA_ARGS__
#else
#define PEEMU_SWITCH_ARGS(...) __VA_ARGS__, unsigned int prev_state
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 18, 0)
#define PEEMU_CLONE_FLAGS unsigned long
#else
#define PEEMU_CLONE_FLAGS u64
#endif

#ifdef CONFIG_ARM64
/* Reads a user's word with no check of its address. Returns false if it faults. */
static __always_inline bool peemu_get_user(u64 *word, const u64 __user *from)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
	int err = 0;

	__raw_get_user(*word, from, err);
	return !err;
#else
	__raw_get_user(*word, from, fault);
	return true;
fault:
	return false;
#endif
}
#endif

/* hex_asc_lo() is in kernel.h on older kernels. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#include <linux/hex.h>
#endif

/* The number of the hardware counter that the PMU's driver means by hw.idx. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define peemu_counter_of_index(index) (((index)-1) & 31)
#else
#define peemu_counter_of_index(index) (index)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0)
#define peemu_hrtimer_function(timer) ((timer)->function)
#else
#define peemu_hrtimer_function(timer) ACCESS_PRIVATE(timer, function)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#include <linux/hrtimer.h>

static inline void
peemu_hrtimer_setup(struct hrtimer *timer,
		    enum hrtimer_restart (*function)(struct hrtimer *),
		    clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
#if defined(CONFIG_PREEMPT_RT_BASE) && \
	LINUX_VERSION_CODE < KERNEL_VERSION(4, 14, 0)
	/* All our timers are hard ones. */
	timer->irqsafe = 1;
#endif
}

#define hrtimer_setup peemu_hrtimer_setup
#endif

#endif /* PEEMU_COMPAT_H */
