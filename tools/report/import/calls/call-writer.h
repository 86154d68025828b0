/* SPDX-License-Identifier: GPL-2.0 */
/* Writes one core's or thread's calls as a call stream of the recording. */
#ifndef IMPORT_CALL_WRITER_H
#define IMPORT_CALL_WRITER_H

#include "report/import/layout/layout.h"

#define CALLS_BUFFER_WORDS 4096
#define CALLS_BUFFER_TIMESTAMPS 256

struct call_writer {
	struct import *import;
	uint32_t id;
	bool counted; /* events carry @instructions */

	/* The importer advances these, and the next event stores them. */
	uint64_t clock;
	uint64_t instructions;

	uint64_t stamped; /* the clock at the last event */
	uint64_t high; /* the addresses' top 16 bits */
	size_t used;
	uint64_t words[CALLS_BUFFER_WORDS];
	size_t nr_timestamps;
	struct rec_timestamp timestamps[CALLS_BUFFER_TIMESTAMPS];
};

/* Takes the name, tid, flags, clock, counter and costs from @header. */
void calls_open(struct call_writer *calls, struct import *im,
		struct rec_stream *header);
void calls_close(struct call_writer *calls);

/* The first event of a function also stores its name. */
void calls_event(struct call_writer *calls, enum rec_kind kind,
		 struct code_symbol *function);
/* Pushes a function that was not seen being called. */
void calls_open_frame(struct call_writer *calls, struct code_symbol *function);
void calls_op(struct call_writer *calls, enum rec_op op, uint64_t argument);
void calls_timestamp(struct call_writer *calls, uint64_t clock, uint64_t value);

#endif /* IMPORT_CALL_WRITER_H */
