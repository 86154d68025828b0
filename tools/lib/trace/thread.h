/* SPDX-License-Identifier: MIT */
/*
 * The tracer's state for one thread. It is made of parts, each written by its
 * own file only:
 *
 *	hooks.c            stores the usual entry or exit in a few instructions
 *	slow-path.c        does all else, with signals blocked
 *	deferred.c         keeps the events of a handler that interrupted a hook
 *	call-stream.c      owns the rings that the recorder reads
 *	thread-counters.c  chooses, opens and reads the counters
 *	objects.c          tells the recorder where the called code is loaded
 *	overhead.c         adds up what tracing cost, so that regions omit it
 *	calibrate.c        measures what one hook costs
 *
 * thread.c makes and ends the whole. stack.c keeps a copy of the call stack, and
 * tasks.c one for each user-level task. libc-calls.h covers what no hook sees.
 * Documentation/development/architecture.rst gives the rules for signals.
 */
#ifndef LIB_THREAD_H
#define LIB_THREAD_H

#include <signal.h>

#include "lib/clock.h"
#include "lib/counters/group.h"
#include "lib/session.h"
#include "lib/trace/overhead.h"
#include "lib/trace/ready.h"
#include "lib/trace/stack.h"

enum peemu_trace_kind {
	PEEMU_TRACE_NONE,
	PEEMU_TRACE_ENTER,
	PEEMU_TRACE_EXIT,
	PEEMU_TRACE_LONGJMP, /* to frame.sp */
	PEEMU_TRACE_CATCH, /* at frame.sp */
	PEEMU_TRACE_UNWIND, /* to the depth in frame.function */
	PEEMU_TRACE_SYNC, /* only brings the stream up to date */
	PEEMU_TRACE_TASK, /* frame.function identifies the next task */
	PEEMU_TRACE_BEGIN, /* frame.function is the region's ID */
	PEEMU_TRACE_END,
};

struct peemu_reading {
	uint64_t ticks;
	uint64_t value[PEEMU_MAX_COUNTERS];
};

/* Something that a thread did, as the slow path takes it. */
struct peemu_trace_event {
	enum peemu_trace_kind kind;
	bool read; /* @reading has been taken */
	struct peemu_frame frame;
	struct peemu_reading reading;
};

/* The most words that one event takes in the ring. */
#define PEEMU_EVENT_WORDS (3 + PEEMU_MAX_COUNTERS)

/* All that a hook changes. Other files change it through hooks.h. */
struct peemu_hook_state {
	uintptr_t busy; /* the stack pointer of the running hook, or 0 */
	struct peemu_frame *top; /* the innermost frame of @stack */
	uint64_t *limit; /* an event at or above this takes the slow path */
	uint64_t *pos; /* where the next word goes */
	uint64_t last; /* the ticks of the previous event */
	uint32_t *head; /* where the recorder reads @pos */
	struct peemu_frame *ceiling; /* the deepest frame to record, or NULL */
	struct peemu_frame *floor; /* the lowest @top while none was recorded */
	uint64_t hidden; /* calls beyond @ceiling that the stream lacks so far */
	uintptr_t counted_mode; /* see struct peemu_self */
	struct peemu_stack *stack; /* of the running task */
	uint64_t values[PEEMU_MAX_COUNTERS]; /* a general hook's reading */
};

struct peemu_slow_state {
	bool active; /* so any hook that runs now was called by the tracer */
	bool abandoned; /* a signal handler jumped out of a hook */
	bool on; /* tracing was on at the last check */
	bool in_sync; /* the stream's stack follows the thread's */
	bool own_pause; /* the stream is paused for the tracer's own work */
	bool hit_limit; /* the hook came here because it reached its limit */
	uint64_t *retry_pos; /* where a hook was last told to try again */
};

struct peemu_deferred {
	unsigned int nr;
	struct peemu_trace_event *event; /* mapped at the first use */
};

struct peemu_call_stream {
	struct peemu_slot *slot; /* NULL if the stream is not open */
	bool unavailable; /* it is not open, and never will be */
	bool dropping; /* the ring was full, and events are counted as lost */
	bool woke_recorder; /* the recorder knows that the ring is half full */
	bool marked_absent; /* the stream says that the counters were lost */
	char *messages; /* the ring of control messages; @ring follows it */
	size_t messages_size; /* a power of two */
	uint64_t *ring;
	size_t ring_words;
	uint64_t *touched; /* the ring's pages are faulted in up to here */
	unsigned long id; /* unique in the process */
	unsigned long epoch; /* changes when a reader would forget the stacks */
};

struct peemu_thread_counters {
	const struct peemu_plan *plan; /* NULL before the events are chosen */
	const char *warning; /* for the user, if they could not be opened */
	bool lost; /* the counters are gone, and read 0 */
	struct peemu_group group;
	uint64_t at_vfork[PEEMU_MAX_COUNTERS]; /* what a vfork() child reads */
};

#define PEEMU_CODE_PAGE_SHIFT 12
#define PEEMU_CODE_PAGES 1024

/* The pages of code whose object the recording has, in two hash tables. */
struct peemu_code_cache {
	unsigned int unloads; /* peemu_objects_unloads() when it was emptied */
	uintptr_t page[2][PEEMU_CODE_PAGES];
};

/* This is reused but never freed, so any thread can walk the list with no lock. */
struct peemu_thread {
	struct peemu_hook_state hook;
	struct peemu_slow_state slow;
	struct peemu_deferred deferred;
	struct peemu_call_stream stream;
	struct peemu_calibration *calibration; /* set while one runs */
	bool timer; /* ticks come from peemu_timer() */
	bool traced; /* the recorder wants its calls, not only its regions */
	unsigned int exits; /* how often the key's destructor has run */
	struct peemu_stack own_stack;
	struct peemu_overhead overhead;
	struct peemu_thread_counters counters;
	struct peemu_code_cache code;

	/* The fields from here on are not cleared when the thread ends. */
	uint64_t scratch[PEEMU_MAX_MESSAGE /
			 8]; /* a handler's stack may be small */
	struct peemu_regions *regions;
	unsigned int in_use;
	struct peemu_thread *next;
};

/*
 * The calling thread. A hook picks its way with one load through @mode:
 *
 *	&hook.busy           time alone. It reads 0 unless a hook is running.
 *	&hook.counted_mode   time and direct counter reads. It reads the
 *	                     thread's address plus PEEMU_MODE_COUNTED.
 *	&peemu_general_mode  any other case. It reads an even number, not 0.
 */
struct peemu_self {
	uintptr_t *mode;
	struct peemu_thread *traced; /* @thread, if it is traced and no @owner */
	struct peemu_thread *thread;
	pid_t owner; /* the thread's ID, while a child has the same TLS */
	bool cannot_start; /* @thread is being made, or has ended */
	bool ended;
};

extern PEEMU_TLS struct peemu_self peemu_self;

PEEMU_INLINE uint64_t peemu_thread_ticks(const struct peemu_thread *t)
{
	return likely(t->timer) ? peemu_timer() : peemu_time_ns();
}

/* Reads the clock, and then the counters as peemu_group_peek() does. */
PEEMU_INLINE bool peemu_thread_peek(const struct peemu_thread *t,
				    uint64_t *ticks, uint64_t *values)
{
	const struct peemu_group *group = &t->counters.group;

	/* With no timer, this saves a second system call. */
	if (unlikely(!t->timer) && group->bound &&
	    peemu_read_bound(group->bound_fd, group->nr, values, ticks))
		return true;
	*ticks = peemu_thread_ticks(t);
	return peemu_group_peek(group, values);
}

/* thread.c. This makes the calling thread's state if need be, or gives NULL. */
struct peemu_thread *peemu_thread(void);
struct peemu_thread *peemu_first_thread(void);
/* Makes every thread take the slow path at its next event. */
void peemu_force_all_slow_paths(void);
void peemu_threads_forked(void);
bool peemu_traces_functions(void);

/* What the tracer needs from regions/, which sets the pointer at its first use. */
struct peemu_region_ops {
	bool (*any_open)(const struct peemu_regions *regions);
	void (*thread_ended)(struct peemu_regions *regions);
	void (*forked)(void);
};

extern const struct peemu_region_ops *peemu_region_ops;

struct peemu_saved_state {
	sigset_t signals;
	int cancel;
	int error;
};

/*
 * Between these two no signal handler runs, the thread cannot be cancelled, and
 * sanitizers are off. The second also restores errno.
 */
void peemu_block_signals(struct peemu_saved_state *saved);
void peemu_restore_signals(const struct peemu_saved_state *saved);

/* shared-tls.c. Whether the caller is a child that has its parent's TLS. */
bool peemu_is_tls_child(void);
/* Whether such a child has written to the stream while its parent waits. */
bool peemu_in_vfork_child(void);
void peemu_child_begin(bool waits, uintptr_t stack);
void peemu_vfork_returned(void);
void peemu_clone_returned(pid_t child);
void peemu_shared_tls_forked(void);
/* Takes the place of peemu_handle_event() while peemu_self has an owner. */
void peemu_handle_shared_event(struct peemu_trace_event *event);

/* The calling thread's state, or NULL if it has none of its own. */
PEEMU_INLINE struct peemu_thread *peemu_current(void)
{
	peemu_ensure_ready();
	if (unlikely(peemu_self.owner) && peemu_is_tls_child())
		return NULL;
	return peemu_self.thread;
}

/* thread-counters.c */
void peemu_thread_open_counters(struct peemu_thread *t);
void peemu_thread_close_counters(struct peemu_thread *t);
void peemu_take_reading(struct peemu_thread *t, struct peemu_reading *reading);
void peemu_read_before_vfork(struct peemu_thread *t);
const struct peemu_plan *peemu_thread_plan(void);
bool peemu_counts_kernel(void);
/* Why the default events could not be opened, or NULL. */
const char *peemu_default_events_error(void);
void peemu_thread_counters_forked(void);

/* call-stream.c. Call these in the slow path only. */
void peemu_call_stream_open(struct peemu_thread *t);
void peemu_call_stream_close(struct peemu_thread *t);
void peemu_call_stream_describe(struct peemu_thread *t);
/* Sends the first @size bytes of @t->scratch as a control message. */
void peemu_call_stream_send(struct peemu_thread *t,
			    enum peemu_message_type type, size_t size);
void peemu_call_stream_warn(struct peemu_thread *t, const char *what,
			    const char *why);
/* These write one event. If there is no room, the stream starts dropping. */
void peemu_call_stream_op(struct peemu_thread *t, enum rec_op op, uint64_t arg);
bool peemu_call_stream_put(struct peemu_thread *t, uint64_t word,
			   const struct peemu_reading *reading);
void peemu_call_stream_report_loss(struct peemu_thread *t,
				   const struct peemu_reading *reading);
/* How far the hooks may write before they must take the slow path again. */
uint64_t *peemu_call_stream_limit(struct peemu_thread *t);

/* These three need no slow path. The first says whether dropping can end. */
bool peemu_call_stream_has_room(const struct peemu_thread *t);
void peemu_call_stream_forked(struct peemu_thread *t);

PEEMU_INLINE void peemu_count_lost(struct peemu_thread *t, int events)
{
	if (t->stream.slot)
		fetch_add(&t->stream.slot->unreported, events);
}

/*
 * slow-path.c. Call this with the hook state busy; it clears that. With
 * @may_retry it may return true: it has only prepared, and the hook must rerun.
 */
bool peemu_slow_path(struct peemu_thread *t, struct peemu_trace_event *event,
		     bool may_retry);
/* The same for an event from anywhere, even from a handler inside a hook. */
void peemu_handle_event(struct peemu_thread *t,
			struct peemu_trace_event *event);
/* Runs @work. A hook that is still busy is taken to have been abandoned. */
void peemu_run_in_slow_path(struct peemu_thread *t,
			    void (*work)(struct peemu_thread *t,
					 const void *arg),
			    const void *arg);
/* Recovers from a vfork() child, which may have been killed at any point. */
void peemu_slow_path_take_over(struct peemu_thread *t);
void peemu_slow_path_forked(struct peemu_thread *t);

/* deferred.c. This gives false if the busy hook is dead: the caller takes over. */
bool peemu_defer(struct peemu_thread *t, const struct peemu_trace_event *event);
/* Passes each deferred event to @handle. Returns whether there was any. */
bool peemu_replay_deferred(struct peemu_thread *t,
			   void (*handle)(struct peemu_thread *t,
					  struct peemu_trace_event *event));
void peemu_free_deferred(struct peemu_thread *t);

/* objects.c. This describes the object at @address, unless that has been done. */
void peemu_announce_code(struct peemu_thread *t, uintptr_t address);
/* Adds @address to the cache, or removes it, and tells the recorder nothing. */
void peemu_set_code_known(struct peemu_thread *t, uintptr_t address,
			  bool is_known);
void peemu_objects_finalized(uintptr_t address);
void peemu_objects_unloaded(void);
unsigned int peemu_objects_unloads(void);
void peemu_objects_forked(void);
/* Empties @t's cache if an object has been unloaded. */
void peemu_objects_sync(struct peemu_thread *t);

#define PEEMU_CODE_HASH0(page) ((page) % PEEMU_CODE_PAGES)
#define PEEMU_CODE_HASH1(page) (((page) ^ (page) >> 10) % PEEMU_CODE_PAGES)

PEEMU_INLINE bool peemu_code_known(const struct peemu_thread *t,
				   uintptr_t address)
{
	uintptr_t page = address >> PEEMU_CODE_PAGE_SHIFT;

	return likely(t->code.page[0][PEEMU_CODE_HASH0(page)] == page) ||
	       t->code.page[1][PEEMU_CODE_HASH1(page)] == page;
}

/* tasks.c */
bool peemu_tracing_is_on(void);
void peemu_change_task(struct peemu_thread *t, uintptr_t key);
void peemu_tasks_forked(void);

/* calibrate.c. A batch is so many trials, and gives each measure's mean costs. */
#define PEEMU_TRIALS 16
#define PEEMU_TRIAL_MEAN(sum) (((sum) << REC_COST_SHIFT) / PEEMU_TRIALS)
typedef void peemu_batch_fn(struct peemu_thread *t, uint64_t *inner,
			    uint64_t *outer);
void peemu_run_trials(struct peemu_thread *t, void (*trial)(void));
/* Call these two in the slow path. The costs are 0 until they are measured. */
bool peemu_calibrate_calls(struct peemu_thread *t);
void peemu_calibrate_regions(struct peemu_thread *t, peemu_batch_fn *run_batch);
const struct rec_cost *peemu_call_cost(const struct peemu_thread *t);
const struct rec_cost *peemu_region_cost(const struct peemu_thread *t);
/* Takes the place of the slow path during calibration. */
void peemu_calibration_resume(struct peemu_thread *t);

#endif /* LIB_THREAD_H */
