/* SPDX-License-Identifier: GPL-2.0 */
/* The module's own sampler. The functions need peemu_lock(). */
#ifndef PEEMU_MONITOR_H
#define PEEMU_MONITOR_H

#include <linux/wait.h>

#include "board.h"

/* Woken, and the count raised, on each notice from the sampler. */
extern struct wait_queue_head peemu_monitor_wait;
extern atomic_t peemu_monitor_notices;

struct peemu_sampler *peemu_monitor(void);

/* The sampler whose rings are the history: an earlier one, if that has fired. */
struct peemu_sampler *peemu_monitor_history(void);

/* Takes over @sampler, or stops for NULL. */
void peemu_monitor_replace(struct peemu_sampler *sampler);
void peemu_monitor_rearm(void);

#endif /* PEEMU_MONITOR_H */
