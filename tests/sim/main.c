// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for DDR controllers on emulated boards: see Documentation/ddr.rst.
 *
 * RAM cannot tell that it is being read, and a timer alone would leave the
 * registers behind by up to a tick. So a probe on peemuperf's entry points
 * brings them up to date just before they are used.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>

#include "sim.h"

/* For other readers, and for kernels without probes. */
#define TICK (IS_ENABLED(CONFIG_KPROBES) ? HZ / 10 : 1)

DEFINE_RAW_SPINLOCK(sim_lock);

static const char *const probed[] = {
	"peemuperf:peemu_ddr_start",
	"peemuperf:peemu_ddr_read",
};

static struct kprobe probes[ARRAY_SIZE(probed)];
static unsigned int nr_probes;

void sim_sync(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&sim_lock, flags);
	sim_traffic_advance();
	sim_windows_update();
	raw_spin_unlock_irqrestore(&sim_lock, flags);
}

static void tick(struct work_struct *work)
{
	sim_sync();
	schedule_delayed_work(to_delayed_work(work), TICK);
}

static DECLARE_DELAYED_WORK(ticker, tick);

static int before_call(struct kprobe *probe, struct pt_regs *regs)
{
	sim_sync();
	return 0;
}

/* Its presence keeps the probe from being optimised, which slows rmmod. */
static void after_step(struct kprobe *probe, struct pt_regs *regs,
		       unsigned long flags)
{
}

static void add_probes(void)
{
	for (; nr_probes < ARRAY_SIZE(probes); nr_probes++) {
		probes[nr_probes] = (struct kprobe){
			.symbol_name = probed[nr_probes],
			.pre_handler = before_call,
			.post_handler = after_step,
		};
		if (WARN_ON(register_kprobe(&probes[nr_probes])))
			break;
	}
}

static void remove_probes(void)
{
	while (nr_probes)
		unregister_kprobe(&probes[--nr_probes]);
}

static int module_changed(struct notifier_block *nb, unsigned long state,
			  void *data)
{
	const struct module *module = data;

	if (!IS_ENABLED(CONFIG_KPROBES) || strcmp(module->name, "peemuperf"))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING)
		add_probes();
	else if (state == MODULE_STATE_GOING)
		remove_probes();
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = 1,
};

static int power_changed(struct notifier_block *nb, unsigned long action,
			 void *data)
{
	if (action == PM_POST_SUSPEND || action == PM_POST_HIBERNATION)
		sim_windows_reset();
	return NOTIFY_OK;
}

/* First on the way up, so that everyone else finds the registers wiped. */
static struct notifier_block power_notifier = {
	.notifier_call = power_changed,
	.priority = INT_MAX,
};

static int __init sim_init(void)
{
	int err = sim_windows_init();

	if (err)
		return err;
	err = sim_pmus_init();
	if (err) {
		sim_windows_exit();
		return err;
	}
	register_module_notifier(&module_notifier);
	register_pm_notifier(&power_notifier);
	tick(&ticker.work);
	return 0;
}
module_init(sim_init);

static void __exit sim_exit(void)
{
	cancel_delayed_work_sync(&ticker);
	unregister_pm_notifier(&power_notifier);
	unregister_module_notifier(&module_notifier);
	remove_probes();
	sim_pmus_exit();
	sim_windows_exit();
	sim_tree_exit();
}
module_exit(sim_exit);

MODULE_DESCRIPTION("Models of DDR controllers, for peemuperf's tests");
MODULE_LICENSE("GPL");
