// SPDX-License-Identifier: GPL-2.0
/* Packs the module's thread records and switches into parts of their own. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/recording/writer.h"

/*
 * The writer remembers one thread for each value of the low bits of its ID, so
 * its memory is bounded. A thread that it forgets is described again.
 */
#define NR_KNOWN 8192

/* start_ns up to pid, and the two names, each lie side by side in a record. */
#define HALF_IDENTITY 4
#define IDS_AT (offsetof(struct peemu_thread_counts, start_ns) / 8)
#define NAMES_AT (offsetof(struct peemu_thread_counts, comm) / 8)

typedef uint64_t __attribute__((may_alias)) long_word_t;

struct identity {
	uint64_t ids[HALF_IDENTITY], names[HALF_IDENTITY];
};

struct last_entry {
	uint64_t begin_ns, end_ns;
	uint32_t id, absent;
	uint16_t cpu, flags;
};

struct thread_writer {
	struct last_entry last;
	size_t record_size; /* of the last whole record */
	struct identity known[NR_KNOWN];
};

size_t rec_thread_size(unsigned int nr_values)
{
	return sizeof(struct rec_thread_delta) + 4 * nr_values;
}

/* Remembers the record's thread. Returns whether it was known as it is now. */
static bool remember(struct thread_writer *t,
		     const struct peemu_thread_counts *record)
{
	struct identity *known = &t->known[record->id % NR_KNOWN];
	const long_word_t *words = (const void *)record;
	uint64_t change = 0;

	if (record->flags & (PEEMU_THREAD_IDLE | PEEMU_THREAD_UNKNOWN))
		return true;
#pragma GCC unroll 4
	for (int i = 0; i < HALF_IDENTITY; i++)
		change |= (known->ids[i] ^ words[IDS_AT + i]) |
			  (known->names[i] ^ words[NAMES_AT + i]);
	if (!change)
		return true;
	memcpy(known->ids, words + IDS_AT, sizeof(known->ids));
	memcpy(known->names, words + NAMES_AT, sizeof(known->names));
	return false;
}

/* Returns the bits of all values, to show whether they fitted. */
static uint64_t put_values(uint32_t *to, const __u64 *value, unsigned int nr)
{
	uint64_t all = 0;

	while (nr--) {
		all |= *value;
		*to++ = *value++;
	}
	return all;
}

/* These two return false if the record does not fit their kind of entry. */
static bool put_same_thread(struct thread_writer *t, struct rec_pending *counts,
			    const struct peemu_thread_counts *record)
{
	unsigned int nr = (record->header.size - sizeof(*record)) / 8;
	struct rec_same_thread *same = rec_pending_tail(counts);
	const struct last_entry *last = &t->last;

	if (record->id != last->id || record->begin_ns != last->end_ns ||
	    record->run_ns != record->header.time_ns - record->begin_ns ||
	    record->switches || record->cpu != last->cpu ||
	    record->flags != last->flags || record->absent != last->absent)
		return false;
	same->entry = (struct rec_entry){ .kind = REC_ENTRY_SAME_THREAD };
	same->run_ns = record->run_ns;
	if ((put_values(same->value, record->value, nr) | record->run_ns) >> 32)
		return false;
	counts->used += sizeof(*same) + 4 * nr;
	return true;
}

static bool put_thread_delta(struct thread_writer *t,
			     struct rec_pending *counts,
			     const struct peemu_thread_counts *record)
{
	unsigned int nr = (record->header.size - sizeof(*record)) / 8;
	struct rec_thread_delta *delta = rec_pending_tail(counts);
	uint64_t span = record->header.time_ns - record->begin_ns;
	int64_t step = record->begin_ns - t->last.begin_ns;
	uint64_t all = span | record->run_ns;

	delta->kind = REC_ENTRY_DELTA;
	delta->flags = record->flags;
	delta->cpu = record->cpu;
	delta->id = record->id;
	delta->step_ns = step;
	delta->span_ns = span;
	delta->run_ns = record->run_ns;
	delta->switches = record->switches;
	delta->absent = record->absent;
	all |= put_values(delta->value, record->value, nr);
	if (all >> 32 || step != delta->step_ns || record->flags >> 8 ||
	    (record->switches | record->absent) >> 16)
		return false;
	counts->used += rec_thread_size(nr);
	return true;
}

static int put_thread(struct rec_writer *w,
		      const struct peemu_thread_counts *record)
{
	size_t size = record->header.size;
	struct thread_writer *t = w->threads;
	struct rec_pending *counts = &w->counts;
	struct rec_entry *entry;

	if (size < sizeof(*record) || size > sizeof(union rec_thread))
		return -EPROTO;
	if (rec_make_room(w, counts, sizeof(*entry) + size))
		return w->error;
	if (!remember(t, record) || !counts->used || size != t->record_size ||
	    !(put_same_thread(t, counts, record) ||
	      put_thread_delta(t, counts, record))) {
		entry = rec_pending_tail(counts);
		*entry = (struct rec_entry){ .kind = REC_ENTRY_WHOLE };
		memcpy(entry + 1, record, size);
		counts->used += sizeof(*entry) + size;
		t->record_size = size;
	}
	t->last = (struct last_entry){ record->begin_ns, record->header.time_ns,
				       record->id,	 record->absent,
				       record->cpu,	 record->flags };
	return 0;
}

static int put_switch(struct rec_writer *w, const struct peemu_switch *record)
{
	struct rec_pending *switches = &w->switches;
	struct rec_cpu_switch *to;

	if (record->header.size < sizeof(*record) ||
	    record->cpu >= REC_MAX_CPUS)
		return -EPROTO;
	if (rec_make_room(w, switches, 2 * sizeof(*to)))
		return w->error;
	to = rec_pending_tail(switches);
	if (record->header.lost)
		*to++ = (struct rec_cpu_switch){ record->header.time_ns,
						 record->header.lost,
						 record->cpu,
						 REC_CPU_SWITCH_LOST };
	*to++ = (struct rec_cpu_switch){ record->header.time_ns, record->id,
					 record->cpu, 0 };
	switches->used = (char *)to - (char *)switches->data;
	return 0;
}

int rec_put_thread_record(struct rec_writer *w,
			  const struct peemu_header *record)
{
	if (!w->threads) {
		w->threads = calloc(1, sizeof(*w->threads));
		if (!w->threads)
			return -ENOMEM;
	}
	if (record->type == PEEMU_RECORD_SWITCH)
		return put_switch(w, (const void *)record);
	return put_thread(w, (const void *)record);
}
