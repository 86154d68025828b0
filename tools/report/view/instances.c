// SPDX-License-Identifier: GPL-2.0
#include "report/view/instances.h"
#include "report/view/summary.h"

struct traffic_pass {
	const struct ddr_traffic *traffic;
	bool by_thread;
	struct map sums; /* by region, and by thread's index */
};

struct cell region_percentile(const struct profile *profile,
			      struct region *region, unsigned int percent)
{
	struct quantiles *lengths = &region->instances.lengths;
	struct cell cell;
	bool rough;

	if (!lengths->count)
		return cell_absent();
	cell = cell_u64(quantiles_get(lengths, percent, &rough));
	cell.estimate = rough || profile->estimates & BIT(0);
	return cell;
}

uint64_t instance_number(const struct report *report,
			 const struct region *region,
			 const struct instance *instance)
{
	if (region->instances.unordered || report->from ||
	    report->profile.lost_events || report->options->process ||
	    (region->thread && report->profile.nr_threads > 1))
		return 0;
	return instance->number;
}

static int on_slice(void *context, const struct slice *slice)
{
	struct traffic_pass *pass = context;
	struct traffic_sums *sums;

	if (slice->function->kind != FUNCTION_REGION)
		return 0;
	sums = map_get(&pass->sums, (uintptr_t)slice->function,
		       pass->by_thread ? slice->thread->index : 0);
	if (sums)
		traffic_add_edge(pass->traffic, sums, slice->time,
				 !slice->begin);
	return 0;
}

int regions_traffic(struct view_input *input, struct traffic_sums **sums)
{
	struct report *report = input->report;
	const struct profile *profile = &report->profile;
	struct traffic_pass pass = { .by_thread = report->options->threads };
	int ret = traffic_get(input);

	*sums = NULL;
	if (ret || !input->traffic)
		return ret;
	pass.traffic = input->traffic;
	*sums = pool_zalloc(&report->pool,
			    profile->nr_regions * sizeof(**sums));
	for (size_t i = 0; i < profile->nr_regions; i++) {
		const struct region *region = profile->regions[i];

		map_put(&pass.sums, (uintptr_t)region->function,
			region->thread ? region->thread->index : 0, *sums + i);
	}
	ret = report_slices(report, on_slice, &pass);
	map_free(&pass.sums);
	return ret;
}

void add_traffic_columns(struct call_table *t,
			 const struct ddr_traffic *traffic)
{
	for (unsigned int i = 0; i < NR_TRAFFIC_METRICS; i++)
		if (traffic_name(traffic, i))
			listing_column(&t->listing, traffic_name(traffic, i),
				       false);
	if (traffic)
		listing_column(&t->listing, "ddr_note", true);
}

struct cell *put_traffic(const struct ddr_traffic *traffic, struct cell *cell,
			 const struct traffic_sums *sums)
{
	for (unsigned int i = 0; i < NR_TRAFFIC_METRICS; i++)
		if (traffic_name(traffic, i))
			*cell++ = traffic_cell(sums, i);
	if (traffic)
		*cell++ = cell_text(TRAFFIC_NOTE);
	return cell;
}

static void put_slowest(struct call_table *t, const struct ddr_traffic *traffic,
			struct region *region)
{
	const struct instances *all = &region->instances;
	struct cell median = region_percentile(t->profile, region, 50);

	for (unsigned int i = 0; i < all->nr_slowest; i++) {
		const struct instance *instance = &all->slowest[i];
		uint64_t number = instance_number(t->report, region, instance);
		struct traffic_sums sums = traffic_between(traffic,
							   instance->start,
							   instance->end);
		struct cell *cell = listing_row(&t->listing);

		*cell++ = cell_text(region->function->name);
		*cell++ = number ? cell_u64(number) : cell_absent();
		*cell++ = cell_u64(instance->thread->tid);
		*cell++ = time_cell(t->report, instance->start);
		*cell++ = measure_cell(t->profile, &instance->length, 0, 0);
		*cell = cell_double((double)instance->length / median.u64, 1);
		cell++->estimate = median.estimate;
		cell = put_traffic(traffic, cell, &sums);
		if (t->flags)
			*cell = cell_text(t->flags);
	}
}

static int run_slowest(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	const struct profile *profile = &report->profile;
	int ret = traffic_get(input);
	struct call_table t;

	if (ret)
		return ret;
	call_table_init(&t, report, profile, BIT(0));
	listing_column(&t.listing, "region", true);
	listing_column(&t.listing, "instance", false);
	listing_column(&t.listing, "tid", false);
	listing_column(&t.listing,
		       pool_printf(&report->pool, "start_%s",
				   time_unit(report)),
		       false);
	add_measure_column(&t, "total_", 0);
	listing_column(&t.listing, "times_median", false);
	add_traffic_columns(&t, input->traffic);
	add_ratio_columns(&t, "");
	if (listing_begin(&t.listing, report->options, NULL, table))
		return VIEW_USAGE;
	for (size_t i = 0; i < profile->nr_regions; i++)
		if (view_filter(report->options,
				profile->regions[i]->function->name))
			put_slowest(&t, input->traffic, profile->regions[i]);
	return listing_end(&t.listing);
}

static bool has_instances(const struct report *report)
{
	for (size_t i = 0; i < report->profile.nr_regions; i++)
		if (report->profile.regions[i]->instances.nr_slowest)
			return true;
	return false;
}

const struct view view_slowest = {
	.name = "slowest",
	.help = "the five slowest instances of each region",
	.needs =
		"regions that began and ended; name them with libpeemu, and run the program under peemu record",
	.applies = has_instances,
	.run = run_slowest,
	.takes = VIEW_LISTING | VIEW_PROCESS,
};
