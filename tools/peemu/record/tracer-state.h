/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files behind tracer.h share. tracer-session.c makes the shared
 * memory, and tracer-child.c passes it to the command. tracer.c runs the rounds.
 * In each, tracer-messages.c saves the control messages, tracer-switches.c the
 * context switches, and tracer-streams.c the call events. tracer-summary.c ends
 * the run.
 */
#ifndef PEEMU_TRACER_STATE_H
#define PEEMU_TRACER_STATE_H

#include <pthread.h>
#include <unistd.h>

#include "common/recording/calls.h"
#include "common/recording/recording.h"
#include "common/util/util.h"
#include "lib/shared.h"
#include "peemu/record/tracer.h"
#include "peemu/source/ring.h"

#define TRACER_MAX_WARNINGS 8
#define TRACER_MAX_USERS 8

/* The memory that one user's processes share with us. */
struct tracer_session {
	struct tracer *tracer;
	unsigned int index; /* in tracer->session[] */
	uid_t user;
	int fd; /* the memfd */
	struct peemu_session *shared;
	struct peemu_layout
		layout; /* our own copy, which no program can change */
	unsigned int nr_slots; /* the highest slot ever used, plus one */
	pthread_t listener; /* waits for the doorbell */
	bool listening;
	bool open[PEEMU_MAX_SLOTS]; /* the slots that have a stream */
};

/* A slot in use. A program can overwrite its slot, so we check what we read. */
struct tracer_stream {
	struct tracer_stream *next; /* in order of their start */
	struct tracer_session *session;
	struct peemu_slot *slot;
	struct peemu_area area;
	char *messages; /* the mapped area: messages, then the ring of events */
	uint32_t pid;
	uint64_t start_ns; /* when the slot was claimed */
	uint32_t head; /* of the ring, at the start of this round */
	uint32_t tail;
	uint32_t message_tail;
	bool foreign; /* the thread is in another PID namespace */
	bool described; /* the recording has @rec */
	bool ending; /* this round is the stream's last */
	bool ended; /* the thread is gone, so the next round is the last */
	uint64_t end_ns; /* when it went, or 0 if that is unknown */
	struct rec_stream rec;
};

/* One CPU's perf ring, in which the kernel reports on the command's threads. */
struct tracer_cpu {
	int fd;
	struct perf_ring ring;
};

struct tracer {
	struct tracer_options options;
	struct peemu_plan plan;
	struct rec_writer *writer;

	/* The first is our own user's. There may be none. */
	struct tracer_session *session[TRACER_MAX_USERS];
	unsigned int nr_sessions;
	uint32_t ring_size;
	struct tracer_stream *streams;

	pid_t child;
	int socket[2]; /* our end, and the one that the command inherits */
	int poll_fd;
	int wake_fd;
	int spare_fd;

	struct tracer_cpu *cpu;
	unsigned int nr_cpus;

	struct rec_clock clock;
	uint32_t step_ns;
	uint64_t checked_ns;

	uint32_t nr_streams;
	uint32_t nr_traced;
	uint64_t bytes;
	uint64_t lost;
	uint64_t lost_switches;
	uint64_t waited_ns;
	unsigned int unconnected; /* processes that could get no session */
	bool damaged;
	bool outlived; /* a process ran on after the command */
	char *warning[TRACER_MAX_WARNINGS]; /* those that threads have sent so far */
};

static inline void tracer_close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* tracer-summary.c. This prints a warning, and records it under @key. */
__printf(3, 4) void tracer_warn(struct tracer *tracer, const char *key,
				const char *format, ...);
void tracer_summarize(struct tracer *tracer);

/* tracer-session.c. The first two return 0 or -errno. */
int tracer_add_session(struct tracer *tracer, uid_t user);
int tracer_listen(struct tracer_session *session);
void tracer_hand_out_sessions(struct tracer *tracer);
void tracer_end_session(struct tracer_session *session);

/* tracer-streams.c. With @last, every stream ends. Returns 0 or -errno. */
int tracer_round(struct tracer *tracer, bool last);
/* A @tid of 0 means all of @pid's threads that began before @ns. */
void tracer_thread_ended(struct tracer *tracer, uint32_t pid, uint32_t tid,
			 uint64_t ns);
bool tracer_has_live_stream(const struct tracer *tracer);
void tracer_free_streams(struct tracer *tracer);

/* tracer-messages.c */
void tracer_read_messages(struct tracer *tracer, struct tracer_stream *stream);
void tracer_thread_named(struct tracer *tracer, uint32_t tid, const char *name);

/* tracer-switches.c. If the kernel will not tell, that is only a warning. */
void tracer_watch(struct tracer *tracer, pid_t child);
void tracer_note_switches(struct tracer *tracer);
void tracer_read_switches(struct tracer *tracer);
void tracer_unwatch(struct tracer *tracer);

/* tracer-child.c */
void tracer_open_socket(struct tracer *tracer);

#endif /* PEEMU_TRACER_STATE_H */
