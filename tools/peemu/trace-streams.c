// SPDX-License-Identifier: GPL-2.0
/*
 * Moves the threads' buffers into the recording. A round notes how far each
 * ring is filled, then stores the mail and the switches that those words need,
 * and only then the words.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util.h"
#include "lib/clock.h"
#include "peemu/trace-state.h"

/* How often to look for threads that died unannounced. */
#define CHECK_NS NSEC_PER_SEC

#define LONG_PART (REC_MAX_PART - sizeof(struct rec_calls))

static size_t area_size(const struct trace *trace)
{
	return PEEMU_MAILBOX_SIZE + trace->ring_size;
}

static int open_stream(struct trace *trace, unsigned int index)
{
	const struct peemu_slot *slot = &trace->session->slot[index];
	struct trace_stream *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return -ENOMEM;
	stream->area = mmap(NULL, area_size(trace), PROT_READ, MAP_SHARED,
			    trace->memory_fd,
			    peemu_area_offset(trace->ring_size, index));
	if (stream->area == MAP_FAILED) {
		free(stream);
		return -ENOMEM;
	}
	stream->pid = slot->pid;
	stream->start_ns = slot->start_ns;
	stream->foreign = slot->flags & PEEMU_SLOT_FOREIGN;
	stream->rec.id = ++trace->nr_streams;
	stream->rec.space = slot->space;
	stream->rec.tid = slot->tid;
	trace->stream[index] = stream;
	return 0;
}

static void free_stream(struct trace *trace, unsigned int index)
{
	munmap(trace->stream[index]->area, area_size(trace));
	free(trace->stream[index]);
	trace->stream[index] = NULL;
}

void trace_free_streams(struct trace *trace)
{
	unsigned int i;

	for (i = 0; i < trace->nr_slots; i++)
		if (trace->stream[i])
			free_stream(trace, i);
}

static bool is_dead(const struct trace_stream *stream)
{
	return !stream->foreign &&
	       syscall(SYS_tgkill, stream->pid, stream->rec.tid, 0) &&
	       errno == ESRCH;
}

static int note_head(struct trace *trace, unsigned int index, bool last,
		     bool check)
{
	const struct peemu_slot *slot = &trace->session->slot[index];
	uint32_t head, state = load_acquire(&slot->state);
	struct trace_stream *stream;

	if (!trace->stream[index]) {
		if (state < PEEMU_SLOT_OPEN)
			return 0;
		if (open_stream(trace, index))
			return -ENOMEM;
	}
	stream = trace->stream[index];
	stream->ending = last || stream->ended || state == PEEMU_SLOT_DONE;
	if (state == PEEMU_SLOT_DONE || slot->flags & PEEMU_SLOT_EXITING)
		stream->end_ns = 0;
	else if (last && !stream->ended && !is_dead(stream))
		stream->end_ns = trace->clock.time_ns;
	if (check && !stream->ending)
		stream->ended = is_dead(stream);

	head = load_acquire(&slot->head) - slot->base;
	if (head < trace->ring_size && !(head % 8))
		stream->head = head;
	else
		trace->damaged = true;
	return 0;
}

void trace_thread_ended(struct trace *trace, uint32_t pid, uint32_t tid,
			uint64_t ns)
{
	struct trace_stream *stream;
	unsigned int i;

	for (i = 0; i < trace->nr_slots; i++) {
		stream = trace->stream[i];
		if (!stream || stream->foreign || stream->pid != pid ||
		    (tid && stream->rec.tid != tid) || stream->start_ns >= ns ||
		    (stream->end_ns && stream->end_ns < ns))
			continue;
		stream->ended = true;
		if (!stream->ending)
			stream->end_ns = ns;
	}
}

static void write_description(struct trace *trace, struct trace_stream *stream)
{
	rec_write(trace->writer, REC_STREAM, &stream->rec, sizeof(stream->rec),
		  NULL, 0);
}

void trace_thread_named(struct trace *trace, uint32_t tid, const char *name)
{
	struct trace_stream *stream;
	unsigned int i;

	for (i = 0; i < trace->nr_slots; i++) {
		stream = trace->stream[i];
		if (!stream || !stream->described || stream->ended ||
		    stream->foreign || stream->rec.tid != tid)
			continue;
		strncpy(stream->rec.name, name, sizeof(stream->rec.name) - 1);
		write_description(trace, stream);
	}
}

static void write_space(struct trace *trace, const struct trace_stream *stream,
			const char *thread)
{
	struct rec_space space = { .id = stream->rec.space,
				   .pid = stream->pid };

#if defined(__arm__) || defined(__aarch64__)
	/* The program may be a 32-bit one, whatever we are. */
	space.flags = REC_SPACE_THUMB;
#endif
	rec_write_text(trace->writer, REC_SPACE, &space, sizeof(space), thread);
}

static void describe(struct trace *trace, struct trace_stream *stream,
		     struct rec_stream *rec)
{
	rec->id = stream->rec.id;
	rec->space = stream->rec.space;
	rec->tid = stream->rec.tid;
	rec->name[sizeof(rec->name) - 1] = '\0';
	if (!trace->nr_cpus || stream->foreign)
		rec->flags |= REC_STREAM_NO_SWITCHES;
	if (rec->clock == REC_CLOCK_TICKS) {
		rec->hz = peemu_ticks_hz();
	} else {
		trace->step_ns = trace->step_ns ?: peemu_clock_step_ns() ?: 1;
		rec->resolution_ns = trace->step_ns;
	}
	if (stream->described)
		rec->start = stream->rec.start;
	else
		write_space(trace, stream, rec->name);
	if (stream->described && !memcmp(rec, &stream->rec, sizeof(*rec)))
		return;
	stream->rec = *rec;
	stream->described = true;
	write_description(trace, stream);
}

/* @data has a NUL after its @size bytes. */
static void take_letter(struct trace *trace, struct trace_stream *stream,
			uint32_t type, void *data, size_t size)
{
	struct rec_object *object = data;
	struct rec_region *region = data;

	if (type == PEEMU_MAIL_STREAM && size == sizeof(stream->rec)) {
		describe(trace, stream, data);
	} else if (type == PEEMU_MAIL_OBJECT && size > sizeof(*object)) {
		object->space = stream->rec.space;
		rec_write_text(trace->writer, REC_OBJECT, object,
			       sizeof(*object), (char *)(object + 1));
	} else if (type == PEEMU_MAIL_REGION && size > sizeof(*region)) {
		region->space = stream->rec.space;
		rec_write_text(trace->writer, REC_REGION, region,
			       sizeof(*region), (char *)(region + 1));
	} else if (type == PEEMU_MAIL_WARNING) {
		trace_warn(trace, "%s", (char *)data);
	} else {
		trace->damaged = true;
	}
}

static void take_bytes(struct trace_stream *stream, void *to, size_t size)
{
	size_t offset = stream->taken % PEEMU_MAILBOX_SIZE;
	size_t first = PEEMU_MAILBOX_SIZE - offset;

	if (first > size)
		first = size;
	memcpy(to, stream->area + offset, first);
	memcpy((char *)to + first, stream->area, size - first);
	stream->taken += size;
}

static void take_mail(struct trace *trace, struct trace_stream *stream,
		      struct peemu_slot *slot)
{
	uint32_t left, posted = load_acquire(&slot->posted);
	uint64_t data[PEEMU_MAX_MAIL / 8 + 1];
	struct peemu_mail mail;

	while ((left = posted - stream->taken)) {
		take_bytes(stream, &mail, sizeof(mail));
		if (left > PEEMU_MAILBOX_SIZE || mail.size > PEEMU_MAX_MAIL ||
		    sizeof(mail) + mail.size > left) {
			trace->damaged = true;
			stream->taken = posted;
			break;
		}
		take_bytes(stream, data, mail.size);
		((char *)data)[mail.size] = '\0';
		take_letter(trace, stream, mail.type, data, mail.size);
	}
	store_release(&slot->taken, stream->taken);
}

/* A part holds whole events, so a run too long for one has to be walked. */
static size_t part_size(const uint64_t *words, size_t size,
			unsigned int nr_counters)
{
	size_t nr = 0;

	if (size <= LONG_PART)
		return size;
	while (nr < LONG_PART / 16) {
		uint64_t word = words[nr++];

		if (word & 3)
			nr += word & REC_WIDE ? nr_counters :
						(nr_counters + 1) / 2;
		else if ((word >> REC_OP_SHIFT & REC_OP_MASK) >= REC_OP_COUNTED)
			nr += nr_counters;
	}
	return nr * 8;
}

static int write_words(struct trace *trace, const struct trace_stream *stream,
		       const void *words, size_t size)
{
	struct rec_calls calls = { .stream = stream->rec.id };
	size_t part;
	int err = 0;

	for (; !err && size && stream->described; size -= part) {
		part = part_size(words, size,
				 stream->rec.nr_counters & REC_MAX_COUNTERS);
		err = rec_write(trace->writer, REC_CALLS, &calls, sizeof(calls),
				words, part);
		words = (const char *)words + part;
		trace->bytes += part;
	}
	return err;
}

static int take_words(struct trace *trace, struct trace_stream *stream,
		      struct peemu_slot *slot)
{
	const char *ring = stream->area + PEEMU_MAILBOX_SIZE;
	int err = 0;

	if (stream->head < stream->tail) {
		err = write_words(trace, stream, ring + stream->tail,
				  trace->ring_size - stream->tail);
		stream->tail = 0;
	}
	err = err   ?:
		      write_words(trace, stream, ring + stream->tail,
				  stream->head - stream->tail);
	stream->tail = stream->head;
	store_release(&slot->tail, stream->tail);
	return err;
}

static uint64_t stream_clock(const struct trace *trace,
			     const struct trace_stream *stream, uint64_t ns)
{
	if (stream->rec.clock != REC_CLOCK_TICKS)
		return ns;
	return trace->clock.ticks +
	       (int64_t)((int64_t)(ns - trace->clock.time_ns) *
			 (stream->rec.hz / 1e9));
}

/*
 * A thread that was cut off ran on after its last event. That time can be
 * charged, but not where its counts would be missing from it.
 */
static int end_stream(struct trace *trace, unsigned int index, bool last)
{
	struct peemu_slot *slot = &trace->session->slot[index];
	struct trace_stream *stream = trace->stream[index];
	uint32_t unreported = load_once(&slot->unreported);
	uint64_t words[4], *end = words;
	int err;

	if (unreported)
		*end++ = REC_OP(REC_OP_LOST, unreported);
	if (stream->end_ns && !stream->rec.nr_counters) {
		*end++ = REC_OP(REC_OP_TIME,
				stream_clock(trace, stream, stream->end_ns));
		*end++ = REC_OP(REC_OP_READ, 0);
	}
	*end++ = REC_OP(REC_OP_FINISH, 0);
	err = write_words(trace, stream, words, (end - words) * 8);

	trace->lost += (uint64_t)slot->lost + unreported;
	trace->waited_ns += slot->waited_ns;
	trace->nr_traced += !!(slot->flags & PEEMU_SLOT_CALLS);
	free_stream(trace, index);

	/* At the very end its thread may still be running. */
	if (!last) {
		*slot = (struct peemu_slot){ .state = PEEMU_SLOT_CLAIMED };
		store_release(&slot->state, PEEMU_SLOT_FREE);
	}
	return err;
}

static int note_heads(struct trace *trace, bool last, bool *news)
{
	unsigned int i, nr = load_acquire(&trace->session->nr_slots);
	bool check = trace->clock.time_ns - trace->checked_ns >= CHECK_NS ||
		     (trace->nr_slots == trace->max_slots &&
		      load_once(&trace->session->waiters));
	const struct trace_stream *stream;
	int err = 0;

	if (check)
		trace->checked_ns = trace->clock.time_ns;
	if (nr > trace->nr_slots && nr <= trace->max_slots)
		trace->nr_slots = nr;
	for (i = 0; !err && i < trace->nr_slots; i++) {
		err = note_head(trace, i, last, check);
		stream = trace->stream[i];
		if (stream && (!stream->described || stream->ending ||
			       stream->head != stream->tail))
			*news = true;
	}
	return err;
}

int trace_round(struct trace *trace, bool last)
{
	struct peemu_slot *slots = trace->session->slot;
	bool news = false;
	unsigned int i;
	int err;

	if (!load_once(&trace->session->nr_slots) && !trace->nr_cpus)
		return 0;
	peemu_clock_pair(&trace->clock.ticks, &trace->clock.time_ns);
	err = note_heads(trace, last, &news);
	if (err)
		return err;
	if (news && peemu_has_timer())
		err = rec_write(trace->writer, REC_CLOCK, &trace->clock,
				sizeof(trace->clock), NULL, 0);
	for (i = 0; i < trace->nr_slots; i++)
		if (trace->stream[i])
			take_mail(trace, trace->stream[i], &slots[i]);
	trace_read_switches(trace);

	for (i = 0; !err && i < trace->nr_slots; i++) {
		if (!trace->stream[i])
			continue;
		err = take_words(trace, trace->stream[i], &slots[i]);
		if (!err && trace->stream[i]->ending)
			err = end_stream(trace, i, last);
	}
	return err;
}
