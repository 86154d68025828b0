// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "peemu/source/perf/perf.h"

/* The largest record that we ask for is a sample of all values. */
#define MAX_RECORD 256

struct record {
	struct perf_event_header header;
	union {
		struct {
			struct perf_sample_id id;
			uint64_t nr, running_ns;
			uint64_t value[PEEMU_MAX_VALUES + 1];
		} sample;
		struct {
			uint32_t pid, parent_pid, tid, parent_tid;
		} task;
		struct {
			uint32_t pid, tid;
			char name[16];
		} comm;
		char bytes[MAX_RECORD];
	};
};

static void decode(const struct record *record, size_t size,
		   struct perf_entry *entry)
{
	struct perf_sample_id id;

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
		entry->task_pid = record->comm.pid;
		entry->task_tid = record->comm.tid;
		strncpy(entry->comm, record->comm.name, sizeof(entry->comm));
		entry->comm[sizeof(entry->comm) - 1] = '\0';
		break;
	}
	entry->pid = id.pid;
	entry->tid = id.tid;
	entry->time_ns = id.time_ns;
}

bool perf_ring_next(struct perf_ring *ring, struct perf_entry *entry)
{
	struct record record;
	size_t size = perf_ring_take(ring, &record, sizeof(record));

	if (size == sizeof(record.header))
		entry->type = record.header.type;
	else if (size)
		decode(&record, size, entry);
	return size;
}
