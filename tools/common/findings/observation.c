// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <peemu/reasons.h>

#include "common/findings/observation.h"
#include "common/rows/scope.h"
#include "common/util/util.h"

#define UTIL_NAME "ddr_util_pct"
/* Two measurements of one clock differ by less than this share. */
#define SAME_CLOCK 0.02
/* From here up a kernel worker takes the samples, and it is often late. */
#define WORKER_PERIOD_NS (100 * NSEC_PER_MSEC)

struct figure figure_of(const char *name, struct cell cell, double error)
{
	struct figure figure = { name, cell.u64, error, cell.estimate };

	if (cell.type == CELL_FIXED)
		figure.value = (double)cell.fixed / power_of_ten(cell.decimals);
	return cell.type == CELL_ABSENT ? (struct figure){} : figure;
}

static bool is_cpu_share(const struct metric *metric,
			 const struct peemu_info *info)
{
	return metric->ddr && strstr(metric->name, "_share_pct") &&
	       ddr_counts_cpu(&info->ddr, metric->a - info->nr_values,
			      "ddr_reads");
}

static struct figure *place_of(struct observation *seen,
			       const struct metric *metric,
			       const struct peemu_info *info)
{
	if (metric->stall == STALL_MEMORY)
		return &seen->memory;
	if (metric->stall == STALL_FRONTEND)
		return &seen->frontend;
	if (!strcmp(metric->name, "ipc"))
		return &seen->ipc;
	if (!strcmp(metric->name, UTIL_NAME))
		return &seen->ddr_util;
	if (!strcmp(metric->name, "ddr_mb_s"))
		return &seen->ddr_mb_s;
	if (!strcmp(metric->name, "ddr_read_bytes_per_access"))
		return &seen->ddr_read_size;
	if (!strcmp(metric->name, "ddr_write_bytes_per_access"))
		return &seen->ddr_write_size;
	if (metric_is_cpu_mem(metric))
		return &seen->cpu_mem;
	return is_cpu_share(metric, info) ? &seen->ddr_cpu_reads : NULL;
}

bool metric_is_observed(const struct metric *metric,
			const struct peemu_info *info)
{
	struct observation any;

	return place_of(&any, metric, info);
}

void observe_metric(struct observation *seen, const struct metric *metric,
		    const struct peemu_info *info, struct figure mean)
{
	struct figure *figure = place_of(seen, metric, info);

	/* Stall events overlap, so the largest stands for all, and not their sum. */
	if (figure && mean.name && mean.value >= figure->value)
		*figure = mean;
}

void observe_ceiling(struct observation *seen, const struct ceiling *ceiling,
		     double ddr_hz)
{
	double change = ddr_hz - ceiling->ddr_khz * 1e3;

	if (!ddr_hz || !ceiling->ddr_khz ||
	    __builtin_fabs(change) <= SAME_CLOCK * ddr_hz)
		seen->ceiling = *ceiling;
}

/* Nothing went wrong if the core lacks the event, or the user turned it off. */
static bool is_expected(const char *reason)
{
	for (unsigned int state = PEEMU_STATE_OFF;
	     reason && state <= PEEMU_STATE_NO_EVENT; state++)
		if (!strcmp(reason, peemu_state_reason(state)))
			return true;
	return false;
}

void observe_uncounted(struct observation *seen, const char *name,
		       const char *reason, double percent)
{
	struct uncounted *events = &seen->uncounted;

	if (is_expected(reason) || percent < events->percent)
		return;
	/* One sentence has one reason and one share, so it is about the worst. */
	if (percent > events->percent)
		*events = (struct uncounted){
			.reason = reason,
			.percent = percent,
			.dead_stalls = events->dead_stalls,
		};
	if (strcmp(reason ?: "", events->reason ?: ""))
		return;
	if (events->nr < MAX_NAMED_EVENTS)
		events->name[events->nr] = name;
	events->nr++;
}

void row_watch_init(struct row_watch *watch, const struct peemu_info *info,
		    const struct peemu_cpu_info *cpus)
{
	const struct metric *util;
	struct metrics metrics;

	*watch = (struct row_watch){
		.row_ns = peemu_row_ns(info),
		.times_timer = info->period_ns < WORKER_PERIOD_NS,
	};
	for (unsigned int cpu = 0; cpu < info->nr_cpus; cpu++)
		if (cpus[cpu].flags & CPU_WITHOUT_MODULE)
			watch->times_timer = false;
	metrics_find(&metrics, info);
	util = metrics_get(&metrics, UTIL_NAME);
	if (util) {
		watch->util = *util;
		watch->util.estimate |= count_is_inexact(info, watch->util.a);
		watch->has_util = true;
	}
}

void row_watch_timer(struct row_watch *watch, const struct row *row)
{
	struct lateness *late = &watch->late;

	/* No timer was due while the CPU was off, nor for the last sample. */
	if (!watch->times_timer ||
	    row->flags & (PEEMU_SAMPLE_GAP | PEEMU_SAMPLE_LAST))
		return;
	late->rows++;
	late->sum_ns += row->late_ns;
	late->late_rows += row->late_ns >= LATE_NS;
	if (row->late_ns <= late->worst_ns)
		return;
	late->worst_ns = row->late_ns;
	late->time = row->time_ns;
	strcpy(late->task, row->pid ? row->comm : "");
}

void ddr_peak_merge(struct ddr_peak *all, const struct ddr_peak *more)
{
	if (more->util.value > all->util.value) {
		all->util = more->util;
		all->time = more->time;
		all->length = more->length;
	}
	all->periods += more->periods;
	all->ns += more->ns;
}

void row_watch_ddr(struct row_watch *watch, const struct row *row)
{
	struct ddr_peak peak;
	double value;

	/* The last row can be very short, and then shows only our own work. */
	if (!watch->has_util || row->interval_ns < watch->row_ns / 2 ||
	    !metric_value(&watch->util, &row->counts, &value) ||
	    value < DDR_PEAK_PCT)
		return;
	peak = (struct ddr_peak){
		.util = figure_of("peak_pct",
				  metric_cell(&watch->util, &row->counts), 0),
		.time = row->time_ns,
		.length = row->interval_ns,
		.periods = 1,
		.ns = row->interval_ns,
	};
	ddr_peak_merge(&watch->peak, &peak);
}
