/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The DDR's traffic during regions. The rows are summed into a curve, so that the
 * traffic between two times is the difference of two points. A time inside a row gets
 * its share of that row, so each result is an estimate.
 */
#ifndef REPORT_TRAFFIC_H
#define REPORT_TRAFFIC_H

#include "report/view/view.h"

#define TRAFFIC_NOTE "the board's; an estimate"

enum traffic_metric {
	TRAFFIC_MB_S,
	TRAFFIC_UTIL,
	NR_TRAFFIC_METRICS,
};

/* The sums up to a time. Or the difference of two such, and then @time is a length. */
struct traffic_sums {
	uint64_t time;
	double sum[NR_TRAFFIC_METRICS]; /* of the metric times the time */
	double known[NR_TRAFFIC_METRICS]; /* the time in which it had a value */
};

/* NULL if there are no regions, or no such metrics. It lasts as long as @report. */
struct ddr_traffic *traffic_new(struct report *report);
void traffic_add(struct ddr_traffic *traffic, const struct piece *piece);
/* Sets @input->traffic, with a pass over the rows if need be. Returns as they do. */
int traffic_get(struct view_input *input);

/* The name of the metric, or NULL if it was not recorded. @traffic may be NULL. */
const char *traffic_name(const struct ddr_traffic *traffic,
			 enum traffic_metric metric);
/* Adds the sums up to @time to @sums if that @is_end, or else subtracts them. */
void traffic_add_edge(const struct ddr_traffic *traffic,
		      struct traffic_sums *sums, uint64_t time, bool is_end);
struct traffic_sums traffic_between(const struct ddr_traffic *traffic,
				    uint64_t from, uint64_t to);
/* The mean. It is absent if too much of the time has no value. */
struct cell traffic_cell(const struct traffic_sums *sums,
			 enum traffic_metric metric);

#endif /* REPORT_TRAFFIC_H */
