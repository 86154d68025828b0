/* SPDX-License-Identifier: GPL-2.0 */
/* Empties a sampler's rings into read(). One reader at a time. */
#ifndef PEEMU_DRAIN_H
#define PEEMU_DRAIN_H

#include "sampler.h"

struct peemu_drain {
	struct peemu_sampler *sampler;
	u64 batch; /* periods that are worth a wake-up */
	u64 synced;
	unsigned int first_lane;
	bool stopped;
	bool more; /* the last read left records behind */
};

/* Whether a read is due. If not, the sampler is notified when one is. */
bool peemu_drain_ready(struct peemu_drain *drain);

/* Returns the bytes stored, which may be none. */
ssize_t peemu_drain_read(struct peemu_drain *drain, char __user *to,
			 size_t room);

#endif /* PEEMU_DRAIN_H */
