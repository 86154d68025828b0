/* SPDX-License-Identifier: GPL-2.0 */
/* One core's or thread's calls, on their way into the recording. */
#ifndef IMPORT_TRACK_H
#define IMPORT_TRACK_H

#include "import.h"

#define TRACK_WORDS 4096

struct track {
	struct import *import;
	uint32_t id;
	bool counted; /* events carry @instructions */

	/* The importer moves these on; the next event takes them. */
	uint64_t clock;
	uint64_t instructions;

	uint64_t stamped; /* the clock at the last event */
	uint64_t high; /* the addresses' top 16 bits */
	size_t used;
	uint64_t words[TRACK_WORDS];
};

/* Takes the name, tid, flags, clock, counter and costs from @header. */
void track_open(struct track *track, struct import *im,
		struct rec_stream *header);
void track_close(struct track *track);

/* Stores the function's name too, the first time. */
void track_event(struct track *track, enum rec_kind kind,
		 struct symbol *function);
/* Pushes a function that was not seen being called. */
void track_open_frame(struct track *track, struct symbol *function);
void track_op(struct track *track, enum rec_op op, uint64_t argument);

#endif /* IMPORT_TRACK_H */
