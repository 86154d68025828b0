/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes a CoreSight snapshot. snapshot.c lists its trace sources, and
 * coresight.c groups them into passes. decode.c runs OpenCSD for each pass, and
 * elements.c turns each source's decoded elements into a flow.
 */
#ifndef IMPORT_CORESIGHT_H
#define IMPORT_CORESIGHT_H

#include "report/import/calls/itrace.h"
#include "report/import/coresight/errata.h"

/* The most steps that wait for a cycle count, which comes every few dozen. */
#define MAX_WAITING 4096
#define TRACE_IDS 128

/* A step's type is one of OpenCSD's element types, or this. */
#define STEP_DEBUG_EXIT 0xff

/* The members of an element that the flow needs. A timestamp is in @start. */
struct step {
	uint64_t start, end;
	uint32_t count;
	uint8_t type;
	uint8_t isa;
	uint8_t transfer;
};

/* The state of one trace source. */
struct decoder {
	struct itrace *trace;
	const struct trace_source *source;
	uint64_t tag; /* shared only with decoders that have the same images */
	struct flow *flow; /* NULL until the source's first element */
	uint64_t pending; /* cycles that go to the next element */
	uint64_t context;
	bool marked; /* ETE has marked where its next timestamp belongs */
	uint64_t marker; /* the clock there */
	struct errata errata;

	size_t nr_waiting;
	uint64_t waiting_instructions;
	bool waiting_undecoded;
	struct step waiting[MAX_WAITING];
};

void decoder_take(struct decoder *decoder,
		  const ocsd_generic_trace_elem *element);
void decoder_finish(struct decoder *decoder);

/* One pass over a buffer, for the sources in it that share their images. */
struct decode_pass {
	struct import *import;
	const struct opencsd *ocsd;
	const struct trace_source *first;
	struct decoder *decoders[TRACE_IDS];
};

/* Gives each element to its decoder. Warns of damage, or fails the import. */
void pass_decode(const struct decode_pass *pass);

/* @in is the snapshot.ini. */
void import_coresight(struct input *in);

#endif /* IMPORT_CORESIGHT_H */
