// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/findings/observation.h"
#include "report/util/progress.h"
#include "report/view/columns.h"
#include "report/view/accumulator.h"

struct summing {
	struct report *report;
	struct metrics metrics;
	const struct totals *sampled;
	struct summary *summary;
	struct accumulator *all, **cpus;

	size_t next_mark; /* it ends the current phase */
	const struct phase_threads *threads; /* of each phase, or NULL */
	block_fn *fn;
	void *context;

	const struct summary_tap *tap;
	struct summing *tapped; /* the whole's: sums the phases for @tap */
	struct totals so_far; /* that one's @sampled, until the pass ends */
	uint64_t least_ns; /* and the shortest phase that it sums */
};

static int on_phase_row(void *context, const struct piece *piece);
static int end_phase(struct summing *s);

struct cell time_cell(const struct report *report, uint64_t time)
{
	return cell_fixed(time - report->zero,
			  report->clock == REC_CLOCK_NS ? 9 : 0);
}

struct cell duration_cell(const struct report *report, uint64_t start,
			  uint64_t end)
{
	return time_cell(report, report->zero + end - start);
}

struct line *block_add_line(struct block *block, const char *name)
{
	struct line *line = &block->lines[block->nr_lines++];

	*line = (struct line){};
	line->cells[LINE_METRIC] = cell_text(name);
	line->cells[LINE_UNIT] = cell_text("");
	line->cells[LINE_NOTE] = cell_text(line->note);
	return line;
}

const char *time_unit(const struct report *report)
{
	return report->clock == REC_CLOCK_NS ? "s" : clock_unit(report->clock);
}

static void put_total(struct block *block, const char *name, struct cell total)
{
	struct line *line = block->lines;

	while (line < block->lines + block->nr_lines &&
	       strcmp(line->cells[LINE_METRIC].text, name))
		line++;
	block->nr_lines += line == block->lines + block->nr_lines;
	line->is_count = true;
	line->cells[LINE_METRIC] = cell_text(name);
	line->cells[LINE_TOTAL] = total;
	line->cells[LINE_UNIT] = cell_text("");
	line->cells[LINE_NOTE] = cell_text(total.estimate ? "estimate" : "");
	line->never_moved = total.type == CELL_U64 && !total.u64 &&
			    strcmp(name, MEASURE_OFF);
}

/* With no samples, the totals are those of the functions, or of the trace. */
static void put_profile(const struct report *report, struct block *block)
{
	const struct profile *profile = &report->profile;

	for (unsigned int i = 0; i < profile->nr_measures; i++)
		if (profile->of_calls & BIT(i))
			put_total(block, profile->measure[i],
				  measure_cell(profile, profile->root->total,
					       profile->root->total_absent, i));
	for (size_t i = 0; !report_is_cut(report) && i < report->nr_totals; i++)
		if (is_event_total(&report->totals[i]))
			put_total(block, report->totals[i].name,
				  count_cell(report, report->totals[i].value));
}

static int on_sum(void *context, const struct piece *piece)
{
	const struct row *row = piece->row;
	struct summing *s = context;

	accumulator_add(s->all, piece);
	if (row->flags & PEEMU_SAMPLE_TRIGGER && piece->end == row->time_ns)
		s->summary->trigger = *row;
	if (s->tapped) {
		struct totals *so_far = &s->tapped->so_far;
		int ret;

		so_far->first_ns = MIN(so_far->first_ns, piece->row_start);
		ret = on_phase_row(s->tapped, piece);
		if (ret)
			return ret;
	}
	return s->tap ? s->tap->row(s->tap->context, piece) : 0;
}

static int on_cpu(void *context, const struct piece *piece)
{
	const struct row *row = piece->row;
	struct summing *s = context;
	struct summary *summary = s->summary;

	if (row->cpu == ROW_ALL_CPUS ||
	    (s->report->info.nr_values && !row->counts.nr_cpus))
		return 0;
	if (s->cpus) {
		if (!s->cpus[row->cpu])
			s->cpus[row->cpu] = accumulator_new(s->report,
							    &s->metrics);
		accumulator_add(s->cpus[row->cpu], piece);
	}
	summary->samples += piece->end == row->time_ns ? row->samples : 0;
	summary->missed += piece_count(piece, row->missed);
	summary->lost += piece_count(piece, row->lost);
	summary->split_missed |= piece->split && row->missed;
	summary->split_lost |= piece->split && row->lost;
	summary->gaps += !!(row->flags & PEEMU_SAMPLE_GAP);
	return 0;
}

static void start_summing(struct summing *s, struct report *report,
			  const struct summary *summary)
{
	*s = (struct summing){ .report = report, .sampled = &summary->sampled };
	if (report->has_samples)
		metrics_find(&s->metrics, &report->info);
	s->all = accumulator_new(report, &s->metrics);
}

/* Marks and calls may come before the first sample, and after the last. */
static uint64_t unsampled(const struct totals *sampled, uint64_t start,
			  uint64_t end)
{
	return (start < sampled->first_ns ? sampled->first_ns - start : 0) +
	       (end > sampled->last_ns ? end - sampled->last_ns : 0);
}

/* A CPU's samples may stop long before the others', with no reason given. */
static void note_early_end(const struct summing *s, struct accumulator *acc)
{
	const struct report *report = s->report;
	uint64_t last = accumulator_open_end(acc);
	uint64_t end = MIN(s->sampled->last_ns, report->to);

	if (last && end > last && (end - last) / 2 > report->info.period_ns)
		accumulator_add_unsampled(acc, end - last);
}

static void put_cpus(struct summing *s, struct summary *summary)
{
	struct report *report = s->report;
	unsigned int nr = 0;

	for (unsigned int cpu = 0; cpu < report->info.nr_cpus; cpu++)
		nr += !!s->cpus[cpu];
	summary->cpus = pool_zalloc(&report->pool, nr * sizeof(struct block));
	for (unsigned int cpu = 0; cpu < report->info.nr_cpus; cpu++) {
		struct block *block = &summary->cpus[summary->nr_cpus];

		if (!s->cpus[cpu])
			continue;
		block->cpu = cpu;
		block->start = report->start;
		block->end = report->end;
		note_early_end(s, s->cpus[cpu]);
		accumulator_finish(s->cpus[cpu], block);
		summary_add_sensors(report, block);
		accumulator_free(s->cpus[cpu]);
		summary->nr_cpus++;
	}
	free(s->cpus);
}

static int start_tap(struct summing *s, struct summing *phases)
{
	struct report *report = s->report;

	if (!s->tap || !report->nr_marks)
		return 0;
	if (report_knows_threads(report)) {
		s->summary->phase_threads = summary_threads(report, true);
		if (!s->summary->phase_threads)
			return -ECANCELED;
	}
	*phases = (struct summing){
		.report = report,
		.sampled = &phases->so_far,
		.all = accumulator_new(report, s->tap->metrics),
		.threads = s->summary->phase_threads,
		.tap = s->tap,
		.so_far = { .first_ns = UINT64_MAX, .last_ns = UINT64_MAX },
		.least_ns = LEAST_PERIODS * peemu_row_ns(&report->info),
	};
	accumulator_keep_means_only(phases->all);
	s->tapped = phases;
	return 0;
}

/* Ends the phases that are left after a pass whose result was @ret. */
static int end_phases(struct summing *s, int ret)
{
	while (!ret && s->next_mark <= s->report->nr_marks)
		ret = end_phase(s);
	accumulator_free(s->all);
	return ret;
}

const struct summary *summary_make(struct report *report)
{
	return summary_make_with(report, NULL);
}

const struct summary *summary_make_with(struct report *report,
					const struct summary_tap *tap)
{
	bool cut = report_is_cut(report), muted = progress_mute(false);
	struct summary *summary;
	struct summing s, phases;
	int ret;

	summary = pool_zalloc(&report->pool, sizeof(*summary));
	start_summing(&s, report, summary);
	s.summary = summary;
	s.tap = tap;
	if (report->options->per_cpu)
		s.cpus = zalloc(report->info.nr_cpus, sizeof(*s.cpus));
	ret = start_tap(&s, &phases) ?:
		      report_rows(report, on_sum, cut || s.cpus ? on_cpu : NULL,
				  &s, &summary->sampled);
	if (s.tapped) {
		s.tapped->sampled = s.sampled;
		ret = end_phases(s.tapped, ret);
	}
	if (cut) {
		accumulator_add_unsampled(s.all,
					  unsampled(s.sampled, report->start,
						    report->end));
	} else {
		summary->samples = summary->sampled.samples;
		summary->missed = summary->sampled.missed;
		summary->lost = summary->sampled.lost;
		summary->gaps = summary->sampled.gaps;
	}
	summary->whole.cpu = ROW_ALL_CPUS;
	summary->whole.start = report->start;
	summary->whole.end = report->end;
	accumulator_finish(s.all, &summary->whole);
	if (!report->has_samples)
		put_profile(report, &summary->whole);
	summary_add_sensors(report, &summary->whole);
	if (s.cpus)
		put_cpus(&s, summary);
	accumulator_free(s.all);
	if (!ret && report->has_target) {
		summary->whole.threads = summary_threads(report, false);
		ret = !summary->whole.threads;
	}
	progress_mute(muted);
	return ret ? NULL : summary;
}

static bool is_too_short(const struct summing *s, size_t phase)
{
	uint64_t from, to;

	if (!s->least_ns)
		return false;
	phase_edges(s->report, s->report->nr_marks, phase, &from, &to);
	return MIN(to, s->report->end) <
	       MAX(from, s->report->start) + s->least_ns;
}

static int put_phase(struct summing *s, size_t i)
{
	const struct report *report = s->report;
	struct block block = {
		.phase = report_phase_name(report, i),
		.cpu = ROW_ALL_CPUS,
		.start = i ? report->marks[i - 1].time : report->start,
		.end = i < report->nr_marks ? report->marks[i].time :
					      report->end,
		.threads = s->threads ? &s->threads[i] : NULL,
		.no_rows = accumulator_is_empty(s->all),
	};
	/* A history that has wrapped keeps marks older than its samples. */
	bool empty = block.no_rows && block.end <= report->start;

	accumulator_add_unsampled(s->all, unsampled(s->sampled, block.start,
						    block.end));
	block.start = MAX(block.start, report->start);
	block.end = MAX(block.end, block.start);
	accumulator_finish(s->all, &block);
	summary_add_sensors(report, &block);
	if (s->tap)
		return s->tap->phase(s->tap->context, i, empty ? NULL : &block);
	return empty ? 0 : s->fn(s->context, &block);
}

static int end_phase(struct summing *s)
{
	size_t i = s->next_mark++;

	if (is_too_short(s, i))
		return s->tap->phase(s->tap->context, i, NULL);
	return put_phase(s, i);
}

/* Each phase that the row reaches into gets its piece. */
static int on_phase_row(void *context, const struct piece *piece)
{
	struct summing *s = context;
	const struct report *report = s->report;

	for (;;) {
		size_t i = s->next_mark;
		uint64_t from = i ? report->marks[i - 1].time : 0;
		uint64_t to = i < report->nr_marks ? report->marks[i].time :
						     UINT64_MAX;
		struct piece part = *piece;
		int ret;

		if (!is_too_short(s, i) && piece_clip(&part, from, to))
			accumulator_add(s->all, &part);
		if (i == report->nr_marks || to > piece->end)
			return 0;
		ret = end_phase(s);
		if (ret)
			return ret;
	}
}

int summary_phases(struct report *report, const struct summary *summary,
		   block_fn fn, void *context)
{
	const struct phase_threads *threads = summary->phase_threads;
	struct summing s;

	if (!report->nr_marks)
		return 0;
	if (!threads && report_knows_threads(report)) {
		threads = summary_threads(report, true);
		if (!threads)
			return -ECANCELED;
	}
	start_summing(&s, report, summary);
	s.threads = threads;
	s.fn = fn;
	s.context = context;
	return end_phases(&s,
			  report_rows(report, on_phase_row, NULL, &s, NULL));
}
