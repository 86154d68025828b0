/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The link of peemu record --remote, between peemu-report on the host and peemu
 * agent on the board. One connection carries messages and several streams of
 * bytes, so the user logs in once, and any transport with a standard input and
 * output will do.
 *
 * Each stream has a window: its sender waits while that many bytes are not yet
 * acknowledged. So a stream that nobody reads delays no other, and no message.
 */
#ifndef COMMON_LINK_H
#define COMMON_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/util/version.h"

/* The agent's first line. Raise its last number with each change to this file. */
#define LINK_HELLO "peemu-agent " PEEMU_VERSION " 1"

#define LINK_MAX_PAYLOAD (64U << 10)
/* Each end gives up after this many seconds of silence, unless told otherwise. */
#define LINK_TIMEOUT_S 30

enum link_stream_id {
	LINK_STDIN, /* to the board; the others come from it */
	LINK_STDOUT,
	LINK_STDERR,
	LINK_RECORDING,
	LINK_BINARY,
	LINK_STREAMS
};

enum link_type {
	/* link.c handles these. @detail is the stream. */
	LINK_PING,
	LINK_DATA,
	LINK_ACK, /* @value more bytes have been written */
	LINK_END, /* the sender has no more */
	LINK_CLOSE, /* the receiver wants no more */

	/* From the host. */
	LINK_ARGUMENTS, /* a piece of record's arguments, each with its NUL */
	LINK_RUN, /* make recording number @value */
	LINK_SIGNAL, /* @value is its number; @detail is 1 if a terminal sent it */
	LINK_FETCH, /* struct link_fetch, then a path with its NUL */

	/* From the board. */
	LINK_EXIT, /* after all of the run's output; @value is the status */
	LINK_FILE, /* @detail is enum link_answer, and @value the size */
};

/* Followed by @size bytes. Both ends are little-endian, as recordings are. */
struct link_frame {
	uint16_t type;
	uint16_t detail;
	uint32_t size;
	uint64_t value;
};

struct link_fetch {
	uint64_t cached; /* send only a file that is larger than this */
	uint64_t limit; /* and no larger than this */
	uint32_t mapped; /* a process had it, perhaps under another root */
	uint32_t build_id_size;
	uint8_t build_id[64];
};

enum link_answer {
	LINK_FILE_FOLLOWS, /* on LINK_BINARY, up to its LINK_END */
	LINK_FILE_CACHED,
	LINK_FILE_MISSING,
	LINK_FILE_TOO_LARGE,
	LINK_ANSWERS
};

/* Bytes that wait their turn: those from @start up to @end. */
struct backlog {
	char *data;
	size_t start, end, room;
};

static inline size_t backlog_size(const struct backlog *backlog)
{
	return backlog->end - backlog->start;
}

/* Returns false if memory is short. */
bool backlog_add(struct backlog *backlog, const void *data, size_t size);

struct link_stream {
	int fd; /* -1 once it is closed */
	int error; /* the errno of a write that failed */
	bool ended; /* close @fd once @pending is written */
	size_t most; /* that one write() takes without blocking */
	size_t unacked;
	uint64_t total; /* read from @fd, or written to it */
	struct backlog pending;
};

/*
 * Gets each frame that link.c does not handle, and a look at each LINK_DATA.
 * @payload is not aligned. Returns false if the frame breaks the protocol.
 */
typedef bool link_fn(void *context, const struct link_frame *frame,
		     const char *payload);

struct link {
	int in, out;
	bool on_board;
	/* Once set, it stays: EPIPE, ETIMEDOUT, EPROTO, ENOMEM, or the caller's. */
	int error;
	link_fn *handle;
	void *context;
	uint64_t timeout_ns, heard_ns, sent_ns;
	struct backlog input, output;
	struct link_stream stream[LINK_STREAMS];
};

void link_open(struct link *link, int in, int out, bool on_board,
	       uint64_t timeout_ns);
/* Closes the streams. @in and @out stay open. */
void link_close(struct link *link);
void link_fail(struct link *link, int error);
void link_set_handler(struct link *link, link_fn *handle, void *context);

/* The link will read the stream from @fd, or write it there, and close @fd. */
void link_attach(struct link *link, unsigned int id, int fd);
/* Closes a stream's file. What still comes is dropped, and its sender is told. */
void link_detach(struct link *link, unsigned int id);
/* Whether all that has come is written. */
bool link_is_flushed(const struct link *link);

void link_send(struct link *link, struct link_frame frame, const void *payload);
/*
 * Waits until there is work, @wake_fd is readable, or @wake_ns has come unless it
 * is 0. Then it does that work. After an error it only writes what has come.
 */
void link_wait(struct link *link, int wake_fd, uint64_t wake_ns);

#endif /* COMMON_LINK_H */
