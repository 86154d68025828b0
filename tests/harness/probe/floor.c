// SPDX-License-Identifier: GPL-2.0
/* An hrtimer that does nothing: the least that any sampler can cost. */

#include <linux/hrtimer.h>
#include <linux/module.h>

static unsigned int period_us = 1000;
module_param(period_us, uint, 0444);

static struct hrtimer timer;

static enum hrtimer_restart expired(struct hrtimer *expiring)
{
	hrtimer_forward_now(expiring,
			    ns_to_ktime((u64)period_us * NSEC_PER_USEC));
	return HRTIMER_RESTART;
}

static int __init floor_init(void)
{
	hrtimer_setup(&timer, expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, ns_to_ktime((u64)period_us * NSEC_PER_USEC),
		      HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit floor_exit(void)
{
	hrtimer_cancel(&timer);
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_DESCRIPTION("An empty hrtimer, for peemuperf's benchmarks");
MODULE_LICENSE("GPL");
