// SPDX-License-Identifier: GPL-2.0
/* The lines view: the samples of each source line. */
#include <string.h>

#include "report/view/places.h"

/* Inlined code has a row for each line that called it. */
static void key_of_line(const struct site *site, uint64_t key[2])
{
	key[0] = (uintptr_t)site->function;
	key[1] = (uintptr_t)site->line;
}

static void key_of_merged_line(const struct site *site, uint64_t key[2])
{
	key[0] = site->line ? (uintptr_t)site->line->path :
			      (uintptr_t)site->function;
	key[1] = site->line ? site->line->line : 0;
}

static int by_weight(const void *left, const void *right, void *context)
{
	const struct place *a = *(struct place *const *)left;
	const struct place *b = *(struct place *const *)right;
	unsigned int rank = ((const struct profile *)context)->rank;

	return compare(b->sum->self[rank], a->sum->self[rank])		 ?:
		       compare(b->sum->total[rank], a->sum->total[rank]) ?:
		       strcmp(a->site->function->name, b->site->function->name) ?:
		       compare(a->site->code.address, b->site->code.address);
}

/* As "list.h:20 < main.c:7", from the innermost call outwards. */
static const char *inlined_at(struct obstack *pool,
			      const struct source_line *line)
{
	for (line = line->caller; line; line = line->caller)
		obstack_printf(pool, "%s:%u%s", basename(line->path),
			       line->line, line->caller ? " < " : "");
	return pool_end_text(pool);
}

static void add_columns(struct call_table *t)
{
	struct listing *listing = &t->listing;

	add_thread_columns(t);
	listing_column(listing, "module", true);
	listing_column(listing, "function", true);
	listing_column(listing, "file", true);
	listing_column(listing, "line", false);
	listing_column(listing, "inlined", true);
	add_node_columns(t);
	add_ratio_columns(t, "self_");
	if (!t->report->options->merge)
		listing_column(listing, "inlined_at", true);
	listing_column(listing, "path", true);
}

static void add_row(struct call_table *t, struct places *places,
		    const struct place *place)
{
	const struct function *function = place->site->function;
	const struct source_line *line = place->site->line;
	bool inlined = line && line->inlined;
	struct cell *cell = put_thread(t, listing_row(&t->listing),
				       place->sum->thread);

	*cell++ = cell_text(function->module);
	*cell++ = cell_text(place->mixed ? "[several]" : function->name);
	cell = put_source(cell, line);
	*cell++ = cell_text(inlined ? line->inlined : line ? "" : NULL);
	cell = put_node(t, cell, place->sum);
	cell = put_ratios(t, cell, place->sum->self, place->sum->self_absent);
	if (!t->report->options->merge)
		*cell++ = cell_text(line ? inlined_at(&places->pool, line) :
					   NULL);
	*cell = cell_text(line ? line->path : NULL);
}

static const char *why_no_line(const struct places *places,
			       const struct site *site)
{
	return site->line ? NULL : site_why_no_line(places->sites, site);
}

static int list_lines(struct places *places, struct table *table)
{
	const struct profile *profile = places->profile;
	struct call_table t;

	call_table_init(&t, places->report, profile, profile->of_calls);
	add_columns(&t);
	if (listing_begin(&t.listing, places->report->options, NULL, table))
		return VIEW_USAGE;
	if (places->nr)
		qsort_r(places->all, places->nr, sizeof(*places->all),
			by_weight, (void *)profile);
	for (size_t i = 0; i < places->nr; i++)
		add_row(&t, places, places->all[i]);
	places_warn(places, "source line", why_no_line);
	return listing_end(&t.listing);
}

static void prepare_lines(struct view_input *input)
{
	bool merge = input->report->options->merge;

	if (!input->lines)
		input->lines = places_new(input->report,
					  merge ? key_of_merged_line :
						  key_of_line,
					  true);
}

static int run_lines(struct view_input *input, struct table *table)
{
	int err;

	prepare_lines(input);
	err = places_sum(input->lines) ?: list_lines(input->lines, table);
	places_free(&input->lines);
	return err;
}

static bool shows_samples(const struct report *report)
{
	return report->shows_samples;
}

const struct view view_lines = {
	.name = "lines",
	.help = "the samples of each source line, with inlined functions",
	.needs = NEEDS_CODE_SAMPLES,
	.applies = shows_samples,
	.prepare = prepare_lines,
	.run = run_lines,
	.takes = VIEW_LISTING | VIEW_MERGE | VIEW_THREADS | VIEW_FUNCTION |
		 VIEW_CODE,
};
