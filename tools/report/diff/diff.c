// SPDX-License-Identifier: GPL-2.0
/* Collects the figures of each recording, so that only one is open at a time. */
#include <math.h>
#include <string.h>

#include "report/diff/tree.h"
#include "report/view/columns.h"
#include "report/view/summary.h"
#include "report/view/tally.h"

/* One recording, while it is gathered. */
struct gathering {
	struct diff *diff;
	struct report *report;
	const struct profile
		*profile; /* of the regions, and then the functions */
	enum side side;
	struct subject *subject;
	uint32_t moving; /* measures */
	uint64_t calls; /* of the subject */
	/* Of each measure of samples: the error of its scaled total, as a share. */
	double scaling_error[MAX_MEASURES];
};

const char *const subject_kinds[] = { "command", "total", "region",
				      "function" };

void diff_init(struct diff *diff, const struct report_options *options)
{
	*diff = (struct diff){ .options = options, .checks.comparable = true };
	pool_init(&diff->pool);
}

void diff_free(struct diff *diff)
{
	free(diff->subjects);
	free(diff->judgements);
	free(diff->checks.warnings);
	map_free(&diff->texts);
	map_free(&diff->names);
	pool_free(&diff->pool);
}

static void start_subject(struct gathering *g, enum subject_kind kind,
			  const char *name)
{
	struct diff *diff = g->diff;

	name = diff_text(diff, name);
	g->subject = map_get(&diff->names, kind, (uintptr_t)name);
	if (!g->subject) {
		g->subject = pool_zalloc(&diff->pool, sizeof(*g->subject));
		g->subject->kind = kind;
		g->subject->name = name;
		map_put(&diff->names, kind, (uintptr_t)name, g->subject);
		array_add(diff->subjects, diff->nr_subjects, g->subject);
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
	metric = diff_text(g->diff, text);
	while (*link && (*link)->metric != metric)
		link = &(*link)->next;
	if (!*link)
		*link = pool_zalloc(&g->diff->pool, sizeof(*figure));
	figure = *link;
	figure->metric = metric;
	/* An event that is listed twice counts only once for this run. */
	if (value.type != CELL_ABSENT &&
	    figure->runs[g->side].n < g->subject->runs[g->side]) {
		figure->decimals = value.decimals;
		figure->estimate |= value.estimate;
		spread_add(&figure->runs[g->side], cell_number(&value));
	}
	return figure;
}

static void add_times(struct gathering *g, const struct block *block)
{
	const struct report *report = g->report;
	struct cell measured = duration_cell(report, 0, report->measured);
	struct diff *diff = g->diff;

	diff->duration =
		add_figure(g, "duration_", time_unit(report),
			   duration_cell(report, block->start, block->end));
	spread_add(&diff->measured[g->side], cell_number(&measured));
	if (report->outcome.ending && !report_is_cut(report))
		diff->time = add_figure(g, "", "command_s",
					command_time_cell(report));
}

static void add_scaling(struct gathering *g, struct figure *figure,
			const struct line *line, double value)
{
	int measure = profile_measure(&g->report->sampled, figure->metric);
	double error = line->scaling_error;

	figure->sampling[g->side] += isinf(error) ? INFINITY :
						    pow(error * value, 2);
	if (measure >= 0)
		g->scaling_error[measure] = fmax(g->scaling_error[measure],
						 error);
}

static void add_lines(struct gathering *g, const struct block *block)
{
	for (unsigned int i = 0; i < block->nr_lines; i++) {
		const struct line *line = &block->lines[i];
		const char *name = line->cells[LINE_METRIC].text;
		struct cell value =
			line->cells[line->is_count ? LINE_TOTAL : LINE_MEAN];
		struct figure *figure;

		/* A mean over part of a run does not stand for all of it. */
		if (line->partial)
			value = cell_absent();
		figure = add_figure(g, "", name, value);
		figure->never_moved |= line->never_moved;
		if (value.type != CELL_ABSENT && line->scaled)
			add_scaling(g, figure, line, cell_number(&value));
		if (value.type != CELL_ABSENT && line->error)
			figure->error[g->side] +=
				isinf(line->error) ?
					INFINITY :
					line->error * cell_number(&value);
	}
}

static void add_totals(struct gathering *g, const struct block *board)
{
	struct diff *diff = g->diff;
	const char *lack = NULL;
	struct block command;

	diff->nr_sampled += report_has_board(g->report);
	diff->nr_targets_only += g->report->has_samples &&
				 !report_has_board(g->report);
	start_subject(g, SUBJECT_TOTAL, "all");
	add_times(g, board);
	add_lines(g, board);
	if (summary_command(g->report, board, &command)) {
		diff->runs_with[SUBJECT_COMMAND][g->side]++;
		start_subject(g, SUBJECT_COMMAND, "all");
		add_lines(g, &command);
		if (g->report->threads_sampled && report_has_board(g->report))
			lack = "has only estimates of the command's own";
	} else {
		lack = "does not have the command's own";
	}
	if (lack && !diff->no_command) {
		diff->no_command = diff_text(diff, g->report->path);
		diff->why_no_command = lack;
	}
}

/* Returns the measures that moved anywhere. The clocks always count as moving. */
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

static void add_per_call(struct gathering *g, const struct figure *total,
			 struct cell sum)
{
	struct cell mean = cell_absent();
	struct figure *figure;

	if (sum.type != CELL_ABSENT && g->calls) {
		mean = cell_double(cell_number(&sum) / g->calls, 3);
		mean.estimate = sum.estimate;
	}
	figure = add_figure(g, total->metric, PER_CALL, mean);
	figure->per_call = true;
	figure->never_moved |= total->never_moved;
}

double sampling_error(const struct profile *profile, const struct node *node,
		      bool total, unsigned int measure)
{
	double error = node_error(profile, node, total, measure);

	return isnan(error) ? 0 : error * profile->root->total[measure];
}

/* @values are those of a region, or the self or the total of @node. */
static void add_measures(struct gathering *g, const char *prefix,
			 uint32_t measures, const uint64_t *values,
			 uint32_t absent, const struct node *node)
{
	const struct profile *profile = g->profile;

	for (unsigned int i = 0; i < profile->nr_measures; i++) {
		struct cell sum = measure_cell(profile, values, absent, i);
		struct figure *figure;

		if (!(measures & BIT(i)))
			continue;
		figure = add_figure(g, prefix, profile->measure[i], sum);
		figure->never_moved |= !(g->moving & BIT(i));
		figure->detail = profile->sampled && i != profile->rank;
		if (node && profile->sampled)
			figure->sampling[g->side] +=
				pow(sampling_error(profile, node,
						   values == node->total, i) +
					    (values[i] ?
						     values[i] *
							     g->scaling_error[i] :
						     0),
				    2);
		else if (g->diff->per_call)
			add_per_call(g, figure, sum);
		if (!g->subject->ranked_by && i == profile->rank)
			g->subject->ranked_by = figure;
	}
}

static void add_regions(struct gathering *g)
{
	const struct profile *profile = g->profile;

	g->diff->runs_with[SUBJECT_REGION][g->side] += !!profile->nr_regions;
	for (size_t i = 0; i < profile->nr_regions; i++) {
		const struct region *region = profile->regions[i];

		start_subject(g, SUBJECT_REGION, region->function->name);
		g->calls = region->count;
		add_figure(g, "", "count",
			   count_cell(g->report, region->count));
		add_measures(g, "", profile->of_regions, region->total,
			     region->absent, NULL);
		if (readings_sensor(&g->report->readings, SENSOR_POWER))
			add_figure(g, "", "energy_j",
				   region_energy_cell(&region->energy,
						      &g->report->readings));
	}
}

static void add_function(struct gathering *g, const char *name,
			 const struct node *sum, bool with_total)
{
	const struct profile *profile = g->profile;

	start_subject(g, SUBJECT_FUNCTION, name);
	g->calls = profile->stream_flags & REC_STREAM_NO_CALLS ? 0 : sum->calls;
	if (profile->stream_flags & REC_STREAM_NO_CALLS)
		add_figure(g, "", "visits", count_cell(g->report, sum->visits));
	else if (!profile->sampled)
		add_figure(g, "", "calls", count_cell(g->report, sum->calls));
	add_measures(g, "self_", profile->of_calls, sum->self, sum->self_absent,
		     sum);
	if (with_total)
		add_measures(g, "total_", profile->of_calls, sum->total,
			     sum->total_absent, sum);
}

/*
 * Functions are matched by name alone, since two builds often have different
 * file names. Addresses match nothing in another build, so they are pooled.
 */
static void add_functions(struct gathering *g)
{
	const struct profile *profile = g->profile;
	struct node *unnamed = NULL;
	struct tallies tallies;

	tallies_make(&tallies, profile, TALLY_NAME, NULL);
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

static void use_profile(struct gathering *g, const struct profile *profile)
{
	g->profile = profile;
	g->moving = find_moving(profile);
}

int diff_add(struct diff *diff, enum side side, const char *path)
{
	struct gathering g = { .diff = diff, .side = side };
	const struct profile *functions;
	const struct summary *summary;

	g.report = report_open(path, diff->options);
	functions = g.report ? report_functions(g.report) : NULL;
	summary = functions ? summary_make(g.report) : NULL;
	if (summary) {
		diff->runs[side]++;
		diff->runs_with[SUBJECT_TOTAL][side]++;
		diff->nr_profiled += functions->sampled;
		check_run(diff, g.report, summary, side);
		add_totals(&g, &summary->whole);
		use_profile(&g, &g.report->profile);
		add_regions(&g);
		use_profile(&g, functions);
		add_functions(&g);
		if (diff->tree)
			diff_tree_add(diff->tree, diff, functions, side);
	}
	report_close(g.report);
	return summary ? 0 : EXIT_FAILURE;
}

static const char *finish_side(const struct diff *diff,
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
	/* The other runs were traced too, so it cost 0 in them. */
	while (!figure->per_call && runs->n < diff->runs[side])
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

/*
 * A recording with an outcome lasts as long as its command. One without lasts
 * from its first call to its last. If the runs are of both kinds, all of them
 * use the second duration.
 */
static void choose_times(struct diff *diff)
{
	const struct checks *checks = &diff->checks;
	struct figure *duration = diff->duration;

	if (checks->nr_outcomes != checks->nr_runs) {
		memcpy(duration->runs, diff->measured, sizeof(diff->measured));
		diff->time = NULL;
	}
	if (!diff->time)
		diff->time = duration;
	if (!duration->runs[OLD].mean || !duration->runs[NEW].mean)
		duration->fault = "not measured";
	if (checks->time_limit && !diff->options->to) {
		duration->fault = "set by --duration";
		diff->time->fault = duration->fault;
	}
}

/* Without the module, the samples may be the command's and not the board's. */
static bool mixes_scopes(const struct diff *diff, const struct figure *figure)
{
	return diff->nr_sampled && diff->nr_targets_only &&
	       figure != diff->duration && figure != diff->time;
}

/* Calls have the hooks taken off, and samples include the kernel. */
static bool mixes_profiles(const struct diff *diff)
{
	return diff->nr_profiled &&
	       diff->nr_profiled != diff->runs[OLD] + diff->runs[NEW];
}

double sampling_noise(const struct figure *figure)
{
	return sqrt(figure->sampling[OLD]) / figure->runs[OLD].n +
	       sqrt(figure->sampling[NEW]) / figure->runs[NEW].n;
}

double figure_noise(const struct figure *figure)
{
	return fmax(interval_margin(&figure->runs[OLD], &figure->runs[NEW]),
		    sampling_noise(figure));
}

void diff_finish(struct diff *diff)
{
	check_all_runs(diff);
	for (size_t i = 0; i < diff->nr_subjects; i++) {
		const struct subject *subject = diff->subjects[i];

		for (struct figure *f = subject->figures; f; f = f->next) {
			const char *old = finish_side(diff, subject, f, OLD);
			const char *new = finish_side(diff, subject, f, NEW);

			f->fault = old ?: new;
			if (old && new && subject->runs[OLD] &&
			    subject->runs[NEW])
				f->fault = "not counted";
			if (subject->kind == SUBJECT_TOTAL &&
			    mixes_scopes(diff, f))
				f->fault = "the board's in only some runs";
			if (subject->kind == SUBJECT_FUNCTION &&
			    mixes_profiles(diff))
				f->fault = "sampled in only some runs";
			if (!f->fault && f->never_moved)
				f->fault = "the counter never moved";
		}
	}
	choose_times(diff);
	if (diff->tree)
		diff_tree_finish(diff->tree, diff);
	qsort(diff->subjects, diff->nr_subjects, sizeof(*diff->subjects),
	      by_change);
}
