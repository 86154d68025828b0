/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a sampler's owner that something has happened. A sample is taken under
 * a raw spinlock, where nobody may be woken directly, so this queues work.
 * Where even that could sleep, an irq_work queues it from a thread.
 */
#ifndef PEEMU_WAKEUP_H
#define PEEMU_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

struct peemu_wakeup {
	struct workqueue_struct *queue;
	struct work_struct work;
	struct irq_work irq_work;
};

static inline void peemu_wakeup_queue(struct irq_work *irq_work)
{
	struct peemu_wakeup *wakeup =
		container_of(irq_work, struct peemu_wakeup, irq_work);

	queue_work(wakeup->queue, &wakeup->work);
}

static inline void peemu_wakeup_init(struct peemu_wakeup *wakeup,
				     struct workqueue_struct *queue,
				     work_func_t function)
{
	wakeup->queue = queue;
	INIT_WORK(&wakeup->work, function);
	if (PEEMU_QUEUE_WORK_SLEEPS)
		init_irq_work(&wakeup->irq_work, peemu_wakeup_queue);
}

static inline void peemu_wake(struct peemu_wakeup *wakeup)
{
	if (PEEMU_QUEUE_WORK_SLEEPS)
		irq_work_queue(&wakeup->irq_work);
	else
		queue_work(wakeup->queue, &wakeup->work);
}

static inline void peemu_wakeup_flush(struct peemu_wakeup *wakeup)
{
	if (PEEMU_QUEUE_WORK_SLEEPS)
		irq_work_sync(&wakeup->irq_work);
	flush_work(&wakeup->work);
}

static inline void peemu_wakeup_cancel(struct peemu_wakeup *wakeup)
{
	if (PEEMU_QUEUE_WORK_SLEEPS)
		irq_work_sync(&wakeup->irq_work);
	cancel_work_sync(&wakeup->work);
}

#endif /* PEEMU_WAKEUP_H */
