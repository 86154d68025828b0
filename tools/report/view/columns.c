// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/view/columns.h"

static void find_ratios(struct call_table *t)
{
	const struct profile *profile = t->profile;
	struct metrics *ratios = &t->ratios;
	unsigned int measure[PEEMU_MAX_VALUES] = {}, kept = 0;
	struct peemu_info info = {};

	for (unsigned int i = 0; i < profile->nr_measures; i++) {
		if (!(t->measures & ~profile->of_ddr & BIT(i)) ||
		    info.nr_values == PEEMU_MAX_VALUES)
			continue;
		measure[info.nr_values] = i;
		snprintf(info.name[info.nr_values++], PEEMU_NAME_LEN, "%s",
			 profile->measure[i]);
	}
	metrics_find(ratios, &info);
	for (unsigned int i = 0; i < ratios->nr; i++) {
		struct metric metric = ratios->metric[i];

		if (metric.kind != METRIC_RATIO)
			continue;
		metric.a = measure[metric.a];
		metric.b = measure[metric.b];
		metric.witnesses = 0;
		for (unsigned int at = 0; at < info.nr_values; at++)
			if (ratios->metric[i].witnesses & BIT(at))
				metric.witnesses |= BIT(measure[at]);
		ratios->metric[kept++] = metric;
	}
	ratios->nr = kept;
}

static const char *describe_flags(const struct call_table *t)
{
	const struct profile *profile = t->profile;
	struct report *report = t->report;
	const char *flags = profile->sampled ? " sampled" : "";

	for (unsigned int i = 0; !profile->sampled && i < profile->nr_measures;
	     i++)
		if (profile->estimates & t->measures & BIT(i))
			flags = pool_printf(&report->pool, "%s %s_estimate",
					    flags, profile->measure[i]);
	flags = pool_printf(&report->pool, "%s%s%s%s", flags,
			    profile->stream_flags & REC_STREAM_KERNEL ?
				    " with_kernel" :
				    "",
			    report->complete ? "" : " incomplete",
			    report->unreliable ? " unreliable" : "");
	return *flags ? flags + 1 : NULL;
}

void warn_of_ddr(struct report *report, const struct profile *profile,
		 uint32_t measures)
{
	if (measures & profile->of_ddr & ~profile->root->total_absent)
		report_warn(report, true,
			    "a function's DDR counts show what ran while the traffic flowed, which need not be what caused it");
}

void call_table_init(struct call_table *t, struct report *report,
		     const struct profile *profile, uint32_t measures)
{
	*t = (struct call_table){ .report = report,
				  .profile = profile,
				  .measures = measures };
	warn_of_ddr(report, profile, measures);
	find_ratios(t);
	t->flags = describe_flags(t);
}

void add_thread_columns(struct call_table *t)
{
	if (!t->report->options->threads)
		return;
	listing_column(&t->listing, "thread", true);
	listing_column(&t->listing, "tid", false);
}

struct cell *put_thread(const struct call_table *t, struct cell *cell,
			const struct thread *thread)
{
	if (t->report->options->threads) {
		*cell++ = cell_text(thread->name);
		*cell++ = thread->tid || !t->profile->sampled ?
				  cell_u64(thread->tid) :
				  cell_absent();
	}
	return cell;
}

static void add_column(struct call_table *t, const char *prefix,
		       const char *name)
{
	listing_column(&t->listing,
		       pool_printf(&t->report->pool, "%s%s", prefix, name),
		       false);
}

void add_measure_column(struct call_table *t, const char *prefix,
			unsigned int measure)
{
	add_column(t, prefix, t->profile->measure[measure]);
}

struct cell measure_cell(const struct profile *profile, const uint64_t *values,
			 uint32_t absent, unsigned int measure)
{
	struct cell cell = cell_u64(values[measure]);

	cell.estimate = profile->estimates & BIT(measure);
	return absent & BIT(measure) ? cell_absent() : cell;
}

struct cell count_cell(const struct report *report, uint64_t count)
{
	struct cell cell = cell_u64(count);

	cell.estimate = report->unreliable || report->profile.lost_events;
	return cell;
}

static void add_measure_columns(struct call_table *t, uint32_t measures)
{
	for (unsigned int i = 0; i < MAX_MEASURES; i++) {
		if (!(measures & BIT(i)))
			continue;
		add_measure_column(t, "self_", i);
		add_measure_column(t, "total_", i);
	}
}

static uint32_t samples_bit(const struct profile *profile)
{
	return BIT(profile->nr_measures) >> 1;
}

void add_node_columns(struct call_table *t)
{
	if (t->profile->sampled) {
		add_measure_columns(t, samples_bit(t->profile));
	} else {
		listing_column(&t->listing, "calls", false);
		listing_column(&t->listing, "visits", false);
		add_measure_columns(t, t->measures);
	}
	listing_column(&t->listing, "self_pct", false);
	listing_column(&t->listing, "total_pct", false);
	if (!t->profile->sampled)
		return;
	listing_column(&t->listing, "self_error_pct", false);
	listing_column(&t->listing, "total_error_pct", false);
	add_measure_columns(t, t->measures & ~samples_bit(t->profile));
}

struct cell share_cell(const struct profile *profile, const uint64_t *values,
		       uint32_t absent)
{
	uint64_t all = profile->root->total[profile->rank];
	struct cell cell;

	if (!all || absent & BIT(profile->rank))
		return cell_absent();
	cell = cell_double(100.0 * values[profile->rank] / all, 2);
	cell.estimate = profile->sampled ||
			(profile->estimates | profile->root->total_absent) &
				BIT(profile->rank);
	return cell;
}

struct cell error_cell(const struct profile *profile, const struct node *node,
		       bool total)
{
	if ((total ? node->total_absent : node->self_absent) &
	    BIT(profile->rank))
		return cell_absent();
	return cell_double(100 * node_error(profile, node, total,
					    profile->rank),
			   2);
}

static struct cell *put_measures(const struct profile *profile,
				 struct cell *cell, const struct node *node,
				 uint32_t measures)
{
	for (unsigned int i = 0; i < profile->nr_measures; i++) {
		if (!(measures & BIT(i)))
			continue;
		*cell++ = measure_cell(profile, node->self, node->self_absent,
				       i);
		*cell++ = measure_cell(profile, node->total, node->total_absent,
				       i);
	}
	return cell;
}

struct cell *put_node(const struct call_table *t, struct cell *cell,
		      const struct node *node)
{
	const struct profile *profile = t->profile;

	if (profile->sampled) {
		cell = put_measures(profile, cell, node, samples_bit(profile));
	} else {
		*cell++ = profile->stream_flags & REC_STREAM_NO_CALLS ?
				  cell_absent() :
				  count_cell(t->report, node->calls);
		*cell++ = count_cell(t->report, node->visits);
		cell = put_measures(profile, cell, node, t->measures);
	}
	*cell++ = share_cell(profile, node->self, node->self_absent);
	*cell++ = share_cell(profile, node->total, node->total_absent);
	if (!profile->sampled)
		return cell;
	*cell++ = error_cell(profile, node, false);
	*cell++ = error_cell(profile, node, true);
	return put_measures(profile, cell, node,
			    t->measures & ~samples_bit(profile));
}

void add_length_columns(struct call_table *t)
{
	add_measure_column(t, "mean_", 0);
	add_measure_column(t, "min_", 0);
	add_measure_column(t, "max_", 0);
}

struct cell *put_lengths(const struct call_table *t, struct cell *cell,
			 const struct lengths *lengths)
{
	const uint64_t values[] = { lengths_mean(lengths), lengths->shortest,
				    lengths->longest };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		*cell++ = measure_cell(t->profile, &values[i], !lengths->count,
				       0);
	return cell;
}

void add_ratio_columns(struct call_table *t, const char *prefix)
{
	for (unsigned int i = 0; i < t->ratios.nr; i++)
		add_column(t, prefix, t->ratios.metric[i].name);
	if (t->flags)
		listing_column(&t->listing, "flags", true);
}

struct cell *put_ratios(const struct call_table *t, struct cell *cell,
			const uint64_t *values, uint32_t absent)
{
	for (unsigned int i = 0; i < t->ratios.nr; i++, cell++) {
		struct metric metric = t->ratios.metric[i];
		uint32_t inputs = metric_inputs(&metric);
		struct counts counts = {
			.absent = !!(absent & inputs),
			.count = { values[metric.a], values[metric.b] },
		};

		/* There are more measures than counts, so one stands for all. */
		for (uint32_t left = metric.witnesses & ~absent; left;
		     left &= left - 1)
			counts.count[2] |= values[__builtin_ctz(left)];
		metric.witnesses = metric.witnesses ? BIT(2) : 0;
		metric.a = 0;
		metric.b = 1;
		metric.estimate = t->profile->estimates & inputs;
		*cell = metric_cell(&metric, &counts);
	}
	if (t->flags)
		*cell++ = cell_text(t->flags);
	return cell;
}

bool has_functions(const struct report *report)
{
	return report->shows_samples || report->profile.root->child;
}

bool has_callers(const struct report *report)
{
	return report->shows_samples ? report->has_stacks :
				       has_functions(report);
}

bool function_passes(const struct report_options *options,
		     const struct function *function)
{
	return view_filter(options, function->name) ||
	       view_filter(options, function->module);
}
