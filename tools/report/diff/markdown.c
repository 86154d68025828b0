// SPDX-License-Identifier: GPL-2.0
/*
 * A comparison as GitHub's Markdown, for a comment on a pull request. Users' text
 * goes into code spans. Backslashes would stop the markup, but a forge would
 * still turn "@name", "#12" and addresses into links.
 */
#include <string.h>

#include "common/table/conventions.h"
#include "report/diff/output.h"

/* A comment's size is limited, so the table shortens names. A verdict does not. */
#define NAME_WIDTH 100

static void put_backticks(FILE *out, size_t nr)
{
	while (nr--)
		fputc('`', out);
}

static size_t longest_backticks(const char *text)
{
	size_t longest = 0;

	while ((text = strchr(text, '`'))) {
		size_t run = strspn(text, "`");

		longest = MAX(longest, run);
		text += run;
	}
	return longest;
}

static void put_code(struct diff *diff, FILE *out, const char *raw,
		     bool in_table)
{
	char *text = short_text(&diff->pool, raw,
				in_table ? NAME_WIDTH : SIZE_MAX);
	size_t fence = longest_backticks(text) + 1;
	/* A renderer drops one space from each end, unless all are spaces. */
	bool pad = text[strspn(text, " ")] &&
		   (strchr("` ", *text) ||
		    strchr("` ", text[strlen(text) - 1]));

	if (!*text)
		return;
	put_backticks(out, fence);
	fputs(pad ? " " : "", out);
	for (; *text; text++) {
		if (in_table && *text == '|')
			fputc('\\', out);
		fputc(*text, out);
	}
	fputs(pad ? " " : "", out);
	put_backticks(out, fence);
}

/* Our own words. An underscore inside a word means nothing in Markdown. */
static void put_words(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*~[]<>|&", *text))
			fputc('\\', out);
		fputc(*text, out);
	}
}

static int markdown_begin(struct table *table)
{
	for (unsigned int i = 0; i < table->nr_columns; i++)
		fprintf(table->out, "| %s ", table->columns[i].name);
	fputs("|\n", table->out);
	for (unsigned int i = 0; i < table->nr_columns; i++)
		fputs(table->columns[i].left ? "|---" : "|--:", table->out);
	fputs("|\n", table->out);
	return 0;
}

static void put_value(struct table *table, const struct cell *cells,
		      unsigned int i)
{
	const char *name = table->columns[i].name;
	enum column_kind kind = KIND_NUMBER;
	int metric = column_index(table, "metric");
	char text[READABLE_LEN];

	if (cells[i].type == CELL_TEXT) {
		if (strcmp(name, "kind") && strcmp(name, "note"))
			put_code(table->context, table->out, cells[i].text,
				 true);
		else
			put_words(table->out, cells[i].text);
		return;
	}
	if (metric >= 0 && !strstr(name, "_pct"))
		kind = unit_kind(cells[metric].text);
	*put_readable(text, &cells[i], kind, false) = '\0';
	put_words(table->out, text);
}

static int markdown_row(struct table *table, const struct cell *cells)
{
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		fputs("| ", table->out);
		put_value(table, cells, i);
		fputc(' ', table->out);
	}
	fputs("|\n", table->out);
	return 0;
}

static int markdown_end(struct table *table __maybe_unused)
{
	return 0;
}

static const struct table_ops table_markdown = {
	.begin = markdown_begin,
	.row = markdown_row,
	.end = markdown_end,
};

static void put_judgement(struct diff *diff, FILE *out,
			  const struct judgement *j)
{
	fprintf(out, "- **%s:** ", verdict_word(j->verdict, true));
	for (unsigned int i = 0; i < j->nr_phrases; i++) {
		if (j->phrases[i].users)
			put_code(diff, out, j->phrases[i].text, false);
		else
			put_words(out, j->phrases[i].text);
	}
	fputs(".\n", out);
}

int diff_write_markdown(struct diff *diff, FILE *out)
{
	struct table table = { .ops = &table_markdown,
			       .out = out,
			       .context = diff };

	fprintf(out, "### %s\n\n", verdict_overview(diff));
	for (size_t i = 0; i < diff->nr_judgements; i++)
		put_judgement(diff, out, diff->judgements[i]);
	fprintf(out, "%sCompared: %u old %s and %u new.\n\n",
		diff->nr_judgements ? "\n" : "", diff->runs[OLD],
		plural(diff->runs[OLD], "run", "runs"), diff->runs[NEW]);
	for (size_t i = 0; i < diff->checks.nr_warnings; i++) {
		fputs("- Warning: ", out);
		put_code(diff, out, diff->checks.warnings[i], false);
		fputs(i + 1 < diff->checks.nr_warnings ? "\n" : "\n\n", out);
	}
	return diff_write_short(diff, &table);
}
