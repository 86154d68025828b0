// SPDX-License-Identifier: GPL-2.0
/*
 * One page that needs no network. The recording goes in as JSON, which
 * page/types.d.ts describes, and the scripts of page/ show it.
 */
#include <inttypes.h>

#include "report/format/formats.h"
#include "report/format/graph.h"
#include "report/format/html.h"
#include "report/format/numbering.h"
#include "report/format/text.h"
#include "report/view/findings.h"

/* The limit is for all of the page's graphs together. */
#define MAX_FRAMES 60000

static void write_finding(FILE *out, const char *text, bool first)
{
	fputs(first ? "\n" : ",\n", out);
	text_json(out, text);
}

/* This comes first, since the passes for the graphs and the summary serve it too. */
static int write_findings(struct view_input *input, FILE *out)
{
	if (!findings_get(input))
		return -ECANCELED;
	fputs("\"findings\":[", out);
	findings_opening(input->findings, write_finding, out);
	fputs("],\n", out);
	return 0;
}

static int write_tables(struct view_input *input, FILE *out)
{
	struct report *report = input->report;
	const struct view *const *view;
	unsigned int written = 0;
	int err;

	fputs("\"facts\":", out);
	err = format_write_view(input, &view_facts, &table_html, out);
	fputs(",\n\"tables\":[", out);
	for (view = views; *view && !err; view++) {
		/* The plots show the samples, so their table needs --view. */
		if (*view == &view_samples && !report->options->view)
			continue;
		if (*view != &view_summary && !format_includes(report, *view))
			continue;
		fputs(comma(written++), out);
		err = format_write_view(input, *view, &table_html, out);
	}
	fputs("],\n", out);
	return err;
}

static void write_graph(const struct graph *graph, struct numbering *names,
			FILE *out)
{
	fputs("\n{\"weight\":", out);
	text_json(out, graph->weight->name);
	fprintf(out,
		",\"estimate\":%d,\"inverted\":%d,\"pruned\":%d,\"frames\":[",
		graph->weight->estimate, graph->inverted, graph->pruned);
	for (size_t i = 0; i < graph->nr_frames; i++) {
		const struct graph_frame *frame = &graph->frames[i];

		fprintf(out, "%s[%u,%" PRIu64 ",%" PRIu64 ",%zu]", comma(i),
			frame->depth, frame->start, frame->width,
			numbering_of(names, frame->function));
	}
	fputs("]}", out);
}

static void write_names(const struct profile *profile,
			const struct numbering *names, FILE *out)
{
	fputs("\"names\":[", out);
	for (size_t i = 0; i < names->nr; i++) {
		const struct function *function = names->items[i];

		fprintf(out, "%s\n[", comma(i));
		text_json(out, function ? function->name : "all");
		putc(',', out);
		text_json(out, function ? function->module : "");
		fprintf(out, ",\"#%06x\"]", graph_colour(profile, function));
	}
	fputs("],\n", out);
}

static int write_graphs(struct report *report, FILE *out)
{
	struct weight weights[MAX_WEIGHTS], first = { .name = "" };
	const struct profile *profile = report_functions(report);
	struct numbering names = {};
	unsigned int nr, i;
	int err = 0;

	if (!profile)
		return -ECANCELED;
	nr = weights_list(profile, weights);
	if (nr || report->options->weight)
		err = weight_choose(report, &first);
	if (err)
		return err;
	fputs("\"weight\":", out);
	text_json(out, first.name);
	fputs(",\"graphs\":[", out);
	for (i = 0; i < 2 * nr; i++) {
		struct graph graph = { .weight = &weights[i / 2],
				       .inverted = i % 2,
				       .max_frames = MAX_FRAMES / (2 * nr) };

		weight_check(report, graph.weight);
		graph_lay_out(&graph, profile);
		fputs(comma(i), out);
		write_graph(&graph, &names, out);
		free(graph.frames);
	}
	fputs("],\n", out);
	write_names(profile, &names, out);
	numbering_free(&names);
	return 0;
}

static int write_data(struct report *report, FILE *out)
{
	struct view_input input = { .report = report };
	int err;

	fputs("{\"title\":", out);
	text_json(out, format_title(report));
	fputs(",\n", out);
	err = write_findings(&input, out) ?: write_graphs(report, out);
	if (!err)
		err = write_tables(&input, out);
	if (!err)
		err = timeline_write(report, out);
	/* The warnings come last, because each step above may add one. */
	fputs("\"warnings\":[", out);
	for (size_t i = 0; i < report->nr_warnings; i++) {
		fputs(comma(i), out);
		text_json(out, report->warnings[i].text);
	}
	fputs("]}", out);
	return err;
}

static int html_write(struct report *report, struct outfile *output)
{
	FILE *out = output->file;
	int err;

	fprintf(out, "%s<style>\n%s</style>\n", asset_page_html,
		asset_page_css);
	fputs("<script id=\"data\" type=\"application/json\">", out);
	err = write_data(report, out);
	fprintf(out,
		"</script>\n<script>\n%s</script>\n<script>\n%s</script>\n",
		asset_dygraphs_js, asset_page_js);
	return err;
}

const struct format format_html = {
	.name = "html",
	.endings = { ".html", ".htm" },
	.help = "one page with plots, graphs and tables, for use offline",
	.write = html_write,
	.takes = VIEW_ANY,
};
