// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto's protobuf trace. The field numbers are those of its
 * protos/perfetto/trace. Messages are written last field first.
 */
#include <math.h>

#include "report/format/formats.h"
#include "report/format/numbering.h"
#include "report/format/protobuf.h"
#include "report/format/text.h"
#include "report/format/trace.h"

enum field {
	TRACE_PACKET = 1,

	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
	PACKET_PERF_SAMPLE = 66,

	DESCRIPTOR_UUID = 1,
	DESCRIPTOR_NAME = 2,
	DESCRIPTOR_PROCESS = 3,
	DESCRIPTOR_THREAD = 4,
	DESCRIPTOR_PARENT_UUID = 5,
	DESCRIPTOR_COUNTER = 8,

	PROCESS_PID = 1,
	PROCESS_NAME = 6,

	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5,

	COUNTER_UNIT_NAME = 6,

	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_NAME = 23,
	EVENT_DOUBLE_VALUE = 44,

	INTERNED_EVENT_NAMES = 2,
	INTERNED_FUNCTION_NAMES = 5,
	INTERNED_FRAMES = 6,
	INTERNED_CALLSTACKS = 7,
	INTERNED_MAPPING_PATHS = 17,
	INTERNED_MAPPINGS = 19,
	INTERNED_IID = 1,
	INTERNED_NAME = 2,

	MAPPING_PATH_IID = 7,

	FRAME_NAME_IID = 2,
	FRAME_MAPPING_IID = 3,
	FRAME_OFFSET = 4,

	CALLSTACK_FRAME_IID = 2,

	SAMPLE_CPU = 1,
	SAMPLE_PID = 2,
	SAMPLE_TID = 3,
	SAMPLE_CALLSTACK_IID = 4,
};

enum event_type {
	TYPE_BEGIN = 1,
	TYPE_END,
	TYPE_INSTANT,
	TYPE_COUNTER,
};

#define SEQUENCE_ID 1
#define SEQUENCE_STATE_CLEARED 1
#define SEQUENCE_NEEDS_STATE 2

/* A packet has at most one user's text, or one stack. Its other fields fit in this. */
#define PACKET_ROOM 256
/* A frame's number takes at most 6 bytes, with its tag. */
#define MAX_FRAMES (TEXT_SIZE / 6)

struct perfetto {
	struct trace_writer trace;
	uint64_t nr_uuids;
	struct map processes; /* a UUID, by pid */
	struct map named; /* what has been sent, by its number and its field */
	struct numbering modules;
	char *end; /* of the packet */
	char packet[TEXT_SIZE + PACKET_ROOM];
};

static char *add_text(char *at, enum field field, const char *text)
{
	char shown[TEXT_SIZE];

	return pb_string(at, field, text_show(shown, text));
}

static void send_packet(struct perfetto *self, char *at)
{
	at = pb_uint(at, PACKET_SEQUENCE_ID, SEQUENCE_ID);
	at = pb_wrap(at, TRACE_PACKET, self->end);
	fwrite_unlocked(at, 1, self->end - at, self->trace.out);
}

/* Ends a TrackDescriptor, and returns its new UUID. */
static uint64_t send_descriptor(struct perfetto *self, char *at)
{
	at = pb_uint(at, DESCRIPTOR_UUID, ++self->nr_uuids);
	send_packet(self, pb_wrap(at, PACKET_TRACK_DESCRIPTOR, self->end));
	return self->nr_uuids;
}

/* Ends a TrackEvent. The packet's own fields may follow. */
static char *end_event(struct perfetto *self, char *at, uint64_t uuid,
		       enum event_type type, uint64_t time)
{
	at = pb_uint(at, EVENT_TRACK_UUID, uuid);
	at = pb_uint(at, EVENT_TYPE, type);
	at = pb_wrap(at, PACKET_TRACK_EVENT, self->end);
	return pb_uint(at, PACKET_TIMESTAMP, time);
}

static uint64_t process_uuid(struct perfetto *self, const struct track *track)
{
	uintptr_t uuid = (uintptr_t)map_get(&self->processes, track->pid, 0);
	char *at;

	if (uuid)
		return uuid;
	at = add_text(self->end, PROCESS_NAME, track->process);
	at = pb_uint(at, PROCESS_PID, track->pid);
	uuid = send_descriptor(self,
			       pb_wrap(at, DESCRIPTOR_PROCESS, self->end));
	map_put(&self->processes, track->pid, 0, (void *)uuid);
	return uuid;
}

static void perfetto_track(struct trace_writer *trace, struct track *track)
{
	struct perfetto *self = (struct perfetto *)trace;
	uint64_t parent = process_uuid(self, track);
	uint64_t *uuids = pool_zalloc(&trace->pool,
				      (track->nr_series + 1) * sizeof(*uuids));
	char *at;

	track->state = uuids;
	/* A counter is described with its first value, as it may have none. */
	if (track->nr_series)
		return;
	if (track->tid < TRACE_MADE_UP_ID || track->kind == TRACK_SAMPLES) {
		at = add_text(self->end, THREAD_NAME, track->name);
		at = pb_uint(at, THREAD_TID, track->tid);
		at = pb_uint(at, THREAD_PID, track->pid);
		at = pb_wrap(at, DESCRIPTOR_THREAD, self->end);
	} else {
		at = pb_uint(self->end, DESCRIPTOR_PARENT_UUID, parent);
		at = add_text(at, DESCRIPTOR_NAME, track->name);
	}
	*uuids = send_descriptor(self, at);
}

static uint64_t describe_counter(struct perfetto *self,
				 const struct track *track,
				 const struct track_series *series)
{
	uint64_t parent = process_uuid(self, track);
	char title[SERIES_TITLE_LEN];
	char *at = self->end;

	if (*series->unit)
		at = pb_string(at, COUNTER_UNIT_NAME, series->unit);
	at = pb_wrap(at, DESCRIPTOR_COUNTER, self->end);
	at = pb_uint(at, DESCRIPTOR_PARENT_UUID, parent);
	at = add_text(at, DESCRIPTOR_NAME, series_title(title, track, series));
	return send_descriptor(self, at);
}

static void perfetto_values(struct trace_writer *trace, struct track *track,
			    uint64_t start, uint64_t end __maybe_unused,
			    const struct track_value *values)
{
	struct perfetto *self = (struct perfetto *)trace;
	uint64_t *uuids = track->state;
	char *at;

	for (unsigned int i = 0; i < track->nr_series; i++) {
		if (isnan(values[i].value))
			continue;
		if (!uuids[i])
			uuids[i] = describe_counter(self, track,
						    &track->series[i]);
		at = pb_double(self->end, EVENT_DOUBLE_VALUE, values[i].value);
		at = end_event(self, at, uuids[i], TYPE_COUNTER, start);
		send_packet(self, at);
	}
}

static void perfetto_mark(struct trace_writer *trace, struct track *track,
			  uint64_t time, const char *label)
{
	struct perfetto *self = (struct perfetto *)trace;
	char *at = add_text(self->end, EVENT_NAME, label);
	const uint64_t *uuid = track->state;

	send_packet(self, end_event(self, at, *uuid, TYPE_INSTANT, time));
}

/* Returns true only at the first call for this number of this table. */
static bool is_new(struct perfetto *self, enum field table, uint64_t iid)
{
	if (map_get(&self->named, iid, table))
		return false;
	map_put(&self->named, iid, table, self);
	return true;
}

/* Ends an entry of one of the tables of interned data. */
static void send_interned(struct perfetto *self, char *at, enum field table,
			  uint64_t iid)
{
	at = pb_uint(at, INTERNED_IID, iid);
	at = pb_wrap(at, table, self->end);
	at = pb_wrap(at, PACKET_INTERNED_DATA, self->end);
	at = pb_uint(at, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	send_packet(self, at);
}

static void send_text(struct perfetto *self, enum field table, uint64_t iid,
		      const char *text)
{
	send_interned(self, add_text(self->end, INTERNED_NAME, text), table,
		      iid);
}

/* These send their subject once, and return the number that stands for it. */
static uint64_t intern(struct perfetto *self, const struct function *function)
{
	uint64_t iid = function->index + 1;

	if (is_new(self, INTERNED_EVENT_NAMES, iid))
		send_text(self, INTERNED_EVENT_NAMES, iid, function->name);
	return iid;
}

static uint64_t intern_module(struct perfetto *self, const char *module)
{
	uint64_t iid = numbering_of(&self->modules, module) + 1;

	if (is_new(self, INTERNED_MAPPINGS, iid)) {
		send_text(self, INTERNED_MAPPING_PATHS, iid, module);
		send_interned(self, pb_uint(self->end, MAPPING_PATH_IID, iid),
			      INTERNED_MAPPINGS, iid);
	}
	return iid;
}

static void intern_frame(struct perfetto *self, const struct function *function)
{
	uint64_t iid = function->index + 1, module;
	char *at;

	if (!is_new(self, INTERNED_FRAMES, iid))
		return;
	module = intern_module(self, function->module);
	send_text(self, INTERNED_FUNCTION_NAMES, iid, function->name);
	/* A frame stands for a whole function, but must have an offset. */
	at = pb_uint(self->end, FRAME_OFFSET, 0);
	at = pb_uint(at, FRAME_MAPPING_IID, module);
	send_interned(self, pb_uint(at, FRAME_NAME_IID, iid), INTERNED_FRAMES,
		      iid);
}

static uint64_t intern_stack(struct perfetto *self,
			     const struct call_stack *stack)
{
	const struct call_stack *frame;
	unsigned int nr = 0;
	char *at = self->end;

	if (!is_new(self, INTERNED_CALLSTACKS, stack->id))
		return stack->id;
	for (frame = stack; frame; frame = frame->caller)
		intern_frame(self, frame->function);
	for (frame = stack; frame && nr++ < MAX_FRAMES; frame = frame->caller)
		at = pb_uint(at, CALLSTACK_FRAME_IID,
			     frame->function->index + 1);
	send_interned(self, at, INTERNED_CALLSTACKS, stack->id);
	return stack->id;
}

static void perfetto_sample(struct trace_writer *trace,
			    const struct track *track, uint64_t time,
			    unsigned int cpu, const struct call_stack *stack)
{
	struct perfetto *self = (struct perfetto *)trace;
	char *at = pb_uint(self->end, SAMPLE_CALLSTACK_IID,
			   intern_stack(self, stack));

	at = pb_uint(at, SAMPLE_TID, track->tid);
	at = pb_uint(at, SAMPLE_PID, track->pid);
	at = pb_uint(at, SAMPLE_CPU, cpu);
	at = pb_wrap(at, PACKET_PERF_SAMPLE, self->end);
	at = pb_uint(at, PACKET_TIMESTAMP, time);
	send_packet(self,
		    pb_uint(at, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE));
}

static void perfetto_slice(struct trace_writer *trace, struct track *track,
			   uint64_t time, bool begin, const char *name,
			   const struct function *function)
{
	struct perfetto *self = (struct perfetto *)trace;
	const uint64_t *uuid = track->state;
	char *at = self->end;

	if (begin && function)
		at = pb_uint(at, EVENT_NAME_IID, intern(self, function));
	else if (begin)
		at = add_text(at, EVENT_NAME, name);
	at = end_event(self, at, *uuid, begin ? TYPE_BEGIN : TYPE_END, time);
	if (begin && function)
		at = pb_uint(at, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	send_packet(self, at);
}

static const struct trace_ops perfetto_ops = {
	.track = perfetto_track,
	.values = perfetto_values,
	.mark = perfetto_mark,
	.slice = perfetto_slice,
	.sample = perfetto_sample,
};

static int perfetto_write(struct report *report, struct outfile *output)
{
	struct perfetto self = { .trace = { &perfetto_ops, report, output->file,
					    .for_viewer = true } };
	int err;

	self.end = self.packet + sizeof(self.packet);
	send_packet(&self, pb_uint(self.end, PACKET_SEQUENCE_FLAGS,
				   SEQUENCE_STATE_CLEARED));
	err = trace_walk(&self.trace);
	trace_free(&self.trace);
	numbering_free(&self.modules);
	map_free(&self.named);
	map_free(&self.processes);
	return err;
}

const struct format format_perfetto = {
	.name = "perfetto",
	.endings = { ".pftrace", ".perfetto-trace", ".perfetto" },
	.help = "a trace for Perfetto",
	.write = perfetto_write,
	.takes = VIEW_THREADS | VIEW_PER_CPU | VIEW_PROCESS | VIEW_PROFILE,
	.binary = true,
};
