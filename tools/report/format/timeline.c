// SPDX-License-Identifier: GPL-2.0
/* Collects the trace in bounded memory, and writes the page's timeline. */
#include <inttypes.h>
#include <math.h>

#include "report/format/html.h"
#include "report/format/spans.h"
#include "report/format/text.h"
#include "report/format/thin.h"
#include "report/util/order.h"

/* The most values in all tracks together. Each takes up to 45 bytes. */
#define MAX_VALUES 150000
#define MIN_POINTS 16

struct timeline {
	struct trace_writer trace;
	struct spans spans[TRACK_CALLS - TRACK_MARKS + 1];
};

struct lane_state {
	struct spans *spans;
	unsigned int index, depth;
	uint64_t start[SPANS_MAX_DEPTH]; /* of the slices that are open */
};

enum statistic {
	STATISTIC_MEAN,
	STATISTIC_MIN,
	STATISTIC_MAX,
	STATISTIC_WEIGHT,
};

static const char *const kind_names[] = {
	[TRACK_CPU] = "cpu",	 [TRACK_ALL_CPUS] = "all",
	[TRACK_DDR] = "ddr",	 [TRACK_MARKS] = "marks",
	[TRACK_GAPS] = "gaps",	 [TRACK_REGIONS] = "regions",
	[TRACK_CALLS] = "calls", [TRACK_SENSOR] = "sensor",
	[TRACK_PMU] = "sensor",
};

/* Every track gets the same number of points, so that the plots line up. */
static size_t points_per_track(const struct trace_writer *trace)
{
	const struct report *report = trace->report;
	size_t sampled = 0, points;

	for (unsigned int i = 0; i < report->info.nr_cpus; i++)
		sampled += !!(report->cpus[i].flags & PEEMU_CPU_SAMPLED);
	/*
	 * The CPUs' sum is one more track, and its counts take the room of another. The
	 * times are one more series.
	 */
	points = MAX_VALUES /
		 ((sampled + 2) * (trace->cpu_series.nr + 1) +
		  trace->ddr_series.nr + 1 +
		  2 * (report->readings.nr_sensors + report->pmus.nr_sensors));
	return MAX(points, MIN_POINTS);
}

/* Threads often share a name, so the ID is added to it. */
static const char *lane_name(struct trace_writer *trace,
			     const struct track *track)
{
	const struct thread *thread = track->thread;

	if (!thread)
		return track->name;
	if (!thread->pid)
		return thread->name;
	return pool_printf(&trace->pool, "%s, thread %u", thread->name,
			   thread->tid);
}

static void timeline_track(struct trace_writer *trace, struct track *track)
{
	struct timeline *self = (struct timeline *)trace;
	struct lane_state *lane;

	if (track->nr_series) {
		track->state = pool_zalloc(&trace->pool, sizeof(struct thin));
		thin_init(track->state, track->nr_series,
			  points_per_track(trace));
		return;
	}
	lane = pool_zalloc(&trace->pool, sizeof(*lane));
	lane->spans = &self->spans[track->kind - TRACK_MARKS];
	lane->index = spans_add_lane(lane->spans, lane_name(trace, track));
	track->state = lane;
}

static void timeline_values(struct trace_writer *trace __maybe_unused,
			    struct track *track, uint64_t start, uint64_t end,
			    const struct track_value *values)
{
	if (end > start)
		thin_add(track->state, start, end, values);
}

static void timeline_mark(struct trace_writer *trace __maybe_unused,
			  struct track *track, uint64_t time, const char *label)
{
	struct lane_state *lane = track->state;

	spans_add(lane->spans, lane->index, 0, time, time, label);
}

static void timeline_slice(struct trace_writer *trace __maybe_unused,
			   struct track *track, uint64_t time, bool begin,
			   const char *name,
			   const struct function *function __maybe_unused)
{
	struct lane_state *lane = track->state;
	unsigned int depth = begin ? lane->depth++ : --lane->depth;

	if (!begin)
		spans_add(lane->spans, lane->index, depth,
			  depth < SPANS_MAX_DEPTH ? lane->start[depth] : time,
			  time, name);
	else if (depth < SPANS_MAX_DEPTH)
		lane->start[depth] = time;
}

static const struct trace_ops timeline_ops = {
	.track = timeline_track,
	.values = timeline_values,
	.mark = timeline_mark,
	.slice = timeline_slice,
};

static void write_statistic(FILE *out, const struct thin *thin,
			    unsigned int series, enum statistic which)
{
	static const char *const names[] = { "mean", "min", "max", "weight" };

	fprintf(out, ",\n\"%s\":[", names[which]);
	for (size_t i = 0; i < thin->nr_points; i++) {
		const struct thin_value *v =
			&thin_point(thin, i)->value[series];
		const double all[] = { v->sum / v->weight, v->min, v->max,
				       v->weight };

		fputs(comma(i), out);
		if (v->weight > 0 && isfinite(all[which]))
			fprintf(out, "%.6g", all[which]);
		else
			fputs("null", out);
	}
	putc(']', out);
}

static bool is_weighted_by_time(const struct thin *thin, unsigned int series)
{
	for (size_t i = 0; i < thin->nr_points; i++) {
		const struct thin_point *point = thin_point(thin, i);
		double weight = point->value[series].weight;

		if (weight > 0 && weight != point->end - point->start)
			return false;
	}
	return true;
}

static void write_counts(FILE *out, const struct thin *thin,
			 unsigned int series)
{
	fputs(",\n\"count\":[", out);
	for (size_t i = 0; i < thin->nr_points; i++)
		fprintf(out, "%s%" PRIu64, comma(i),
			thin_point(thin, i)->value[series].count);
	putc(']', out);
}

/* Whether a selection's totals come from @track. */
static bool has_totals(const struct report *report, const struct track *track)
{
	return track->kind == TRACK_DDR ||
	       track->kind ==
		       (report->info.nr_cpus > 1 ? TRACK_ALL_CPUS : TRACK_CPU);
}

static void write_series(const struct trace_writer *trace,
			 const struct track *track, unsigned int i)
{
	FILE *out = trace->out;
	const struct track_series *series = &track->series[i];
	const struct thin *thin = track->state;

	fputs("{\"name\":", out);
	text_json(out, series->name);
	fprintf(out, ",\"unit\":\"%s\",\"estimate\":%s", series->unit,
		series->estimate ? "true" : "false");
	write_statistic(out, thin, i, STATISTIC_MEAN);
	if (thin->width) {
		write_statistic(out, thin, i, STATISTIC_MIN);
		write_statistic(out, thin, i, STATISTIC_MAX);
	}
	if (!is_weighted_by_time(thin, i))
		write_statistic(out, thin, i, STATISTIC_WEIGHT);
	if (has_totals(trace->report, track) && series_is_count(series))
		write_counts(out, thin, i);
	putc('}', out);
}

static void write_track(const struct trace_writer *trace,
			const struct track *track)
{
	const struct thin *thin = track->state;
	FILE *out = trace->out;
	uint64_t most = 0;

	fputs("{\"name\":", out);
	text_json(out, track->name);
	fprintf(out, ",\"kind\":\"%s\",\n\"start\":[", kind_names[track->kind]);
	for (size_t i = 0; i < thin->nr_points; i++)
		fprintf(out, "%s%" PRIu64, comma(i),
			thin_point(thin, i)->start);
	fputs("],\n\"end\":[", out);
	for (size_t i = 0; i < thin->nr_points; i++) {
		const struct thin_point *point = thin_point(thin, i);

		fprintf(out, "%s%" PRIu64, comma(i), point->end);
		most = MAX(most, point->samples);
	}
	fprintf(out, "],\"splitFirst\":%d,\"splitLast\":%d", track->split_first,
		track->split_last);
	fprintf(out, ",\"samplesPerPoint\":%" PRIu64 ",\"series\":[", most);
	for (size_t i = 0; i < track->nr_series; i++) {
		fputs(comma(i), out);
		write_series(trace, track, i);
	}
	fputs("]}", out);
}

static void write_tracks(const struct trace_writer *trace)
{
	unsigned int i, written = 0;

	fputs("\"tracks\":[", trace->out);
	for (i = 0; i < trace->nr_tracks; i++) {
		struct track *track = trace->tracks[i];

		if (!track->nr_series)
			continue;
		fputs(comma(written++), trace->out);
		write_track(trace, track);
		thin_free(track->state);
	}
	fputs("],\n", trace->out);
}

static void write_axis(const struct trace_writer *trace)
{
	const struct report *report = trace->report;
	const struct trace_axis *axis = &trace->axis;
	const char *unit = clock_unit(report->clock);
	uint64_t start = since_zero(report, report->start);
	uint64_t end = since_zero(report, report->end);

	if (axis->shared) {
		unit = axis->timestamps.hz ? "ns" : "ticks";
		start = MIN(axis->start, axis->end);
		end = axis->end;
	}
	fprintf(trace->out,
		"\"unit\":\"%s\",\"start\":%" PRIu64 ",\"end\":%" PRIu64
		",\n\"axis\":",
		unit, start, end);
	text_json(trace->out, axis->note ?: "");
	fputs(",\"firstPhase\":", trace->out);
	text_json(trace->out, report_phase_name(report, 0));
	fputs(",\n", trace->out);
}

int timeline_write(struct report *report, bool lateness, bool *own_clock,
		   FILE *out)
{
	struct timeline *self = zalloc(1, sizeof(*self));
	int err;

	self->trace.ops = &timeline_ops;
	self->trace.out = out;
	self->trace.report = report;
	self->trace.lateness = lateness;
	err = trace_walk(&self->trace);
	*own_clock = !self->trace.axis.shared;
	write_axis(&self->trace);
	write_tracks(&self->trace);
	for (unsigned int i = 0; i < ARRAY_SIZE(self->spans); i++) {
		fprintf(out, "\"%s\":", kind_names[TRACK_MARKS + i]);
		spans_write(&self->spans[i], out);
		fputs(",\n", out);
		spans_free(&self->spans[i]);
	}
	trace_free(&self->trace);
	free(self);
	return err;
}
