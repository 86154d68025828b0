// SPDX-License-Identifier: GPL-2.0
#include "common/rows/metrics.h"
#include "report/view/traffic.h"

/* A full curve drops every second point. */
#define MAX_POINTS (1U << 17)
#define LEAST_KNOWN 0.8

struct ddr_traffic {
	struct metric metric[NR_TRAFFIC_METRICS]; /* no name if it is missing */
	struct traffic_sums now;
	struct traffic_sums *points; /* in order of time; the last is @now */
	size_t nr_points, room;
	uint64_t rows, step; /* one row in each @step leaves a point */
	/* The edges of the slowest instances keep their points, in any recording. */
	struct traffic_sums *edges;
	size_t nr_edges, edges_done;
};

static void find_edges(struct ddr_traffic *t, struct report *report)
{
	const struct profile *profile = &report->profile;
	size_t nr = 0;

	for (size_t i = 0; i < profile->nr_regions; i++)
		nr += 2 * profile->regions[i]->instances.nr_slowest;
	t->edges = pool_zalloc(&report->pool, nr * sizeof(*t->edges));
	for (size_t i = 0; i < profile->nr_regions; i++) {
		const struct instances *all = &profile->regions[i]->instances;

		for (unsigned int j = 0; j < all->nr_slowest; j++) {
			t->edges[t->nr_edges++].time = all->slowest[j].start;
			t->edges[t->nr_edges++].time = all->slowest[j].end;
		}
	}
	qsort(t->edges, nr, sizeof(*t->edges), by_u64);
}

struct ddr_traffic *traffic_new(struct report *report)
{
	struct ddr_traffic *t = pool_zalloc(&report->pool, sizeof(*t));
	const struct metric *rate, *util;
	struct metrics metrics;

	if (!report->profile.nr_regions || !report->has_samples ||
	    report->clock != REC_CLOCK_NS)
		return NULL;
	metrics_find(&metrics, &report->info);
	rate = metrics_get(&metrics, "ddr_mb_s")	      ?:
		       metrics_get(&metrics, "ddr_read_mb_s") ?:
		       metrics_get(&metrics, "ddr_write_mb_s");
	util = metrics_get(&metrics, "ddr_util_pct");
	if (!rate && !util)
		return NULL;
	if (rate)
		t->metric[TRAFFIC_MB_S] = *rate;
	if (util)
		t->metric[TRAFFIC_UTIL] = *util;
	t->room = (report->end - report->start) /
		  (peemu_row_ns(&report->info) ?: 1);
	t->room = MIN(t->room, MAX_POINTS) / 2 * 2 + 16;
	t->points = pool_zalloc(&report->pool, t->room * sizeof(*t->points));
	t->step = 1;
	find_edges(t, report);
	return t;
}

/* The sums at @time, which lies between the points @a and @b. */
static struct traffic_sums interpolate(const struct traffic_sums *a,
				       const struct traffic_sums *b,
				       uint64_t time)
{
	struct traffic_sums at = *a;
	double share;

	at.time = time;
	if (time <= a->time || b->time <= a->time)
		return at;
	share = (double)(time - a->time) / (b->time - a->time);
	for (unsigned int i = 0; i < NR_TRAFFIC_METRICS; i++) {
		at.sum[i] += share * (b->sum[i] - a->sum[i]);
		at.known[i] += share * (b->known[i] - a->known[i]);
	}
	return at;
}

static void add_point(struct ddr_traffic *t)
{
	/* The last point moves on with each row, until its step is complete. */
	if (!(t->rows++ % t->step)) {
		if (t->nr_points == t->room - 1) {
			t->nr_points = t->room / 2;
			for (size_t i = 1; i < t->nr_points; i++)
				t->points[i] = t->points[2 * i];
			t->step *= 2;
		}
		t->nr_points++;
	}
	t->points[t->nr_points - 1] = t->now;
}

void traffic_add(struct ddr_traffic *t, const struct piece *piece)
{
	struct traffic_sums before;

	if (!t->nr_points) {
		t->now.time = piece->start;
		t->points[t->nr_points++] = t->now;
	}
	if (piece->end <= t->now.time)
		return;
	before = t->now;
	t->now.time = piece->end;
	for (unsigned int i = 0; i < NR_TRAFFIC_METRICS; i++) {
		double value, ns = piece->end - before.time;

		if (!t->metric[i].name[0] ||
		    !metric_value(&t->metric[i], &piece->row->counts, &value))
			continue;
		t->now.sum[i] += value * ns;
		t->now.known[i] += ns;
	}
	for (; t->edges_done < t->nr_edges; t->edges_done++) {
		struct traffic_sums *edge = &t->edges[t->edges_done];

		if (edge->time > piece->end)
			break;
		*edge = interpolate(&before, &t->now, edge->time);
	}
	add_point(t);
}

static int on_row(void *context, const struct piece *piece)
{
	traffic_add(context, piece);
	return 0;
}

int traffic_get(struct view_input *input)
{
	if (input->traffic)
		return 0;
	input->traffic = traffic_new(input->report);
	if (!input->traffic)
		return 0;
	return report_rows(input->report, on_row, NULL, input->traffic, NULL);
}

const char *traffic_name(const struct ddr_traffic *t,
			 enum traffic_metric metric)
{
	return t && t->metric[metric].name[0] ? t->metric[metric].name : NULL;
}

static struct traffic_sums on_curve(const struct ddr_traffic *t, uint64_t time)
{
	size_t i = count_up_to(t->points, t->nr_points, sizeof(*t->points),
			       time);

	if (!i)
		return (struct traffic_sums){ .time = time };
	return interpolate(&t->points[i - 1],
			   &t->points[MIN(i, t->nr_points - 1)], time);
}

static struct traffic_sums at_edge(const struct ddr_traffic *t, uint64_t time)
{
	size_t i = count_up_to(t->edges, t->edges_done, sizeof(*t->edges),
			       time);

	return i && t->edges[i - 1].time == time ? t->edges[i - 1] :
						   on_curve(t, time);
}

static void add_sums(struct traffic_sums *sums, struct traffic_sums more,
		     int sign)
{
	sums->time += sign * more.time;
	for (unsigned int i = 0; i < NR_TRAFFIC_METRICS; i++) {
		sums->sum[i] += sign * more.sum[i];
		sums->known[i] += sign * more.known[i];
	}
}

void traffic_add_edge(const struct ddr_traffic *t, struct traffic_sums *sums,
		      uint64_t time, bool is_end)
{
	add_sums(sums, on_curve(t, time), is_end ? 1 : -1);
}

struct traffic_sums traffic_between(const struct ddr_traffic *t, uint64_t from,
				    uint64_t to)
{
	struct traffic_sums sums = {};

	if (t) {
		sums = at_edge(t, to);
		add_sums(&sums, at_edge(t, from), -1);
	}
	return sums;
}

struct cell traffic_cell(const struct traffic_sums *sums,
			 enum traffic_metric metric)
{
	if (!sums->time || sums->known[metric] < LEAST_KNOWN * sums->time)
		return cell_absent();
	return cell_estimate(
		cell_double(MAX(sums->sum[metric], 0) / sums->known[metric],
			    2));
}
