// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/findings/findings.h"
#include "common/util/util.h"
#include "peemu/loop/findings.h"
#include "peemu/source/ddr-events.h"

static struct cell total_of(const struct total_lines *lines, const char *name)
{
	for (unsigned int i = 0; i < lines->nr; i++)
		if (!strcmp(lines->line[i].name, name))
			return lines->line[i].total;
	return cell_absent();
}

static double scaling_error(const struct totals *totals, unsigned int i)
{
	if (!(totals->counts.scaled & BIT(i)))
		return 0;
	return accuracy_error(&totals->accuracy[i], totals->counts.count[i]);
}

static void observe_metrics(struct observation *seen,
			    const struct metrics *metrics,
			    const struct peemu_info *info,
			    const struct total_lines *lines)
{
	const struct totals *totals = &lines->totals;

	for (unsigned int i = 0; i < metrics->nr; i++) {
		const struct metric *metric = &metrics->metric[i];
		double error =
			metric_error_from(metric,
					  scaling_error(totals, metric->a),
					  scaling_error(totals, metric->b));

		if (totals->counts.absent & metric_inputs(metric))
			continue;
		if (metric_is_dead(metric, &totals->counts))
			seen->uncounted.dead_stalls = true;
		observe_metric(seen, metric, info,
			       figure_of(metric->name,
					 total_of(lines, metric->name), error));
	}
}

static void observe_counters(struct observation *seen,
			     const struct device *device,
			     const struct totals *totals)
{
	const struct counts *counts = &totals->counts;

	for (unsigned int i = 0; i < nr_counts(&device->info); i++) {
		const char *reason = device_reason(device, ROW_ALL_CPUS, i);
		double counted = 0;

		if (!(counts->absent & ~counts->no_turn & BIT(i)))
			continue;
		/* The rate of a partial count is over the time that it was counted. */
		if (totals->partial & BIT(i) && counts->rate[i])
			counted = counts->count[i] / counts->rate[i] * 1e9;
		/* Else the totals do not say for how long it was missing. */
		else if (totals->partial & BIT(i) || !reason)
			continue;
		observe_uncounted(seen, count_name(&device->info, i), reason,
				  (int)(100.5 - 100 * counted / seen->ns));
	}
}

/* The DDR's clock is its last value. Returns 0 if there is none. */
static double ddr_hz(const struct peemu_info *info, const struct counts *counts)
{
	unsigned int last = nr_counts(info) - 1;

	return strcmp(count_name(info, last), DDR_CLOCK) ? 0 :
							   counts->rate[last];
}

static void observe_load(struct observation *seen,
			 const struct total_lines *lines,
			 const struct totals_options *options)
{
	struct cell run_ms = total_of(lines, "task-clock");

	if (!options->targets) {
		seen->busy = figure_of(gauges[GAUGE_BUSY].name,
				       total_of(lines, gauges[GAUGE_BUSY].name),
				       0);
		return;
	}
	seen->work = options->targets;
	if (run_ms.type == CELL_ABSENT || !seen->nr_cpus)
		return;
	seen->busy = figure_of("command_busy_pct", run_ms, 0);
	seen->busy.value *= 100.0 * NSEC_PER_MSEC / seen->ns / seen->nr_cpus;
}

void findings_print(FILE *out, const struct device *device,
		    const struct total_lines *lines,
		    const struct totals_options *options)
{
	const struct totals *totals = &lines->totals;
	struct observation seen = {
		.zero = options->zero_ns ?: totals->first_ns,
		.start = totals->first_ns,
		.ns = totals->last_ns - totals->first_ns,
		.nr_cpus = totals->counts.nr_cpus,
		.cycles_per_s = totals->counts.rate[0],
	};
	struct conditions conditions = {};
	struct finding_words words;
	struct metrics metrics;
	bool first = true;

	if (!seen.ns)
		return;
	metrics_find(&metrics, &device->info);
	observe_metrics(&seen, &metrics, &device->info, lines);
	observe_ceiling(&seen, &device->ceiling,
			ddr_hz(&device->info, &totals->counts));
	observe_counters(&seen, device, totals);
	if (counts_targets_only(&device->info, device->cpus))
		seen.work = "the chosen processes";
	observe_load(&seen, lines, options);
	sensors_total(options->sensors, totals->last_ns, &conditions);
	seen.throttling = conditions.throttling;
	if (options->watch) {
		seen.peak = options->watch->peak;
		seen.late = options->watch->late;
	}
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++) {
		if (!finding_weight(id, &seen))
			continue;
		if (first)
			putc('\n', out);
		finding_describe(id, &seen, &words);
		finding_print(out, words.text, first);
		first = false;
	}
}
