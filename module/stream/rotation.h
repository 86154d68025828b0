/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Has a stream's source count another group of values after each sample: see struct
 * peemu_rotation. The turn follows from the period's number, so all streams agree.
 */
#ifndef PEEMU_ROTATION_H
#define PEEMU_ROTATION_H

#include "stream/observer.h"

struct peemu_stream;

struct peemu_rotor {
	struct peemu_observer observer;
	struct peemu_stream *stream;
	u64 period; /* the one that is being counted */
	u32 turns;
	u32 left; /* the periods of this round after @period */
	u32 turn;
};

/* Before the start of @stream. */
void peemu_rotor_init(struct peemu_rotor *rotor, struct peemu_stream *stream,
		      u32 turns);

/* A source with fewer groups than there are turns gives some of them a second. */
static inline unsigned int peemu_group_of_turn(unsigned int turn,
					       unsigned int nr_groups)
{
	return 1 + (turn < nr_groups ? turn : turn % nr_groups);
}

#endif /* PEEMU_ROTATION_H */
