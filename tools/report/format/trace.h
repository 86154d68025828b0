/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sends a recording, as events on tracks, to a format that has a time axis.
 * trace.c sends the marks, switches, regions, calls and sampled stacks, and
 * trace-rows.c the counts. For imported instruction traces, trace-cpi.c sends the
 * cycles per instruction, and trace-axis.c puts their sources on one time axis.
 * trace-sensors.c sends the readings of the sensors and of other PMUs.
 * Times count from the recording's start.
 */
#ifndef FORMAT_TRACE_H
#define FORMAT_TRACE_H

#include "common/rows/metrics.h"
#include "report/format/call-stacks.h"
#include "report/reader/report.h"
#include "report/reader/timestamps.h"

#define MAX_SERIES (MAX_COUNTS + MAX_METRICS + 2)

/* Made-up process and thread IDs start here, above any that Linux gives out. */
#define TRACE_MADE_UP_ID 4194304U

enum track_kind {
	TRACK_CPU,
	TRACK_ALL_CPUS,
	TRACK_DDR,
	TRACK_SENSOR,
	TRACK_PMU, /* one event of another PMU */
	TRACK_MARKS,
	TRACK_GAPS,
	TRACK_REGIONS,
	TRACK_CALLS,
	TRACK_RUNNING, /* the threads that ran on one CPU */
	TRACK_SAMPLES, /* the stacks of one thread */
	TRACK_CPI, /* of one source of an instruction trace */
};

/* One line of a plot: a derived metric, or a count per second. */
struct track_series {
	const char *name;
	const char *unit;
	bool estimate;
	const struct metric *metric;
	unsigned int count; /* the index in struct counts, if @metric is NULL */
	bool busy; /* it is the load, and neither of those */
	bool late; /* it is the timer's lateness */
};

struct series_list {
	unsigned int nr;
	struct track_series series[MAX_SERIES];
	uint32_t counts; /* bit N: count N has a series here */
};

/*
 * @weight is the value's weight in a mean: its time, or a ratio's denominator.
 * In a gap it is 0. A value is sent there only so that a viewer does not go on
 * showing the one before the gap.
 */
struct track_value {
	double value; /* NAN if absent */
	double weight;
	uint64_t count; /* what a count per second was made from */
};

/**
 * struct track - one row of a timeline, which holds values, marks or slices
 * @kind: what it holds
 * @id: counts from 1
 * @name: such as "cpu0", or a thread's name
 * @process: the name of the process that it belongs to
 * @pid: the ID of that process, which is made up if there is none
 * @tid: the thread's ID on its track of calls, and made up on every other track
 * @thread: the thread whose calls or regions it holds, or NULL
 * @nr_series: the length of @series; 0 on a track of marks or slices
 * @series: what each value of a sample means
 * @split_first: --from or --to falls inside its first sample
 * @split_last: --from or --to falls inside its last sample
 * @time: that of its last event, for axis_time()
 * @state: private to the format
 */
struct track {
	enum track_kind kind;
	unsigned int id;
	const char *name;
	const char *process;
	uint32_t pid, tid;
	const struct thread *thread;
	unsigned int nr_series;
	const struct track_series *series;
	bool split_first, split_last;
	uint64_t time;
	void *state;
};

/* If the timestamps' rate is unknown, each of their ticks is so many units. */
#define UNITS_PER_TICK 1000

/* The time axis of a trace whose sources each count their own cycles. */
struct trace_axis {
	struct timestamps timestamps;
	bool shared; /* it counts timestamps, and not each source's cycles */
	const char *note; /* tells the user what the axis is, or NULL */
	uint64_t start, end; /* of the events on a shared axis */
};

struct trace_writer;

/*
 * Each track is announced before its first event, and its events are in order
 * of time. Slices nest. @function is NULL for a gap or a thread. The last values
 * are sent again with @start equal to @end, because viewers draw a value up to the next.
 * Only a format for a viewer needs @sample. Those of one CPU are in order of time.
 */
struct trace_ops {
	void (*track)(struct trace_writer *trace, struct track *track);
	void (*values)(struct trace_writer *trace, struct track *track,
		       uint64_t start, uint64_t end,
		       const struct track_value *values);
	void (*mark)(struct trace_writer *trace, struct track *track,
		     uint64_t time, const char *label);
	void (*slice)(struct trace_writer *trace, struct track *track,
		      uint64_t time, bool begin, const char *name,
		      const struct function *function);
	void (*sample)(struct trace_writer *trace, const struct track *track,
		       uint64_t time, unsigned int cpu,
		       const struct call_stack *stack);
};

/**
 * struct trace_writer - the first member of a format's state
 * @ops: the format's callbacks. The format sets this member and the next four.
 * @report: the recording to send
 * @out: the walk ends early if writing to this file fails
 * @for_viewer: the file is for a trace viewer, which shows no summary and knows
 *	only nanoseconds. So a failed run becomes a mark, and other units are
 *	converted. If their rate is unknown, each counts as 1 ns, with a note.
 * @lateness: the CPUs' tracks are to have the lateness of their timers
 * @pool: holds the tracks, and whatever the format adds, until trace_free()
 * @tracks: in order of their IDs
 * @nr_tracks: the length of @tracks
 * @threads: finds a track by its thread's index, or its CPU, and its kind
 * @stacks: those that the samples found
 * @axis: trace-axis.c writes it
 * @cpu_series: the series of each CPU's track
 * @ddr_series: the series of the DDR's track
 */
struct trace_writer {
	const struct trace_ops *ops;
	struct report *report;
	FILE *out;
	bool for_viewer;
	bool lateness;

	struct obstack pool;
	struct track **tracks;
	unsigned int nr_tracks;
	struct map threads;
	struct call_stacks stacks;
	struct trace_axis axis;
	struct series_list cpu_series, ddr_series;
};

static inline bool series_is_count(const struct track_series *series)
{
	return !series->metric && !series->busy && !series->late;
}

static inline uint64_t since_zero(const struct report *report, uint64_t time)
{
	return time > report->zero ? time - report->zero : 0;
}

/* Returns 0, a negative errno, or -ECANCELED after a message. */
int trace_walk(struct trace_writer *trace);
/* Call this after trace_walk(), even if that failed. */
void trace_free(struct trace_writer *trace);

/* Room for "cpu4095 ddr_read_mb_s@0x20 (estimate)". */
#define SERIES_TITLE_LEN (PEEMU_NAME_LEN + SENSOR_NAME_LEN + 32)

/* Names a series for a viewer that does not show its track. Returns @to. */
char *series_title(char to[SERIES_TITLE_LEN], const struct track *track,
		   const struct track_series *series);

/* The trace*.c files share the rest. */

/* Announces a copy of @like, with made-up IDs where it has none. */
struct track *walk_add_track(struct trace_writer *trace,
			     const struct track *like);
/* Finds or announces a thread's track of that kind. */
struct track *walk_thread_track(struct trace_writer *trace,
				const struct thread *thread,
				enum track_kind kind);
/* Converts a time of the report to the trace's origin and unit. */
uint64_t walk_time(const struct trace_writer *trace, uint64_t time);
/* Returns 0, or a negative errno once the output has failed. */
int walk_error(const struct trace_writer *trace);
/* Sends the tracks of the CPUs and the DDR, and their gaps. */
int walk_rows(struct trace_writer *trace);
/* Sends a track for each sensor, and for each event of another PMU. */
int walk_sensors(struct trace_writer *trace);
/* Sends each source's cycles per instruction, and its gaps. */
int walk_cpi(struct trace_writer *trace);
/* For a track of TRACK_CPI. */
const struct track_series *cpi_series(const struct trace_writer *trace);

/* Chooses the axis, before any other of these. Returns as trace_walk() does. */
int axis_load(struct trace_writer *trace);
/* Whether @thread lies on a shared axis. */
bool axis_places(const struct trace_writer *trace, const struct thread *thread);
/*
 * As walk_time(), for the next event of a thread's track. A core's clock can stand
 * still while time passes: what @begins then is placed after that, and what ends,
 * before it.
 */
uint64_t axis_time(struct trace_writer *trace, struct track *track,
		   uint64_t time, bool begins);
/* Sends a mark for each timestamp on a shared axis. */
void walk_timestamps(struct trace_writer *trace);

#endif /* FORMAT_TRACE_H */
