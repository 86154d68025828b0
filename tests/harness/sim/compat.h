/* SPDX-License-Identifier: GPL-2.0 */
/* What older kernels lack for the test-only modules, beyond the module's needs. */
#ifndef PEEMU_TEST_COMPAT_H
#define PEEMU_TEST_COMPAT_H

#include "../../../module/compat.h"

#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/timer.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 14, 0)
#undef timer_setup
#define timer_setup(timer, function, flags) \
	__setup_timer(timer, (void *)(function), 0, flags)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 0, 0)
#define str_has_prefix(text, prefix) (!strncmp(text, prefix, strlen(prefix)))
#endif

#ifndef PERF_PMU_CAP_NO_EXCLUDE
#define PERF_PMU_CAP_NO_EXCLUDE 0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#define sysfs_emit(buffer, ...) scnprintf(buffer, PAGE_SIZE, __VA_ARGS__)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync(timer) del_timer_sync(timer)
#endif

#endif /* PEEMU_TEST_COMPAT_H */
