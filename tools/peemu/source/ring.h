/* SPDX-License-Identifier: GPL-2.0 */
/* The ring in which the kernel puts the records of a perf event. */
#ifndef PEEMU_RING_H
#define PEEMU_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_ring {
	struct perf_event_mmap_page *page; /* NULL if there is no ring */
	size_t size;
	uint64_t head, tail;
	bool was_full; /* records may be missing at @head */
};

/*
 * With PERF_SAMPLE_TID, PERF_SAMPLE_TIME and sample_id_all, each record but a
 * sample ends with this.
 */
struct perf_sample_id {
	uint32_t pid, tid;
	uint64_t time_ns;
};

/* Maps @size bytes, or fewer if that is not allowed. Returns 0 or -errno. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size);
void perf_ring_unmap(struct perf_ring *ring);
/*
 * Moves the oldest record to @to, and returns its size, or 0 if there is none.
 * @room is the size of the largest. Where the ring was full, it gives a
 * PERF_RECORD_LOST that is only a header.
 */
size_t perf_ring_take(struct perf_ring *ring, void *to, size_t room);

/*
 * For a reader that must stop at a moment of its choice. The second call takes only
 * the records that were there at the first, and adds no record of a loss.
 */
void perf_ring_note(struct perf_ring *ring);
size_t perf_ring_take_noted(struct perf_ring *ring, void *to, size_t room);

#endif /* PEEMU_RING_H */
