// SPDX-License-Identifier: GPL-2.0
/* Packs the module's records into REC_SAMPLES parts. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/recording-writer.h"

/* With the padding that may follow it. */
#define MAX_ENTRY (sizeof(struct rec_entry) + PEEMU_MIN_READ + 4)

typedef uint32_t __attribute__((may_alias)) word_t;

size_t rec_sample_size(unsigned int nr_values)
{
	return sizeof(struct rec_delta) + 4 * nr_values + REC_TASK_SIZE;
}

static struct rec_previous *find_previous(struct rec_writer *w,
					  const struct peemu_sample *s)
{
	unsigned int i = s->header.type == PEEMU_RECORD_DDR ? 0 : s->cpu + 1;
	struct rec_previous *grown;

	if (i < w->nr_previous)
		return &w->previous[i];
	grown = realloc(w->previous, (i + 1) * sizeof(*grown));
	if (!grown)
		return NULL;
	w->previous = grown;
	while (w->nr_previous <= i)
		grown[w->nr_previous++].part = 0;
	return &grown[i];
}

/* Word by word: musl's memcmp() and memcpy() cost more than all the rest. */
static bool put_task(word_t *to, struct peemu_sample *last,
		     const struct peemu_sample *s)
{
	const size_t at = offsetof(struct peemu_sample, pid) / 4;
	const word_t *from = (const word_t *)s + at;
	word_t *kept = (word_t *)last + at;
	uint32_t changed = 0;

#pragma GCC unroll 5
	for (int i = 0; i < REC_TASK_SIZE / 4; i++)
		changed |= from[i] ^ kept[i];
	if (!changed)
		return false;
#pragma GCC unroll 5
	for (int i = 0; i < REC_TASK_SIZE / 4; i++) {
		to[i] = from[i];
		kept[i] = from[i];
	}
	return true;
}

/* False if @s does not fit a delta. @last is then spoilt. */
static bool put_delta(struct rec_writer *w, struct peemu_sample *last,
		      const struct peemu_sample *s)
{
	unsigned int nr = (s->header.size - sizeof(*s)) / 8;
	uint64_t wide = s->header.time_ns - last->header.time_ns;
	uint64_t periods = s->period - last->period;
	struct rec_delta *delta = rec_tail(w);

	if (s->header.lost || s->flags || s->overflow || periods > UINT8_MAX ||
	    s->absent != last->absent || s->header.size != last->header.size)
		return false;
	delta->elapsed_ns = wide;
	for (unsigned int i = 0; i < nr; i++) {
		uint64_t rise = s->value[i] - last->value[i];

		last->value[i] = s->value[i];
		delta->rise[i] = rise;
		wide |= rise;
	}
	if (wide >> 32)
		return false;
	last->header.time_ns = s->header.time_ns;
	last->period = s->period;
	delta->late_ns = s->late_ns;
	delta->entry.kind = REC_ENTRY_DELTA;
	delta->entry.periods = periods;
	delta->entry.cpu = s->cpu;
	if (s->header.type == PEEMU_RECORD_DDR)
		delta->entry.cpu |= REC_ENTRY_DDR;
	w->used += sizeof(*delta) + 4 * nr;
	if (put_task(delta->rise + nr, last, s)) {
		delta->entry.kind = REC_ENTRY_DELTA_TASK;
		w->used += REC_TASK_SIZE;
	}
	return true;
}

static void put_whole(struct rec_writer *w, const struct peemu_header *record)
{
	struct rec_entry *entry = rec_tail(w);

	*entry = (struct rec_entry){ .kind = REC_ENTRY_WHOLE };
	memcpy(entry + 1, record, record->size);
	w->used += sizeof(*entry) + record->size;
}

static int put_sample(struct rec_writer *w, const struct peemu_sample *s)
{
	struct rec_previous *previous;

	if (s->header.size < sizeof(*s) ||
	    s->header.size > sizeof(union rec_sample) || s->cpu >= REC_MAX_CPUS)
		return -EPROTO;
	previous = find_previous(w, s);
	if (!previous)
		return -ENOMEM;
	if (previous->part == w->samples &&
	    put_delta(w, &previous->last.sample, s))
		return 0;
	put_whole(w, &s->header);
	memcpy(&previous->last, s, s->header.size);
	previous->part = w->samples;
	return 0;
}

static int put_record(struct rec_writer *w, const struct peemu_header *record)
{
	if (w->used > REC_BUFFER_SIZE - sizeof(struct rec_part) - MAX_ENTRY &&
	    rec_flush(w))
		return w->error;
	if (!w->samples) {
		w->samples = rec_size(w);
		w->used += sizeof(struct rec_part);
	}
	if (record->type == PEEMU_RECORD_CPU ||
	    record->type == PEEMU_RECORD_DDR)
		return put_sample(w, (const void *)record);
	put_whole(w, record);
	return 0;
}

int rec_records(struct rec_writer *w, const void *records, size_t size)
{
	const struct peemu_header *record = records;

	while (size && !w->error) {
		if (size < sizeof(*record) || record->size < sizeof(*record) ||
		    record->size > size || record->size > PEEMU_MIN_READ ||
		    record->size % 8)
			return w->error = -EPROTO;
		w->error = put_record(w, record);
		size -= record->size;
		record = (const void *)((const char *)record + record->size);
	}
	return w->error;
}

int rec_mark(struct rec_writer *w, uint64_t time_ns, const char *label)
{
	struct peemu_mark mark = {
		.header.type = PEEMU_RECORD_MARK,
		.header.size = sizeof(mark),
		.header.time_ns = time_ns,
	};

	snprintf(mark.label, sizeof(mark.label), "%s", label);
	return rec_records(w, &mark, sizeof(mark));
}
