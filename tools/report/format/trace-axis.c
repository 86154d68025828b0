// SPDX-License-Identifier: GPL-2.0
/*
 * Puts the sources of a CoreSight trace on one time axis, if their timestamps
 * allow it. If they do not, the user is told that the sources are in no order.
 */
#include <inttypes.h>
#include <math.h>

#include "report/format/trace.h"

static const char *shared_note(struct trace_writer *trace)
{
	const struct timestamps *all = &trace->axis.timestamps;
	const char *unit =
		trace->for_viewer ?
			"each of their ticks is shown as one microsecond" :
			"the axis counts their ticks";
	const char *note = "the sources are placed by their timestamps";

	if (!all->hz)
		note = pool_printf(&trace->pool,
				   "%s, and %s, since 'peemu import --timestamp-hz' did not give their rate",
				   note, unit);
	note = pool_printf(&trace->pool,
			   "%s; times between two timestamps are estimates",
			   note);
	if (all->nr_usable == all->nr_sources)
		return note;
	return pool_printf(&trace->pool,
			   "%s; the timestamps of %zu of the %zu sources are too few or run backwards, so those are %s",
			   note, all->nr_sources - all->nr_usable,
			   all->nr_sources,
			   trace->for_viewer ? "not aligned" : "left out");
}

int axis_load(struct trace_writer *trace)
{
	struct trace_axis *axis = &trace->axis;
	const struct timestamps *all = &axis->timestamps;
	int err = timestamps_load(&axis->timestamps, trace->report);
	const char *why =
		"they have too few timestamps, or those run backwards";

	axis->start = UINT64_MAX;
	if (all->hz)
		axis->shared = all->nr_usable;
	else if (all->nr_usable > 1 && trace->report->hz)
		/* Ticks of an unknown length would lose the real time of --hz. */
		why = "'peemu import --hz' needs --timestamp-hz for that";
	else
		axis->shared = all->nr_usable > 1;

	if (axis->shared)
		axis->note = shared_note(trace);
	else if (all->own_clocks)
		axis->note =
			pool_printf(&trace->pool,
				    "the sources are not aligned, since %s; each starts at 0, so the axis shows no order among them",
				    why);
	return err;
}

static const struct source_times *source_of(const struct trace_writer *trace,
					    const struct thread *thread)
{
	return trace->axis.shared ?
		       timestamps_source(&trace->axis.timestamps, thread) :
		       NULL;
}

bool axis_places(const struct trace_writer *trace, const struct thread *thread)
{
	return source_of(trace, thread);
}

static uint64_t in_units(const struct trace_axis *axis, double ticks)
{
	uint64_t hz = axis->timestamps.hz;
	double units = ticks * (hz ? 1e9 / hz : UNITS_PER_TICK);

	return llround(fmin(fmax(units, 0), 9e18));
}

uint64_t axis_time(struct trace_writer *trace, struct track *track,
		   uint64_t time, bool begins)
{
	const struct source_times *source = source_of(trace, track->thread);
	struct trace_axis *axis = &trace->axis;

	if (!source) {
		track->time = walk_time(trace, time);
		return track->time;
	}
	time = in_units(axis,
			source_ticks(&axis->timestamps, source, time, begins));
	track->time = MAX(track->time, time);
	axis->start = MIN(axis->start, track->time);
	axis->end = MAX(axis->end, track->time);
	return track->time;
}

static void send_stamp(struct trace_writer *trace, const struct thread *thread,
		       const struct rec_timestamp *stamp)
{
	double ticks = timestamp_ticks(&trace->axis.timestamps, stamp->value);
	char label[NUMBER_LEN];

	if (stamp->clock < trace->report->from ||
	    stamp->clock > trace->report->to)
		return;
	snprintf(label, sizeof(label), "%#" PRIx64, stamp->value);
	trace->ops->mark(trace, walk_thread_track(trace, thread, TRACK_MARKS),
			 in_units(&trace->axis, ticks), label);
}

void walk_timestamps(struct trace_writer *trace)
{
	const struct timestamps *all = &trace->axis.timestamps;

	for (size_t i = 0; i < all->nr_sources; i++) {
		const struct source_times *source = &all->sources[i];

		if (!axis_places(trace, source->thread))
			continue;
		for (size_t n = 0; n < source->nr; n++)
			send_stamp(trace, source->thread, &source->stamps[n]);
	}
}
