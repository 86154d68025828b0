/* SPDX-License-Identifier: GPL-2.0 */
/* Plans how events take turns, when there are more of them than counters. */
#ifndef PEEMU_GROUPS_H
#define PEEMU_GROUPS_H

#include "peemu/source/device.h"

/* How long a group may stay on the counters. */
struct turn_limits {
	uint64_t least_ns; /* unless the user asks for a shorter period */
	uint64_t most_ns;
};

/*
 * Plans for the events of @trial, which was started with @config and no groups. If
 * they all fit, @rotation stays zero. Else it is filled in, and @config's period
 * becomes the length of a turn. Returns 0, or -1 after a message.
 */
int groups_plan(const struct device *trial, struct peemu_config *config,
		const struct turn_limits *limits,
		struct peemu_rotation *rotation);

/* Tells the user what takes turns, and if the rows are longer than @asked_ns. */
void groups_explain(const struct peemu_info *info, uint64_t asked_ns);

#endif /* PEEMU_GROUPS_H */
