// SPDX-License-Identifier: GPL-2.0
/* Turns the summary's blocks, its rows and the regions into findings. */
#include <math.h>

#include "report/util/progress.h"
#include "report/view/accumulator.h"
#include "report/view/findings.h"
#include "report/view/instances.h"

/* A process that ran for less of the time has too small a part to be named. */
#define BUSIEST_SHARE 0.1
/* Where samples tell which thread ran, a load needs this many. */
#define LEAST_LOAD_SAMPLES 20
/* An idle phase is news only if another kept this share of a CPU busy. */
#define WORKING_SHARE 0.5

/* The phases that have one label. */
struct label_count {
	uint64_t nr, found[NR_FINDING_IDS];
};

struct observer {
	struct report *report;
	struct findings *findings;
	struct metrics metrics; /* those that the rules use */
	struct ddr_traffic *traffic;
	struct map labels;
	bool worked; /* a phase reached WORKING_SHARE */
	/* Its peak is that of the current phase. */
	struct row_watch watch;
	/* A saturated phase has its own finding, so these leave it out. */
	struct ddr_peak peak;
	uint64_t saturated_until;
};

static const struct line *find_line(const struct block *block, const char *name)
{
	for (unsigned int i = 0; i < block->nr_lines; i++)
		if (!strcmp(block->lines[i].cells[LINE_METRIC].text, name))
			return &block->lines[i];
	return NULL;
}

static struct figure mean_of(const struct block *block, const char *name)
{
	const struct line *line = find_line(block, name);

	if (!line || line->partial)
		return (struct figure){};
	return figure_of(line->cells[LINE_METRIC].text, line->cells[LINE_MEAN],
			 line->scaling_error);
}

static void observe_threads(const struct report *report,
			    const struct phase_threads *threads,
			    struct observation *seen)
{
	const struct busy_process *top = threads->busiest;
	double all_ns = (double)seen->ns * seen->nr_cpus;

	if (threads->nr_busiest && top->pid &&
	    top->run_ns >= BUSIEST_SHARE * seen->ns)
		seen->busiest = (struct busiest){ .process = top->name,
						  .pid = top->pid };
	if (!all_ns || (threads->sampled &&
			seen->ns / LEAST_LOAD_SAMPLES < report->info.period_ns))
		return;
	seen->thread = (struct figure){
		.name = "thread_busy_pct",
		.value = fmin(100.0 * threads->thread_ns / seen->ns, 100),
		.estimate = threads->estimate,
	};
	/* A capture has no busy_pct, but its samples tell when the CPUs were idle. */
	if (!report_has_load(report) && report_has_board(report) &&
	    threads->busy_ns + threads->idle_ns >= 0.9 * all_ns)
		seen->busy = (struct figure){
			.name = gauges[GAUGE_BUSY].name,
			.value = 100.0 * threads->busy_ns /
				 (threads->busy_ns + threads->idle_ns),
			.estimate = true,
		};
}

static struct observation begin(const struct report *report, uint64_t start,
				uint64_t end)
{
	return (struct observation){
		.zero = report->zero,
		.start = start,
		.ns = end - start,
		.period_ns = peemu_row_ns(&report->info),
	};
}

static struct observation observe(const struct observer *o,
				  const struct block *block,
				  const struct phase_threads *threads)
{
	const struct report *report = o->report;
	struct observation seen = begin(report, block->start, block->end);

	if (report->clock == REC_CLOCK_NS)
		report_throttled(report, block->start, block->end,
				 &seen.throttling);
	if (!report->has_samples)
		return seen;
	seen.work = report_has_board(report) ? NULL : "the command";
	seen.nr_cpus = nr_running_cpus(&report->info, report->cpus);
	seen.cycles_per_s = mean_of(block, "cycles").value;
	seen.busy = mean_of(block, gauges[GAUGE_BUSY].name);
	for (unsigned int i = 0; i < o->metrics.nr; i++)
		observe_metric(&seen, &o->metrics.metric[i], &report->info,
			       mean_of(block, o->metrics.metric[i].name));
	observe_ceiling(&seen, &report->ceiling,
			mean_of(block, "ddr_cycles").value);
	if (threads)
		observe_threads(report, threads, &seen);
	return seen;
}

/* Returns whether the rule holds. The phases of one label share a finding. */
static bool judge(struct observer *o, enum finding_id id,
		  struct finding *finding, struct label_count *label)
{
	struct rule_findings *rule = &o->findings->rule[id];

	finding->weight = finding_weight(id, &finding->seen);
	if (!finding->weight)
		return false;
	rule->found += !label || !label->found[id]++;
	findings_keep(o->report, rule, finding,
		      label ? finding->seen.phase : NULL);
	return true;
}

static const char *label_of(struct observer *o, size_t phase)
{
	return report_text(o->report, report_phase_name(o->report, phase));
}

static struct label_count *count_of(struct observer *o, const char *label)
{
	struct label_count *count = map_get(&o->labels, (uintptr_t)label, 0);

	if (!count) {
		count = pool_zalloc(&o->report->pool, sizeof(*count));
		map_put(&o->labels, (uintptr_t)label, 0, count);
	}
	return count;
}

static void end_peak(struct observer *o, bool keep)
{
	if (keep)
		ddr_peak_merge(&o->peak, &o->watch.peak);
	o->watch.peak = (struct ddr_peak){};
}

static int on_phase(void *context, size_t phase, const struct block *block)
{
	struct observer *o = context;
	const struct report *report = o->report;
	struct finding finding = { .phase = phase };
	struct observation *seen = &finding.seen;
	bool saturated = false;

	if (!block) {
		end_peak(o, true);
		return 0;
	}
	*seen = observe(o, block, block->threads);
	seen->phase = label_of(o, phase);
	/* Before the first mark and after the last, nobody may be waiting. */
	if (phase && (phase < report->nr_marks || has_command(report)))
		seen->run_ns = report->end - report->start;
	if (block->threads &&
	    block->threads->busy_ns >= WORKING_SHARE * seen->ns)
		o->worked = true;
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++)
		if (finding_weight(id, seen) &&
		    judge(o, id, &finding, count_of(o, seen->phase)))
			saturated |= id == FINDING_DDR_SATURATED;
	if (saturated)
		o->saturated_until = block->end;
	end_peak(o, !saturated);
	return 0;
}

static int on_row(void *context, const struct piece *piece)
{
	struct observer *o = context;

	if (o->traffic)
		traffic_add(o->traffic, piece);
	if (piece->end == piece->row->time_ns)
		row_watch_timer(&o->watch, piece->row);
	if (!piece->split && piece->start >= o->saturated_until)
		row_watch_ddr(&o->watch, piece->row);
	return 0;
}

static void set_phase(struct observer *o, struct finding *finding,
		      uint64_t time)
{
	if (!o->report->nr_marks)
		return;
	finding->phase = phase_at(o->report, o->report->nr_marks, time);
	finding->seen.phase = label_of(o, finding->phase);
}

static void observe_counters(struct observer *o, const struct block *whole,
			     struct observation *seen)
{
	const struct report *report = o->report;

	for (unsigned int i = 0;
	     report->has_samples && i < nr_counts(&report->info); i++) {
		const struct line *line = &whole->lines[i];
		const char *why = why_absent(report, ROW_ALL_CPUS, i);

		if (line->partial)
			observe_uncounted(seen, count_name(&report->info, i),
					  strcmp(why, NOT_COUNTED) ? why : NULL,
					  100 - figure_of("", line->counted_pct,
							  0)
							  .value);
	}
	for (unsigned int i = 0; i < whole->nr_lines; i++)
		if (strstr(whole->lines[i].note, DEAD_STALLS_NOTE))
			seen->uncounted.dead_stalls = true;
}

static void judge_whole(struct observer *o, const struct block *whole,
			const struct phase_threads *threads)
{
	struct finding finding = { .seen = observe(o, whole, threads) }, event;
	bool saturated = false;

	if (!report_is_cut(o->report))
		finding.seen.period_ns = 0;
	observe_counters(o, whole, &finding.seen);
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++)
		if (judge(o, id, &finding, NULL))
			saturated |= id == FINDING_DDR_SATURATED;
	/* These two happen at one time, and so in one phase. */
	event = finding;
	event.seen.late = o->watch.late;
	set_phase(o, &event, event.seen.late.time - 1);
	judge(o, FINDING_LATE_TIMER, &event, NULL);
	end_peak(o, true);
	event.seen.peak = o->peak;
	set_phase(o, &event, o->peak.time - o->peak.length / 2);
	if (!saturated)
		judge(o, FINDING_DDR_SATURATED, &event, NULL);
}

static struct figure traffic_figure(const struct observer *o,
				    const struct traffic_sums *sums,
				    enum traffic_metric metric,
				    const char *name)
{
	return figure_of(name ?: traffic_name(o->traffic, metric),
			 traffic_cell(sums, metric), 0);
}

static void judge_region(struct observer *o, struct region *region)
{
	const struct instance *slowest = region->instances.slowest;
	const struct report *report = o->report;
	struct traffic_sums during = traffic_between(o->traffic, slowest->start,
						     slowest->end);
	struct traffic_sums run = traffic_between(o->traffic, report->start,
						  report->end);
	struct finding finding = {
		.seen = begin(report, slowest->start,
			      slowest->start + slowest->length),
	};
	struct observation *seen = &finding.seen;

	seen->ddr_util = traffic_figure(o, &during, TRAFFIC_UTIL, NULL);
	seen->ddr_mb_s = traffic_figure(o, &during, TRAFFIC_MB_S, NULL);
	seen->slow = (struct slow_instance){
		.region = region->function->name,
		.number = instance_number(report, region, slowest),
		.count = region->instances.lengths.count,
		.step_ns = report->profile.resolution,
		.median_ns =
			region_percentile(&report->profile, region, 50).u64,
		.run_util = traffic_figure(o, &run, TRAFFIC_UTIL,
					   "run_util_pct"),
		.run_mb_s = traffic_figure(o, &run, TRAFFIC_MB_S, "run_mb_s"),
	};
	set_phase(o, &finding, slowest->start);
	judge(o, FINDING_SLOW_REGION, &finding, NULL);
}

static void judge_regions(struct observer *o)
{
	const struct report *report = o->report;
	const struct profile *profile = &report->profile;

	if (report->clock != REC_CLOCK_NS || report->unreliable)
		return;
	for (size_t i = 0; i < profile->nr_regions; i++)
		if (profile->regions[i]->instances.nr_slowest)
			judge_region(o, profile->regions[i]);
}

/* A label that repeats gets a number, as in --from LABEL#3. */
static void number_phases(struct observer *o)
{
	const struct report *report = o->report;
	uint64_t *numbers = zalloc(report->nr_marks + 1, sizeof(*numbers));

	for (size_t i = 1; !report->from && i <= report->nr_marks; i++) {
		struct label_count *count =
			map_get(&o->labels, (uintptr_t)label_of(o, i), 0);

		numbers[i] = count ? ++count->nr : 0;
	}
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++) {
		for (size_t i = 0; i < o->findings->rule[id].nr; i++) {
			struct finding *f = o->findings->rule[id].worst[i];
			const struct label_count *count =
				map_get(&o->labels, (uintptr_t)f->seen.phase,
					0);

			if (!count || f->seen.peak.periods ||
			    f->seen.late.rows || f->seen.slow.region)
				continue;
			f->seen.number = numbers[f->phase];
			f->seen.nr_alike = count->nr;
			f->seen.nr_found = count->found[id];
		}
	}
	free(numbers);
}

static void start(struct observer *o)
{
	struct report *report = o->report;
	struct metrics all;

	o->findings = pool_zalloc(&report->pool, sizeof(*o->findings));
	if (!report->has_samples)
		return;
	o->traffic = traffic_new(report);
	row_watch_init(&o->watch, &report->info, report->cpus);
	metrics_find(&all, &report->info);
	for (unsigned int i = 0; i < all.nr; i++)
		if (metric_is_observed(&all.metric[i], &report->info))
			o->metrics.metric[o->metrics.nr++] = all.metric[i];
}

static int finish(struct observer *o, const struct summary *summary)
{
	const struct phase_threads *threads = summary->whole.threads;
	struct report *report = o->report;
	/* Where the samples of code are read anyway, these passes add little. */
	bool reads_code = report->shows_samples &&
			  (!report->brief || summary_has_top(report, summary));

	if (!threads && reads_code && report_knows_threads(report)) {
		threads = summary_threads(report, false);
		if (!threads)
			return -ECANCELED;
	}
	judge_whole(o, &summary->whole, threads);
	judge_regions(o);
	if (!o->worked)
		o->findings->rule[FINDING_MOSTLY_IDLE] =
			(struct rule_findings){};
	if (o->labels.count)
		number_phases(o);
	return reads_code ? findings_name_functions(report, o->findings) : 0;
}

const struct findings *findings_get(struct view_input *input)
{
	struct observer o = { .report = input->report };
	const struct summary_tap tap = { &o.metrics, on_phase, on_row, &o };
	bool muted;

	if (input->findings)
		return input->findings;
	start(&o);
	input->summary = summary_make_with(o.report, &tap);
	muted = progress_mute(false);
	if (input->summary && !finish(&o, input->summary)) {
		input->findings = o.findings;
		input->traffic = o.traffic;
	}
	progress_mute(muted);
	map_free(&o.labels);
	return input->findings;
}
