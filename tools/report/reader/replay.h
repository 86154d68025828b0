/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a call stream while it is replayed. Each part has one writer:
 *
 *	replay.c    decodes the events, and calls the others
 *	charge.[ch] adds the time and counts between two events to what ran
 *	stack.[ch]  keeps each task's stack, and its tree of call paths
 *	regions.c   keeps each task's open regions
 *	costs.c     passes each charge on, for report_call_costs()
 *
 * When the stream ends, fold.c takes the paths over and adds them to the profile.
 *
 * Sums are kept in 256ths, as the hooks' costs are. A cost is subtracted when
 * its call begins, so a sum may be negative for a while. Only fold.c rounds.
 */
#ifndef REPORT_REPLAY_H
#define REPORT_REPLAY_H

#include "report/reader/streams.h"
#include "report/reader/switches.h"
#include "report/util/limits.h"

/* For the code that runs for each call. */
#define __hot_inline static inline __attribute__((always_inline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* A function, as one task reached it by one chain of callers. */
struct call_path {
	struct call_path *parent;
	struct call_path *next; /* in order of creation */
	const struct function *function; /* NULL at the root */
	union {
		struct node *
			node; /* its place in the profile, which fold.c finds */
		const void *
			saved; /* in a pass that gives slices; see struct slice */
	};
	uint64_t calls;
	struct lengths lengths;
	struct path_charges {
		uint64_t visits;
		uint32_t absent; /* bit N: value N is not known */
		bool ran; /* inside the cut */
		uint64_t self[];
	} charges;
};

struct stack_frame {
	struct call_path *path;
	uint64_t address, time;
	uint64_t start; /* the task's function_time() when the call began */
	bool whole; /* its entry was seen, inside the cut */
	bool indexed; /* it and all frames below it are in stacks.depths */
};

struct open_region {
	const struct function *function;
	uint64_t id, time;
	bool inside; /* it began inside the cut */
	bool nested; /* a region of the same name is around it */
	uint32_t absent;
	uint64_t spent[MAX_VALUES]; /* the task's, when it began */
};

/* What has a stack: a thread, or a task of a user-level scheduler. */
struct call_task {
	const struct thread *thread;
	struct call_task *next, *next_busy;
	bool busy; /* it is in the list stacks.busy */
	struct call_path *root, *last;
	struct stack_frame *frames; /* the first one is the root's */
	size_t depth, capacity;
	size_t emitted; /* frames whose start has gone out as a slice */
	struct task_regions {
		struct open_region *open;
		size_t nr, capacity, emitted;
		bool any; /* one lay inside the cut */
	} regions;
	struct task_charges {
		uint64_t spent[MAX_VALUES]; /* inside the cut, less the hooks */
		uint64_t paused; /* the part of spent[0] that no function got */
		uint64_t left; /* when another task took over */
		uint32_t absent; /* since charge_take_absent() */
	} charges;
};

struct hook_costs {
	uint64_t inner[MAX_VALUES], outer[MAX_VALUES], hidden[MAX_VALUES];
};

/* What charge.[ch] know of the stream as a whole. */
struct meter {
	uint64_t now, totals[MAX_VALUES]; /* at the last event */
	uint64_t fast_until; /* before this time, charge_fast() is enough */
	uint64_t next_change; /* when code is next loaded over other code */
	uint32_t absent, estimates; /* bit N is for value N */
	bool inside; /* @now is inside the cut */
	bool paused;
	bool own_pause; /* the pause is for the tracer's own work */
	bool in_gap; /* events are missing since the last one */
	bool began; /* a function has run */
	const struct function *visited; /* the last one that was charged */
	uint64_t hook_cost;
	struct hook_costs call, region;
	struct switches switches;
};

/* What stack.[ch] know of the stream as a whole. */
struct stacks {
	struct call_task *task, *tasks; /* the running one, and all */
	struct call_task *busy; /* those that ran since all stacks were empty */
	struct map paths; /* by parent and address */
	struct map depths; /* by task and address: its lowest frame */
	struct map task_ids;
	uint64_t stray_exits, unwound, open_at_end; /* see struct profile */
};

/* One pass over all streams. It gives slices to @fn, or else fills the profile. */
struct replay_pass {
	struct report *report;
	slice_fn *fn;
	void *context;
	call_cost_fn *cost_fn; /* may be set beside @fn */
	struct replay **replays; /* by the stream's index */
	int result;
	size_t nr_paths;
	uint64_t lost_switches;
};

struct replay {
	struct replay_pass *pass;
	const struct call_stream *stream;
	unsigned int nr; /* the clock and the counters; off_ns is value @nr */
	struct segment segment;
	uint64_t ticks;
	uint64_t high; /* the top bits of addresses */
	uint64_t lost_events;
	bool damaged;
	size_t nr_paths;
	struct obstack pool;
	struct meter meter;
	struct stacks stacks;
	struct map region_ids;
};

static inline struct stack_frame *top_frame(const struct call_task *task)
{
	return &task->frames[task->depth];
}

/* Ends the pass with a message, since the recording is past a limit. */
void replay_refuse(struct replay *r, unsigned int limit, const char *what,
		   const char *remedy);
#define LESS_DEEP "record it again with --depth"
/* Returns a zeroed path, which lasts as long as @r. */
struct call_path *replay_alloc_path(struct replay *r);
/* Gives @slice to the pass's callback, with its time moved into the cut. */
void replay_emit(struct replay *r, struct slice *slice);

/* Passes on what the running call was charged since @start. */
void costs_emit(struct replay *r, uint64_t start);
/* The same for the call that has just begun, and for its caller. */
void costs_emit_call(struct replay *r);

void region_begin(struct replay *r, uint64_t id);
void region_end(struct replay *r, uint64_t id);
/* Ends all of the task's regions, although their ends were not seen. */
void regions_unwind(struct replay *r, struct call_task *task);

void fold_region(struct replay *r, const struct call_task *task,
		 const struct open_region *open, uint64_t length, bool whole);
void fold_stream(struct replay *r);

#endif /* REPORT_REPLAY_H */
