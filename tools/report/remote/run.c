// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/signals.h"
#include "report/remote/remote.h"

/* As on the board, this limits the data lost if power fails. */
#define SYNC_NS (3 * NSEC_PER_SEC)
/* A command that takes this long to end on Ctrl-C may never do so. */
#define HINT_NS (3 * NSEC_PER_SEC)
#define MAX_STATUS 255

/* What each of the user's signals does, in turn. */
enum {
	PASSED_ON = 1,
	TERMINATED,
	ABANDONED
};

struct run {
	struct remote *remote;
	struct outfile *out;
	struct scan scan;
	bool exited, failed;
	int status;
	unsigned int signals;
	uint64_t hint_ns, sync_ns;
	uint64_t checked_size; /* for memory_file_is_full() */
};

static bool take_frame(void *context, const struct link_frame *frame,
		       const char *payload)
{
	struct run *run = context;

	if (frame->type == LINK_DATA && frame->detail == LINK_RECORDING)
		return !run->exited &&
		       scan_bytes(&run->scan, payload, frame->size);
	if (frame->type == LINK_DATA)
		return frame->detail != LINK_BINARY;
	if (frame->type != LINK_EXIT || frame->value > MAX_STATUS)
		return false;
	run->exited = true;
	run->status = frame->value;
	return true;
}

static void pass_signals(struct run *run)
{
	struct caught_signal caught;

	while (signals_next(&caught)) {
		if (caught.number == SIGCHLD)
			continue;
		run->hint_ns = 0;
		if (++run->signals != PASSED_ON)
			caught = (struct caught_signal){ .number = SIGTERM };
		else if (caught.by_terminal)
			run->hint_ns = monotonic_ns() + HINT_NS;
		link_send(&run->remote->link,
			  (struct link_frame){ LINK_SIGNAL, caught.by_terminal,
					       0, caught.number },
			  NULL);
	}
	if (run->hint_ns && monotonic_ns() >= run->hint_ns) {
		run->hint_ns = 0;
		msg_note(
			"waiting for the command to end; Ctrl-C again ends it");
	}
}

static const char *state_of_file(const struct run *run)
{
	if (!outfile_is_published(run->out))
		return "nothing was replaced";
	return run->scan.started ? "what was written so far can be read" :
				   "nothing was recorded";
}

/* The recorder then gets a broken pipe, and stops as it does on a full disk. */
static void stop_writing(struct run *run, const char *error)
{
	if (error)
		msg_error("cannot write %s: %s; %s", run->out->path, error,
			  state_of_file(run));
	run->failed = true;
	link_detach(&run->remote->link, LINK_RECORDING);
}

static void tend_file(struct run *run)
{
	const struct link_stream *stream =
		&run->remote->link.stream[LINK_RECORDING];
	int fd = fileno(run->out->file);

	if (run->failed)
		return;
	if (stream->error) {
		stop_writing(run, strerror(stream->error));
	} else if (!run->scan.started ||
		   stream->total < sizeof(struct rec_file)) {
		return;
	} else if (outfile_publish(run->out)) {
		stop_writing(run, NULL);
	} else if (memory_file_is_full(fd, &run->checked_size)) {
		stop_writing(run,
			     "it is in RAM, and this machine is almost out of memory");
	} else if (run->exited || monotonic_ns() >= run->sync_ns) {
		run->sync_ns = monotonic_ns() + SYNC_NS;
		if (fdatasync(fd) && errno != EINVAL)
			stop_writing(run, strerror(errno));
	}
}

static int close_run(struct run *run)
{
	struct link *link = &run->remote->link;
	uint64_t bytes = link->stream[LINK_RECORDING].total;
	bool whole = run->scan.closed && !run->failed &&
		     !backlog_size(&link->stream[LINK_RECORDING].pending);
	char size[NUMBER_LEN];

	if (!run->exited)
		msg_error("%s; %s",
			  transport_error(&run->remote->transport, link->error),
			  state_of_file(run));
	else if (!whole && !run->failed && (run->scan.started || !run->status))
		msg_error("the recorder on %s did not finish; %s",
			  run->remote->transport.board, state_of_file(run));
	if (outfile_close(run->out, whole ? 0 : -ECANCELED))
		return run->status ?: EXIT_FAILURE;
	msg_note("wrote %s to %s", human_bytes(size, bytes), run->out->path);
	return run->exited ? run->status : EXIT_FAILURE;
}

int remote_run(struct remote *remote, struct outfile *out, uint64_t number,
	       bool *interrupted)
{
	struct run run = { .remote = remote,
			   .out = out,
			   .scan.list = &remote->wanted };
	struct link *link = &remote->link;

	link_set_handler(link, take_frame, &run);
	link_attach(link, LINK_RECORDING,
		    fcntl(fileno(out->file), F_DUPFD_CLOEXEC, 0));
	link_send(link, (struct link_frame){ LINK_RUN, 0, 0, number }, NULL);
	while (run.signals < ABANDONED &&
	       (!(run.exited || link->error) || !link_is_flushed(link))) {
		link_wait(link, remote->signal_fd, run.hint_ns);
		pass_signals(&run);
		tend_file(&run);
	}
	link_set_handler(link, NULL, NULL);
	if (run.signals >= ABANDONED)
		link_fail(link, ECANCELED);
	*interrupted = run.signals;
	return close_run(&run);
}
