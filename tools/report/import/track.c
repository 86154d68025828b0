// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "track.h"

/* A time, the address's top bits, the event and its counter. */
#define MAX_EVENT_WORDS 4
#define ADDRESS_MASK (UINT64_MAX >> REC_ADDRESS_SHIFT)

void track_open(struct track *track, struct import *im,
		struct rec_stream *header)
{
	struct rec_space space = { .id = TRACE_SPACE };

	if (!im->nr_streams)
		rec_write_text(im->writer, REC_SPACE, &space, sizeof(space),
			       "trace");
	header->id = ++im->nr_streams;
	header->space = space.id;
	header->start = track->clock;
	if (header->clock == REC_CLOCK_CYCLES)
		header->hz = im->options.hz;
	rec_write(im->writer, REC_STREAM, header, sizeof(*header), NULL, 0);

	track->import = im;
	track->id = header->id;
	track->counted = header->nr_counters;
	track->stamped = track->clock;
	track->high = 0;
	track->used = 0;
}

static void flush(struct track *track)
{
	struct rec_calls head = { .stream = track->id };
	int err;

	err = rec_write(track->import->writer, REC_CALLS, &head, sizeof(head),
			track->words, track->used * sizeof(uint64_t));
	if (err)
		import_fail(track->import, "cannot write the recording: %s",
			    strerror(-err));
	track->used = 0;
}

void track_close(struct track *track)
{
	track_op(track, REC_OP_READ, 0);
	track_op(track, REC_OP_FINISH, 0);
	flush(track);
}

static void put(struct track *track, uint64_t word)
{
	track->words[track->used++] = word;
}

/* Makes room for an event, and returns the ticks that it has to hold. */
static uint64_t begin_event(struct track *track, uint64_t most_ticks)
{
	uint64_t ticks = track->clock - track->stamped;

	if (track->used > TRACK_WORDS - MAX_EVENT_WORDS)
		flush(track);
	track->stamped = track->clock;
	if (ticks <= most_ticks)
		return ticks;
	put(track, REC_OP(REC_OP_TIME, track->clock));
	return 0;
}

/* An object for each function, so that only what ran takes room. */
static void store_name(struct import *im, struct symbol *function)
{
	struct rec_object object = { .space = TRACE_SPACE,
				     .flags = REC_OBJECT_EMBEDDED,
				     .start = function->address,
				     .end = function->address + 1 };
	struct rec_symbol symbol = { .address = function->address, .size = 1 };
	char name[IMPORT_MAX_TEXT];
	size_t length;

	function->stored = true;
	if (!function->name)
		return;
	length = strnlen(function->name, sizeof(name) - 1);
	symbol.name_size = REC_ALIGN(length + 1);
	memset(mempcpy(name, function->name, length), 0,
	       symbol.name_size - length);
	rec_write_text(im->writer, REC_OBJECT, &object, sizeof(object),
		       function->module);
	rec_write(im->writer, REC_SYMBOLS, &symbol, sizeof(symbol), name,
		  symbol.name_size);
}

static void begin_address(struct track *track, struct symbol *function)
{
	uint64_t high = function->address >> (64 - REC_ADDRESS_SHIFT);

	if (!function->stored)
		store_name(track->import, function);
	if (high != track->high) {
		track->high = high;
		put(track, REC_OP(REC_OP_HIGH, high));
	}
}

void track_event(struct track *track, enum rec_kind kind,
		 struct symbol *function)
{
	uint64_t ticks = begin_event(track, REC_MAX_TICKS);

	begin_address(track, function);
	put(track, REC_EVENT(kind, ticks, function->address));
	if (track->counted)
		put(track, track->instructions);
}

void track_open_frame(struct track *track, struct symbol *function)
{
	/* What has run so far is not the new frame's. */
	track_op(track, REC_OP_READ, 0);
	begin_event(track, 0);
	begin_address(track, function);
	put(track, REC_OP(REC_OP_OPEN, function->address & ADDRESS_MASK));
}

void track_op(struct track *track, enum rec_op op, uint64_t argument)
{
	begin_event(track, 0);
	put(track, REC_OP(op, argument));
	if (track->counted && op >= REC_OP_COUNTED)
		put(track, track->instructions);
}
