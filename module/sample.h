/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a lane's source into its ring. */
#ifndef PEEMU_SAMPLE_H
#define PEEMU_SAMPLE_H

#include "lane.h"

/*
 * These need the lane's lock and its CPU. A quick sample is one of
 * the lane's quiet ones; a poll reads only so that no wrap goes unseen.
 */
void peemu_lane_sample(struct peemu_lane *lane, u64 now, u32 late_ns);
void peemu_lane_sample_quickly(struct peemu_lane *lane, u64 now, u32 late_ns);
void peemu_lane_baseline(struct peemu_lane *lane);
void peemu_lane_poll(struct peemu_lane *lane, u64 now);
void peemu_lane_rebase(struct peemu_lane *lane, struct peemu_ddr *ddr, u64 now);

#endif /* PEEMU_SAMPLE_H */
