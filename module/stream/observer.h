/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_OBSERVER_H
#define PEEMU_OBSERVER_H

#include <linux/types.h>
#include <uapi/peemuperf.h>

/*
 * Follows a stream's samples. Each call comes on its CPU, with its lock held. All
 * but @sample may be NULL. Observers are called in the order in which they were
 * added, and may change a sample's location but nothing else of it.
 */
struct peemu_observer {
	void (*start)(struct peemu_observer *observer, u64 now);
	/* The timer has fired between two samples. */
	void (*poll)(struct peemu_observer *observer);
	void (*sample)(struct peemu_observer *observer,
		       const struct peemu_sample *sample);
	void (*stop)(struct peemu_observer *observer);
	struct peemu_observer *next; /* stream.c writes this */
};

#endif /* PEEMU_OBSERVER_H */
