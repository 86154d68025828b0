// SPDX-License-Identifier: GPL-2.0
/* The flat views of the call tree: functions, modules and callers. */
#include "common/util/message.h"
#include "report/view/columns.h"
#include "report/view/histogram.h"
#include "report/view/tally.h"
#include "report/view/trace-columns.h"

static enum tally_by function_grouping(const struct report *report)
{
	return report->options->merge ? TALLY_NAME : TALLY_FUNCTION;
}

static bool tally_passes(const struct report *report, const struct tally *tally)
{
	for (size_t i = 0; i < tally->nr_functions; i++)
		if (function_passes(report->options, tally->functions[i]))
			return true;
	return false;
}

/* A flat table, which has the rows of each phase in turn with --phases. */
struct flat_table {
	struct call_table t;
	struct profile shown; /* the whole profile, or with a phase's root */
	const char *phase;
	struct trace_tables traced;
};

static struct cell *start_row(struct flat_table *f, const struct node *sum)
{
	struct cell *cell = listing_row(&f->t.listing);

	if (f->phase)
		*cell++ = cell_text(f->phase);
	return put_thread(&f->t, cell, sum->thread);
}

static int list_phases(struct flat_table *f,
		       void (*put_rows)(struct flat_table *f))
{
	int ret = 0;

	if (!f->shown.nr_phases)
		put_rows(f);
	for (size_t i = 0; !ret && i < f->shown.nr_phases; i++) {
		f->shown.root = f->shown.phases[i];
		f->phase = report_phase_name(f->t.report, i);
		put_rows(f);
		ret = listing_flush(&f->t.listing);
	}
	return listing_end(&f->t.listing);
}

static int run_flat(struct report *report, struct table *table,
		    void (*add_columns)(struct flat_table *f),
		    void (*put_rows)(struct flat_table *f))
{
	const struct profile *profile = report_functions(report);
	struct flat_table f = {};
	int err;

	if (!profile)
		return -ECANCELED;
	if (report->options->phases && report->options->view &&
	    !profile->sampled) {
		msg_usage(
			"--phases splits a profile of samples; cut one of calls with --from and --to");
		return VIEW_USAGE;
	}
	f.shown = *profile;
	err = trace_tables_load(&f.traced, report);
	if (!err) {
		call_table_init(&f.t, report, &f.shown, profile->of_calls);
		if (profile->nr_phases)
			listing_column(&f.t.listing, "phase", true);
		add_thread_columns(&f.t);
		add_columns(&f);
		err = listing_begin(&f.t.listing, report->options, NULL, table) ?:
			      list_phases(&f, put_rows);
	}
	trace_tables_free(&f.traced);
	return err;
}

static struct cell *start_function_row(struct flat_table *f,
				       const struct tally *tally)
{
	const struct function *function = tally->sum->function;
	struct cell *cell = start_row(f, tally->sum);

	*cell++ = cell_text(tally->nr_modules > 1 ?
				    pool_printf(&f->t.report->pool,
						"[%zu modules]",
						tally->nr_modules) :
				    function->module);
	*cell++ = cell_text(function->name);
	return cell;
}

static void add_function_columns(struct flat_table *f)
{
	struct call_table *t = &f->t;

	listing_column(&t->listing, "module", true);
	listing_column(&t->listing, "function", true);
	add_node_columns(t);
	if (!t->profile->sampled) {
		add_length_columns(t);
		add_code_columns(t);
	}
	add_ratio_columns(t, "self_");
}

static void list_functions(struct flat_table *f)
{
	struct call_table *t = &f->t;
	struct tallies tallies;

	tallies_make(&tallies, t->profile, function_grouping(t->report), NULL);
	tallies_sort(&tallies, t->profile);
	for (size_t i = 0; i < tallies.nr; i++) {
		const struct tally *tally = tallies.all[i];
		const struct node *sum = tally->sum;
		struct cell *cell;

		if (!tally_passes(t->report, tally))
			continue;
		cell = start_function_row(f, tally);
		cell = put_node(t, cell, sum);
		if (!t->profile->sampled) {
			cell = put_lengths(t, cell, &sum->lengths);
			cell = put_code(t, cell, &f->traced, tally);
		}
		put_ratios(t, cell, sum->self, sum->self_absent);
	}
	tallies_free(&tallies);
}

static int run_functions(struct view_input *input, struct table *table)
{
	struct report *report = input->report;

	if (!report->options->histogram)
		return run_flat(report, table, add_function_columns,
				list_functions);
	if (!report->shows_samples || report->profile.nr_regions)
		return histogram_write(report, table);
	msg_usage(
		"--histogram needs the length of each call, which samples do not give; record with --functions");
	return VIEW_USAGE;
}

const struct view view_functions = {
	.name = "functions",
	.help = "self and total cost of each function",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_functions,
	.takes = VIEW_LISTING | VIEW_MERGE | VIEW_THREADS | VIEW_HISTOGRAM |
		 VIEW_CODE | VIEW_PHASES,
};

/* Returns false if --filter leaves it out. */
static bool list_module(struct flat_table *f, const struct node *sum,
			size_t nr_functions, unsigned int section)
{
	struct call_table *t = &f->t;
	struct cell *cell;

	if (!view_filter(t->report->options, sum->function->module))
		return false;
	cell = start_row(f, sum);
	*cell++ = cell_text(sum->function->module);
	cell = put_section(t, cell, &f->traced, section);
	*cell++ = cell_u64(nr_functions);
	cell = put_node(t, cell, sum);
	cell = put_ratios(t, cell, sum->self, sum->self_absent);
	*cell = cell_text(sum->function->path);
	return true;
}

/* Lists the sections of an imported trace in which no named function ran. */
static void list_other_sections(struct flat_table *f, const bool *listed)
{
	const struct trace_tables *traced = &f->traced;

	for (size_t i = 0; i < traced->nr_sections; i++) {
		const struct traced_section *section = &traced->sections[i];
		const struct function none = { .module = section->module,
					       .path = section->module };
		struct node *sum;

		if (listed[i + 1])
			continue;
		sum = node_new(&f->t.report->pool, f->t.profile, &none, NULL);
		/* Code with no symbol is counted under [unknown], not here. */
		if (section->stored.unused != section->stored.size) {
			sum->self_absent = UINT32_MAX;
			sum->total_absent = UINT32_MAX;
		}
		list_module(f, sum, 0, i + 1);
	}
}

static void add_module_columns(struct flat_table *f)
{
	struct call_table *t = &f->t;

	listing_column(&t->listing, "module", true);
	add_section_columns(t, &f->traced);
	listing_column(&t->listing, "functions", false);
	add_node_columns(t);
	add_ratio_columns(t, "self_");
	listing_column(&t->listing, "path", true);
}

static void list_modules(struct flat_table *f)
{
	const struct report *report = f->t.report;
	bool *listed = zalloc(f->traced.nr_sections + 1, sizeof(*listed));
	struct tallies tallies;

	tallies_make(&tallies, f->t.profile, TALLY_SECTION, &f->traced);
	tallies_sort(&tallies, f->t.profile);
	for (size_t i = 0; i < tallies.nr; i++) {
		const struct tally *tally = tallies.all[i];
		unsigned int section = trace_section(&f->traced,
						     tally->sum->function);

		listed[section] |= list_module(f, tally->sum,
					       tally->nr_functions, section);
	}
	if (!report->options->threads && !report_is_cut(report))
		list_other_sections(f, listed);
	free(listed);
	tallies_free(&tallies);
}

static int run_modules(struct view_input *input, struct table *table)
{
	return run_flat(input->report, table, add_module_columns, list_modules);
}

const struct view view_modules = {
	.name = "modules",
	.help = "the same for each program and library",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_modules,
	.takes = VIEW_LISTING | VIEW_THREADS | VIEW_CODE | VIEW_PHASES,
};

static void add_caller_columns(struct flat_table *f)
{
	struct call_table *t = &f->t;

	listing_column(&t->listing, "module", true);
	listing_column(&t->listing, "function", true);
	if (function_grouping(t->report) == TALLY_FUNCTION)
		listing_column(&t->listing, "caller_module", true);
	listing_column(&t->listing, "caller", true);
	add_node_columns(t);
	add_ratio_columns(t, "self_");
}

static void list_callers(struct flat_table *f)
{
	struct call_table *t = &f->t;
	enum tally_by by = function_grouping(t->report);
	struct tallies edges;

	tallies_make_callers(&edges, t->profile, by);
	for (size_t i = 0; i < edges.nr; i++) {
		const struct function *caller = edges.all[i]->caller;
		const struct node *sum = edges.all[i]->sum;
		struct cell *cell;

		if (!tally_passes(t->report, edges.all[i]))
			continue;
		cell = start_function_row(f, edges.all[i]);
		if (by == TALLY_FUNCTION)
			*cell++ = cell_text(caller ? caller->module : "[none]");
		*cell++ = cell_text(caller ? caller->name : "[none]");
		cell = put_node(t, cell, sum);
		put_ratios(t, cell, sum->self, sum->self_absent);
	}
	tallies_free(&edges);
}

static int run_callers(struct view_input *input, struct table *table)
{
	return run_flat(input->report, table, add_caller_columns, list_callers);
}

const struct view view_callers = {
	.name = "callers",
	.help = "each function, split by who called it",
	.needs = NEEDS_CALLERS,
	.applies = has_callers,
	.run = run_callers,
	.takes = VIEW_LISTING | VIEW_MERGE | VIEW_THREADS | VIEW_CODE |
		 VIEW_PHASES,
};
