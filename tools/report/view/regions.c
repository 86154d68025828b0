// SPDX-License-Identifier: GPL-2.0
#include "report/view/histogram.h"
#include "report/view/instances.h"

static bool has_regions(const struct report *report)
{
	return report->profile.nr_regions;
}

static bool has_power(const struct report *report)
{
	return readings_sensor(&report->readings, SENSOR_POWER);
}

static void put_region(struct call_table *t, struct region *region,
		       const struct ddr_traffic *traffic,
		       const struct traffic_sums *sums)
{
	const struct profile *profile = &t->report->profile;
	struct cell *cell = put_thread(t, listing_row(&t->listing),
				       region->thread);

	*cell++ = cell_text(region->function->name);
	*cell++ = count_cell(t->report, region->count);
	*cell++ = measure_cell(profile, region->total, region->absent, 0);
	cell = put_lengths(t, cell, &region->lengths);
	for (unsigned int i = 1; i < profile->nr_measures; i++)
		if (t->measures & BIT(i))
			*cell++ = measure_cell(profile, region->total,
					       region->absent, i);
	cell = put_ratios(t, cell, region->total, region->absent);
	*cell++ = region_percentile(profile, region, 50);
	*cell++ = region_percentile(profile, region, 99);
	cell = put_traffic(traffic, cell, sums);
	if (!has_power(t->report))
		return;
	*cell++ = region_energy_cell(&region->energy, &t->report->readings);
	*cell++ = cell_u64(region->energy.power.nr);
	*cell = cell_text("the board's; an estimate");
}

static int run_regions(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	const struct profile *profile = &report->profile;
	struct traffic_sums *sums;
	struct call_table t;
	int ret;

	if (report->options->histogram && report->options->view)
		return histogram_write(report, table);
	ret = regions_traffic(input, &sums);
	if (ret)
		return ret;
	call_table_init(&t, report, profile, profile->of_regions);
	add_thread_columns(&t);
	listing_column(&t.listing, "region", true);
	listing_column(&t.listing, "count", false);
	add_measure_column(&t, "total_", 0);
	add_length_columns(&t);
	for (unsigned int i = 1; i < profile->nr_measures; i++)
		if (t.measures & BIT(i))
			add_measure_column(&t, "", i);
	add_ratio_columns(&t, "");
	add_measure_column(&t, "p50_", 0);
	add_measure_column(&t, "p99_", 0);
	add_traffic_columns(&t, input->traffic);
	if (has_power(report)) {
		listing_column(&t.listing, "energy_j", false);
		listing_column(&t.listing, "power_readings", false);
		listing_column(&t.listing, "energy_note", true);
	}
	if (listing_begin(&t.listing, report->options, "total", table))
		return VIEW_USAGE;
	for (size_t i = 0; i < profile->nr_regions; i++)
		if (view_filter(report->options,
				profile->regions[i]->function->name))
			put_region(&t, profile->regions[i], input->traffic,
				   sums ? sums + i : NULL);
	return listing_end(&t.listing);
}

const struct view view_regions = {
	.name = "regions",
	.help = "count, time and counters of each named region",
	.needs =
		"regions; name them with libpeemu, and run the program under peemu record",
	.applies = has_regions,
	.run = run_regions,
	.takes = VIEW_LISTING | VIEW_THREADS | VIEW_HISTOGRAM | VIEW_PROCESS,
};
