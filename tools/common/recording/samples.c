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
typedef uint64_t __attribute__((may_alias)) word_t;

#define WORDS_AT(s, member) \
	((const word_t *)(s) + offsetof(struct peemu_sample, member) / 8)

/* In the word that holds cpu, flags, absent and overflow. */
#define ABSENT_SHIFT 32

struct task_words {
	uint32_t word[REC_TASK_SIZE / 4];
} __attribute__((may_alias));

/* What the samples of one stream have in common for as long as they fit deltas. */
struct run {
	word_t head; /* the type and the size, and no loss */
	word_t state, state_mask; /* the CPU and what is absent, and no flags */
	size_t size, nr_values;
	uint16_t cpu; /* as in struct rec_entry */
	bool located;
	const struct rec_rotation *rotation; /* NULL if no values take turns */
};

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
	const word_t *x = WORDS_AT(a, comm), *y = WORDS_AT(b, comm);

	return a->pid == b->pid && x[0] == y[0] && x[1] == y[1];
}

static void *put_task(uint32_t *to, const struct peemu_sample *s)
{
	*(struct task_words *)to = *(const struct task_words *)&s->pid;
	return to + REC_TASK_SIZE / 4;
}

/* These put_ functions set bits in @wide if something does not fit. */
static uint32_t *put_location(uint32_t *to,
			      const struct peemu_location *location,
			      uint32_t *wide)
{
	uint32_t high = location->pc >> 32, flags = location->flags;

	/* The PC's top bits must all be the same as its sign. */
	*wide |= (high + (1U << (REC_PC_BITS - 33))) >> (REC_PC_BITS - 32) |
		 flags >> 8;
	*to++ = location->pc;
	*to++ = (high & ((1U << (REC_PC_BITS - 32)) - 1)) |
		flags << (REC_PC_BITS - 32);
	return to;
}

static uint32_t *put_rises(uint32_t *to, size_t nr, const __u64 *before,
			   const __u64 *value, uint32_t *wide)
{
	for (size_t i = 0; i < nr; i++) {
		uint64_t rise = value[i] - before[i];

		*wide |= rise >> 32;
		to[i] = rise;
	}
	return to + nr;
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

static const struct peemu_location *location_of(const struct run *run,
						const struct peemu_sample *s)
{
	return (const void *)(s->value + run->nr_values);
}

/* Returns the end of the entry, or NULL if @s does not fit a delta. */
static void *put_delta(struct rec_delta *delta, const struct run *run,
		       const struct peemu_sample *last,
		       const struct peemu_sample *s)
{
	uint64_t periods = s->period - last->period;
	uint64_t elapsed = s->header.time_ns - last->header.time_ns;
	uint32_t *to = delta->rise, wide;
	bool same = same_task(s, last);
	uint8_t kind;

	wide = (periods | elapsed) >> 32 | (uint32_t)periods >> 8;
	delta->elapsed_ns = elapsed;
	delta->late_ns = s->late_ns;
	if (run->rotation)
		to = put_turn(to, run->rotation, last, s, &wide);
	else
		to = put_rises(to, run->nr_values, last->value, s->value,
			       &wide);
	if (run->located) {
		to = put_location(to, location_of(run, s), &wide);
		kind = REC_ENTRY_LOCATED;
		if (!same ||
		    location_of(run, s)->pid != location_of(run, last)->pid) {
			kind = REC_ENTRY_LOCATED_TASK;
			to = put_task(to, s);
			*to++ = location_of(run, s)->pid;
		}
	} else {
		kind = same ? REC_ENTRY_DELTA : REC_ENTRY_DELTA_TASK;
		to = same ? to : put_task(to, s);
	}
	delta->entry.kind = run->rotation ? kind | REC_ENTRY_TURN : kind;
	delta->entry.periods = periods;
	delta->entry.cpu = run->cpu;
	return wide ? NULL : to;
}

/* The run that @s begins, if it can follow @last. */
static struct run run_of(const struct rec_writer *w,
			 const struct peemu_sample *last,
			 const struct peemu_sample *s)
{
	bool of_cpu = stream_of(s);
	struct run run = {
		.head = (uint32_t)*WORDS_AT(last, header),
		.state = s->cpu | (word_t)last->absent << ABSENT_SHIFT,
		.state_mask = UINT64_MAX,
		.size = last->header.size,
		.cpu = of_cpu ? s->cpu : s->cpu | REC_ENTRY_DDR,
		.located = of_cpu && last->header.size == w->located_size,
	};

	run.nr_values = (run.size - sizeof(*s) -
			 run.located * sizeof(struct peemu_location)) /
			sizeof(s->value[0]);
	if (w->rotation[of_cpu].rotating) {
		run.rotation = &w->rotation[of_cpu];
		run.state_mask = ~((word_t)UINT16_MAX << ABSENT_SHIFT);
	}
	return run;
}

/*
 * Takes one stream's samples for as long as they fit deltas, which is nearly
 * always, and returns the first record that it did not take. A sample whose type
 * and size are those of an earlier one needs no further checks.
 */
static const char *put_run(struct rec_writer *w, const char *at,
			   const char *end)
{
	const struct peemu_sample *s = (const void *)at, *last;
	const char *full = (char *)w->buffer + LAST_START;
	char *to = rec_tail(w), *next;
	unsigned int stream;
	struct run run;

	if (end - at < (ptrdiff_t)sizeof(*s) || s->cpu >= REC_MAX_CPUS)
		return at;
	stream = stream_of(s);
	last = stream < w->nr_streams ? w->last[stream] : NULL;
	if (!last || *WORDS_AT(s, header) != (uint32_t)*WORDS_AT(last, header))
		return at;
	run = run_of(w, last, s);
	for (; (size_t)(end - at) >= run.size && to <= full; at += run.size) {
		s = (const void *)at;
		if (*WORDS_AT(s, header) != run.head ||
		    (*WORDS_AT(s, cpu) ^ run.state) & run.state_mask)
			break;
		next = put_delta((void *)to, &run, last, s);
		if (!next)
			break;
		to = next;
		last = s;
	}
	w->last[stream] = last;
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
		const struct peemu_header *record = (const void *)at;

		if (w->samples)
			at = put_run(w, at, end);
		if (at != (const char *)record)
			continue;
		w->error = put_whole(w, record, end - at);
		if (!w->error)
			at += record->size;
	}
	keep_last(w);
	return w->error;
}
