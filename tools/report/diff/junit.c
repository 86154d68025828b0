// SPDX-License-Identifier: GPL-2.0
/*
 * A comparison as JUnit XML, with a test case for each verdict. One that cannot
 * be decided is an error and not a skip, since a CI server counts a skip as green.
 */
#include <string.h>

#include "report/diff/output.h"
#include "report/format/text.h"

#define SUITE "peemu diff"

static void put_counts(const struct diff *diff, FILE *out)
{
	size_t failures = 0, errors = 0;

	for (size_t i = 0; i < diff->nr_judgements; i++) {
		failures += verdict_fails(diff->judgements[i]->verdict);
		errors += verdict_is_undecided(diff->judgements[i]->verdict);
	}
	fprintf(out,
		" name=\"" SUITE
		"\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
		diff->nr_judgements ?: 1, failures, errors);
}

/* A server follows a case by its name, so the name holds no measured value. */
static void open_case(FILE *out, const struct judgement *j)
{
	fputs("    <testcase classname=\"peemu", out);
	if (j->subject)
		fprintf(out, ".%s", subject_kinds[j->subject->kind]);
	fputs("\" name=\"", out);
	text_xml(out, j->gate->text);
	/* A limit can name several functions, by leaving out their parameters. */
	if (j->subject && j->subject->kind >= SUBJECT_REGION &&
	    !strstr(j->gate->text, j->subject->name)) {
		fputs(" on ", out);
		text_xml(out, j->subject->name);
	}
	fputs("\">\n", out);
}

static void put_case(struct diff *diff, FILE *out, const struct judgement *j)
{
	const char *sentence = verdict_line(diff, j, 0);
	const char *element = j->verdict == VERDICT_PASS ? "system-out" :
			      verdict_fails(j->verdict)	 ? "failure" :
							   "error";

	open_case(out, j);
	fprintf(out, "      <%s", element);
	if (j->verdict != VERDICT_PASS) {
		fprintf(out, " type=\"%s\" message=\"",
			verdict_word(j->verdict, false));
		text_xml(out, sentence);
		fputc('"', out);
	}
	fputc('>', out);
	text_xml(out, sentence);
	fprintf(out, "</%s>\n    </testcase>\n", element);
}

static int put_table(const struct diff *diff, FILE *out)
{
	struct table table = { .ops = &table_text };
	char *text, *rest, *line;
	size_t size;
	int ret;

	table.out = open_memstream(&text, &size);
	if (!table.out)
		out_of_memory();
	ret = diff_write_short(diff, &table);
	if (fclose(table.out))
		out_of_memory();
	fputs("    <system-out>", out);
	for (rest = text; (line = strsep(&rest, "\n")) && rest;) {
		text_xml(out, line);
		fputc('\n', out);
	}
	fputs("</system-out>\n", out);
	free(text);
	return ret;
}

static void put_warnings(const struct checks *checks, FILE *out)
{
	if (!checks->nr_warnings)
		return;
	fputs("    <system-err>", out);
	for (size_t i = 0; i < checks->nr_warnings; i++) {
		text_xml(out, checks->warnings[i]);
		fputc('\n', out);
	}
	fputs("</system-err>\n", out);
}

int diff_write_junit(struct diff *diff, FILE *out)
{
	int ret;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
	put_counts(diff, out);
	fputs(">\n  <testsuite", out);
	put_counts(diff, out);
	fprintf(out, " skipped=\"%d\">\n", !diff->nr_judgements);
	for (size_t i = 0; i < diff->nr_judgements; i++)
		put_case(diff, out, diff->judgements[i]);
	/* Some servers refuse a file that has no test case. */
	if (!diff->nr_judgements)
		fprintf(out,
			"    <testcase classname=\"peemu\" name=\"--fail\">\n"
			"      <skipped message=\"%s\"/>\n"
			"    </testcase>\n",
			verdict_overview(diff));
	ret = put_table(diff, out);
	put_warnings(&diff->checks, out);
	fputs("  </testsuite>\n</testsuites>\n", out);
	return ret;
}
