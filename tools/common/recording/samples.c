// SPDX-License-Identifier: GPL-2.0
/* Packs the module's records into REC_SAMPLES parts. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <peemu/rotation.h>

#include "common/recording/writer.h"

/* The largest entry, with the padding that may follow it. */
#define MAX_ENTRY (sizeof(struct rec_entry) + PEEMU_MIN_READ + 4)
#define LAST_START (REC_BUFFER_SIZE - sizeof(struct rec_part) - MAX_ENTRY)

/* Members that lie side by side are compared and copied as whole words. */
typedef uint32_t __attribute__((may_alias)) word_t;

#define WORDS_AT(s, member) \
	((const word_t *)(s) + offsetof(struct peemu_sample, member) / 4)

struct task_words {
	word_t word[REC_TASK_SIZE / 4];
} __attribute__((may_alias));

size_t rec_sample_size(unsigned int nr_values)
{
	return sizeof(struct rec_delta) + 4 * nr_values + REC_TASK_SIZE;
}

static void set_rotation(struct rec_rotation *rotation, const __u8 *group,
			 unsigned int nr)
{
	rotation->all = (1U << nr) - 1;
	rotation->rotating = peemu_rotating_mask(group, nr);
	for (unsigned int i = 0; i < nr; i++)
		rotation->resting[i] = rotation->rotating &
				       ~peemu_group_mask(group, nr, group[i]);
}

int rec_sampler(struct rec_writer *w, const struct peemu_info *info)
{
	set_rotation(&w->rotation[0], info->rotation.ddr_group,
		     info->ddr.nr_values);
	set_rotation(&w->rotation[1], info->rotation.group, info->nr_values);
	w->located_size = sizeof(struct peemu_sample) + 8 * info->nr_values +
			  sizeof(struct peemu_location);
	return rec_write(w, REC_SAMPLER, info, sizeof(*info), NULL, 0);
}

static unsigned int stream_of(const struct peemu_sample *s)
{
	return s->header.type == PEEMU_RECORD_DDR ? 0 : s->cpu + 1;
}

/* musl's memcmp() would cost more than the rest of a sample's packing. */
static bool same_task(const struct peemu_sample *a,
		      const struct peemu_sample *b)
{
#pragma GCC unroll 5
	for (int i = 0; i < REC_TASK_SIZE / 4; i++)
		if (WORDS_AT(a, pid)[i] != WORDS_AT(b, pid)[i])
			return false;
	return true;
}

static void *put_task(uint32_t *to, const struct peemu_sample *s)
{
	*(struct task_words *)to = *(const struct task_words *)WORDS_AT(s, pid);
	return to + REC_TASK_SIZE / 4;
}

/* These two return the end of the entry, or NULL if @s does not fit a delta. */
static void *put_location(struct rec_delta *delta, uint32_t *to,
			  const struct peemu_location *location,
			  const struct peemu_location *before, bool task)
{
	uint32_t high = location->pc >> 32;

	/* The PC's top bits must all be the same as its sign. */
	if ((high + (1U << (REC_PC_BITS - 33))) >> (REC_PC_BITS - 32) ||
	    location->flags >> 8)
		return NULL;
	*to++ = location->pc;
	*to++ = (high & ((1U << (REC_PC_BITS - 32)) - 1)) |
		location->flags << (REC_PC_BITS - 32);
	delta->entry.kind = task || location->pid != before->pid ?
				    REC_ENTRY_LOCATED_TASK :
				    REC_ENTRY_LOCATED;
	return to;
}

/* If one group was counted, the others had no counter, and cannot have moved. */
static uint32_t *put_turn(uint32_t *to, const struct rec_rotation *rotation,
			  const struct peemu_sample *last,
			  const struct peemu_sample *s, uint32_t *wide)
{
	uint32_t present = rotation->rotating & ~s->absent;
	uint32_t resting = present ? rotation->resting[__builtin_ctz(present)] &
					     s->absent :
				     0;

	*to++ = s->absent | resting << 16;
	for (uint32_t left = rotation->all & ~resting; left; left &= left - 1) {
		unsigned int i = __builtin_ctz(left);
		uint64_t rise = s->value[i] - last->value[i];

		*wide |= rise >> 32;
		*to++ = rise;
	}
	return to;
}

static void *put_delta(struct rec_delta *delta, const struct peemu_sample *last,
		       const struct peemu_sample *s, size_t located_size,
		       const struct rec_rotation *rotation)
{
	const __u64 *end = (const void *)((const char *)s + s->header.size);
	const __u64 *value = s->value, *before = last->value;
	uint64_t rise = s->period - last->period;
	const struct peemu_location *location = NULL;
	uint32_t *to = delta->rise, wide;

	/* Compare type and size as one word, then absent and overflow. */
	if (*WORDS_AT(s, header) != *WORDS_AT(last, header) ||
	    *WORDS_AT(s, absent) != (rotation->rotating ? s : last)->absent ||
	    s->header.lost || s->flags || s->cpu >= REC_MAX_CPUS)
		return NULL;
	wide = rise >> 32 | (uint32_t)rise >> 8;
	delta->entry.periods = rise;
	rise = s->header.time_ns - last->header.time_ns;
	wide |= rise >> 32;
	delta->elapsed_ns = rise;
	delta->late_ns = s->late_ns;
	delta->entry.cpu = stream_of(s) ? s->cpu : s->cpu | REC_ENTRY_DDR;
	if (stream_of(s) && s->header.size == located_size) {
		location = (const struct peemu_location *)end - 1;
		end = (const void *)location;
	}
	if (rotation->rotating) {
		to = put_turn(to, rotation, last, s, &wide);
		before += end - value;
		value = end;
	}
	while (value != end) {
		rise = *value++ - *before++;
		wide |= rise >> 32;
		*to++ = rise;
	}
	if (wide)
		return NULL;
	if (!location) {
		delta->entry.kind = same_task(s, last) ? REC_ENTRY_DELTA :
							 REC_ENTRY_DELTA_TASK;
		return delta->entry.kind == REC_ENTRY_DELTA ? to :
							      put_task(to, s);
	}
	to = put_location(delta, to, location, (const void *)before,
			  !same_task(s, last));
	if (!to || delta->entry.kind == REC_ENTRY_LOCATED)
		return to;
	to = put_task(to, s);
	*to = location->pid;
	return to + 1;
}

/*
 * Takes samples for as long as they fit deltas, which is nearly always, and
 * returns the first record that it did not take. A sample whose type and size
 * are those of an earlier one needs no further checks.
 */
static const char *put_deltas(struct rec_writer *w, const char *at,
			      const char *end)
{
	const char *full = (char *)w->buffer + LAST_START;
	char *to = rec_tail(w), *next;

	while (end - at >= (ptrdiff_t)sizeof(struct peemu_sample) &&
	       to <= full) {
		const struct peemu_sample *s = (const void *)at, *last;
		unsigned int i = stream_of(s);

		last = i < w->nr_streams ? w->last[i] : NULL;
		if (!last || s->header.size > end - at)
			break;
		next = put_delta((void *)to, last, s, w->located_size,
				 &w->rotation[!!i]);
		if (!next)
			break;
		if (w->rotation[!!i].rotating)
			((struct rec_entry *)to)->kind |= REC_ENTRY_TURN;
		to = next;
		w->last[i] = s;
		at += s->header.size;
	}
	w->used = to - (char *)w->buffer;
	return at;
}

/* Copies each stream's last sample, since the caller will reuse its buffer. */
static void keep_last(struct rec_writer *w)
{
	for (unsigned int i = 0; i < w->nr_streams; i++) {
		struct peemu_sample *kept = &w->kept[i].sample;

		if (w->last[i] && w->last[i] != kept)
			w->last[i] = memcpy(kept, w->last[i],
					    w->last[i]->header.size);
	}
}

static void forget_last(struct rec_writer *w)
{
	for (unsigned int i = 0; i < w->nr_streams; i++)
		w->last[i] = NULL;
}

static int add_streams(struct rec_writer *w, unsigned int nr)
{
	free(w->last);
	free(w->kept);
	w->last = calloc(nr, sizeof(*w->last));
	w->kept = calloc(nr, sizeof(*w->kept));
	w->nr_streams = w->last && w->kept ? nr : 0;
	return w->nr_streams ? 0 : -ENOMEM;
}

static int note_sample(struct rec_writer *w, const struct peemu_sample *s)
{
	if (s->header.size < sizeof(*s) ||
	    s->header.size > sizeof(union rec_sample) || s->cpu >= REC_MAX_CPUS)
		return -EPROTO;
	if (stream_of(s) >= w->nr_streams &&
	    add_streams(w, 2 * stream_of(s) + 1))
		return -ENOMEM;
	w->last[stream_of(s)] = s;
	return 0;
}

static int put_whole(struct rec_writer *w, const struct peemu_header *record,
		     size_t left)
{
	struct rec_entry *entry;

	if (left < sizeof(*record) || record->size < sizeof(*record) ||
	    record->size > left || record->size > PEEMU_MIN_READ ||
	    record->size % 8)
		return -EPROTO;
	if (record->type == PEEMU_RECORD_THREAD ||
	    record->type == PEEMU_RECORD_SWITCH)
		return rec_put_thread_record(w, record);
	if (record->type == PEEMU_RECORD_STACK)
		return rec_put_stack_block(w, (const void *)record);
	if (record->type == PEEMU_RECORD_SYNC && rec_write_pending(w))
		return w->error;
	if (w->used > LAST_START && rec_flush(w))
		return w->error;
	if (!w->samples) {
		w->samples = rec_size(w);
		w->used += sizeof(struct rec_part);
		forget_last(w);
	}
	entry = rec_tail(w);
	*entry = (struct rec_entry){ .kind = REC_ENTRY_WHOLE };
	memcpy(entry + 1, record, record->size);
	w->used += sizeof(*entry) + record->size;
	if (record->type == PEEMU_RECORD_CPU ||
	    record->type == PEEMU_RECORD_DDR)
		return note_sample(w, (const void *)record);
	return 0;
}

int rec_records(struct rec_writer *w, const void *records, size_t size)
{
	const char *at = records, *end = at + size;

	while (at != end && !w->error) {
		const struct peemu_header *record;

		if (w->samples)
			at = put_deltas(w, at, end);
		if (at == end)
			break;
		record = (const void *)at;
		w->error = put_whole(w, record, end - at);
		if (!w->error)
			at += record->size;
	}
	keep_last(w);
	return w->error;
}
