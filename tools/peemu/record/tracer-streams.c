// SPDX-License-Identifier: GPL-2.0
/*
 * Moves the threads' rings into the recording. A round first notes the head of
 * each thread's ring, and then of the kernel's. It saves the control messages
 * and the switches, and only then the events, since a reader needs those first.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/util.h"
#include "peemu/record/names/names.h"
#include "peemu/record/tracer-state.h"

/* How often to look for threads that died without closing their slot. */
#define CHECK_NS NSEC_PER_SEC

#define LONG_PART (REC_MAX_PART - sizeof(struct rec_calls))

/* Each session numbers its address spaces from 1. */
#define SESSION_SPACES (NAMES_FIRST_SPACE / TRACER_MAX_USERS)

static size_t area_size(const struct tracer_stream *stream)
{
	return stream->area.messages_size + stream->area.ring_size;
}

static struct tracer_stream *open_stream(struct tracer_session *session,
					 unsigned int index)
{
	struct peemu_slot *slot = &session->shared->slot[index];
	struct tracer_stream *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return NULL;
	stream->area = peemu_area(&session->layout, index);
	stream->messages = mmap(NULL, area_size(stream), PROT_READ, MAP_SHARED,
				session->fd, stream->area.offset);
	if (stream->messages == MAP_FAILED) {
		free(stream);
		return NULL;
	}
	stream->session = session;
	stream->slot = slot;
	stream->pid = slot->pid;
	stream->start_ns = slot->start_ns;
	stream->foreign = slot->flags & PEEMU_SLOT_FOREIGN;
	stream->rec.id = ++session->tracer->nr_streams;
	stream->rec.space = session->index * SESSION_SPACES +
			    slot->space % SESSION_SPACES;
	stream->rec.tid = slot->tid;
	session->open[index] = true;
	return stream;
}

static int open_session_streams(struct tracer *tracer,
				struct tracer_session *session)
{
	unsigned int i, nr = load_acquire(&session->shared->nr_slots);
	struct tracer_stream **end = &tracer->streams;
	uint32_t state;

	if (nr > session->layout.max_slots)
		nr = session->layout.max_slots;
	if (nr > session->nr_slots)
		session->nr_slots = nr;
	for (i = 0; i < session->nr_slots; i++) {
		state = load_acquire(&session->shared->slot[i].state);
		if (state > PEEMU_SLOT_DONE) {
			tracer->damaged = true;
		} else if (state >= PEEMU_SLOT_OPEN && !session->open[i]) {
			while (*end)
				end = &(*end)->next;
			*end = open_stream(session, i);
			if (!*end)
				return -ENOMEM;
		}
	}
	return 0;
}

static int open_new_streams(struct tracer *tracer)
{
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < tracer->nr_sessions; i++)
		err = open_session_streams(tracer, tracer->session[i]);
	return err;
}

/* @link then points to the next one. */
static void free_stream(struct tracer_stream **link)
{
	struct tracer_stream *stream = *link;
	struct tracer_session *session = stream->session;

	*link = stream->next;
	session->open[stream->slot - session->shared->slot] = false;
	munmap(stream->messages, area_size(stream));
	free(stream);
}

void tracer_free_streams(struct tracer *tracer)
{
	while (tracer->streams)
		free_stream(&tracer->streams);
}

static bool is_dead(const struct tracer_stream *stream)
{
	return !stream->foreign &&
	       syscall(SYS_tgkill, stream->pid, stream->rec.tid, 0) &&
	       errno == ESRCH;
}

bool tracer_has_live_stream(const struct tracer *tracer)
{
	const struct tracer_stream *stream;

	for (stream = tracer->streams; stream; stream = stream->next)
		if (!stream->foreign && !stream->ended && !is_dead(stream))
			return true;
	return false;
}

/* Whether a thread may be waiting for a slot that a dead thread still holds. */
static bool is_crowded(const struct tracer_session *session)
{
	return session->nr_slots == session->layout.max_slots &&
	       load_once(&session->shared->waiters);
}

static void note_head(struct tracer *tracer, struct tracer_stream *stream,
		      bool last, bool check)
{
	const struct peemu_slot *slot = stream->slot;
	uint32_t head, state = load_acquire(&slot->state);

	stream->ending = last || stream->ended || state == PEEMU_SLOT_DONE;
	if (state == PEEMU_SLOT_DONE || slot->flags & PEEMU_SLOT_EXITING)
		stream->end_ns = 0;
	else if (last && !stream->ended && !is_dead(stream))
		stream->end_ns = tracer->clock.time_ns;
	if ((check || is_crowded(stream->session)) && !stream->ending)
		stream->ended = is_dead(stream);

	head = load_acquire(&slot->head) - slot->base;
	if (head < stream->area.ring_size && !(head % 8))
		stream->head = head;
	else
		tracer->damaged = true;
}

void tracer_thread_ended(struct tracer *tracer, uint32_t pid, uint32_t tid,
			 uint64_t ns)
{
	struct tracer_stream *stream;

	for (stream = tracer->streams; stream; stream = stream->next) {
		if (stream->foreign || stream->pid != pid ||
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
			const struct rec_stream *rec)
{
	size_t nr = 0;

	if (size <= LONG_PART)
		return size;
	while (nr < LONG_PART / 16)
		nr += rec_decode(words + nr, rec->flags, rec->nr_counters).words;
	return nr * 8;
}

static int write_words(struct tracer *tracer,
		       const struct tracer_stream *stream, const void *words,
		       size_t size)
{
	struct rec_calls calls = { .stream = stream->rec.id };
	size_t part;
	int err = 0;

	for (; !err && size && stream->described; size -= part) {
		part = part_size(words, size, &stream->rec);
		err = rec_write(tracer->writer, REC_CALLS, &calls,
				sizeof(calls), words, part);
		words = (const char *)words + part;
		tracer->bytes += part;
	}
	return err;
}

static int take_words(struct tracer *tracer, struct tracer_stream *stream)
{
	const char *ring = stream->messages + stream->area.messages_size;
	int err = 0;

	if (stream->head < stream->tail) {
		err = write_words(tracer, stream, ring + stream->tail,
				  stream->area.ring_size - stream->tail);
		stream->tail = 0;
	}
	if (!err)
		err = write_words(tracer, stream, ring + stream->tail,
				  stream->head - stream->tail);
	stream->tail = stream->head;
	store_release(&stream->slot->tail, stream->tail);
	return err;
}

static uint64_t stream_clock(const struct tracer *tracer,
			     const struct tracer_stream *stream, uint64_t ns)
{
	if (stream->rec.clock != REC_CLOCK_TICKS)
		return ns;
	return tracer->clock.ticks +
	       (int64_t)((int64_t)(ns - tracer->clock.time_ns) *
			 (stream->rec.hz / 1e9));
}

/*
 * A thread that did not close its stream ran on after its last event. Charge
 * that time to its functions, unless it has counters, whose counts would be
 * missing.
 */
static int end_stream(struct tracer *tracer, struct tracer_stream **link,
		      bool last)
{
	struct tracer_stream *stream = *link;
	struct peemu_slot *slot = stream->slot;
	uint32_t unreported = load_once(&slot->unreported);
	uint64_t words[4], *end = words;
	int err;

	if (unreported)
		*end++ = REC_OP(REC_OP_LOST, unreported);
	if (stream->end_ns && !stream->rec.nr_counters) {
		*end++ = REC_OP(REC_OP_TIME,
				stream_clock(tracer, stream, stream->end_ns));
		*end++ = REC_OP(REC_OP_READ, 0);
	}
	*end++ = REC_OP(REC_OP_FINISH, 0);
	err = write_words(tracer, stream, words, (end - words) * 8);

	tracer->lost += (uint64_t)slot->lost + unreported;
	tracer->waited_ns += slot->waited_ns;
	tracer->nr_traced += !!(slot->flags & PEEMU_SLOT_CALLS);
	free_stream(link);

	/*
	 * After the last round the thread may still run, so its slot stays
	 * taken.
	 */
	if (!last) {
		*slot = (struct peemu_slot){ .state = PEEMU_SLOT_CLAIMED };
		store_release(&slot->state, PEEMU_SLOT_FREE);
	}
	return err;
}

/* Returns whether any stream has something to store. */
static bool note_heads(struct tracer *tracer, bool last)
{
	bool check = tracer->clock.time_ns - tracer->checked_ns >= CHECK_NS;
	struct tracer_stream *stream;
	bool any = false;

	if (check)
		tracer->checked_ns = tracer->clock.time_ns;
	for (stream = tracer->streams; stream; stream = stream->next) {
		note_head(tracer, stream, last, check);
		any |= !stream->described || stream->ending ||
		       stream->head != stream->tail;
	}
	return any;
}

int tracer_round(struct tracer *tracer, bool last)
{
	int err = open_new_streams(tracer);
	struct tracer_stream *stream, **link = &tracer->streams;

	if (err || (!tracer->streams && !tracer->nr_cpus))
		return err;
	peemu_clock_pair(&tracer->clock.ticks, &tracer->clock.time_ns);
	if (note_heads(tracer, last) && peemu_has_timer())
		rec_write(tracer->writer, REC_CLOCK, &tracer->clock,
			  sizeof(tracer->clock), NULL, 0);
	tracer_note_switches(tracer);

	/* The kernel's records may name a thread that has only just begun. */
	err = open_new_streams(tracer);
	for (stream = tracer->streams; stream; stream = stream->next)
		tracer_read_messages(tracer, stream);
	tracer_read_switches(tracer);

	while (!err && *link) {
		err = take_words(tracer, *link);
		if (!err && (*link)->ending)
			err = end_stream(tracer, link, last);
		else
			link = &(*link)->next;
	}
	return err;
}
