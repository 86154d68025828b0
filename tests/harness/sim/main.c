// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for DDR controllers on emulated boards: see Documentation/reference/ddr.rst.
 *
 * RAM cannot tell that it is being read, and a timer alone would leave the
 * registers behind by up to a tick. So a probe on peemuperf's entry points
 * brings them up to date just before they are used. Another probe tells the
 * models of the traffic that peemuperf makes to try them.
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>

#include "sim.h"

/* For other readers, and for kernels without probes. */
#define TICK (IS_ENABLED(CONFIG_KPROBES) ? HZ / 10 : 1)

DEFINE_RAW_SPINLOCK(sim_lock);

#define LINE_BYTES 64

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

/* Asks the MMU. QEMU gives the attributes on arm64 only. */
static bool is_cached(unsigned long address)
{
#ifdef CONFIG_ARM64
	u8 outer;

	asm volatile("at s1e1r, %0; isb" : : "r"(address));
	outer = read_sysreg(par_el1) >> 60;
	return outer != 0x0 && outer != 0x4;
#else
	return !is_vmalloc_addr((void *)address);
#endif
}

/* The caches would keep all of so little traffic from the controllers. */
static int before_traffic(struct kprobe *probe, struct pt_regs *regs)
{
	/* Both ABIs pass the address and the size in the first two registers. */
	unsigned long address = regs_get_register(regs, 0);
	unsigned long size = regs_get_register(regs, sizeof(long));
	unsigned long flags;

	/* A filter that was just set takes effect first. */
	sim_sync();
	raw_spin_lock_irqsave(&sim_lock, flags);
	if (!is_cached(address))
		sim_traffic_from_cpu(size / LINE_BYTES);
	raw_spin_unlock_irqrestore(&sim_lock, flags);
	return 0;
}

static const struct {
	const char *symbol;
	kprobe_pre_handler_t handler;
} probed[] = {
	{ "peemuperf:peemu_mmio_start", before_call },
	{ "peemuperf:peemu_ddr_read", before_call },
	{ "peemuperf:peemu_ddr_make_traffic", before_traffic },
};

static struct kprobe probes[ARRAY_SIZE(probed)];
static unsigned int nr_probes;

/* Its presence keeps the probe from being optimised, which slows rmmod. */
static void after_step(struct kprobe *probe, struct pt_regs *regs,
		       unsigned long flags)
{
}

static void add_probes(void)
{
	for (; nr_probes < ARRAY_SIZE(probes); nr_probes++) {
		probes[nr_probes] = (struct kprobe){
			.symbol_name = probed[nr_probes].symbol,
			.pre_handler = probed[nr_probes].handler,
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
