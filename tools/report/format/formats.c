// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>

#include "report/format/formats.h"
#include "report/view/summary.h"

int format_write_view(struct view_input *input, const struct view *view,
		      const struct table_ops *ops, FILE *out)
{
	struct table table = { .ops = ops,
			       .out = out,
			       .name = view->name,
			       .wanted = input->report->options->columns };

	return view->run(input, &table);
}

void format_prepare_views(struct view_input *input)
{
	for (const struct view *const *view = views; *view; view++)
		if ((*view)->prepare && format_includes(input->report, *view))
			(*view)->prepare(input);
}

/* With --columns the summary is one table, as in CSV. */
static bool is_summary_page(const struct report_options *options)
{
	return options->view == &view_summary && !options->columns;
}

static int write_text(struct report *report, struct outfile *output)
{
	if (is_summary_page(report->options))
		return summary_write_text(report, output->file);
	return format_write_view(&(struct view_input){ .report = report },
				 report->options->view, &table_text,
				 output->file);
}

static int write_csv(struct report *report, struct outfile *output)
{
	return format_write_view(&(struct view_input){ .report = report },
				 report->options->view, &table_csv,
				 output->file);
}

static int write_json(struct report *report, struct outfile *output)
{
	int ret;

	if (is_summary_page(report->options))
		return summary_write_json(report, output->file);
	ret = format_write_view(&(struct view_input){ .report = report },
				report->options->view, &table_json,
				output->file);
	if (!ret)
		fputc('\n', output->file);
	return ret;
}

static const struct format format_table = {
	.name = "table",
	.endings = { ".txt" },
	.help = "aligned text",
	.write = write_text,
	.table = &table_text,
};

static const struct format format_csv = {
	.name = "csv",
	.endings = { ".csv" },
	.help = "comma-separated values",
	.write = write_csv,
	.table = &table_csv,
};

static const struct format format_json = {
	.name = "json",
	.endings = { ".json" },
	.help = "an array of rows; the summary is an object",
	.write = write_json,
	.table = &table_json,
};

const struct format *const formats[] = {
	&format_table, &format_csv,	 &format_json,	 &format_html,
	&format_xlsx,  &format_folded,	 &format_flame,	 &format_icicle,
	&format_pprof, &format_perfetto, &format_chrome, NULL,
};

static size_t ending_match(const struct format *format, const char *path)
{
	size_t length = strlen(path), best = 0;

	for (size_t i = 0; i < ARRAY_SIZE(format->endings); i++) {
		const char *ending = format->endings[i];
		size_t size = ending ? strlen(ending) : 0;

		if (size > best && size <= length &&
		    !strcasecmp(path + length - size, ending))
			best = size;
	}
	return best;
}

const struct format *format_choose(const char *name, const char *path)
{
	const struct format *chosen = NULL;
	size_t best = 0;

	for (const struct format *const *f = formats; *f; f++) {
		if (name && !strcasecmp(name, (*f)->name))
			return *f;
		if (!name && path && ending_match(*f, path) > best) {
			best = ending_match(*f, path);
			chosen = *f;
		}
	}
	/* A file name with no ending, such as /dev/stdout, gets the default. */
	if (!name && (!path || !strchr(basename(path), '.')))
		return &format_table;
	return chosen;
}
