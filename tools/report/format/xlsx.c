// SPDX-License-Identifier: GPL-2.0
/* A workbook: a sheet for each view, then what is known of the recording. */
#include "report/format/formats.h"
#include "report/format/workbook.h"
#include "report/view/findings.h"

static int write_warnings(struct view_input *input, struct table *table)
{
	const struct report *report = input->report;
	static const struct column column = { .name = "warning", .left = true };

	table->columns = &column;
	table->nr_columns = 1;
	table_begin(table);
	for (size_t i = 0; i < report->nr_warnings; i++) {
		struct cell cell = cell_text(report->warnings[i].text);

		table_row(table, &cell);
	}
	return table_end(table);
}

static int add_sheet(struct workbook *book, const char *name,
		     int (*run)(struct view_input *input, struct table *table),
		     struct view_input *input)
{
	struct table table = { .ops = &table_xlsx,
			       .context = book,
			       .name = name };

	return run(input, &table);
}

static int add_findings(struct workbook *book, struct view_input *input)
{
	if (!format_includes(input->report, &view_findings))
		return 0;
	if (!findings_get(input))
		return -ECANCELED;
	if (!findings_any(input->findings) && !input->report->options->view)
		return 0;
	return add_sheet(book, view_findings.name, view_findings.run, input);
}

static int xlsx_write(struct report *report, struct outfile *output)
{
	struct view_input input = { .report = report };
	struct workbook *book = workbook_create();
	const struct view *const *view;
	struct fact alerts[MAX_ALERTS];
	/* The summary has the alerts, and those must be seen first. */
	bool late = summary_alerts(report, alerts) && !report->options->view;
	int err = 0;

	if (!book)
		return -ECANCELED;
	format_prepare_views(&input);
	if (late && !findings_get(&input))
		err = -ECANCELED;
	for (view = views; *view && !err; view++) {
		if (*view != &view_findings && format_includes(report, *view))
			err = add_sheet(book, (*view)->name, (*view)->run,
					&input);
		if (!err && *view == (late ? &view_summary : &view_findings))
			err = add_findings(book, &input);
	}
	if (!err)
		err = add_sheet(book, "recording", view_facts.run, &input);
	if (!err && report->nr_warnings)
		err = add_sheet(book, "warnings", write_warnings, &input);
	view_input_free(&input);
	return workbook_finish(book, err ? NULL : output->file) ?: err;
}

const struct format format_xlsx = {
	.name = "xlsx",
	.endings = { ".xlsx" },
	.help = "a workbook with a sheet for each view",
	.write = xlsx_write,
	.takes = VIEW_ANY,
	.binary = true,
};
