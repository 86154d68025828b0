// SPDX-License-Identifier: GPL-2.0
/* Turns rows of samples into tracks of values, and finds the gaps in them. */
#include <math.h>
#include <string.h>

#include "report/format/trace.h"
#include "report/util/order.h"

static const char offline[] = "offline or asleep";

/* The state of one track of values: a CPU, the sum of all CPUs, or the DDR. */
struct counter_track {
	struct track *track, *gaps;
	uint64_t end; /* of its last row */
	bool stopped; /* sampling stopped at that row */
	uint32_t seen; /* bit N: count N was present in some row */
	const char *gap; /* the cause of the open gap, or NULL */
	struct track_value values[MAX_SERIES]; /* of its last row */
};

struct row_walk {
	struct trace_writer *trace;
	struct counter_track all, ddr;
	struct counter_track cpus[];
};

static const char *metric_unit(const struct metric *metric)
{
	if (metric->kind == METRIC_CPU_RATE)
		return "MHz";
	if (metric->kind == METRIC_RATE)
		return "MB/s";
	return strstr(metric->name, "_pct") ? "%" : "";
}

/* The metrics come first, because the page starts with the first series. */
static void list_series(struct trace_writer *trace)
{
	const struct peemu_info *info = &trace->report->info;
	struct metrics *metrics;
	struct series_list *list;

	metrics = pool_zalloc(&trace->pool, sizeof(*metrics));
	metrics_find(metrics, info);
	for (unsigned int i = 0; i < metrics->nr; i++) {
		const struct metric *metric = &metrics->metric[i];

		list = metric->ddr ? &trace->ddr_series : &trace->cpu_series;
		list->series[list->nr++] = (struct track_series){
			.name = metric->name,
			.unit = metric_unit(metric),
			.estimate = metric->estimate ||
				    count_is_inexact(info, metric->a) ||
				    metric_rotates(metric, info),
			.metric = metric,
		};
	}
	for (unsigned int i = 0; i < nr_counts(info); i++) {
		list = i < info->nr_values ? &trace->cpu_series :
					     &trace->ddr_series;
		list->counts |= BIT(i);
		list->series[list->nr++] = (struct track_series){
			.name = count_name(info, i),
			.unit = "/s",
			.estimate = info->resolution_ns * UINT64_C(100) >
					    info->period_ns ||
				    count_is_inexact(info, i) ||
				    count_rotates(info, i),
			.count = i,
		};
	}
	list = &trace->cpu_series;
	if (report_has_load(trace->report))
		list->series[list->nr++] = (struct track_series){
			.name = gauges[GAUGE_BUSY].name,
			.unit = gauges[GAUGE_BUSY].unit,
			.estimate = trace->report->threads_sampled,
			.busy = true,
		};
	if (trace->lateness && list->nr)
		list->series[list->nr++] = (struct track_series){
			.name = "late_us",
			.unit = "us",
			.late = true,
		};
}

static struct track_value read_series(const struct track_series *series,
				      const struct counts *counts,
				      uint64_t time)
{
	const struct metric *metric = series->metric;
	struct track_value result = { .value = NAN, .weight = time };

	if (series->busy || series->late)
		return result;
	if (!metric) {
		if (!(counts->absent & BIT(series->count)))
			result.value = counts->rate[series->count];
		return result;
	}
	if (!metric_value(metric, counts, &result.value))
		result.value = NAN;
	if (metric->kind == METRIC_RATIO)
		result.weight = counts->count[metric->b];
	return result;
}

/* @vanished says that a count is absent which an earlier row had. */
static const char *gap_cause(const struct row *row, bool vanished)
{
	if (row->flags & PEEMU_SAMPLE_GAP)
		return offline;
	if (row->flags & PEEMU_SAMPLE_RESET)
		return "counters were reset";
	if (vanished && row->counts.no_turn)
		return "a value had no turn on a counter";
	if (vanished)
		return row->flags & ROW_OVERFLOW ? "a counter overflowed" :
						   "a value was not counted";
	if (row->lost)
		return "samples lost; values are means";
	return row->missed ? "samples missed; values are means" : NULL;
}

/* Neighbouring rows with one cause make one gap. */
static void set_gap(struct trace_writer *trace, struct counter_track *source,
		    uint64_t time, const char *cause)
{
	if (cause == source->gap)
		return;
	if (!source->gaps) {
		struct track like = {
			.kind = TRACK_GAPS,
			.name = pool_printf(&trace->pool, "%s gaps",
					    source->track->name),
		};

		source->gaps = walk_add_track(trace, &like);
	}
	if (source->gap)
		trace->ops->slice(trace, source->gaps, time, false, source->gap,
				  NULL);
	if (cause)
		trace->ops->slice(trace, source->gaps, time, true, cause, NULL);
	source->gap = cause;
}

static struct track *add_source(struct trace_writer *trace,
				enum track_kind kind, int cpu,
				const struct series_list *list)
{
	struct track like = {
		.kind = kind,
		.name = kind == TRACK_DDR ? "ddr" : "all",
		.nr_series = list->nr,
		.series = list->series,
	};

	if (kind == TRACK_CPU)
		like.name = pool_printf(&trace->pool, "cpu%d", cpu);
	return walk_add_track(trace, &like);
}

static void send_values(struct trace_writer *trace,
			struct counter_track *source, uint64_t end)
{
	trace->ops->values(trace, source->track, source->end, end,
			   source->values);
	source->end = end;
}

/*
 * Sends values for a CPU that was offline for some or all of the time up to
 * @end. @counts is what it counted meanwhile, spread evenly over @time, or NULL
 * for nothing. Ratios are absent, and every weight is 0.
 */
static void send_gap(struct trace_writer *trace, struct counter_track *source,
		     uint64_t end, const struct counts *counts, uint64_t time)
{
	const struct track *track = source->track;
	struct counts rates = { .absent = ~source->seen, .nr_cpus = 1 };

	if (end <= source->end)
		return;
	if (counts) {
		rates = *counts;
		for (unsigned int i = 0; i < nr_counts(&trace->report->info);
		     i++)
			rates.rate[i] = 1e9 * rates.count[i] / time;
	}
	for (unsigned int i = 0; i < track->nr_series; i++) {
		const struct track_series *series = &track->series[i];

		source->values[i] = read_series(series, &rates, 0);
		if (series->metric && series->metric->kind == METRIC_RATIO)
			source->values[i] =
				(struct track_value){ .value = NAN };
	}
	send_values(trace, source, end);
}

static void send_piece(struct trace_writer *trace, struct counter_track *source,
		       const struct piece *piece, uint64_t end)
{
	const struct track *track = source->track;
	const struct row *row = piece->row;
	bool gap = row->flags & PEEMU_SAMPLE_GAP && track->kind != TRACK_DDR;

	/* The page's totals need the counts of the CPUs that ran all the time. */
	if (gap && (trace->for_viewer || !piece_is_uneven(piece))) {
		uint64_t online = walk_time(trace, piece->online);

		if (piece->online > piece->row_start)
			send_gap(trace, source, MIN(online, end), NULL, 0);
		send_gap(trace, source, end, &row->counts,
			 row->time_ns - piece->online ?: 1);
		return;
	}
	for (unsigned int i = 0; i < track->nr_series; i++) {
		const struct track_series *series = &track->series[i];
		struct track_value *result = &source->values[i];

		*result = read_series(series, &row->counts, end - source->end);
		if (series_is_count(series) && !isnan(result->value)) {
			result->count =
				piece_count(piece,
					    row->counts.count[series->count]);
			if (track->kind == TRACK_ALL_CPUS)
				result->value = piece_cpu_rate(piece,
							       series->count);
		}
		if (gap && series->metric &&
		    series->metric->kind != METRIC_RATIO)
			result->value = NAN;
		/* No timer was due for the last sample. */
		if (series->late && !(row->flags & PEEMU_SAMPLE_LAST))
			result->value = row->late_ns / 1e3;
		if (series->busy && piece->load.total_ns)
			result->value = 100.0 * piece->load.busy_ns /
					piece->load.total_ns;
	}
	send_values(trace, source, end);
}

static void add_piece(struct trace_writer *trace, struct counter_track *source,
		      enum track_kind kind, const struct piece *piece)
{
	const struct series_list *list = &trace->cpu_series;
	const struct row *row = piece->row;
	uint64_t start = source->track ? source->end :
					 walk_time(trace, piece->start);
	uint64_t end = walk_time(trace, piece->end);
	const char *cause = NULL;
	bool vanished;

	if (kind == TRACK_DDR)
		list = &trace->ddr_series;
	/*
	 * A row ends at the DDR's read, which may be later than the CPU's. But the page
	 * takes its summary from the only CPU, so that one keeps the rows' times.
	 */
	if (kind == TRACK_CPU && !piece->split &&
	    (trace->for_viewer || trace->report->info.nr_cpus > 1) &&
	    end > start + row->interval_ns && source->track)
		end = start + row->interval_ns;
	if (!list->nr || end <= start)
		return;
	/* A CPU that is not sampled has rows if it reads the DDR. */
	if (kind == TRACK_CPU && !row->counts.nr_cpus)
		return;
	if (!source->track) {
		source->track = add_source(trace, kind, row->cpu, list);
		source->track->split_first = piece->split;
		source->end = start;
	}
	source->track->split_last = piece->split;
	source->stopped = row->flags & PEEMU_SAMPLE_LAST;
	vanished = row->counts.absent & source->seen;
	source->seen |= ~row->counts.absent & list->counts;
	/* The CPUs' own tracks show every other cause, so do not repeat it. */
	if (kind == TRACK_CPU || vanished || !trace->cpu_series.nr)
		cause = gap_cause(row, vanished);
	if (!cause && piece->split)
		cause = "the cut splits a sample; estimates, as values are means";
	set_gap(trace, source, source->end, cause);
	send_piece(trace, source, piece, end);
}

static int take_sum(void *context, const struct piece *piece)
{
	struct row_walk *rows = context;

	if (rows->trace->report->info.nr_cpus > 1)
		add_piece(rows->trace, &rows->all, TRACK_ALL_CPUS, piece);
	add_piece(rows->trace, &rows->ddr, TRACK_DDR, piece);
	return walk_error(rows->trace);
}

static int take_cpu(void *context, const struct piece *piece)
{
	struct row_walk *rows = context;
	int cpu = piece->row->cpu;

	if ((unsigned int)cpu < rows->trace->report->info.nr_cpus)
		add_piece(rows->trace, &rows->cpus[cpu], TRACK_CPU, piece);
	return walk_error(rows->trace);
}

/* If a CPU's samples end early, a viewer must not keep its last value. */
static void add_last_gap(struct trace_writer *trace,
			 struct counter_track *source, uint64_t last)
{
	const struct report *report = trace->report;
	uint64_t end = walk_time(trace, MIN(last, report->to));

	if (end <= source->end || (walk_time(trace, last) - source->end) / 2 <=
					  peemu_row_ns(&report->info))
		return;
	set_gap(trace, source, source->end,
		source->stopped ? offline : "not sampled");
	if (source->stopped) {
		send_gap(trace, source, end, NULL, 0);
		return;
	}
	for (unsigned int i = 0; i < source->track->nr_series; i++)
		source->values[i].value = NAN;
	send_values(trace, source, end);
}

static void end_source(struct trace_writer *trace, struct counter_track *source,
		       uint64_t last)
{
	if (!source->track)
		return;
	if (source->track->kind == TRACK_CPU)
		add_last_gap(trace, source, last);
	set_gap(trace, source, source->end, NULL);
	send_values(trace, source, source->end);
}

int walk_rows(struct trace_writer *trace)
{
	unsigned int nr_cpus = trace->report->info.nr_cpus, cpu;
	struct totals sampled = {};
	struct row_walk *rows;
	int err;

	rows = pool_zalloc(&trace->pool,
			   sizeof(*rows) + nr_cpus * sizeof(rows->cpus[0]));
	rows->trace = trace;
	list_series(trace);
	err = report_rows(trace->report, take_sum, take_cpu, rows, &sampled);
	for (cpu = 0; cpu < nr_cpus; cpu++)
		end_source(trace, &rows->cpus[cpu], sampled.last_ns);
	end_source(trace, &rows->all, sampled.last_ns);
	end_source(trace, &rows->ddr, sampled.last_ns);
	return err;
}
