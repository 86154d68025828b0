/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module is written for the newest kernel; this backfills older ones.
 * Kbuild includes it ahead of every file.
 */
#ifndef PEEMU_COMPAT_H
#define PEEMU_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/version.h>

#if !defined(CONFIG_ARM) && !defined(CONFIG_ARM64)
#error "peemuperf needs an arm or arm64 kernel: set KDIR, ARCH and CROSS_COMPILE"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "peemuperf needs Linux 5.10 or later"
#endif

#include <linux/mmzone.h>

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
#include <linux/uaccess.h>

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
}

/* A macro, since a vendor's kernel may have the function backported. */
#define hrtimer_setup peemu_hrtimer_setup
#endif

#endif /* PEEMU_COMPAT_H */
