// SPDX-License-Identifier: GPL-2.0
/*
 * The flame graph and the icicle graph as SVG files. Each frame is a nested
 * <svg>, which clips its label, so the picture fits a window of any width.
 */
#include <inttypes.h>

#include "report/format/formats.h"
#include "report/format/graph.h"
#include "report/format/html.h"
#include "report/format/text.h"
#include "report/view/summary.h"

#define MAX_FRAMES 20000
#define WIDTH 1200
#define TOP 56
/* These three must match page/flame.js. */
#define ROW 18
#define MIN_FRAME_PERCENT 0.03
#define MIN_LABEL_PERCENT 2

struct picture {
	FILE *out;
	const struct report *report;
	struct graph graph;
	unsigned int nr_rows;
};

static void write_alert(const struct report *report, FILE *out)
{
	struct fact alerts[MAX_ALERTS];

	if (!summary_alerts(report, alerts))
		return;
	fputs("<tspan fill=\"#d64545\">: ", out);
	text_xml(out, alerts->value.text);
	fputs("</tspan>", out);
}

/* The names of other measures are no English nouns, and have no singular. */
static void write_amount(const struct graph *graph, uint64_t amount, FILE *out)
{
	static const char *const nouns[][2] = {
		{ "sample", "samples" },
		{ "call", "calls" },
		{ "cycle", "cycles" },
		{ "instruction", "instructions" },
	};
	const char *name = graph->weight->name;

	for (size_t i = 0; i < ARRAY_SIZE(nouns); i++)
		if (!strcmp(name, nouns[i][1]))
			name = plural(amount, nouns[i][0], name);
	fprintf(out, "%" PRIu64 " ", amount);
	text_xml(out, name);
}

static void write_head(const struct picture *picture)
{
	const struct graph *graph = &picture->graph;
	FILE *out = picture->out;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" "
		"height=\"%u\" font-family=\"sans-serif\"%s>\n",
		WIDTH, TOP + picture->nr_rows * ROW + 8,
		graph->pruned ? " data-pruned=\"\"" : "");
	fprintf(out,
		"<style>%s@media screen { :root { width: 100%%; } }</style>\n",
		asset_flame_css);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	fprintf(out, "<text x=\"8\" y=\"22\" font-size=\"16\">%s of ",
		graph->inverted ? "Callers graph" : "Flame graph");
	text_xml(out, format_title(picture->report));
	write_alert(picture->report, out);
	fputs("</text>\n<text x=\"8\" y=\"42\" font-size=\"12\" fill=\"#5b6675\">",
	      out);
	fprintf(out, "%s The whole is ",
		graph->inverted ?
			"Each function's own share, above its callers." :
			"Each function stands on its caller.");
	write_amount(graph, graph->frames[0].width, out);
	fprintf(out, "%s.%s</text>\n",
		graph->weight->estimate ? ", shared out by estimate" : "",
		graph->pruned ?
			" The narrowest or deepest frames are not drawn." :
			"");
	fputs("<text id=\"search\" class=\"hidden\" x=\"99%\" y=\"22\" "
	      "font-size=\"13\" text-anchor=\"end\" fill=\"#2563c9\" "
	      "cursor=\"pointer\">Search</text>\n",
	      out);
}

static const char *frame_class(double percent)
{
	if (percent < MIN_FRAME_PERCENT)
		return "frame narrow hidden";
	return percent < MIN_LABEL_PERCENT ? "frame narrow" : "frame";
}

static void write_frame(const struct picture *picture,
			const struct graph_frame *frame)
{
	const struct function *function = frame->function;
	const char *name = function ? function->name : "all";
	const struct graph *graph = &picture->graph;
	double scale = 100.0 / (graph->frames[0].width ?: 1);
	double percent = frame->width * scale;
	unsigned int row = frame->depth;
	FILE *out = picture->out;

	if (!graph->inverted)
		row = picture->nr_rows - 1 - row;
	fprintf(out,
		"<svg class=\"%s\" x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" "
		"height=\"%u\" data-depth=\"%u\" data-start=\"%" PRIu64 "\" "
		"data-weight=\"%" PRIu64 "\"><title>",
		frame_class(percent), frame->start * scale, TOP + row * ROW,
		percent, ROW, frame->depth, frame->start, frame->width);
	text_xml(out, name);
	fputs(" (", out);
	write_amount(graph, frame->width, out);
	fprintf(out, ", %.2f%%)", percent);
	if (function) {
		fputs(" in ", out);
		text_xml(out, function->module);
	}
	fprintf(out,
		"</title><rect width=\"100%%\" height=\"%u\" fill=\"#%06x\"/>"
		"<text x=\"4\" y=\"13\">",
		ROW, graph_colour(picture->graph.weight->profile, function));
	text_xml(out, name);
	fputs("</text></svg>\n", out);
}

static int write_svg(struct report *report, FILE *out, bool inverted)
{
	struct picture picture = { .out = out, .report = report };
	struct graph *graph = &picture.graph;
	struct graph_node *nodes;
	struct weight weight;
	int err = weight_choose(report, &weight);

	if (err)
		return err;
	graph->weight = &weight;
	graph->inverted = inverted;
	graph->max_frames = MAX_FRAMES;
	warn_of_no_callers(report);
	nodes = graph_nodes(weight.profile);
	graph_weigh(nodes, &weight);
	graph_lay_out(graph, nodes);
	free(nodes);
	for (size_t i = 0; i < graph->nr_frames; i++)
		if (graph->frames[i].depth == picture.nr_rows)
			picture.nr_rows++;
	write_head(&picture);
	for (size_t i = 0; i < graph->nr_frames; i++)
		write_frame(&picture, &graph->frames[i]);
	fprintf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n",
		asset_flame_js);
	free(graph->frames);
	return 0;
}

static int flame_write(struct report *report, struct outfile *output)
{
	return write_svg(report, output->file, false);
}

static int icicle_write(struct report *report, struct outfile *output)
{
	return write_svg(report, output->file, true);
}

const struct format format_flame = {
	.name = "flame",
	.endings = { ".svg" },
	.help = "the call tree as a flame graph, in SVG",
	.write = flame_write,
	.takes = VIEW_THREADS | VIEW_CODE,
};

const struct format format_icicle = {
	.name = "icicle",
	.endings = { ".icicle.svg" },
	.help = "each function above its callers, in SVG",
	.write = icicle_write,
	.takes = VIEW_THREADS | VIEW_CODE,
};
