// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/import/calls/call-writer.h"

/* An event may need a time, its address's top bits, itself and a counter. */
#define MAX_EVENT_WORDS 4
#define ADDRESS_MASK (UINT64_MAX >> REC_ADDRESS_SHIFT)

void calls_open(struct call_writer *calls, struct import *im,
		struct rec_stream *header)
{
	struct rec_space space = { .id = TRACE_SPACE };

	if (!im->nr_streams)
		rec_write_text(im->writer, REC_SPACE, &space, sizeof(space),
			       "trace");
	header->id = ++im->nr_streams;
	header->space = space.id;
	header->start = calls->clock;
	if (header->clock == REC_CLOCK_CYCLES)
		header->hz = im->options.hz;
	rec_write(im->writer, REC_STREAM, header, sizeof(*header), NULL, 0);

	calls->import = im;
	calls->id = header->id;
	calls->counted = header->nr_counters;
	calls->stamped = calls->clock;
	calls->high = 0;
	calls->used = 0;
	calls->nr_timestamps = 0;
}

static void flush(struct call_writer *calls)
{
	struct rec_calls head = { .stream = calls->id };
	int err;

	err = rec_write(calls->import->writer, REC_CALLS, &head, sizeof(head),
			calls->words, calls->used * sizeof(uint64_t));
	if (err)
		import_fail(calls->import, "cannot write the recording: %s",
			    strerror(-err));
	calls->used = 0;
}

/* A failure to write shows at the next flush(), or when the file is closed. */
static void flush_timestamps(struct call_writer *calls)
{
	struct rec_trace_timestamps head = {
		.stream = calls->id,
		.hz = calls->import->options.timestamp_hz,
	};

	if (calls->nr_timestamps)
		rec_write(calls->import->writer, REC_TRACE_TIMESTAMPS, &head,
			  sizeof(head), calls->timestamps,
			  calls->nr_timestamps * sizeof(*calls->timestamps));
	calls->nr_timestamps = 0;
}

void calls_timestamp(struct call_writer *calls, uint64_t clock, uint64_t value)
{
	if (calls->nr_timestamps == CALLS_BUFFER_TIMESTAMPS)
		flush_timestamps(calls);
	calls->timestamps[calls->nr_timestamps++] =
		(struct rec_timestamp){ clock, value };
}

void calls_close(struct call_writer *calls)
{
	calls_op(calls, REC_OP_READ, 0);
	calls_op(calls, REC_OP_FINISH, 0);
	flush_timestamps(calls);
	flush(calls);
}

static void put(struct call_writer *calls, uint64_t word)
{
	calls->words[calls->used++] = word;
}

/* Makes room for an event, and returns the ticks that it has to hold. */
static uint64_t begin_event(struct call_writer *calls, uint64_t most_ticks)
{
	uint64_t ticks = calls->clock - calls->stamped;

	if (calls->used > CALLS_BUFFER_WORDS - MAX_EVENT_WORDS)
		flush(calls);
	calls->stamped = calls->clock;
	if (ticks <= most_ticks)
		return ticks;
	put(calls, REC_OP(REC_OP_TIME, calls->clock));
	return 0;
}

/* Each function gets its own object, so only those that ran are stored. */
static void store_name(struct import *im, struct code_symbol *function)
{
	struct rec_object object = { .space = TRACE_SPACE,
				     .flags = REC_OBJECT_EMBEDDED,
				     .start = function->address,
				     .end = function->address + 1 };
	struct rec_symbol symbol = { .address = function->address, .size = 1 };
	char name[IMPORT_MAX_TEXT];
	size_t length;

	function->stored.name = true;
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

static void begin_address(struct call_writer *calls,
			  struct code_symbol *function)
{
	uint64_t high = function->address >> (64 - REC_ADDRESS_SHIFT);

	if (!function->stored.name)
		store_name(calls->import, function);
	if (high != calls->high) {
		calls->high = high;
		put(calls, REC_OP(REC_OP_HIGH, high));
	}
}

void calls_event(struct call_writer *calls, enum rec_kind kind,
		 struct code_symbol *function)
{
	uint64_t ticks = begin_event(calls, REC_MAX_TICKS);

	begin_address(calls, function);
	put(calls, REC_EVENT(kind, ticks, function->address));
	if (calls->counted)
		put(calls, calls->instructions);
}

void calls_open_frame(struct call_writer *calls, struct code_symbol *function)
{
	/* Charge what has run so far to the old frame. */
	calls_op(calls, REC_OP_READ, 0);
	begin_event(calls, 0);
	begin_address(calls, function);
	put(calls, REC_OP(REC_OP_OPEN, function->address & ADDRESS_MASK));
}

void calls_op(struct call_writer *calls, enum rec_op op, uint64_t argument)
{
	begin_event(calls, 0);
	put(calls, REC_OP(op, argument));
	if (calls->counted && op >= REC_OP_COUNTED)
		put(calls, calls->instructions);
}
