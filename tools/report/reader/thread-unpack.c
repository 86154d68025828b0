// SPDX-License-Identifier: GPL-2.0
/* Turns the entries of a REC_THREADS part back into the module's records. */
#include <errno.h>
#include <string.h>

#include "report/reader/thread-unpack.h"

#define NO_IDENTITY (PEEMU_THREAD_IDLE | PEEMU_THREAD_UNKNOWN)

static void copy_process(struct peemu_thread_counts *to,
			 const struct peemu_thread_counts *from)
{
	to->process_start_ns = from->process_start_ns;
	to->tid = from->tid;
	to->pid = from->pid;
	memcpy(to->process, from->process, sizeof(to->process));
}

static void remember(struct thread_unpacker *u,
		     struct peemu_thread_counts *record)
{
	struct peemu_thread_counts *known = map_get(&u->known, record->id, 0);

	if (!known) {
		known = zalloc(1, sizeof(*known));
		map_put(&u->known, record->id, 0, known);
	}
	/* The record of a thread that has been reaped does not name its process. */
	if (!record->process_start_ns && known->start_ns == record->start_ns)
		copy_process(record, known);
	*known = *record;
}

/* These return the length of the entry, or 0 if it is malformed. */
static size_t get_whole(struct thread_unpacker *u,
			const struct rec_entry *entry, size_t left, size_t size,
			struct peemu_thread_counts *record)
{
	if (left < sizeof(*entry) + size)
		return 0;
	memcpy(record, entry + 1, size);
	if (record->header.type != PEEMU_RECORD_THREAD ||
	    record->header.size != size)
		return 0;
	if (!(record->flags & NO_IDENTITY))
		remember(u, record);
	return sizeof(*entry) + size;
}

/* For these two, @record holds the entry before this one. */
static size_t get_same_thread(const struct rec_same_thread *same, size_t left,
			      unsigned int nr_values,
			      struct peemu_thread_counts *record)
{
	size_t size = sizeof(*same) + 4 * nr_values;

	if (left < size)
		return 0;
	record->begin_ns = record->header.time_ns;
	record->header.time_ns += same->run_ns;
	record->run_ns = same->run_ns;
	record->switches = 0;
	for (unsigned int i = 0; i < nr_values; i++)
		record->value[i] = same->value[i];
	return size;
}

static size_t get_delta(const struct thread_unpacker *u,
			const struct rec_thread_delta *delta, size_t left,
			unsigned int nr_values,
			struct peemu_thread_counts *record)
{
	const struct peemu_thread_counts *known = NULL;
	uint64_t begin_ns = record->begin_ns;

	if (left < rec_thread_size(nr_values))
		return 0;
	if (!(delta->flags & NO_IDENTITY))
		known = map_get(&u->known, delta->id, 0);
	*record = known ? *known : (struct peemu_thread_counts){};
	record->flags = delta->flags;
	/* The thread was described in a part that is damaged. */
	if (!known && !(delta->flags & NO_IDENTITY))
		record->flags |= PEEMU_THREAD_UNKNOWN;
	record->cpu = delta->cpu;
	record->begin_ns = begin_ns + delta->step_ns;
	record->header.time_ns = record->begin_ns + delta->span_ns;
	record->run_ns = delta->run_ns;
	record->switches = delta->switches;
	record->absent = delta->absent;
	for (unsigned int i = 0; i < nr_values; i++)
		record->value[i] = delta->value[i];
	return rec_thread_size(nr_values);
}

int unpack_threads(const struct report *report, struct thread_unpacker *u,
		   const struct part *part, thread_fn *fn, void *context)
{
	unsigned int nr_values = report->info.nr_values;
	union rec_thread room = {};
	struct peemu_thread_counts *record = &room.counts;
	const char *at = part->data;
	size_t left = part->size;
	int ret = 0;

	/* The part that names the events is missing. The samples say so. */
	if (!report->cpus)
		return 0;
	while (left && !ret) {
		const struct rec_entry *entry = (const void *)at;
		size_t size = 0;

		if (entry->kind == REC_ENTRY_WHOLE)
			size = get_whole(u, entry, left,
					 sizeof(*record) + 8 * nr_values,
					 record);
		else if (entry->kind == REC_ENTRY_DELTA && at != part->data)
			size = get_delta(u, (const void *)at, left, nr_values,
					 record);
		else if (entry->kind == REC_ENTRY_SAME_THREAD &&
			 at != part->data)
			size = get_same_thread((const void *)at, left,
					       nr_values, record);
		if (!size || record->cpu >= report->info.nr_cpus)
			return -EBADMSG;
		record->begin_ns = MIN(record->begin_ns,
				       record->header.time_ns);
		ret = fn(context, record);
		at += size;
		left -= size;
	}
	return ret;
}

void thread_unpacker_free(struct thread_unpacker *u)
{
	for (size_t i = 0; u->known.slots && i <= u->known.mask; i++)
		free(u->known.slots[i].value);
	map_free(&u->known);
}
