// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "peemu/source/perf/perf.h"

/* The largest record that we ask for is a sample of all values. */
#define MAX_RECORD 256

struct task_ids {
	uint32_t pid, tid;
};

/* A sample starts with this, and every other record ends with it. */
struct sample_id {
	struct task_ids ids;
	uint64_t time_ns;
};

struct record {
	struct perf_event_header header;
	union {
		struct {
			struct sample_id id;
			uint64_t nr, running_ns;
			uint64_t value[PEEMU_MAX_VALUES + 1];
		} sample;
		struct {
			uint32_t pid, parent_pid, tid, parent_tid;
		} task;
		struct {
			struct task_ids ids;
			char name[16];
		} comm;
		char bytes[MAX_RECORD];
	};
};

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

static void decode(const struct record *record, size_t size,
		   struct perf_entry *entry)
{
	struct sample_id id;

	entry->type = record->header.type;
	entry->misc = record->header.misc;
	memcpy(&id, (const char *)record + size - sizeof(id), sizeof(id));
	switch (entry->type) {
	case PERF_RECORD_SAMPLE:
		id = record->sample.id;
		entry->nr_values = MIN(record->sample.nr,
				       ARRAY_SIZE(entry->value));
		memcpy(entry->value, record->sample.value,
		       entry->nr_values * sizeof(entry->value[0]));
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		entry->task_pid = record->task.pid;
		entry->task_tid = record->task.tid;
		break;
	case PERF_RECORD_COMM:
		entry->task_pid = record->comm.ids.pid;
		entry->task_tid = record->comm.ids.tid;
		strncpy(entry->comm, record->comm.name, sizeof(entry->comm));
		entry->comm[sizeof(entry->comm) - 1] = '\0';
		break;
	}
	entry->pid = id.ids.pid;
	entry->tid = id.ids.tid;
	entry->time_ns = id.time_ns;
}

bool perf_ring_next(struct perf_ring *ring, struct perf_entry *entry)
{
	struct record record;
	size_t size;

	if (!ring->page)
		return false;
	if (ring->tail == ring->head && !ring->was_full) {
		ring->head = load_acquire(&ring->page->data_head);
		ring->was_full = ring->head - ring->tail >
				 ring->size - MAX_RECORD;
	}
	if (ring->tail == ring->head) {
		/* The kernel reports a loss only with its next record. */
		if (!ring->was_full)
			return false;
		ring->was_full = false;
		entry->type = PERF_RECORD_LOST;
		return true;
	}
	copy_out(ring, &record, sizeof(record.header));
	size = MIN(record.header.size, sizeof(record));
	copy_out(ring, &record, size);
	ring->tail += record.header.size;
	/* The release orders our reads before the kernel's next writes. */
	store_release(&ring->page->data_tail, ring->tail);
	decode(&record, size, entry);
	return true;
}
