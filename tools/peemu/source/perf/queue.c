// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "peemu/source/perf/perf.h"

void perf_queue_init(struct perf_queue *queue, size_t limit)
{
	*queue = (struct perf_queue){ .limit = limit };
}

void perf_queue_free(struct perf_queue *queue)
{
	free(queue->records);
}

void perf_queue_add(struct perf_queue *queue, const struct peemu_header *record)
{
	bool is_switch = record->type == PEEMU_RECORD_SWITCH;
	struct peemu_header *copy;

	if (is_switch && queue->used > queue->limit / 2) {
		queue->lost_switches++;
		return;
	}
	if (queue->used + record->size > queue->room) {
		size_t room = 2 * queue->room + PEEMU_MIN_BUFFER;
		char *records = realloc(queue->records, room);

		queue->out_of_memory |= !records;
		if (!records)
			return;
		queue->records = records;
		queue->room = room;
	}
	copy = memcpy(queue->records + queue->used, record, record->size);
	queue->used += record->size;
	if (is_switch) {
		copy->lost = queue->lost_switches;
		queue->lost_switches = 0;
	}
}

size_t perf_queue_take(struct perf_queue *queue, void *to, size_t room)
{
	size_t size = 0;

	while (size < queue->used) {
		const struct peemu_header *record =
			(void *)(queue->records + size);

		if (size + record->size > room)
			break;
		size += record->size;
	}
	memcpy(to, queue->records, size);
	queue->used -= size;
	memmove(queue->records, queue->records + size, queue->used);
	return size;
}

void perf_queue_clear(struct perf_queue *queue)
{
	queue->used = 0;
}
