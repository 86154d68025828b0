// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/output/outfile.h"
#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/terminal.h"
#include "report/diff/output.h"

/* A table for people stops after this many regions, and functions. */
#define SHORT_TOP 20

int diff_write_short(const struct diff *diff, struct table *table)
{
	return diff_write(diff, diff->options->top ?: SHORT_TOP, table);
}

static int write_text(struct diff *diff, FILE *out)
{
	struct table table = { .ops = &table_text, .out = out };
	int ret = diff_write_short(diff, &table);

	if (ret || !diff->nr_judgements)
		return ret;
	fputc('\n', out);
	for (size_t i = 0; i < diff->nr_judgements; i++)
		terminal_print(out, 0,
			       verdict_line(diff, diff->judgements[i],
					    terminal_width(out)));
	if (diff->nr_judgements > 1)
		terminal_print(out, 0, verdict_overview(diff));
	return 0;
}

int diff_write_all(struct diff *diff, const struct table_ops *ops, FILE *out)
{
	struct table table = { .ops = ops, .out = out };

	return diff_write(diff, diff->options->top ?: UINT64_MAX, &table);
}

static int write_csv(struct diff *diff, FILE *out)
{
	return diff_write_all(diff, &table_csv, out);
}

static int write_json(struct diff *diff, FILE *out)
{
	int ret = diff_write_all(diff, &table_json, out);

	if (!ret)
		fputc('\n', out);
	return ret;
}

static const struct diff_format formats[] = {
	{ "table", "txt", write_text },
	{ "csv", "csv", write_csv },
	{ "json", "json", write_json },
	{ "markdown", "md", diff_write_markdown },
	{ "junit", "xml", diff_write_junit },
	{ "html", "htm", diff_write_html },
};

const struct diff_format *
diff_format_choose(const struct report_options *options)
{
	const char *dot = strrchr(basename(options->output ?: ""), '.');
	const char *name = options->format ?: dot ? dot + 1 : formats->name;
	struct choices choices;

	choices_init(&choices, name);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(name, formats[i].name) ||
		    !strcasecmp(name, formats[i].ending))
			return &formats[i];
		choices_add(&choices, formats[i].name);
	}
	if (options->format)
		choices_refuse(&choices, "--format");
	else
		msg_usage("the ending of '%s' names no format; give --format one of %s",
			  options->output, choices.list);
	return NULL;
}

static bool is_standard_error(FILE *out)
{
	struct stat a, b;

	return !fstat(fileno(out), &a) && !fstat(STDERR_FILENO, &b) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int diff_output(struct diff *diff, const struct diff_format *format)
{
	struct outfile output;
	int ret = outfile_open(&output, diff->options->output, 0);
	bool said;

	if (ret)
		return ret;
	said = format->write == write_text && is_standard_error(output.file);
	ret = format->write(diff, output.file);
	if (ret == VIEW_USAGE) {
		outfile_close(&output, -ECANCELED);
		return EXIT_USAGE;
	}
	ret = outfile_close(&output, ret);
	for (size_t i = 0; !ret && !said && i < diff->nr_judgements; i++) {
		const struct judgement *j = diff->judgements[i];

		if (j->verdict != VERDICT_PASS)
			msg_note("%s: %s", verdict_word(j->verdict, false),
				 verdict_sentence(diff, j,
						  terminal_width(stderr)));
	}
	return ret;
}
