// SPDX-License-Identifier: GPL-2.0
/* A comparison as one page. Its data is a DiffData of format/page/types.d.ts. */
#include <math.h>

#include "report/diff/output.h"
#include "report/diff/tree.h"
#include "report/format/html.h"
#include "report/format/text.h"

static void write_verdicts(struct diff *diff, FILE *out)
{
	fputs("\"overview\":", out);
	text_json(out, verdict_overview(diff));
	fputs(",\"verdicts\":[", out);
	for (size_t i = 0; i < diff->nr_judgements; i++) {
		const struct judgement *j = diff->judgements[i];

		fprintf(out,
			"%s\n{\"word\":\"%s\",\"fails\":%d,\"undecided\":%d,\"text\":",
			comma(i), verdict_word(j->verdict, true),
			verdict_fails(j->verdict),
			verdict_is_undecided(j->verdict));
		text_json(out, verdict_sentence(diff, j, 0));
		putc('}', out);
	}
	fputs("],\n\"warnings\":[", out);
	for (size_t i = 0; i < diff->checks.nr_warnings; i++) {
		fputs(comma(i), out);
		text_json(out, diff->checks.warnings[i]);
	}
	fputs("],\n", out);
}

static void write_stack(const struct call_stack *stack,
			const struct figure *self, FILE *out)
{
	double noise = figure_noise(self);

	fprintf(out, "\n[%ld,",
		stack->caller ? (long)stack->caller->id - 1 : -1);
	text_json(out, stack->function->name);
	fprintf(out, ",%.0f,%.0f,%.0f]", self->runs[OLD].mean,
		self->runs[NEW].mean, isnan(noise) ? 0 : fmin(noise, 1e19));
}

static void write_tree(struct diff *diff, FILE *out)
{
	const struct diff_tree *tree = diff->tree;

	fputs("\"noGraph\":", out);
	text_json(out, tree->fault ?: "");
	fputs(",\"weight\":", out);
	text_json(out, tree->weight ?: "");
	fprintf(out, ",\"estimate\":%d,\"stacks\":[", tree->estimate);
	for (size_t i = 0; !tree->fault && i < tree->stacks.nr; i++) {
		fputs(comma(i), out);
		write_stack(tree->stacks.all[i], &tree->self[i], out);
	}
	fputs("],\n", out);
}

static int write_data(void *source, FILE *out)
{
	struct diff *diff = source;
	int ret;

	fprintf(out, "{\"oldRuns\":%u,\"newRuns\":%u,", diff->runs[OLD],
		diff->runs[NEW]);
	write_verdicts(diff, out);
	write_tree(diff, out);
	fputs("\"table\":", out);
	ret = diff_write_all(diff, &table_html, out);
	putc('}', out);
	return ret;
}

int diff_write_html(struct diff *diff, FILE *out)
{
	static const char *const scripts[] = { asset_diff_js, NULL };

	return html_write_page(out, scripts, write_data, diff);
}
