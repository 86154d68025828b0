// SPDX-License-Identifier: GPL-2.0
/* Turns the entries of a REC_SAMPLES part back into the module's records. */
#include <errno.h>
#include <string.h>

#include "report/util/alloc.h"
#include "report/reader/parts.h"

/* A stream's last sample, which is valid in the part at offset @part. */
struct unpacked {
	uint64_t part;
	union rec_sample last;
};

union whole {
	struct peemu_header header;
	struct peemu_sample sample;
	struct peemu_mark mark;
	char bytes[PEEMU_MIN_READ];
};

static void keep(struct unpacker *u, const struct peemu_sample *s,
		 uint64_t part)
{
	unsigned int i = s->header.type == PEEMU_RECORD_DDR ? 0 : s->cpu + 1;

	if (i >= u->nr_streams)
		u->streams = resize(u->streams, i + 1, sizeof(*u->streams));
	while (u->nr_streams <= i)
		u->streams[u->nr_streams++].part = 0;
	u->streams[i].part = part;
	memcpy(&u->streams[i].last, s, s->header.size);
}

/* These return the length of the entry, or 0 if it is malformed. */
static size_t get_whole(struct unpacker *u, const struct rec_entry *entry,
			size_t left, uint64_t part, union whole *whole)
{
	size_t size;

	left -= sizeof(*entry);
	if (left < sizeof(whole->header))
		return 0;
	memcpy(whole, entry + 1, sizeof(whole->header));
	size = whole->header.size;
	if (size < sizeof(whole->header) || size > sizeof(*whole) ||
	    size > left || size % 8)
		return 0;
	memcpy(whole, entry + 1, size);
	switch (whole->header.type) {
	case PEEMU_RECORD_CPU:
	case PEEMU_RECORD_DDR:
		if (size < sizeof(whole->sample) ||
		    size > sizeof(union rec_sample) ||
		    whole->sample.cpu >= REC_MAX_CPUS)
			return 0;
		keep(u, &whole->sample, part);
		break;
	case PEEMU_RECORD_MARK:
		if (size != sizeof(whole->mark))
			return 0;
		whole->mark.label[PEEMU_LABEL_LEN - 1] = '\0';
		break;
	case PEEMU_RECORD_SYNC:
		if (size != sizeof(struct peemu_sync))
			return 0;
		break;
	}
	return sizeof(*entry) + size;
}

/* Reads what follows the rises of an entry, at @word. */
static void get_extras(struct peemu_sample *s, struct peemu_location *location,
		       const uint32_t *word, bool task)
{
	uint64_t packed;

	if (location) {
		memcpy(&packed, word, sizeof(packed));
		location->flags = packed >> REC_PC_BITS;
		location->pc = (int64_t)(packed << (64 - REC_PC_BITS)) >>
			       (64 - REC_PC_BITS);
		word += 2;
	}
	if (!task)
		return;
	s->pid = word[0];
	memcpy(s->comm, word + 1, sizeof(s->comm));
	if (location)
		location->pid = word[REC_TASK_SIZE / 4];
}

static size_t get_delta(struct unpacker *u, const struct rec_delta *delta,
			size_t left, uint64_t part,
			const struct peemu_header **record)
{
	unsigned int cpu = delta->entry.cpu, nr;
	unsigned int i = cpu & REC_ENTRY_DDR ? 0 : cpu + 1;
	unsigned int kind = delta->entry.kind & ~REC_ENTRY_TURN;
	bool task = kind == REC_ENTRY_DELTA_TASK ||
		    kind == REC_ENTRY_LOCATED_TASK;
	bool located = kind >= REC_ENTRY_LOCATED;
	const uint32_t *rise = delta->rise;
	struct peemu_sample *s;
	struct rec_turn turn;
	size_t size;

	if (i >= u->nr_streams || u->streams[i].part != part)
		return 0;
	s = &u->streams[i].last.sample;
	nr = (s->header.size - sizeof(*s)) / 8;
	size = sizeof(*delta) + 4 * nr + (task ? REC_TASK_SIZE : 0);
	if (located) {
		if (nr < 2)
			return 0;
		/* The location is as long as two values, both whole and packed. */
		nr -= 2;
		size += task ? 4 : 0;
	}
	turn = (struct rec_turn){ .absent = s->absent };
	if (delta->entry.kind & REC_ENTRY_TURN) {
		if (left < sizeof(*delta) + sizeof(turn))
			return 0;
		memcpy(&turn, rise++, sizeof(turn));
		if (turn.resting >> nr)
			return 0;
		size += sizeof(turn) - 4 * __builtin_popcount(turn.resting);
	}
	if (size > left)
		return 0;
	s->absent = turn.absent;
	s->header.lost = 0;
	s->header.time_ns += delta->elapsed_ns;
	s->period += delta->entry.periods;
	s->cpu = cpu & ~REC_ENTRY_DDR;
	s->flags = 0;
	s->overflow = 0;
	s->late_ns = delta->late_ns;
	for (i = 0; i < nr; i++)
		if (!(turn.resting >> i & 1))
			s->value[i] += *rise++;
	get_extras(s, located ? (void *)(s->value + nr) : NULL, rise, task);
	*record = &s->header;
	return size;
}

static bool is_delta(unsigned int kind)
{
	kind &= ~REC_ENTRY_TURN;
	return kind == REC_ENTRY_DELTA || kind == REC_ENTRY_DELTA_TASK ||
	       kind == REC_ENTRY_LOCATED || kind == REC_ENTRY_LOCATED_TASK;
}

int unpack_samples(struct unpacker *u, const struct part *part, record_fn *fn,
		   void *context)
{
	const char *at = part->data;
	size_t left = part->size;
	int ret = 0;

	while (left && !ret) {
		const struct rec_entry *entry = (const void *)at;
		union whole whole;
		const struct peemu_header *record = &whole.header;
		size_t size = 0;

		if (left < sizeof(*entry))
			return -EBADMSG;
		if (entry->kind == REC_ENTRY_WHOLE)
			size = get_whole(u, entry, left, part->offset, &whole);
		else if (is_delta(entry->kind))
			size = get_delta(u, (const void *)entry, left,
					 part->offset, &record);
		if (!size)
			return -EBADMSG;
		ret = fn(context, record);
		at += size;
		left -= size;
	}
	return ret;
}
