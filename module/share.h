/* SPDX-License-Identifier: GPL-2.0 */
/* Who gets which of a CPU's counters. All of it needs peemu_lock(). */
#ifndef PEEMU_SHARE_H
#define PEEMU_SHARE_H

#include "sampler.h"

/*
 * Gives the lanes that @samplers have on @cpu what counters they can have.
 * Returns true if one is left waiting for something that gives no notice.
 */
bool peemu_share_out(struct list_head *samplers, unsigned int cpu);

/* Takes all of a lane's counters; its values are then in @state. */
void peemu_share_release(struct peemu_lane *lane, enum peemu_state state);

/* Hands on the totals, and the counters, of the values that both have. */
void peemu_share_inherit(struct peemu_lane *to, struct peemu_lane *from);

#endif /* PEEMU_SHARE_H */
