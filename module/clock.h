/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops the timer that takes a lane's samples. */
#ifndef PEEMU_CLOCK_H
#define PEEMU_CLOCK_H

#include "lane.h"

void peemu_clock_init(struct peemu_lane *lane, bool precise);
void peemu_clock_start(struct peemu_lane *lane, struct peemu_ddr *ddr,
		       bool baseline);

/*
 * Halt cancels the timer; stop must follow, and takes a last sample as @period
 * unless that is done.
 */
void peemu_clock_halt(struct peemu_lane *lane);
void peemu_clock_stop(struct peemu_lane *lane, u64 period);

/* The length of a tick of the kernel's clock, which is measured once. */
void peemu_clock_measure(void);
u32 peemu_clock_resolution(void);

#endif /* PEEMU_CLOCK_H */
