/* SPDX-License-Identifier: MIT */
/*
 * libpeemu: counters, timers, regions and function tracing for one program.
 *
 * A call that fails returns -1 or NULL and sets errno, and peemu_error() then
 * gives the cause and the remedy. Calls are thread-safe unless they say not.
 */
#ifndef PEEMU_H
#define PEEMU_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The most events in one list. */
#define PEEMU_MAX_COUNTERS 15

/* In place of a count that could not be made. */
#define PEEMU_ABSENT (~(uint64_t)0)

/* This thread's last failure, in words. */
const char *peemu_error(void);

/* Counters of one thread. Only one thread at a time may use a handle. */
struct peemu_counters;

/* The core cannot leave out what the kernel does for the thread. */
#define PEEMU_COUNTS_KERNEL 0x01
/* The last read needed no system call. */
#define PEEMU_READS_DIRECTLY 0x02

/**
 * peemu_counters_open() - start counting the calling thread, from zero
 * @events: names, sets or codes, as "peemu list" shows them, such as
 *	"cycles,instructions,l1d_cache_refill"; NULL is "cycles,instructions"
 *
 * An event that the core lacks is no failure, and reads PEEMU_ABSENT. The child
 * of a fork() must open its own counters.
 *
 * Return: a handle, or NULL. errno is EINVAL for a bad list, ENODEV where there
 * is no PMU, EACCES without permission, or EBUSY if too few counters are free.
 */
struct peemu_counters *peemu_counters_open(const char *events);

/* Accepts NULL. */
void peemu_counters_close(struct peemu_counters *counters);

/* How many values a read gives. */
unsigned int peemu_counters_size(const struct peemu_counters *counters);

/* The name of value @index, or NULL past the last. */
const char *peemu_counters_name(const struct peemu_counters *counters,
				unsigned int index);

/* PEEMU_COUNTS_KERNEL and PEEMU_READS_DIRECTLY. */
unsigned int peemu_counters_flags(const struct peemu_counters *counters);

/* Count from zero again. This also retakes counters that were lost. */
int peemu_counters_reset(struct peemu_counters *counters);

/**
 * peemu_counters_read() - the counts since the open or the last reset
 * @counters: the handle
 * @values: room for peemu_counters_size() counts
 *
 * Return: 0, or -1 with every value PEEMU_ABSENT if events went uncounted.
 */
int peemu_counters_read(struct peemu_counters *counters, uint64_t *values);

/* Print @values, or if that is NULL the counts now, as "name = count" lines. */
int peemu_counters_print(struct peemu_counters *counters,
			 const uint64_t *values, FILE *out);

/* CLOCK_MONOTONIC, which is also the clock of a recording. */
uint64_t peemu_time_us(void);
uint64_t peemu_time_ns(void);

/* This thread's cycles since it first asked, or PEEMU_ABSENT. */
uint64_t peemu_cycles(void);

/* The generic timer; on x86 the TSC; failing those, nanoseconds. */
uint64_t peemu_ticks(void);
uint64_t peemu_ticks_hz(void);

#define PEEMU_MAX_REGIONS 4096
#define PEEMU_MAX_REGION_NAME 255
#define PEEMU_MAX_REGION_DEPTH 1024

/**
 * peemu_regions_events() - choose what regions count, before the first one
 * @events: as for peemu_counters_open(), or "none" for time alone
 *
 * The default is "cycles,instructions", if those can be had. "peemu record"
 * with -e or --functions makes the choice itself.
 *
 * Return: 0, or -1 as peemu_counters_open() fails. The choice is then as it was.
 */
int peemu_regions_events(const char *events);

/*
 * Regions nest, each in its own thread. An end closes the innermost region
 * called @name, and any left open inside it; NULL means the innermost of all.
 * The name is copied. These two are not for signal handlers.
 */
int peemu_region_begin(const char *name);
int peemu_region_end(const char *name);

/**
 * struct peemu_region_totals - one name's ended regions, over all threads
 * @name: valid for the life of the process
 * @count: how many have ended
 * @total_ns: their elapsed time. One inside another of its name adds nothing.
 * @min_ns: the shortest
 * @max_ns: the longest
 * @counter: as @total_ns for each event, or PEEMU_ABSENT
 */
struct peemu_region_totals {
	const char *name;
	uint64_t count;
	uint64_t total_ns;
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t counter[PEEMU_MAX_COUNTERS];
};

/* Names are numbered from 0 as they appear. Past the last, errno is ENOENT. */
int peemu_regions_get(unsigned int index, struct peemu_region_totals *totals);

/* The event of peemu_region_totals.counter[@index], or NULL past the last. */
const char *peemu_regions_event_name(unsigned int index);

/* Print every region's totals as a table. */
int peemu_regions_print(FILE *out);

/*
 * The rest steers "peemu record --functions", and does nothing without it.
 * These two act on every thread, and may be called from a signal handler.
 */
void peemu_trace_on(void);
void peemu_trace_off(void);

/*
 * A user-level scheduler calls this just before it changes to the stack of
 * @task, which is any pointer that identifies it. NULL is the thread's own.
 */
void peemu_task_switch(const void *task);

/* Frees what was kept for @task, which is not running and never will again. */
void peemu_task_end(const void *task);

#pragma GCC visibility pop

#ifdef __cplusplus
}

#define PEEMU_UNTRACED __attribute__((__no_instrument_function__))

/* A region that ends with its scope. @name must last as long. */
struct peemu_scope {
	PEEMU_UNTRACED explicit peemu_scope(const char *name)
	{
		region = peemu_region_begin(name) ? NULL : name;
	}

	PEEMU_UNTRACED ~peemu_scope()
	{
		if (region)
			peemu_region_end(region);
	}

	peemu_scope(const peemu_scope &) = delete;
	void operator=(const peemu_scope &) = delete;

	const char *region;
};
#endif

#endif /* PEEMU_H */
