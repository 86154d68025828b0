// SPDX-License-Identifier: GPL-2.0
/* The summary's short table of the functions that the samples found most. */
#include "report/view/columns.h"
#include "report/view/tally.h"

#define NR_TOP 5

static int run_top(struct view_input *input, struct table *table)
{
	/* A number comes first, so that no script takes a function for a metric. */
	static const struct column columns[] = {
		{ "self_pct", false, 0 },     { "self_error_pct", false, 0 },
		{ "self_samples", false, 0 }, { "module", true, 0 },
		{ "function", true, 0 },
	};
	const struct profile *profile = &input->report->sampled;
	struct tallies tallies;

	tallies_make(&tallies, profile, TALLY_FUNCTION, NULL);
	tallies_sort(&tallies, profile);
	table->columns = columns;
	table->nr_columns = ARRAY_SIZE(columns);
	table_begin(table);
	for (size_t i = 0; i < MIN(tallies.nr, NR_TOP); i++) {
		const struct node *sum = tallies.all[i]->sum;
		const struct cell cells[] = {
			share_cell(profile, sum->self, sum->self_absent),
			error_cell(profile, sum, false),
			cell_u64(sum->self[profile->nr_measures - 1]),
			cell_text(sum->function->module),
			cell_text(sum->function->name),
		};

		if (sum->self[profile->rank])
			table_row(table, cells);
	}
	tallies_free(&tallies);
	return table_end(table);
}

/* summary_facts() has built the tree, if that was quick. */
static bool has_tree(const struct report *report)
{
	return report->sampled.root;
}

const struct view view_top = {
	.name = "top_functions",
	.applies = has_tree,
	.run = run_top,
};
