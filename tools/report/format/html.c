// SPDX-License-Identifier: GPL-2.0
/*
 * One page that needs no network. The recording goes in as JSON, which
 * page/types.d.ts describes, and the scripts of page/ show it.
 */
#include <inttypes.h>

#include "report/format/encode.h"
#include "report/format/formats.h"
#include "report/format/graph.h"
#include "report/format/html.h"
#include "report/format/numbering.h"
#include "report/format/text.h"
#include "report/format/trace.h"
#include "report/reader/shares.h"
#include "report/view/findings.h"

/* The limit is for all of the page's graphs together. */
#define MAX_FRAMES 60000
/* A higher level takes twice as long, for a page that is 5% smaller. */
#define GZIP_LEVEL 4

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

static int write_graphs(struct report *report, struct numbering *names,
			FILE *out)
{
	struct weight weights[MAX_WEIGHTS], first = { .name = "" };
	const struct profile *profile = report_functions(report);
	struct graph_node *nodes;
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
	nodes = graph_nodes(profile);
	for (i = 0; i < 2 * nr; i++) {
		struct graph graph = { .weight = &weights[i / 2],
				       .inverted = i % 2,
				       .max_frames = MAX_FRAMES / (2 * nr) };

		if (!graph.inverted) {
			weight_check(report, graph.weight);
			graph_weigh(nodes, graph.weight);
		}
		graph_lay_out(&graph, nodes);
		fputs(comma(i), out);
		write_graph(&graph, names, out);
		free(graph.frames);
	}
	free(nodes);
	fputs("],\n", out);
	return 0;
}

/* What a command needs, beside a cut, to give the figures that the page shows. */
static void write_options(const struct report *report, FILE *out)
{
	const struct report_options *options = report->options;

	fputs("\"process\":", out);
	text_json(out, options->process ?: "");
	fputs(",\"rankedBy\":", out);
	text_json(out, options->weight ?: "");
	fputs(",\"sysroots\":[", out);
	for (size_t i = 0; i < options->nr_sysroots; i++) {
		fputs(comma(i), out);
		text_json(out, options->sysroots[i]);
	}
	fprintf(out,
		"],\"perCpu\":%d,\"wholeBoard\":%d,\"sampled\":%d,\"twoProfiles\":%d,\"ofCommand\":%d,\"cut\":%d,\n",
		options->per_cpu, options->whole_board, report->shows_samples,
		report->has_locations && report->profile.has_calls,
		report->shows_samples && shows_target(report),
		report_is_cut(report));
}

static void write_trigger(const struct view_input *input, FILE *out)
{
	const struct row *row = &input->summary->trigger;

	if (row->flags)
		fprintf(out, "\"trigger\":[%" PRIu64 ",%" PRIu64 "],\n",
			since_zero(input->report,
				   row->time_ns - row->interval_ns),
			since_zero(input->report, row->time_ns));
}

static int write_timed(const struct view_input *input, struct numbering *names,
		       FILE *out)
{
	struct report *report = input->report;
	bool lateness = report->info.trigger[0] ||
			input->findings->rule[FINDING_LATE_TIMER].nr;
	bool own_clock;
	int err = timeline_write(report, lateness, &own_clock, out);

	fprintf(out, "\"selectable\":%d,\n", own_clock);
	if (err || !own_clock)
		return err;
	err = html_write_threads(report, out) ?:
		      html_write_calls(report, names, out);
	if (!err && report->shows_samples)
		err = html_write_samples(report, names, out);
	return err;
}

static int write_data(void *source, FILE *out)
{
	struct view_input *input = source;
	struct report *report = input->report;
	struct numbering names = {};
	int err;

	/* This comes first, since its passes serve the graphs and the summary too. */
	if (!findings_get(input))
		return -ECANCELED;
	fputs("{\"title\":", out);
	text_json(out, format_title(report));
	fputs(",\n", out);
	write_options(report, out);
	write_trigger(input, out);
	html_write_findings(report, input->findings, out);
	/* The graphs' root is the first name. */
	numbering_of(&names, NULL);
	err = write_graphs(report, &names, out) ?:
		      write_tables(input, out)	?:
						  write_timed(input, &names, out);
	if (!err)
		write_names(report_functions(report), &names, out);
	numbering_free(&names);
	/* The warnings come last, because each step above may add one. */
	fputs("\"warnings\":[", out);
	for (size_t i = 0; i < report->nr_warnings; i++) {
		fputs(comma(i), out);
		text_json(out, report->warnings[i].text);
	}
	fputs("]}", out);
	return err;
}

int html_write_page(FILE *out, const char *const *scripts,
		    int (*write_json)(void *source, FILE *json), void *source)
{
	FILE *text, *json;
	int err;

	fprintf(out, "%s<style>\n%s</style>\n", asset_page_html,
		asset_page_css);
	fputs("<script id=\"data\" type=\"application/gzip\">", out);
	text = encode_base64(out);
	json = encode_gzip(text, GZIP_LEVEL);
	err = write_json(source, json);
	fclose(json);
	fclose(text);
	fprintf(out, "</script>\n<script>\n%s</script>\n", asset_page_js);
	for (; *scripts; scripts++)
		fprintf(out, "<script>\n%s</script>\n", *scripts);
	return err;
}

static int html_write(struct report *report, struct outfile *output)
{
	static const char *const scripts[] = { asset_dygraphs_js,
					       asset_report_js, NULL };
	struct view_input input = { .report = report };
	int err;

	format_prepare_views(&input);
	err = html_write_page(output->file, scripts, write_data, &input);
	view_input_free(&input);
	return err;
}

const struct format format_html = {
	.name = "html",
	.endings = { ".html", ".htm" },
	.help = "one page with plots, graphs and tables, for use offline",
	.write = html_write,
	.takes = VIEW_ANY,
};
