/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source that needs no module. It counts through perf_event_open(2), and
 * gives the records that the module would give.
 *
 *	source.c	the operations that device.c calls
 *	sampler.c	the thread that decides when to read the counters
 *	readings.c	turns the readings of each CPU into samples
 *
 * sampler.h declares the last two. They build on these, declared here:
 *
 *	plan.c		what may be counted here, and each event's code on each CPU
 *	counters.c	one CPU's perf events: opening and reading them
 *	rotate.c	gives each group of events its turn
 *	ring.c		the kernel's ring of switches, forks and names
 *	threads.c	which thread each count belongs to
 *	code.c		the program counter and the stack of a sample; see code.h
 *	kallsyms.c	the names of the kernel's functions
 *	queue.c		the records that wait for the main thread
 *
 * Only those files include this header.
 */
#ifndef PEEMU_PERF_H
#define PEEMU_PERF_H

#include "common/util/util.h"
#include "lib/shared.h"
#include "peemu/source/device.h"
#include "peemu/source/ring.h"

enum perf_scope {
	/* Events on each CPU, which the kernel reads at each switch. */
	SCOPE_BOARD,
	SCOPE_CGROUP,
	/* Events on each target thread, which its children inherit. */
	SCOPE_TASKS,
};

/* Whose turn it is. rotate.c writes it. */
struct perf_rotor {
	uint32_t rotating; /* a mask of the values that take turns */
	uint32_t resting; /* those that are switched off now */
	uint32_t asleep; /* and those that have been since before the last reading */
	uint64_t round;
	unsigned int first; /* the turn with which @round began */
	unsigned int seed;
};

/* What a sampler counts. plan.c fills it. */
struct perf_plan {
	enum perf_scope scope;
	bool user_only; /* we may not count the kernel's work */
	bool threads, switches; /* which records to give */
	bool profile, stacks, jitter; /* as PEEMU_CONFIG_* */
	bool arm64; /* the kernel is */
	struct targets targets;
	uint8_t mode[PEEMU_MAX_VALUES]; /* enum peemu_event_mode */
	struct peemu_info info;
	struct perf_rotor rotor;
	struct peemu_cpu_info *cpus;
	uint32_t *pmu_type; /* of each CPU, for perf_event_attr */
};

/* Returns 0 or -1. Call perf_plan_free() in both cases. */
int perf_plan_make(struct perf_plan *plan,
		   const struct device_request *request);
void perf_plan_free(struct perf_plan *plan);
struct perf_event_attr perf_plan_attr(const struct perf_plan *plan,
				      unsigned int cpu, unsigned int value);
/* Reports a failure of perf_event_open(), with the remedy. Returns -1. */
int perf_refused(int err);

/* The fields of the records that we ask for. The type says which are set. */
struct perf_entry {
	uint32_t type; /* PERF_RECORD_* */
	uint32_t misc;
	uint64_t time_ns;
	uint32_t pid, tid; /* of the thread that was running */
	uint32_t task_pid, task_tid; /* of the one that is new, gone or named */
	char comm[16];
	unsigned int nr_values;
	uint64_t value[PEEMU_MAX_VALUES + 1]; /* the switches, then the events */
};

/* Takes the oldest record. Returns false if there is none. */
bool perf_ring_next(struct perf_ring *ring, struct perf_entry *entry);

/* The events of one thread, or of the board or a cgroup, on one CPU. */
struct perf_set {
	int clock; /* a software event: it counts switches, and knows the time run */
	int code; /* the event that samples the code, or -1 */
	int fd[PEEMU_MAX_VALUES]; /* -1 for a value that is not counted */
};

struct perf_totals {
	uint64_t run_ns, switches;
	uint64_t value[PEEMU_MAX_VALUES];
	uint64_t counted_ns[PEEMU_MAX_VALUES]; /* how long each had a counter */
	uint32_t failed; /* values that have lost their counter */
	bool offline;
};

/* One CPU's events. counters.c writes it. */
struct perf_counters {
	unsigned int nr_sets; /* 0 while the CPU is offline */
	struct perf_set *set;
	uint32_t opened; /* the values that have an event */
	struct perf_ring ring, code_ring;
};

/* @tids is for SCOPE_TASKS. Returns 0 or -errno; ENODEV means offline. */
int perf_counters_open(struct perf_counters *counters, struct perf_plan *plan,
		       unsigned int cpu, const pid_t *tids, size_t nr_tids,
		       size_t ring_size);
void perf_counters_close(struct perf_counters *counters);
void perf_counters_read(const struct perf_counters *counters,
			const struct perf_plan *plan,
			struct perf_totals *totals);
/* Starts or stops the events of one value. */
void perf_counters_enable(const struct perf_counters *counters,
			  unsigned int value, bool on);
/* Runs @work on @cpu, and returns false if we may not run there. */
bool perf_run_on(unsigned int cpu, void (*work)(void *arg), void *arg);

/* The first group has the first turn. */
void perf_rotor_init(struct perf_rotor *rotor, const struct peemu_info *info);
/* After the reading that ends @period. Returns the values whose state changes. */
uint32_t perf_rotor_advance(struct perf_rotor *rotor,
			    const struct peemu_info *info, uint64_t period);
/* Switches those @changed values on or off. */
void perf_rotor_apply(const struct perf_rotor *rotor,
		      const struct perf_counters *counters, uint32_t changed);

/* In kallsyms.c: the symbols() of struct source_ops. */
void perf_kallsyms(struct device *device, const struct symbol_request *request);

/* queue.c writes it. Its user holds the sampler's lock. */
struct perf_queue {
	char *records;
	size_t used, room;
	size_t limit; /* samples wait above this, and switches are lost above half */
	uint32_t lost_switches;
	bool out_of_memory;
};

void perf_queue_init(struct perf_queue *queue, size_t limit);
void perf_queue_free(struct perf_queue *queue);
void perf_queue_add(struct perf_queue *queue,
		    const struct peemu_header *record);
/* Moves the oldest whole records that fit @room to @to. Returns their size. */
size_t perf_queue_take(struct perf_queue *queue, void *to, size_t room);
void perf_queue_clear(struct perf_queue *queue);

/* Sums the counts of each thread on each CPU, until they are flushed. */
struct perf_threads;

struct perf_threads *perf_threads_new(const struct perf_plan *plan,
				      struct perf_queue *queue);
void perf_threads_free(struct perf_threads *threads);
/* Forgets who runs on @cpu, and charges the time from @now_ns on. */
void perf_threads_restart(struct perf_threads *threads, unsigned int cpu,
			  uint64_t now_ns);
/* Follows a record of any type but PERF_RECORD_SAMPLE. */
void perf_threads_follow(struct perf_threads *threads, unsigned int cpu,
			 const struct perf_entry *entry);
/* Gives @counts to the thread that runs on @cpu. */
void perf_threads_charge(struct perf_threads *threads, unsigned int cpu,
			 const uint64_t *counts, uint64_t now_ns);
/* Divides @counts among the threads that have run since the last call. */
void perf_threads_share(struct perf_threads *threads, unsigned int cpu,
			const struct perf_totals *counts, uint64_t now_ns);
/* Queues the records of @cpu, and names the running thread in @sample. */
void perf_threads_flush(struct perf_threads *threads, unsigned int cpu,
			struct peemu_sample *sample);
/*
 * Names the thread @tid in @sample. Returns false if it is not known, or has called
 * exec since @time_ns.
 */
bool perf_threads_identify(const struct perf_threads *threads, uint32_t tid,
			   uint64_t time_ns, struct peemu_sample *sample);
/* Frees the threads that exited some time before @now_ns. */
void perf_threads_prune(struct perf_threads *threads, uint64_t now_ns);
/* Whether the kernel has dropped records. @threads may be NULL. */
bool perf_threads_lost(const struct perf_threads *threads);

#endif /* PEEMU_PERF_H */
