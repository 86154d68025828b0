// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/remote/link.h"
#include "common/util/util.h"

#define PINGS_PER_TIMEOUT 6

enum {
	POLL_LINK_IN = LINK_STREAMS,
	POLL_LINK_OUT,
	POLL_WAKE,
	NR_POLLS
};

static char *backlog_reserve(struct backlog *backlog, size_t size)
{
	size_t used = backlog_size(backlog), room = 2 * (used + size);

	if (backlog->data && backlog->end + size <= backlog->room)
		return backlog->data + backlog->end;
	/* With half of the room free, each byte is moved about once. */
	if (!backlog->data || room > backlog->room) {
		char *data = realloc(backlog->data, room + 1);

		if (!data)
			return NULL;
		backlog->data = data;
		backlog->room = room;
	}
	memmove(backlog->data, backlog->data + backlog->start, used);
	backlog->start = 0;
	backlog->end = used;
	return backlog->data + used;
}

bool backlog_add(struct backlog *backlog, const void *data, size_t size)
{
	char *to = backlog_reserve(backlog, size);

	if (!to)
		return false;
	memcpy(to, data, size);
	backlog->end += size;
	return true;
}

/* Returns the bytes written, or -1 if @fd will never take more. */
static ssize_t backlog_write(struct backlog *backlog, int fd, size_t most)
{
	ssize_t done = write(fd, backlog->data + backlog->start,
			     MIN(backlog_size(backlog), most));

	if (done < 0)
		return errno == EAGAIN || errno == EINTR ? 0 : -1;
	backlog->start += done;
	return done;
}

/* The receiver holds up to this much, and a board has little memory. */
static size_t window(unsigned int id)
{
	return id == LINK_STDIN ? 128U << 10 : 2U << 20;
}

static bool sends(const struct link *link, unsigned int id)
{
	return link->on_board == (id != LINK_STDIN);
}

void link_fail(struct link *link, int error)
{
	link->error = link->error ?: error;
}

void link_open(struct link *link, int in, int out, bool on_board,
	       uint64_t timeout_ns)
{
	*link = (struct link){ .in = in,
			       .out = out,
			       .on_board = on_board,
			       .timeout_ns = timeout_ns,
			       .heard_ns = monotonic_ns() };
	fcntl(out, F_SETFL, O_NONBLOCK);
	for (unsigned int id = 0; id < LINK_STREAMS; id++)
		link->stream[id].fd = -1;
}

static void close_stream(struct link_stream *stream)
{
	if (stream->fd >= 0 && close(stream->fd) && !stream->error)
		stream->error = errno;
	stream->fd = -1;
	stream->ended = false;
}

void link_close(struct link *link)
{
	for (unsigned int id = 0; id < LINK_STREAMS; id++) {
		close_stream(&link->stream[id]);
		free(link->stream[id].pending.data);
	}
	free(link->input.data);
	free(link->output.data);
}

void link_set_handler(struct link *link, link_fn *handle, void *context)
{
	link->handle = handle;
	link->context = context;
}

void link_send(struct link *link, struct link_frame frame, const void *payload)
{
	if (!backlog_add(&link->output, &frame, sizeof(frame)) ||
	    (frame.size && !backlog_add(&link->output, payload, frame.size)))
		link_fail(link, ENOMEM);
	link->sent_ns = monotonic_ns();
}

static void tell(struct link *link, enum link_type type, unsigned int id,
		 uint64_t value)
{
	link_send(link, (struct link_frame){ type, id, 0, value }, NULL);
}

void link_attach(struct link *link, unsigned int id, int fd)
{
	struct link_stream *stream = &link->stream[id];
	struct stat st;

	close_stream(stream);
	stream->fd = fd;
	stream->error = fd < 0 ? errno : 0;
	stream->total = 0;
	/* Other programs share a standard output, so it cannot get O_NONBLOCK. */
	stream->most = !fstat(fd, &st) && S_ISREG(st.st_mode) ? window(id) :
								PIPE_BUF;
}

static void acknowledge(struct link *link, unsigned int id, size_t size)
{
	struct link_stream *stream = &link->stream[id];

	stream->unacked += size;
	if (stream->unacked < window(id) / 4)
		return;
	tell(link, LINK_ACK, id, stream->unacked);
	stream->unacked = 0;
}

void link_detach(struct link *link, unsigned int id)
{
	struct link_stream *stream = &link->stream[id];

	close_stream(stream);
	acknowledge(link, id, backlog_size(&stream->pending));
	stream->pending.start = stream->pending.end;
	tell(link, LINK_CLOSE, id, 0);
}

bool link_is_flushed(const struct link *link)
{
	for (unsigned int id = 0; id < LINK_STREAMS; id++)
		if (backlog_size(&link->stream[id].pending))
			return false;
	return true;
}

static bool take_data(struct link *link, const struct link_frame *frame,
		      const char *payload)
{
	unsigned int id = frame->detail;
	struct link_stream *stream = &link->stream[id];

	if (stream->ended ||
	    backlog_size(&stream->pending) + frame->size > window(id) ||
	    !link->handle(link->context, frame, payload))
		return false;
	if (stream->fd < 0)
		acknowledge(link, id, frame->size);
	else if (!backlog_add(&stream->pending, payload, frame->size))
		link_fail(link, ENOMEM);
	return true;
}

static bool take_frame(struct link *link, const struct link_frame *frame,
		       const char *payload)
{
	bool for_sender = frame->type == LINK_ACK || frame->type == LINK_CLOSE;
	struct link_stream *stream;

	if (frame->type == LINK_PING)
		return true;
	if (frame->type > LINK_CLOSE)
		return link->handle(link->context, frame, payload);
	if (frame->detail >= LINK_STREAMS ||
	    for_sender != sends(link, frame->detail))
		return false;
	stream = &link->stream[frame->detail];
	if (frame->type == LINK_DATA)
		return take_data(link, frame, payload);
	if (frame->type == LINK_ACK) {
		if (frame->value > stream->unacked)
			return false;
		stream->unacked -= frame->value;
	} else if (backlog_size(&stream->pending)) {
		stream->ended = true;
	} else {
		close_stream(stream);
	}
	return true;
}

static void read_frames(struct link *link)
{
	struct backlog *input = &link->input;
	char *to = backlog_reserve(input, LINK_MAX_PAYLOAD);
	ssize_t got = to ? read(link->in, to, LINK_MAX_PAYLOAD) : -1;
	struct link_frame frame;

	if (got <= 0) {
		if (!to || !got || (errno != EAGAIN && errno != EINTR))
			link_fail(link, to ? EPIPE : ENOMEM);
		return;
	}
	input->end += got;
	link->heard_ns = monotonic_ns();
	while (!link->error && backlog_size(input) >= sizeof(frame)) {
		const char *at = input->data + input->start;

		memcpy(&frame, at, sizeof(frame));
		if (frame.size > LINK_MAX_PAYLOAD) {
			link_fail(link, EPROTO);
			break;
		}
		if (backlog_size(input) < sizeof(frame) + frame.size)
			break;
		input->start += sizeof(frame) + frame.size;
		if (!take_frame(link, &frame, at + sizeof(frame)))
			link_fail(link, EPROTO);
	}
}

static void read_stream(struct link *link, unsigned int id)
{
	static char data[LINK_MAX_PAYLOAD];
	struct link_stream *stream = &link->stream[id];
	ssize_t got = read(stream->fd, data,
			   MIN(sizeof(data), window(id) - stream->unacked));

	if (got > 0) {
		link_send(link, (struct link_frame){ LINK_DATA, id, got, 0 },
			  data);
		stream->unacked += got;
		stream->total += got;
	} else if (!got || (errno != EAGAIN && errno != EINTR)) {
		close_stream(stream);
		tell(link, LINK_END, id, 0);
	}
}

static void write_stream(struct link *link, unsigned int id)
{
	struct link_stream *stream = &link->stream[id];
	ssize_t done = backlog_write(&stream->pending, stream->fd,
				     stream->most);

	if (done < 0) {
		stream->error = errno;
		link_detach(link, id);
		return;
	}
	stream->total += done;
	acknowledge(link, id, done);
	if (stream->ended && !backlog_size(&stream->pending))
		close_stream(stream);
}

static struct pollfd poll_for(int fd, short events, bool wanted)
{
	return (struct pollfd){ wanted ? fd : -1, events, 0 };
}

static struct pollfd poll_stream(const struct link *link, unsigned int id)
{
	const struct link_stream *stream = &link->stream[id];

	if (!sends(link, id))
		return poll_for(stream->fd, POLLOUT,
				backlog_size(&stream->pending));
	return poll_for(stream->fd, POLLIN,
			!link->error && !backlog_size(&link->output) &&
				stream->unacked < window(id));
}

/* Sends a ping if one is due. Returns how many ms the link may sleep. */
static int keep_alive(struct link *link, uint64_t wake_ns)
{
	uint64_t every = link->timeout_ns / PINGS_PER_TIMEOUT;
	uint64_t now = monotonic_ns(), until;

	if (link->error)
		return -1;
	if (now >= link->sent_ns + every)
		tell(link, LINK_PING, 0, 0);
	until = MIN(link->sent_ns + every, link->heard_ns + link->timeout_ns);
	until = MIN(until, wake_ns ?: until);
	return until > now ? howmany(until - now, NSEC_PER_MSEC) : 0;
}

void link_wait(struct link *link, int wake_fd, uint64_t wake_ns)
{
	int ms = keep_alive(link, wake_ns);
	struct backlog *output = &link->output;
	struct pollfd fds[NR_POLLS] = {
		[POLL_LINK_IN] = poll_for(link->in, POLLIN, !link->error),
		[POLL_LINK_OUT] = poll_for(link->out, POLLOUT,
					   !link->error &&
						   backlog_size(output)),
		[POLL_WAKE] = poll_for(wake_fd, POLLIN, true),
	};
	/* Taken first, so that a time in which we were stopped is no silence. */
	uint64_t asked_ns = monotonic_ns();

	for (unsigned int id = 0; id < LINK_STREAMS; id++)
		fds[id] = poll_stream(link, id);
	if (poll(fds, NR_POLLS, ms) < 0)
		return;
	for (unsigned int id = 0; id < LINK_STREAMS; id++) {
		if (fds[id].revents && sends(link, id))
			read_stream(link, id);
		else if (fds[id].revents)
			write_stream(link, id);
	}
	/* If the other end has gone, its last words are still to be read. */
	if (fds[POLL_LINK_OUT].revents &&
	    backlog_write(output, link->out, SIZE_MAX) < 0)
		output->start = output->end;
	if (fds[POLL_LINK_IN].revents)
		read_frames(link);
	else if (asked_ns >= link->heard_ns + link->timeout_ns)
		link_fail(link, ETIMEDOUT);
}
