// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/rows/pmu-counts.h"

#define MOST_DECIMALS 6
/* Moving an event to another CPU stops it briefly. A longer stop is not scaled over. */
#define MOST_STOPPED 0.05

struct edge {
	struct pmu_reading at;
	uint64_t doubt; /* the count of the interval that it splits */
	bool split;
};

/* How many of the event's readings were taken up to @time. */
static size_t readings_until(const struct readings *pmus, unsigned int event,
			     uint64_t time)
{
	size_t low = 0, high = pmus->nr_rounds;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pmu_reading(pmus, middle, event)->time_ns <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint64_t between(uint64_t a, uint64_t b, double share)
{
	double part = (b - a) * share;

	return part < (double)(b - a) ? a + (uint64_t)part : b;
}

static void find_edge(struct edge *edge, const struct readings *pmus,
		      unsigned int event, uint64_t time)
{
	const struct sensor *sensor = &pmus->sensor[event];
	size_t nr = readings_until(pmus, event, time);
	const struct pmu_reading *a = pmu_reading(pmus, nr ? nr - 1 : 0, event);
	const struct pmu_reading *b;
	uint64_t after, before;
	double share;

	*edge = (struct edge){ .at = *a };
	if (!nr || nr == pmus->nr_rounds)
		return;
	b = pmu_reading(pmus, nr, event);
	after = time - a->time_ns;
	before = b->time_ns - time;
	if (MIN(after, before) <= pmu_tolerance(sensor->period_ns)) {
		edge->at = after <= before ? *a : *b;
	} else if (sensor->kind != SENSOR_PMU_SNAPSHOT) {
		share = (double)after / (after + before);
		edge->at.time_ns = time;
		edge->at.count = between(a->count, b->count, share);
		edge->at.waited_ns = between(a->waited_ns, b->waited_ns, share);
		edge->at.stopped_ns = between(a->stopped_ns, b->stopped_ns,
					      share);
		edge->doubt = b->count - a->count;
		edge->split = true;
	}
}

/* How far the edge's reading is from @time. */
static uint64_t offset(const struct edge *edge, uint64_t time)
{
	return MAX(edge->at.time_ns, time) - MIN(edge->at.time_ns, time);
}

/* Enough to show one count. */
static unsigned int decimals_of(const struct sensor *event)
{
	unsigned int decimals = 0;

	while (decimals < MOST_DECIMALS &&
	       event->pmu.scale * power_of_ten(decimals) < 0.999)
		decimals++;
	return decimals;
}

static void set_values(struct pmu_count *count, const struct sensor *event,
		       double total, double per_s)
{
	unsigned int decimals = decimals_of(event);

	count->per_s = per_s * event->pmu.scale;
	count->total = cell_double(total * event->pmu.scale, decimals);
	count->rate = cell_double(count->per_s, decimals);
	count->total.estimate = count->scaled || count->reason;
	count->rate.estimate = count->total.estimate;
}

static void find_mean(struct pmu_count *count, const struct sensor *event,
		      const struct edge *start, const struct edge *end)
{
	uint64_t nr = end->at.nr_values - start->at.nr_values;
	double sum = end->at.count - start->at.count;

	if (!nr)
		return;
	count->reason = "estimate: the mean of its readings";
	set_values(count, event, sum / nr, sum / nr);
}

void pmu_count(struct pmu_count *count, const struct readings *pmus,
	       unsigned int event, uint64_t from, uint64_t to)
{
	const struct sensor *sensor = &pmus->sensor[event];
	double ns = to - from, read, stopped, counted, total;
	struct edge start, end;

	*count = (struct pmu_count){ .per_s = NAN,
				     .reason = "it was not read in this time" };
	if (!pmus->nr_rounds || to <= from)
		return;
	find_edge(&start, pmus, event, from);
	find_edge(&end, pmus, event, to);
	if (sensor->kind == SENSOR_PMU_SNAPSHOT) {
		find_mean(count, sensor, &start, &end);
		return;
	}
	read = end.at.time_ns - start.at.time_ns;
	if (read < ns / 2)
		return;
	stopped = end.at.stopped_ns - start.at.stopped_ns;
	counted = read - stopped - (end.at.waited_ns - start.at.waited_ns);
	count->reason =
		"it was stopped for a time, as when its CPUs are offline";
	if (stopped > MOST_STOPPED * read)
		return;
	/* perf's clock is not ours, so a time of 0 may come out a little above it. */
	count->reason = "it got no counter; give fewer events of this PMU";
	if (counted <= read / 100)
		return;

	count->reason = NULL;
	if (sensor->pmu.flags & PMU_INEXACT)
		count->reason = "the driver loses some counts";
	else if (start.split || end.split ||
		 offset(&start, from) + offset(&end, to) >
			 pmu_tolerance(to - from))
		count->reason =
			"estimate: it was not read at the very start and end";
	count->scaled = counted < read;
	count->counted_pct = 100 * counted / read;
	total = end.at.count - start.at.count;
	if (start.doubt || end.doubt)
		count->error = ((double)start.doubt + end.doubt) / total;
	set_values(count, sensor,
		   count->scaled || count->reason ? total * ns / counted :
						    total,
		   total * 1e9 / counted);
}

char *pmu_note(char to[PMU_NOTE_LEN], const struct pmu_count *count)
{
	char *end = stpcpy(to, "the whole board's");

	/* Rounded down, so that a scaled count never says 100%. */
	if (count->scaled)
		end = stpcpy(put_fixed(stpcpy(end, "; scaled from "),
				       count->counted_pct * 100, 2),
			     "% of the time");
	if (count->reason)
		stpcpy(stpcpy(end, "; "), count->reason);
	else if (count->per_s == 0)
		stpcpy(end, "; it never moved, so it may not work here");
	return to;
}

char *pmu_column(char to[PMU_COLUMN_LEN], const struct sensor *event, bool rate)
{
	sprintf(to, "%s%s%s%s", event->name, *event->pmu.unit ? "_" : "",
		event->pmu.unit,
		rate && event->kind != SENSOR_PMU_SNAPSHOT ? "_per_s" : "");
	return to;
}

uint64_t pmu_step(const struct readings *pmus, unsigned int event,
		  uint64_t from, uint64_t to)
{
	uint64_t half = pmus->sensor[event].period_ns / 2, end;
	size_t next;

	if (to - from <= half)
		return to;
	next = readings_until(pmus, event, from + half);
	if (next == pmus->nr_rounds)
		return to;
	end = pmu_reading(pmus, next, event)->time_ns;
	return end < to - half ? end : to;
}
