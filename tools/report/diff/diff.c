// SPDX-License-Identifier: GPL-2.0
/* Gathers the figures of each recording, which is then closed. */
#include <math.h>
#include <string.h>

#include "common/message.h"
#include "report/diff/diff.h"
#include "report/order.h"
#include "report/view/columns.h"
#include "report/view/summary.h"
#include "report/view/tally.h"

/* One recording, while it is gathered. */
struct gathering {
	struct diff *diff;
	struct report *report;
	enum side side;
	struct subject *subject;
	uint32_t moving; /* measures */
};

const char *const subject_kinds[] = { "total", "region", "function" };

void diff_init(struct diff *diff, const struct report_options *options)
{
	*diff = (struct diff){ .options = options, .comparable = true };
	pool_init(&diff->pool);
}

void diff_free(struct diff *diff)
{
	free(diff->subjects);
	map_free(&diff->texts);
	map_free(&diff->names);
	pool_free(&diff->pool);
}

static const char *keep(struct diff *diff, const char *text)
{
	return map_intern(&diff->texts, &diff->pool, text);
}

static void start_subject(struct gathering *g, enum subject_kind kind,
			  const char *name)
{
	struct diff *diff = g->diff;

	name = keep(diff, name);
	g->subject = map_get(&diff->names, kind, (uintptr_t)name);
	if (!g->subject) {
		g->subject = pool_zalloc(&diff->pool, sizeof(*g->subject));
		g->subject->kind = kind;
		g->subject->name = name;
		map_put(&diff->names, kind, (uintptr_t)name, g->subject);
		diff->subjects = grow(diff->subjects, diff->nr_subjects,
				      sizeof(g->subject));
		diff->subjects[diff->nr_subjects++] = g->subject;
	}
	g->subject->runs[g->side]++;
}

static struct figure *add_figure(struct gathering *g, const char *prefix,
				 const char *name, struct cell value)
{
	struct figure **link = &g->subject->figures, *figure;
	char text[2 * REC_NAME_LEN];
	const char *metric;

	snprintf(text, sizeof(text), "%s%s", prefix, name);
	metric = keep(g->diff, text);
	while (*link && (*link)->metric != metric)
		link = &(*link)->next;
	if (!*link)
		*link = pool_zalloc(&g->diff->pool, sizeof(*figure));
	figure = *link;
	figure->metric = metric;
	/* A list may name one event twice, and that is still one run. */
	if (value.type != CELL_ABSENT &&
	    figure->runs[g->side].n < g->subject->runs[g->side]) {
		figure->decimals = value.decimals;
		figure->estimate |= value.estimate;
		spread_add(&figure->runs[g->side], cell_number(&value));
	}
	return figure;
}

static void add_totals(struct gathering *g, const struct block *block)
{
	const struct report *report = g->report;

	start_subject(g, SUBJECT_TOTAL, "all");
	add_figure(g, "duration_", time_unit(report),
		   duration_cell(report, block->start, block->end));
	for (unsigned int i = 0; i < block->nr_lines; i++) {
		const struct line *line = &block->lines[i];
		const char *name = line->cells[LINE_METRIC].text;
		struct cell value =
			line->cells[line->is_count ? LINE_TOTAL : LINE_MEAN];
		struct figure *figure = add_figure(g, "", name, value);

		if (value.type == CELL_U64 && strcmp(name, MEASURE_OFF))
			figure->still |= !value.u64;
	}
}

/* The counters that moved somewhere. The clocks are never in doubt. */
static uint32_t find_moving(const struct profile *profile)
{
	uint32_t moving = BIT(0);

	for (unsigned int m = 0; m < profile->nr_measures; m++) {
		if (profile->root->total[m] ||
		    !strcmp(profile->measure[m], MEASURE_OFF))
			moving |= BIT(m);
		for (size_t i = 0; i < profile->nr_regions; i++)
			if (profile->regions[i]->total[m])
				moving |= BIT(m);
	}
	return moving;
}

static void add_measures(struct gathering *g, const char *prefix,
			 uint32_t measures, const uint64_t *values,
			 uint32_t absent)
{
	const struct profile *profile = &g->report->profile;

	for (unsigned int i = 0; i < profile->nr_measures; i++) {
		struct figure *figure;

		if (!(measures & BIT(i)))
			continue;
		figure = add_figure(g, prefix, profile->measure[i],
				    measure_cell(profile, values, absent, i));
		figure->still |= !(g->moving & BIT(i));
		if (!g->subject->ranked_by && i == profile->rank)
			g->subject->ranked_by = figure;
	}
}

static void add_regions(struct gathering *g)
{
	const struct profile *profile = &g->report->profile;

	g->diff->runs_with[SUBJECT_REGION][g->side] += !!profile->nr_regions;
	for (size_t i = 0; i < profile->nr_regions; i++) {
		const struct region *region = profile->regions[i];

		start_subject(g, SUBJECT_REGION, region->function->name);
		add_figure(g, "", "count", cell_u64(region->count));
		add_measures(g, "", profile->of_regions, region->total,
			     region->absent);
	}
}

static void add_function(struct gathering *g, const char *name,
			 const struct node *sum, bool with_total)
{
	const struct profile *profile = &g->report->profile;

	start_subject(g, SUBJECT_FUNCTION, name);
	if (profile->stream_flags & REC_STREAM_NO_CALLS)
		add_figure(g, "", "visits", cell_u64(sum->visits));
	else
		add_figure(g, "", "calls", cell_u64(sum->calls));
	add_measures(g, "self_", profile->of_calls, sum->self,
		     sum->self_absent);
	if (with_total)
		add_measures(g, "total_", profile->of_calls, sum->total,
			     sum->total_absent);
}

/*
 * Functions are matched by name alone, since two builds often have different
 * file names. Addresses match nothing in another build, so they are pooled.
 */
static void add_functions(struct gathering *g)
{
	const struct profile *profile = &g->report->profile;
	struct node *unnamed = NULL;
	struct tallies tallies;

	tallies_make(&tallies, profile, TALLY_NAME, false);
	g->diff->runs_with[SUBJECT_FUNCTION][g->side] += !!tallies.nr;
	for (size_t i = 0; i < tallies.nr; i++) {
		const struct node *sum = tallies.all[i]->sum;

		if (sum->function->kind != FUNCTION_UNNAMED) {
			add_function(g, sum->function->name, sum, true);
			continue;
		}
		if (!unnamed)
			unnamed = node_new(&tallies.pool, profile, NULL, NULL);
		node_add_self(unnamed, sum, profile);
	}
	if (unnamed)
		add_function(g, "[unnamed]", unnamed, false);
	tallies_free(&tallies);
}

static void check_trait(struct gathering *g, struct trait *trait,
			const char *what, const char *value)
{
	if (!value || !*value)
		return;
	value = keep(g->diff, value);
	if (!trait->value)
		*trait = (struct trait){ value,
					 keep(g->diff, g->report->path) };
	if (trait->value == value)
		return;
	msg_warn("not comparable: the %s is %s in %s, but %s in %s", what,
		 trait->value, trait->path, value, g->report->path);
	g->diff->comparable = false;
}

static const char *core_names(struct report *report)
{
	const struct peemu_cpu_info *cpus = report->cpus;
	const char *names = "";

	for (unsigned int i = 0; i < report->info.nr_cpus; i++) {
		unsigned int first = 0;

		while (strcmp(cpus[first].core, cpus[i].core))
			first++;
		if (first == i && cpus[i].core[0])
			names = pool_printf(&report->pool, "%s%s%s", names,
					    *names ? " and " : "",
					    cpus[i].core);
	}
	return *names ? names : report_meta(report, REC_META_CORE);
}

static bool has_counters(const struct profile *profile)
{
	return profile->nr_measures >
	       1 + (profile_measure(profile, MEASURE_OFF) > 0);
}

static void check_run(struct gathering *g)
{
	struct report *report = g->report;
	const struct profile *profile = &report->profile;
	struct diff *diff = g->diff;

	for (size_t i = 0; i < report->nr_warnings; i++)
		msg_warn("%s: %s", report->path, report->warnings[i].text);
	if (!report->complete || profile->lost_events) {
		msg_warn("not comparable: part of the run is missing from %s",
			 report->path);
		diff->comparable = false;
	}
	check_trait(g, &diff->core, "core", core_names(report));
	check_trait(g, &diff->machine, "machine",
		    report_meta(report, REC_META_MACHINE));
	check_trait(g, &diff->clock, "clock", clock_unit(report->clock));
	if (profile->nr_threads && has_counters(profile))
		check_trait(g, &diff->mode, "kernel's share of the counts",
			    profile->stream_flags & REC_STREAM_KERNEL ?
				    "included" :
				    "left out");
}

int diff_add(struct diff *diff, enum side side, const char *path)
{
	struct gathering g = { .diff = diff, .side = side };
	const struct summary *summary;

	g.report = report_open(path, diff->options);
	summary = g.report ? summary_get(g.report) : NULL;
	if (summary) {
		diff->runs[side]++;
		diff->runs_with[SUBJECT_TOTAL][side]++;
		g.moving = find_moving(&g.report->profile);
		check_run(&g);
		add_totals(&g, &summary->whole);
		add_regions(&g);
		add_functions(&g);
	}
	report_close(g.report);
	return summary ? 0 : EXIT_FAILURE;
}

static const char *settle_side(const struct diff *diff,
			       const struct subject *subject,
			       struct figure *figure, enum side side)
{
	struct spread *runs = &figure->runs[side];

	if (!subject->runs[side])
		return side == OLD ? "only in new" : "only in old";
	if (runs->n != subject->runs[side] ||
	    diff->runs_with[subject->kind][side] != diff->runs[side]) {
		*runs = (struct spread){};
		return side == OLD ? "not counted in old" :
				     "not counted in new";
	}
	/* It was traced in the other runs too, and did not run. */
	while (runs->n < diff->runs[side])
		spread_add(runs, 0);
	return NULL;
}

static double weight(const struct subject *subject)
{
	const struct figure *figure = subject->ranked_by;

	return figure ? fabs(figure->runs[NEW].mean - figure->runs[OLD].mean) :
			0;
}

static int by_change(const void *left, const void *right)
{
	const struct subject *a = *(struct subject *const *)left;
	const struct subject *b = *(struct subject *const *)right;

	if (a->kind != b->kind)
		return compare(a->kind, b->kind);
	return compare(weight(b), weight(a)) ?: strcmp(a->name, b->name);
}

void diff_finish(struct diff *diff)
{
	for (size_t i = 0; i < diff->nr_subjects; i++) {
		const struct subject *subject = diff->subjects[i];

		for (struct figure *f = subject->figures; f; f = f->next) {
			const char *old = settle_side(diff, subject, f, OLD);
			const char *new = settle_side(diff, subject, f, NEW);

			f->fault = old ?: new;
			if (old && new && subject->runs[OLD] &&
			    subject->runs[NEW])
				f->fault = "not counted";
			if (!f->fault && f->still)
				f->fault = "the counter never moved";
		}
	}
	qsort(diff->subjects, diff->nr_subjects, sizeof(*diff->subjects),
	      by_change);
}
