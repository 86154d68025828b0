// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>

#include "common/util/message.h"
#include "report/format/trace.h"
#include "report/reader/code-samples.h"
#include "report/reader/schedule.h"
#include "report/view/summary.h"

char *series_title(char to[SERIES_TITLE_LEN], const struct track *track,
		   const struct track_series *series)
{
	bool named = track->kind == TRACK_DDR || track->kind == TRACK_PMU;

	snprintf(to, SERIES_TITLE_LEN, "%s%s%s%s", named ? "" : track->name,
		 named ? "" : " ", series->name,
		 series->estimate ? " (estimate)" : "");
	return to;
}

struct track *walk_add_track(struct trace_writer *trace,
			     const struct track *like)
{
	struct track *track = pool_zalloc(&trace->pool, sizeof(*track));

	array_add(trace->tracks, trace->nr_tracks, track);
	*track = *like;
	track->id = trace->nr_tracks;
	if (!track->process)
		track->process = "peemuperf";
	if (!track->pid)
		track->pid = TRACE_MADE_UP_ID;
	if (!track->tid)
		track->tid = TRACE_MADE_UP_ID + track->id;
	trace->ops->track(trace, track);
	return track;
}

uint64_t walk_time(const struct trace_writer *trace, uint64_t time)
{
	const struct report *report = trace->report;

	time = since_zero(report, time);
	if (report->clock == REC_CLOCK_NS || !trace->for_viewer || !report->hz)
		return time;
	return time / report->hz * NSEC_PER_SEC +
	       (uint64_t)((double)(time % report->hz) * NSEC_PER_SEC /
			  report->hz);
}

int walk_error(const struct trace_writer *trace)
{
	if (!ferror_unlocked(trace->out))
		return 0;
	return errno ? -errno : -EIO;
}

/* Whether cycles or instructions are sent as if they were nanoseconds. */
static bool fakes_ns(const struct trace_writer *trace)
{
	return trace->for_viewer && trace->report->clock != REC_CLOCK_NS &&
	       !trace->report->hz;
}

/* Alerts become marks, as whoever opens the trace may not have seen them. */
static void walk_alerts(struct trace_writer *trace)
{
	const struct track like = { .kind = TRACK_MARKS, .name = "warnings" };
	struct fact alerts[MAX_ALERTS];
	size_t nr = summary_alerts(trace->report, alerts);
	struct track *track = nr ? walk_add_track(trace, &like) : NULL;

	for (size_t i = 0; i < nr; i++)
		trace->ops->mark(trace, track,
				 walk_time(trace, trace->report->start),
				 alerts[i].value.text);
}

static void walk_marks(struct trace_writer *trace)
{
	const struct track like = { .kind = TRACK_MARKS, .name = "marks" };
	const struct report *report = trace->report;
	struct track *track;

	if (!report->nr_marks)
		return;
	track = walk_add_track(trace, &like);
	for (size_t i = 0; i < report->nr_marks; i++)
		trace->ops->mark(trace, track,
				 walk_time(trace, report->marks[i].time),
				 report->marks[i].label);
}

/* A viewer shows no note, so the process's name says what its axis is. */
static void name_axis(struct trace_writer *trace, struct track *track)
{
	if (axis_places(trace, track->thread)) {
		track->process =
			trace->axis.timestamps.hz ?
				"trace, placed by timestamps" :
				"trace, placed by timestamps (us stands for ticks)";
		return;
	}
	if (trace->axis.note) {
		track->process = "trace, not aligned";
		track->pid = TRACE_MADE_UP_ID + 2;
	}
	if (fakes_ns(trace))
		track->process = pool_printf(&trace->pool,
					     "%s (ns stands for %s)",
					     track->process,
					     clock_unit(trace->report->clock));
}

static struct track *add_thread(struct trace_writer *trace,
				const struct thread *thread,
				enum track_kind kind)
{
	static const char *const endings[TRACK_CPI + 1] = {
		[TRACK_MARKS] = "timestamps",
		[TRACK_GAPS] = "gaps",
		[TRACK_REGIONS] = "regions",
	};
	bool own = !endings[kind] && thread->pid && !thread->task;
	struct track like = {
		.kind = kind,
		.name = thread->name,
		.process = thread->process,
		/* An imported trace has no PID. The counters use the first. */
		.pid = thread->pid ?: TRACE_MADE_UP_ID + 1,
		.tid = own ? thread->tid : 0,
		.thread = thread,
	};

	if (endings[kind])
		like.name = pool_printf(&trace->pool, "%s %s", like.name,
					endings[kind]);
	if (kind == TRACK_CPI) {
		like.series = cpi_series(trace);
		like.nr_series = 1;
	}
	name_axis(trace, &like);
	return walk_add_track(trace, &like);
}

struct track *walk_thread_track(struct trace_writer *trace,
				const struct thread *thread,
				enum track_kind kind)
{
	struct track *track = map_get(&trace->threads, thread->index, kind);

	if (!track) {
		track = add_thread(trace, thread, kind);
		map_put(&trace->threads, thread->index, kind, track);
	}
	return track;
}

/* A viewer shows idle time as a gap, and has no place for counts with no sample. */
static int take_sample(void *context, const struct code_sample *sample)
{
	struct trace_writer *trace = context;
	const struct call_stack *stack;

	if (!sample->frames->address)
		return 0;
	stack = call_stacks_of_sample(&trace->stacks, &trace->pool, NULL,
				      sample);
	trace->ops->sample(trace,
			   walk_thread_track(trace, sample->thread,
					     TRACK_SAMPLES),
			   walk_time(trace, sample->time), sample->cpu, stack);
	return walk_error(trace);
}

static int take_slice(void *context, const struct slice *slice)
{
	const struct function *function = slice->function;
	enum track_kind kind = TRACK_CALLS;
	struct trace_writer *trace = context;
	struct track *track;

	if (function->kind == FUNCTION_REGION)
		kind = TRACK_REGIONS;
	else if (trace->report->shows_samples)
		return 0;
	/* The page has a single axis, and no place for another unit. */
	if (trace->axis.shared && !trace->for_viewer &&
	    !axis_places(trace, slice->thread))
		return 0;
	track = walk_thread_track(trace, slice->thread, kind);
	trace->ops->slice(trace, track,
			  axis_time(trace, track, slice->time, slice->begin),
			  slice->begin, function->name, function);
	return walk_error(trace);
}

static int take_time_slice(void *context, const struct time_slice *slice)
{
	struct trace_writer *trace = context;
	struct track *track = map_get(&trace->threads, slice->cpu,
				      TRACK_RUNNING);

	if (!track) {
		const struct track like = {
			.kind = TRACK_RUNNING,
			.name = pool_printf(&trace->pool, "cpu%u threads",
					    slice->cpu),
		};

		track = walk_add_track(trace, &like);
		map_put(&trace->threads, slice->cpu, TRACK_RUNNING, track);
	}
	trace->ops->slice(trace, track, walk_time(trace, slice->start), true,
			  slice->name, NULL);
	trace->ops->slice(trace, track, walk_time(trace, slice->end), false,
			  slice->name, NULL);
	return walk_error(trace);
}

int trace_walk(struct trace_writer *trace)
{
	struct report *report = trace->report;
	int err;

	pool_init(&trace->pool);
	err = axis_load(trace);
	if (err)
		return err;
	if (trace->for_viewer && trace->axis.note)
		msg_note("%s", trace->axis.note);
	if (fakes_ns(trace) && !trace->axis.shared)
		msg_note("the trace counts %s and their rate is unknown, so each is shown as one nanosecond",
			 clock_unit(report->clock));
	if (trace->for_viewer)
		walk_alerts(trace);
	walk_marks(trace);
	if (report->has_samples)
		err = walk_rows(trace);
	if (!err)
		err = walk_sensors(trace);
	if (!err && trace->for_viewer)
		err = report_schedule(report, take_time_slice, trace);
	if (!err)
		err = report_slices(report, take_slice, trace);
	if (!err && trace->for_viewer) {
		walk_timestamps(trace);
		err = walk_cpi(trace);
	}
	if (!err && trace->for_viewer && report->shows_samples)
		err = report_code_samples(report, take_sample, trace);
	return err;
}

void trace_free(struct trace_writer *trace)
{
	timestamps_free(&trace->axis.timestamps);
	map_free(&trace->threads);
	call_stacks_free(&trace->stacks);
	free(trace->tracks);
	pool_free(&trace->pool);
}
