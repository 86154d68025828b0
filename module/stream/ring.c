// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/string.h>

#include "stream/memory.h"
#include "stream/ring.h"

void peemu_ring_restart(struct peemu_ring *ring, u64 number)
{
	ring->head = ring->data;
	ring->written = number;
	ring->first = number;
}

void peemu_ring_init(struct peemu_ring *ring, void *data, u32 size,
		     u32 capacity)
{
	ring->data = data;
	ring->end = data + size * capacity;
	ring->size = size;
	ring->capacity = capacity;
	peemu_ring_restart(ring, 0);
}

bool peemu_ring_alloc(struct peemu_ring *ring, u32 size, u32 capacity)
{
	void *data = peemu_memory_alloc(size * capacity);

	if (data)
		peemu_ring_init(ring, data, size, capacity);
	return data;
}

void peemu_ring_free(struct peemu_ring *ring)
{
	peemu_memory_free(ring->data, ring->size * ring->capacity);
}

void *peemu_ring_append(struct peemu_ring *ring, const void *record)
{
	return memcpy(peemu_ring_push(ring), record, ring->size);
}

u64 peemu_ring_oldest(const struct peemu_ring *ring)
{
	return ring->written -
	       min_t(u64, ring->written - ring->first, ring->capacity);
}

void *peemu_ring_at(const struct peemu_ring *ring, u64 number)
{
	size_t back = (u32)(ring->written - number) * ring->size;
	size_t before = ring->head - ring->data;

	if (number < peemu_ring_oldest(ring) || number >= ring->written)
		return NULL;
	return back <= before ? ring->head - back : ring->end - (back - before);
}

void peemu_ring_trim(struct peemu_ring *ring, u64 begin, u64 end)
{
	ring->head = peemu_ring_at(ring, end) ?: ring->head;
	ring->written = end;
	ring->first = begin;
}
