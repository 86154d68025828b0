// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/shared.h"
#include "peemu/source/ring.h"

int perf_ring_map(struct perf_ring *ring, int fd, size_t size)
{
	size_t page = getpagesize();

	/* Without privilege, the kernel limits the memory that we may lock. */
	for (size = MAX(size, page); size >= page; size /= 2) {
		void *at = mmap(NULL, page + size, PROT_READ | PROT_WRITE,
				MAP_SHARED, fd, 0);

		if (at != MAP_FAILED) {
			*ring = (struct perf_ring){ .page = at, .size = size };
			return 0;
		}
	}
	return -ENOMEM;
}

void perf_ring_unmap(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + ring->size);
	ring->page = NULL;
}

static void copy_out(const struct perf_ring *ring, void *to, size_t size)
{
	const char *data = (char *)ring->page + getpagesize();
	size_t at = ring->tail & (ring->size - 1);
	size_t first = MIN(size, ring->size - at);

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, size - first);
}

void perf_ring_note(struct perf_ring *ring)
{
	/* A 32-bit kernel keeps the low half alone. */
	uint32_t low = load_acquire((uint32_t *)&ring->page->data_head);

	ring->head += (uint32_t)(low - ring->head);
}

size_t perf_ring_take_noted(struct perf_ring *ring, void *to, size_t room)
{
	struct perf_event_header *header = to;
	size_t size;

	if (ring->tail == ring->head)
		return 0;
	copy_out(ring, header, sizeof(*header));
	size = MIN(header->size, room);
	copy_out(ring, to, size);
	ring->tail += header->size;
	/* The release orders our reads before the kernel's next writes. */
	store_release(&ring->page->data_tail, ring->tail);
	return size;
}

size_t perf_ring_take(struct perf_ring *ring, void *to, size_t room)
{
	struct perf_event_header *header = to;

	if (!ring->page)
		return 0;
	if (ring->tail == ring->head && !ring->was_full) {
		perf_ring_note(ring);
		ring->was_full = ring->head != ring->tail &&
				 ring->head - ring->tail + room > ring->size;
	}
	if (ring->tail != ring->head || !ring->was_full)
		return perf_ring_take_noted(ring, to, room);
	/* The kernel reports a loss only with its next record. */
	ring->was_full = false;
	*header = (struct perf_event_header){ PERF_RECORD_LOST, 0,
					      sizeof(*header) };
	return sizeof(*header);
}
