/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of regions that come from single instances: percentiles and traffic. */
#ifndef REPORT_VIEW_INSTANCES_H
#define REPORT_VIEW_INSTANCES_H

#include "report/view/columns.h"
#include "report/view/traffic.h"

/* A percentile of the region's lengths. */
struct cell region_percentile(const struct profile *profile,
			      struct region *region, unsigned int percent);
/* Its place among the region's instances, as in --from NAME#3; or 0 if unknown. */
uint64_t instance_number(const struct report *report,
			 const struct region *region,
			 const struct instance *instance);

/*
 * Sets @sums to the traffic during each region of the profile, or to NULL if
 * there is none. It lasts as long as the report. Returns as view.run() does.
 */
int regions_traffic(struct view_input *input, struct traffic_sums **sums);
/* These two do nothing if @traffic is NULL. */
void add_traffic_columns(struct call_table *t,
			 const struct ddr_traffic *traffic);
struct cell *put_traffic(const struct ddr_traffic *traffic, struct cell *cell,
			 const struct traffic_sums *sums);

#endif /* REPORT_VIEW_INSTANCES_H */
