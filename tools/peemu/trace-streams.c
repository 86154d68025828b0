// SPDX-License-Identifier: GPL-2.0
/*
 * Moves the threads' buffers into the recording. A round notes how far each
 * ring is filled, the kernel's last. It then stores the mail and the switches
 * that those words need, and only then the words.
 */
#include <errno.h>
#include <stdlib.h>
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
	struct peemu_slot *slot = &trace->session->slot[index];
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
	stream->slot = slot;
	stream->pid = slot->pid;
	stream->start_ns = slot->start_ns;
	stream->foreign = slot->flags & PEEMU_SLOT_FOREIGN;
	stream->rec.id = ++trace->nr_streams;
	stream->rec.space = slot->space;
	stream->rec.tid = slot->tid;
	trace->stream[index] = stream;
	return 0;
}

static int open_new_streams(struct trace *trace)
{
	unsigned int i, nr = load_acquire(&trace->session->nr_slots);
	uint32_t state;

	if (nr > trace->nr_slots)
		trace->nr_slots = nr < trace->max_slots ? nr : trace->max_slots;
	for (i = 0; i < trace->nr_slots; i++) {
		state = load_acquire(&trace->session->slot[i].state);
		if (state > PEEMU_SLOT_DONE)
			trace->damaged = true;
		else if (state >= PEEMU_SLOT_OPEN && !trace->stream[i] &&
			 open_stream(trace, i))
			return -ENOMEM;
	}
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

static void note_head(struct trace *trace, struct trace_stream *stream,
		      bool last, bool check)
{
	const struct peemu_slot *slot = stream->slot;
	uint32_t head, state = load_acquire(&slot->state);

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
		part = part_size(words, size, stream->rec.nr_counters);
		err = rec_write(trace->writer, REC_CALLS, &calls, sizeof(calls),
				words, part);
		words = (const char *)words + part;
		trace->bytes += part;
	}
	return err;
}

static int take_words(struct trace *trace, struct trace_stream *stream)
{
	const char *ring = stream->area + PEEMU_MAILBOX_SIZE;
	int err = 0;

	if (stream->head < stream->tail) {
		err = write_words(trace, stream, ring + stream->tail,
				  trace->ring_size - stream->tail);
		stream->tail = 0;
	}
	if (!err)
		err = write_words(trace, stream, ring + stream->tail,
				  stream->head - stream->tail);
	stream->tail = stream->head;
	store_release(&stream->slot->tail, stream->tail);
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
	struct trace_stream *stream = trace->stream[index];
	struct peemu_slot *slot = stream->slot;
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

/* Returns whether any stream has something to store. */
static bool note_heads(struct trace *trace, bool last)
{
	bool check = trace->clock.time_ns - trace->checked_ns >= CHECK_NS ||
		     (trace->nr_slots == trace->max_slots &&
		      load_once(&trace->session->waiters));
	struct trace_stream *stream;
	bool news = false;
	unsigned int i;

	if (check)
		trace->checked_ns = trace->clock.time_ns;
	for (i = 0; i < trace->nr_slots; i++) {
		stream = trace->stream[i];
		if (!stream)
			continue;
		note_head(trace, stream, last, check);
		news |= !stream->described || stream->ending ||
			stream->head != stream->tail;
	}
	return news;
}

int trace_round(struct trace *trace, bool last)
{
	int err = open_new_streams(trace);
	unsigned int i;

	if (err || (!trace->nr_slots && !trace->nr_cpus))
		return err;
	peemu_clock_pair(&trace->clock.ticks, &trace->clock.time_ns);
	if (note_heads(trace, last) && peemu_has_timer())
		rec_write(trace->writer, REC_CLOCK, &trace->clock,
			  sizeof(trace->clock), NULL, 0);
	trace_note_switches(trace);

	/* What was noted may tell of the end of a thread that has just begun. */
	err = open_new_streams(trace);
	for (i = 0; i < trace->nr_slots; i++)
		if (trace->stream[i])
			trace_take_mail(trace, trace->stream[i]);
	trace_read_switches(trace);

	for (i = 0; !err && i < trace->nr_slots; i++) {
		if (!trace->stream[i])
			continue;
		err = take_words(trace, trace->stream[i]);
		if (!err && trace->stream[i]->ending)
			err = end_stream(trace, i, last);
	}
	return err;
}
