/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of records of one size, numbered from 0 in the order written. Its
 * user does the locking.
 */
#ifndef PEEMU_RING_H
#define PEEMU_RING_H

#include <linux/minmax.h>
#include <linux/types.h>

struct peemu_ring {
	void *head; /* where record number @written goes */
	void *data;
	void *end;
	u64 written;
	u32 size;
	u32 capacity;
};

static inline void peemu_ring_clear(struct peemu_ring *ring)
{
	ring->head = ring->data;
	ring->written = 0;
}

static inline void peemu_ring_init(struct peemu_ring *ring, void *data,
				   u32 size, u32 capacity)
{
	ring->data = data;
	ring->end = data + size * capacity;
	ring->size = size;
	ring->capacity = capacity;
	peemu_ring_clear(ring);
}

/* Returns the next record to fill, which replaces the oldest. */
static inline void *peemu_ring_push(struct peemu_ring *ring)
{
	void *record = ring->head, *next = record + ring->size;

	ring->head = next == ring->end ? ring->data : next;
	ring->written++;
	return record;
}

/* Takes back the latest record, of a ring that has not overwritten any. */
static inline void peemu_ring_pop(struct peemu_ring *ring)
{
	ring->head = ring->data + (u32)--ring->written * ring->size;
}

/* The number of the oldest record that is still there. */
static inline u64 peemu_ring_oldest(const struct peemu_ring *ring)
{
	return ring->written - min_t(u64, ring->written, ring->capacity);
}

/* A record that is still there. */
static inline void *peemu_ring_at(const struct peemu_ring *ring, u64 number)
{
	size_t back = (u32)(ring->written - number) * ring->size;
	size_t before = ring->head - ring->data;

	return back <= before ? ring->head - back : ring->end - (back - before);
}

#endif /* PEEMU_RING_H */
