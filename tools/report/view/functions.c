// SPDX-License-Identifier: GPL-2.0
/* The flat views of the call tree: functions, modules and callers. */
#include "report/order.h"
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

static struct cell *put_function(struct report *report, struct cell *cell,
				 const struct tally *tally)
{
	const struct function *function = tally->sum->function;

	*cell++ = cell_text(tally->nr_modules > 1 ?
				    pool_printf(&report->pool, "[%zu modules]",
						tally->nr_modules) :
				    function->module);
	*cell++ = cell_text(function->name);
	return cell;
}

static int run_functions(struct report *report, struct table *table)
{
	struct trace_tables traced;
	struct tallies tallies;
	struct sheet sheet;
	int err;

	if (report->options->histogram)
		return histogram_write(report, table);
	err = trace_tables_load(&traced, report);
	if (err)
		return err;
	sheet_init(&sheet, report, report->profile.of_calls);
	add_thread_columns(&sheet);
	listing_column(&sheet.listing, "module", true);
	listing_column(&sheet.listing, "function", true);
	add_node_columns(&sheet);
	add_length_columns(&sheet);
	add_code_columns(&sheet);
	add_ratio_columns(&sheet, "self_");
	tallies_make(&tallies, &report->profile, function_grouping(report),
		     false);
	for (size_t i = 0; i < tallies.nr; i++) {
		const struct tally *tally = tallies.all[i];
		const struct node *sum = tally->sum;
		struct cell *cell;

		if (!tally_passes(report, tally))
			continue;
		cell = put_thread(&sheet, listing_row(&sheet.listing),
				  sum->thread);
		cell = put_function(report, cell, tally);
		cell = put_node(&sheet, cell, sum);
		cell = put_lengths(&sheet, cell, &sum->lengths);
		cell = put_code(&sheet, cell, &traced, tally);
		put_ratios(&sheet, cell, sum->self, sum->self_absent);
	}
	trace_tables_free(&traced);
	tallies_free(&tallies);
	return listing_write(&sheet.listing, report, NULL, table);
}

const struct view view_functions = {
	.name = "functions",
	.help = "calls, and self and total cost, of each function",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_functions,
	.takes = VIEW_LISTING | VIEW_MERGE | VIEW_THREADS | VIEW_HISTOGRAM,
};

static void list_module(struct sheet *sheet, struct trace_tables *traced,
			const struct node *sum, size_t nr_functions)
{
	struct cell *cell;

	if (!view_filter(sheet->report->options, sum->function->module))
		return;
	cell = put_thread(sheet, listing_row(&sheet->listing), sum->thread);
	*cell++ = cell_text(sum->function->module);
	cell = put_section(sheet, cell, traced, sum->function->section);
	*cell++ = cell_u64(nr_functions);
	cell = put_node(sheet, cell, sum);
	cell = put_ratios(sheet, cell, sum->self, sum->self_absent);
	*cell = cell_text(sum->function->path);
}

/* Those of an imported trace in which no named function ran. */
static void list_other_sections(struct sheet *sheet,
				struct trace_tables *traced)
{
	struct report *report = sheet->report;

	for (size_t i = 0; i < traced->nr_sections; i++) {
		const struct traced_section *section = &traced->sections[i];
		const struct function none = { .module = section->module,
					       .path = section->module,
					       .section = i + 1 };
		struct node *sum;

		if (section->listed)
			continue;
		sum = node_new(&report->pool, &report->profile, &none, NULL);
		/* What ran there with no symbol counts as [unknown]. */
		if (section->stored.unused != section->stored.size) {
			sum->self_absent = UINT32_MAX;
			sum->total_absent = UINT32_MAX;
		}
		list_module(sheet, traced, sum, 0);
	}
}

static int run_modules(struct report *report, struct table *table)
{
	struct trace_tables traced;
	struct tallies tallies;
	struct sheet sheet;
	int err = trace_tables_load(&traced, report);

	if (err)
		return err;
	sheet_init(&sheet, report, report->profile.of_calls);
	add_thread_columns(&sheet);
	listing_column(&sheet.listing, "module", true);
	add_section_columns(&sheet, &traced);
	listing_column(&sheet.listing, "functions", false);
	add_node_columns(&sheet);
	add_ratio_columns(&sheet, "self_");
	listing_column(&sheet.listing, "path", true);
	tallies_make(&tallies, &report->profile, TALLY_SECTION, false);
	for (size_t i = 0; i < tallies.nr; i++)
		list_module(&sheet, &traced, tallies.all[i]->sum,
			    tallies.all[i]->nr_functions);
	if (!report->options->threads && !report_is_cut(report))
		list_other_sections(&sheet, &traced);
	trace_tables_free(&traced);
	tallies_free(&tallies);
	return listing_write(&sheet.listing, report, NULL, table);
}

const struct view view_modules = {
	.name = "modules",
	.help = "the same for each program and library",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_modules,
	.takes = VIEW_LISTING | VIEW_THREADS,
};

/* Puts a function's callers together, where the function table has it. */
struct caller_order {
	struct map places; /* a function and thread: its entry of tallies.all */
	enum tally_by by;
	unsigned int rank;
};

static struct tally **place_of(const struct caller_order *order,
			       const struct node *sum)
{
	return map_get(&order->places, tally_key(sum->function, order->by),
		       (uintptr_t)sum->thread);
}

static int by_callee(const void *left, const void *right, void *context)
{
	const struct node *a = (*(struct tally *const *)left)->sum;
	const struct node *b = (*(struct tally *const *)right)->sum;
	const struct caller_order *order = context;

	return compare(place_of(order, a), place_of(order, b)) ?:
		       compare(b->total[order->rank], a->total[order->rank]);
}

static void list_callers(struct sheet *sheet, const struct tallies *edges,
			 const struct caller_order *order)
{
	for (size_t i = 0; i < edges->nr; i++) {
		const struct function *caller = edges->all[i]->caller;
		const struct node *sum = edges->all[i]->sum;
		struct cell *cell;

		if (!tally_passes(sheet->report, edges->all[i]))
			continue;
		cell = put_thread(sheet, listing_row(&sheet->listing),
				  sum->thread);
		cell = put_function(sheet->report, cell, edges->all[i]);
		if (order->by == TALLY_FUNCTION)
			*cell++ = cell_text(caller ? caller->module : "[none]");
		*cell++ = cell_text(caller ? caller->name : "[none]");
		cell = put_node(sheet, cell, sum);
		put_ratios(sheet, cell, sum->self, sum->self_absent);
	}
}

static int run_callers(struct report *report, struct table *table)
{
	struct caller_order order = { .by = function_grouping(report),
				      .rank = report->profile.rank };
	struct tallies functions, edges;
	struct sheet sheet;

	sheet_init(&sheet, report, report->profile.of_calls);
	add_thread_columns(&sheet);
	listing_column(&sheet.listing, "module", true);
	listing_column(&sheet.listing, "function", true);
	if (order.by == TALLY_FUNCTION)
		listing_column(&sheet.listing, "caller_module", true);
	listing_column(&sheet.listing, "caller", true);
	add_node_columns(&sheet);
	add_ratio_columns(&sheet, "self_");
	tallies_make(&functions, &report->profile, order.by, false);
	tallies_make(&edges, &report->profile, order.by, true);
	for (size_t i = 0; i < functions.nr; i++) {
		const struct node *sum = functions.all[i]->sum;

		map_put(&order.places, tally_key(sum->function, order.by),
			(uintptr_t)sum->thread, &functions.all[i]);
	}
	if (edges.nr)
		qsort_r(edges.all, edges.nr, sizeof(*edges.all), by_callee,
			&order);
	list_callers(&sheet, &edges, &order);
	map_free(&order.places);
	tallies_free(&functions);
	tallies_free(&edges);
	return listing_write(&sheet.listing, report, NULL, table);
}

const struct view view_callers = {
	.name = "callers",
	.help = "each function, split by who called it",
	.needs = NEEDS_FUNCTIONS,
	.applies = has_functions,
	.run = run_callers,
	.takes = VIEW_LISTING | VIEW_MERGE | VIEW_THREADS,
};
