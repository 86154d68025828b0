/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind trace.h share. */
#ifndef PEEMU_TRACE_STATE_H
#define PEEMU_TRACE_STATE_H

#include <pthread.h>

#include "common/recording-calls.h"
#include "common/recording.h"
#include "common/util.h"
#include "lib/session.h"
#include "peemu/trace.h"

#define TRACE_MAX_WARNINGS 8

/**
 * struct trace_stream - a slot in use. The program can scribble on the slot, so
 *	nothing there is believed unchecked.
 * @slot: in the session
 * @area: its mailbox and ring
 * @pid: the process
 * @start_ns: when it was claimed
 * @head: the ring's, at the start of this round
 * @tail: the ring's
 * @taken: the mailbox's
 * @foreign: it is in another PID namespace
 * @described: the recording has @rec
 * @ending: this round is its last
 * @ended: the thread is gone, so the next round is
 * @end_ns: when it went, or 0 if that is unknown
 * @rec: its description
 */
struct trace_stream {
	struct peemu_slot *slot;
	char *area;
	uint32_t pid;
	uint64_t start_ns;
	uint32_t head;
	uint32_t tail;
	uint32_t taken;
	bool foreign;
	bool described;
	bool ending;
	bool ended;
	uint64_t end_ns;
	struct rec_stream rec;
};

/* The kernel's news of the command's threads, from one CPU. */
struct trace_cpu {
	int fd;
	struct perf_event_mmap_page *page;
	uint64_t head; /* how far this round reads */
};

struct trace {
	struct trace_options options;
	struct peemu_plan plan;
	struct rec_writer *writer;

	struct peemu_session *session; /* NULL if there can be none */
	int memory_fd;
	uint32_t ring_size;
	unsigned int max_slots;
	unsigned int nr_slots;
	struct trace_stream *stream[PEEMU_MAX_SLOTS];

	int poll_fd;
	int bell_fd;
	pthread_t listener;
	bool listening;
	int spare_fd;

	struct trace_cpu *cpu;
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
	bool damaged;
	char *warning[TRACE_MAX_WARNINGS]; /* the threads' so far */
};

/* For the user, and for whoever reads the recording. */
__printf(2, 3) void trace_warn(struct trace *trace, const char *format, ...);

/* trace-streams.c. With @last, every stream ends. Returns 0 or -errno. */
int trace_round(struct trace *trace, bool last);
/* With @tid 0, all of @pid's threads. Those that began after @ns are spared. */
void trace_thread_ended(struct trace *trace, uint32_t pid, uint32_t tid,
			uint64_t ns);
void trace_free_streams(struct trace *trace);

/* trace-mail.c */
void trace_take_mail(struct trace *trace, struct trace_stream *stream);
void trace_thread_named(struct trace *trace, uint32_t tid, const char *name);

/* trace-switches.c. If the kernel will not tell, that is only a warning. */
void trace_watch(struct trace *trace, pid_t child);
void trace_note_switches(struct trace *trace);
void trace_read_switches(struct trace *trace);
void trace_unwatch(struct trace *trace);

/* trace-child.c */
int trace_create_session(struct trace *trace);

#endif /* PEEMU_TRACE_STATE_H */
