// SPDX-License-Identifier: GPL-2.0
/*
 * A tool's ring never overwrites a record that has not been read. So the records
 * from the cursor to the head are copied out without the stream's lock.
 */

#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "ui/reader.h"

struct output {
	char __user *at;
	size_t room;
	u64 complete; /* every sample up to this period has been given */
	bool more;
};

static struct peemu_reader *alloc_reader(unsigned int nr_cursors)
{
	struct peemu_reader *reader;

	reader = kzalloc(struct_size(reader, cursor, nr_cursors), GFP_KERNEL);
	if (reader)
		reader->nr_cursors = nr_cursors;
	return reader;
}

struct peemu_reader *peemu_reader_of_sampler(struct peemu_sampler *sampler,
					     u64 batch_ns)
{
	struct peemu_reader *reader = alloc_reader(sampler->nr_streams);
	struct peemu_stream *stream;
	unsigned int i = 0;

	if (!reader)
		return NULL;
	reader->sampler = sampler;
	reader->batch = clamp_t(u64,
				div64_u64(batch_ns, sampler->config.period_ns),
				1, sampler->streams->buffer.ring.capacity / 2);
	peemu_for_each_stream(stream, sampler) {
		reader->cursor[i].stream = stream;
		reader->cursor[i++].ring = &stream->buffer.ring;
	}
	return reader;
}

struct peemu_reader *
peemu_reader_of_snapshot(const struct peemu_snapshot *snapshot)
{
	struct peemu_reader *reader = alloc_reader(snapshot->nr_streams);
	unsigned int i;

	for (i = 0; reader && i < snapshot->nr_streams; i++) {
		reader->cursor[i].ring = &snapshot->stream[i].ring;
		reader->cursor[i].next =
			peemu_ring_oldest(&snapshot->stream[i].ring);
	}
	return reader;
}

bool peemu_reader_ready(struct peemu_reader *reader)
{
	struct peemu_cursor *cursor = reader->cursor;
	struct peemu_sampler *sampler = reader->sampler;
	struct peemu_stream *stream;
	bool ready = false;

	if (!sampler || reader->more)
		return true;

	for (stream = sampler->marks; stream; stream = stream->next) {
		peemu_stream_lock(stream);
		ready |= peemu_buffer_half_full(&stream->buffer);
		peemu_stream_unlock(stream);
	}
	peemu_for_each_periodic(stream, sampler)
		ready |= peemu_stream_reached(stream,
					      cursor++->done + reader->batch);
	return ready;
}

/* The number after the last record that can be read. Needs the stream's lock. */
static u64 end_of(const struct peemu_cursor *cursor)
{
	return cursor->stream ? peemu_buffer_readable(&cursor->stream->buffer) :
				cursor->ring->written;
}

/* Moves on by @count records, and notes in @out what is left behind. */
static void advance(struct peemu_cursor *cursor, size_t count,
		    struct output *out)
{
	struct peemu_stream *stream = cursor->stream;
	const struct peemu_header *next = NULL;
	u64 period;

	cursor->next += count;
	if (stream) {
		peemu_stream_lock(stream);
		peemu_buffer_consume(&stream->buffer, count);
		cursor->done = stream->timer.done;
	}
	if (cursor->next < end_of(cursor))
		next = peemu_ring_at(cursor->ring, cursor->next);
	if (stream)
		peemu_stream_unlock(stream);
	if (!next)
		return;

	out->more = true;
	if (peemu_record_period(next, &period)) {
		cursor->done = period ? period - 1 : 0;
		out->complete = min(out->complete, cursor->done);
	}
}

/* Gives about @share bytes of one stream's records. */
static int read_stream(struct peemu_cursor *cursor, struct output *out,
		       size_t share)
{
	const struct peemu_ring *ring = cursor->ring;
	size_t size = ring->size, count, bytes, first_part;
	void *from;

	if (cursor->stream)
		peemu_stream_lock(cursor->stream);
	count = min_t(u64, end_of(cursor) - cursor->next,
		      min(max(share, size), out->room) / size);
	from = peemu_ring_at(ring, cursor->next) ?: ring->data;
	if (cursor->stream)
		peemu_stream_unlock(cursor->stream);

	/* The records may wrap around the end of the ring. */
	bytes = count * size;
	first_part = min_t(size_t, bytes, ring->end - from);
	if (copy_to_user(out->at, from, first_part) ||
	    copy_to_user(out->at + first_part, ring->data, bytes - first_part))
		return -EFAULT;
	out->at += bytes;
	out->room -= bytes;
	advance(cursor, count, out);
	return 0;
}

ssize_t peemu_reader_read(struct peemu_reader *reader, char __user *to,
			  size_t room)
{
	unsigned int i, count = reader->nr_cursors;
	struct peemu_sync sync = {
		.header.type = PEEMU_RECORD_SYNC,
		.header.size = sizeof(sync),
	};
	struct output out = {
		.at = to,
		.room = room - sizeof(sync),
		.complete = reader->sampler ?
				    peemu_sampler_done(reader->sampler) :
				    U64_MAX,
	};
	int err = 0;

	/* The streams share the room and take turns, so that none runs far ahead. */
	for (i = 0; i < count && !err; i++)
		err = read_stream(&reader->cursor[(reader->first + i) % count],
				  &out, out.room / (count - i));
	if (++reader->first == count)
		reader->first = 0;
	reader->more = out.more || err;

	/* A period of all ones says that nothing follows, not even a mark. */
	if (!err && out.complete > reader->synced &&
	    !(out.more && out.complete == U64_MAX)) {
		sync.header.time_ns = ktime_get_ns();
		sync.period = out.complete;
		if (copy_to_user(out.at, &sync, sizeof(sync))) {
			err = -EFAULT;
		} else {
			out.at += sizeof(sync);
			reader->synced = out.complete;
		}
	}
	return out.at - to ?: err;
}
