/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helpers for the records of <uapi/peemuperf.h>, which the rings hold as they are.
 * A record passes through several hands: sample.c begins it, source.c adds the
 * values, trigger.c may flag it, buffer.c notes the losses before it, and the
 * observers flag its location.
 */
#ifndef PEEMU_RECORD_H
#define PEEMU_RECORD_H

#include <linux/types.h>
#include <uapi/peemuperf.h>

/* Flags that wait for a sample to carry them, as in struct peemu_sample. */
struct peemu_pending {
	u16 flags;
	u16 absent;
	u16 overflow;
};

static inline void peemu_pending_move(struct peemu_sample *sample,
				      struct peemu_pending *pending)
{
	sample->flags |= pending->flags;
	sample->absent |= pending->absent;
	sample->overflow |= pending->overflow;
	*pending = (struct peemu_pending){};
}

static inline u32 peemu_sample_size(unsigned int nr_values, bool located)
{
	return sizeof(struct peemu_sample) + nr_values * sizeof(u64) +
	       (located ? sizeof(struct peemu_location) : 0);
}

/* For a @sample that has one. */
static inline struct peemu_location *
peemu_sample_location(const struct peemu_sample *sample)
{
	return (void *)sample + sample->header.size -
	       sizeof(struct peemu_location);
}

/* @record as a sample, or NULL if it is NULL or of another type. */
static inline struct peemu_sample *peemu_as_sample(void *record)
{
	const struct peemu_header *header = record;

	return header && (header->type == PEEMU_RECORD_CPU ||
			  header->type == PEEMU_RECORD_DDR) ?
		       record :
		       NULL;
}

/* Returns false for a record that belongs to no period. */
static inline bool peemu_record_period(const struct peemu_header *header,
				       u64 *period)
{
	if (header->type == PEEMU_RECORD_MARK ||
	    header->type == PEEMU_RECORD_SWITCH)
		return false;
	/* It is the first field after the header, in all the others. */
	*period = *(const u64 *)(header + 1);
	return true;
}

#endif /* PEEMU_RECORD_H */
