/* SPDX-License-Identifier: GPL-2.0 */
/* Peaks, and counts that fire evtrigger, on the module's own sampler. */
#ifndef PEEMU_WATCH_H
#define PEEMU_WATCH_H

#include "lane.h"

/* All but the first need the lane's lock. */
void peemu_watch_init(struct peemu_lane *lane);
void peemu_watch_count(struct peemu_lane *lane,
		       const struct peemu_sample *previous, unsigned int value);
void peemu_watch_review(struct peemu_lane *lane, u64 now);
bool peemu_watch_peak(const struct peemu_lane *lane, unsigned int value,
		      u64 now, u64 *per_second);

#endif /* PEEMU_WATCH_H */
