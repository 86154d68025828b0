// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each sensor a track. A reading is drawn from halfway after the one before to
 * halfway before the next. Where readings are missing, it is drawn for one period.
 *
 * An event of another PMU has a track too, with its rate from one reading to the next.
 */
#include <math.h>

#include "common/rows/pmu-counts.h"
#include "report/format/trace.h"

struct sensor_track {
	struct trace_writer *trace;
	const struct sensor *sensor;
	struct track *track, *holes;
	struct track_value value; /* the last reading, which is not sent yet */
	uint64_t start, time; /* where it begins, and when it was read */
};

/* The rounds are not evenly spaced, but are under two periods apart. */
static bool is_hole(const struct sensor_track *t, uint64_t until)
{
	return (until - t->time) / 2 > t->sensor->period_ns;
}

static void add_track(struct sensor_track *t)
{
	static const struct track_series cooling = { .name = "cooling_state",
						     .unit = "state" };
	struct obstack *pool = &t->trace->pool;
	struct track_series *series = pool_zalloc(pool, sizeof(*series));
	bool limit = t->sensor->kind == SENSOR_LIMIT;
	struct track like = {
		.kind = TRACK_SENSOR,
		.name = pool_printf(pool, "%s%s", t->sensor->name,
				    limit ? " limit" : ""),
		.nr_series = 1,
		.series = series,
	};

	*series = cooling;
	/* A limit is drawn in the plot of its clock. */
	for (enum gauge gauge = GAUGE_FREQ; gauge < NR_GAUGES; gauge++)
		if (gauges[gauge].kind ==
		    (limit ? SENSOR_CLOCK : t->sensor->kind))
			*series = (struct track_series){
				.name = gauges[gauge].name,
				.unit = gauges[gauge].unit,
			};
	/* A viewer shows the readings, but the page gives their mean too. */
	series->estimate = !t->trace->for_viewer;
	t->track = walk_add_track(t->trace, &like);
}

static void send(struct sensor_track *t, uint64_t start, uint64_t end)
{
	struct trace_writer *trace = t->trace;

	t->value.weight = end - start;
	trace->ops->values(trace, t->track, walk_time(trace, start),
			   walk_time(trace, end), &t->value);
}

/* A viewer draws a value up to the next, so it must be told that there is none. */
static void send_hole(struct sensor_track *t, uint64_t start, uint64_t end)
{
	struct trace_writer *trace = t->trace;
	struct track like = { .kind = TRACK_GAPS };

	if (!trace->for_viewer)
		return;
	if (!t->holes) {
		like.name = pool_printf(&trace->pool, "%s gaps",
					t->track->name);
		t->holes = walk_add_track(trace, &like);
	}
	trace->ops->slice(trace, t->holes, walk_time(trace, start), true,
			  "no reading", NULL);
	trace->ops->slice(trace, t->holes, walk_time(trace, end), false,
			  "no reading", NULL);
}

/* Where a reading at @time begins, if none comes directly before it. */
static uint64_t lone_start(const struct sensor_track *t, uint64_t time,
			   uint64_t least)
{
	return time - MIN(time - least, t->sensor->period_ns / 2);
}

/* Sends the last reading, as the next is at @time. Returns where that one begins. */
static uint64_t send_until(struct sensor_track *t, uint64_t time, bool last)
{
	uint64_t half = t->sensor->period_ns / 2, apart = time - t->time;
	uint64_t end = last ? time : t->time + apart / 2;

	if (!is_hole(t, time)) {
		send(t, t->start, end);
		return end;
	}
	end = last ? time : time - half;
	send(t, t->start, t->time + half);
	send_hole(t, t->time + half, end);
	return end;
}

static void walk_sensor(struct trace_writer *trace, unsigned int index)
{
	const struct report *report = trace->report;
	const struct readings *readings = &report->readings;
	struct sensor_track t = { .trace = trace,
				  .sensor = &readings->sensor[index] };

	for (size_t i = readings_find(readings, report->start);
	     readings_began_before(readings, i, report->end); i++) {
		const struct reading_round *round = readings_round(readings, i);
		uint64_t time = reading_time(round, index);
		int32_t value = round->reading[index].value;

		if (value == NO_READING || time < MAX(report->start, t.time) ||
		    time >= report->end)
			continue;
		if (t.track) {
			t.start = send_until(&t, time, false);
		} else {
			add_track(&t);
			t.start = lone_start(&t, time, report->start);
		}
		t.time = time;
		t.value.value = sensor_value(t.sensor, value);
	}
	if (!t.track)
		return;
	send_until(&t, report->end, true);
	if (!is_hole(&t, report->end))
		send(&t, report->end, report->end);
}

static void add_pmu_track(struct sensor_track *t, unsigned int event)
{
	const struct report *report = t->trace->report;
	struct obstack *pool = &t->trace->pool;
	struct track_series *series = pool_zalloc(pool, sizeof(*series));
	bool level = t->sensor->kind == SENSOR_PMU_SNAPSHOT;
	struct pmu_count whole;

	pmu_count(&whole, &report->pmus, event, report->start, report->end);
	series->name = t->sensor->name;
	series->unit = pool_printf(pool, "%s%s", t->sensor->pmu.unit,
				   level ? "" : "/s");
	if (!*series->unit)
		series->unit = "value";
	series->estimate = whole.scaled || t->sensor->pmu.flags & PMU_INEXACT ||
			   whole.rate.type == CELL_ABSENT ||
			   (level && !t->trace->for_viewer);
	t->track = walk_add_track(t->trace,
				  &(struct track){ .kind = TRACK_PMU,
						   .name = t->sensor->name,
						   .nr_series = 1,
						   .series = series });
}

static void walk_pmu_event(struct trace_writer *trace, unsigned int event)
{
	const struct report *report = trace->report;
	const struct readings *pmus = &report->pmus;
	struct sensor_track t = { .trace = trace,
				  .sensor = &pmus->sensor[event] };
	uint64_t sent = report->start;

	for (uint64_t from = sent, to; from < report->end; from = to) {
		struct pmu_count count;

		to = pmu_step(pmus, event, from, report->end);
		pmu_count(&count, pmus, event, from, to);
		if (count.rate.type == CELL_ABSENT)
			continue;
		if (!t.track)
			add_pmu_track(&t, event);
		if (sent < from)
			send_hole(&t, sent, from);
		t.value.value = count.per_s;
		send(&t, from, to);
		sent = to;
	}
	if (t.track && sent < report->end)
		send_hole(&t, sent, report->end);
	else if (t.track)
		send(&t, sent, sent);
}

int walk_sensors(struct trace_writer *trace)
{
	const struct readings *readings = &trace->report->readings;

	for (unsigned int i = 0; i < trace->report->pmus.nr_sensors; i++)
		walk_pmu_event(trace, i);
	for (unsigned int i = 0; i < readings->nr_sensors; i++)
		if (readings->sensor[i].kind >= SENSOR_CLOCK &&
		    readings->sensor[i].kind <= SENSOR_POWER)
			walk_sensor(trace, i);
	return walk_error(trace);
}
