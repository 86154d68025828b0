// SPDX-License-Identifier: GPL-2.0
/* The sampled stacks and source lines over time, for the page's selections. */
#include <string.h>

#include "report/format/html-stacks.h"
#include "report/format/html.h"
#include "report/format/text.h"
#include "report/reader/sites.h"
#include "report/util/limits.h"

#define LINES_BUDGET 100000
#define MAX_LINES 5000

struct line_key {
	const struct site *site;
	uint32_t pid;
	bool shown;
	size_t index;
};

struct sample_pass {
	struct timed_tree tree;
	struct numbering *names;
	struct sites *sites;
	struct sums *lines;
	struct line_key **keys;
	size_t nr_keys;
	struct map by_line; /* by its function's stack, and its line */
};

static size_t find_line(struct sample_pass *pass,
			const struct code_sample *sample,
			const struct call_stack *root)
{
	const struct site *site = sites_find(pass->sites, sample->frames,
					     sample->time);
	uint64_t function = (uint64_t)root->id << 32 | site->function->index;
	struct line_key *key = map_get(&pass->by_line, function,
				       (uintptr_t)site->line);

	if (!key) {
		key = pool_zalloc(&pass->tree.report->pool, sizeof(*key));
		*key = (struct line_key){ site, sample->pid, sample->shown,
					  .index = pass->nr_keys };
		array_add(pass->keys, pass->nr_keys, key);
		map_put(&pass->by_line, function, (uintptr_t)site->line, key);
	}
	return key->index;
}

/* A sample belongs to the time just before it. What none caught belongs to all of it. */
static int add_sample(void *context, const struct code_sample *sample)
{
	struct sample_pass *pass = context;
	struct timed_tree *tree = &pass->tree;
	unsigned int nr = tree->layout.nr_columns;
	const struct call_stack *root = timed_tree_root(tree, sample->pid,
							sample->shown);
	const struct call_stack *stack =
		call_stacks_of_sample(&tree->stacks, &tree->report->pool, root,
				      sample);
	uint64_t start = sample->weight[nr - 1] ? sample->time - 1 :
						  tree->report->start;
	double amounts[MAX_MEASURES];

	for (unsigned int i = 0; i < nr; i++)
		amounts[i] = sample->weight[i];
	sums_add(tree->sums, stack->id - 1, start, sample->time, amounts,
		 sample->absent);
	sums_add(pass->lines, find_line(pass, sample, root), start,
		 sample->time, amounts, sample->absent);
	if (tree->stacks.nr <= 2 * MAX_PATHS)
		return 0;
	return refuse_stacks(tree->report);
}

static void write_line(void *context, size_t index, FILE *out)
{
	const struct sample_pass *pass = context;
	const struct line_key *key = pass->keys[index];
	const struct source_line *line = key->site->line;

	fprintf(out, "{\"name\":%zu,\"pid\":%u,\"shown\":%d",
		numbering_of(pass->names, key->site->function), key->pid,
		key->shown);
	if (line) {
		fprintf(out, ",\"line\":%u,\"file\":", line->line);
		text_json(out, basename(line->path));
		fputs(",\"inlined\":", out);
		text_json(out, line->inlined ?: "");
	}
	putc('}', out);
}

int html_write_samples(struct report *report, struct numbering *names,
		       FILE *out)
{
	struct sample_pass pass = { .names = names };
	struct sums_layout layout;
	int err;

	timed_tree_init(&pass.tree, report, &report->sampled);
	layout = pass.tree.layout;
	layout.budget = LINES_BUDGET;
	pass.lines = sums_new(report, &layout);
	pass.sites = report_sites(report);
	err = report_every_code_sample(report, add_sample, &pass);
	timed_tree_write(&pass.tree, names, out);
	fputs("\"lineSums\":", out);
	sums_write_heaviest(pass.lines, pass.nr_keys, MAX_LINES, write_line,
			    &pass, out);
	fputs(",\n", out);
	sums_free(pass.lines);
	map_free(&pass.by_line);
	free(pass.keys);
	timed_tree_free(&pass.tree);
	return err;
}
