// SPDX-License-Identifier: GPL-2.0
/*
 * peemuperf: the CPU's and the DDR controller's counters, on one timeline.
 *
 * pmu/ and ddr/ read the hardware, stream/ turns the readings into records,
 * task/ says which thread they belong to, core/ decides what is sampled, and ui/
 * shows the result. Each of them includes only those before it.
 * Documentation/development/architecture.rst has the whole path.
 */

#include <linux/init.h>
#include <linux/module.h>

#include "core/monitor.h"
#include "params.h"
#include "pmu/pmu.h"
#include "stream/timer.h"
#include "ui/ui.h"

static int __init peemuperf_init(void)
{
	int err;

	peemu_clock_measure();
	err = peemu_pmu_init();
	if (err)
		return err;
	err = peemu_core_init();
	if (err)
		goto exit_pmu;
	err = peemu_monitor_init(&peemu_log);
	if (err)
		goto exit_core;
	err = peemu_params_init();
	if (err)
		goto exit_monitor;
	err = peemu_proc_init();
	if (err)
		goto exit_params;
	/* This goes last, since an open device file could not be taken back. */
	err = peemu_device_init();
	if (!err)
		return 0;

	peemu_proc_exit();
exit_params:
	peemu_params_exit();
exit_monitor:
	peemu_monitor_exit();
exit_core:
	peemu_core_exit();
exit_pmu:
	peemu_pmu_exit();
	return err;
}

static void __exit peemuperf_exit(void)
{
	peemu_device_exit();
	peemu_proc_exit();
	peemu_params_exit();
	peemu_monitor_exit();
	peemu_core_exit();
	peemu_pmu_exit();
}

/* When built in, after the PMU's and the DDR controller's drivers. */
late_initcall(peemuperf_init);
module_exit(peemuperf_exit);

MODULE_DESCRIPTION("PMU and DDR counter sampler for ARM");
MODULE_LICENSE("GPL");
