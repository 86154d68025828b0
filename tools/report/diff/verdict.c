// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "common/table/conventions.h"
#include "common/util/escape.h"
#include "common/util/terminal.h"
#include "report/diff/verdict.h"

#define MAX_PERCENT_DECIMALS 6

const char *verdict_word(enum verdict verdict, bool capital)
{
	static const char *const words[][2] = {
		[VERDICT_NONE] = { "", "" },
		[VERDICT_PASS] = { "pass", "Pass" },
		[VERDICT_NOISY] = { "too noisy", "Too noisy" },
		[VERDICT_NOT_COMPARABLE] = { "not comparable",
					     "Not comparable" },
		[VERDICT_REGRESSION] = { "regression", "Regression" },
		[VERDICT_FAILED] = { "failed", "Failed" },
	};

	return words[verdict][capital];
}

static void add_phrase(struct judgement *j, const char *text, bool users)
{
	assert(j->nr_phrases < MAX_PHRASES);
	j->phrases[j->nr_phrases++] = (struct phrase){ text, users };
}

void verdict_quote(struct judgement *j, const char *text)
{
	add_phrase(j, text, true);
}

void verdict_say(struct diff *diff, struct judgement *j, const char *format,
		 ...)
{
	va_list ap;

	va_start(ap, format);
	obstack_vprintf(&diff->pool, format, ap);
	va_end(ap);
	add_phrase(j, pool_end_text(&diff->pool), false);
}

static void say_figure(struct diff *diff, struct judgement *j)
{
	const struct subject *subject = j->subject;
	const struct figure *figure = j->figure;

	verdict_quote(j, figure->metric);
	if (subject->kind >= SUBJECT_REGION) {
		verdict_say(diff, j, " of %s ", subject_kinds[subject->kind]);
		verdict_quote(j, subject->name);
	} else if (subject->kind == SUBJECT_COMMAND) {
		verdict_say(diff, j, " of the command");
	} else if (diff->nr_sampled && figure != diff->time &&
		   figure != diff->duration) {
		verdict_say(diff, j, " of the whole board");
	} else {
		verdict_say(diff, j, " of the run");
	}
}

struct judgement *verdict_add(struct diff *diff, const struct gate *gate,
			      enum verdict verdict,
			      const struct subject *subject,
			      const struct figure *figure)
{
	struct judgement *j = pool_zalloc(&diff->pool, sizeof(*j));

	*j = (struct judgement){ .verdict = verdict,
				 .gate = gate,
				 .subject = subject,
				 .figure = figure };
	array_add(diff->judgements, diff->nr_judgements, j);
	if (figure) {
		say_figure(diff, j);
	} else {
		verdict_say(diff, j, "the limit ");
		verdict_quote(j, gate->text);
	}
	return j;
}

static const char *value_text(struct diff *diff, const struct figure *figure,
			      enum side side)
{
	double mean = figure->runs[side].mean;
	unsigned int decimals = figure->decimals ?: mean != floor(mean);
	struct cell cell = cell_double(mean, decimals);
	char text[READABLE_LEN];

	*put_readable(text, &cell, unit_kind(figure->metric), false) = '\0';
	return pool_printf(&diff->pool, "%s%s",
			   figure->estimate ? "about " : "", text);
}

/* Two, or as many as show that @percent is neither 0 nor the limit. */
static int percent_decimals(double percent, double limit)
{
	double nearest = fmin(percent, fabs(percent - fabs(limit)));
	int decimals = 2;

	while (decimals < MAX_PERCENT_DECIMALS && nearest > 1e-9 &&
	       nearest * power_of_ten(decimals) < 0.5)
		decimals++;
	return decimals;
}

static const char *change_text(struct diff *diff, const struct judgement *j,
			       double margin)
{
	double old = j->figure->runs[OLD].mean, new = j->figure->runs[NEW].mean;
	double percent = 100 * fabs(new - old) / old;
	const char *from = value_text(diff, j->figure, OLD);
	const char *to = value_text(diff, j->figure, NEW);
	const char *verb = new > old ? "rose" : "fell", *error = "";
	struct obstack *pool = &diff->pool;

	if (margin > 0 && isfinite(margin / old))
		error = pool_printf(pool, " (give or take %.2f%%)",
				    100 * margin / old);
	if (new == old)
		return pool_printf(pool, "stayed at %s%s", from, error);
	if (!old)
		return pool_printf(pool, "%s from %s to %s", verb, from, to);
	return pool_printf(pool, "%s by %.*f%%%s, from %s to %s", verb,
			   percent_decimals(percent, j->gate->limit), percent,
			   error, from, to);
}

void verdict_say_change(struct diff *diff, struct judgement *j, double margin)
{
	const char *place = j->verdict == VERDICT_PASS ?
				    "is within" :
			    j->verdict == VERDICT_NOISY ?
				    "may be on either side of" :
				    "is past";

	verdict_say(diff, j, " %s, which %s the limit of %+g%%",
		    change_text(diff, j, margin), place, j->gate->limit);
}

enum verdict verdict_worst(const struct diff *diff)
{
	return diff->nr_judgements ? diff->judgements[0]->verdict :
				     VERDICT_NONE;
}

void verdict_sort(struct diff *diff)
{
	struct judgement **sorted = zalloc(diff->nr_judgements,
					   sizeof(*sorted));
	size_t nr = 0;

	/* Equal verdicts stay in the order of their options. */
	for (int verdict = VERDICT_FAILED; verdict > VERDICT_NONE; verdict--)
		for (size_t i = 0; i < diff->nr_judgements; i++)
			if ((int)diff->judgements[i]->verdict == verdict)
				sorted[nr++] = diff->judgements[i];
	free(diff->judgements);
	diff->judgements = sorted;
}

char *short_text(struct obstack *pool, const char *text, size_t width)
{
	size_t size = ESCAPED_SIZE(strlen(text));
	char *copy = pool_zalloc(pool, size);

	escape_terminal_copy(copy, size, text);
	shorten_name(copy, width);
	return copy;
}

const char *verdict_sentence(struct diff *diff, const struct judgement *j,
			     size_t width)
{
	const char *sentence = "";

	for (unsigned int i = 0; i < j->nr_phrases; i++) {
		const char *text = j->phrases[i].text;

		/* Only a subject's name can be far too long. */
		if (width && j->subject && text == j->subject->name)
			text = short_text(&diff->pool, text, width);
		sentence = pool_printf(&diff->pool, "%s%s", sentence, text);
	}
	return sentence;
}

const char *verdict_line(struct diff *diff, const struct judgement *j,
			 size_t width)
{
	return pool_printf(&diff->pool, "%s: %s.",
			   verdict_word(j->verdict, true),
			   verdict_sentence(diff, j, width));
}

const char *verdict_overview(struct diff *diff)
{
	static const char *const verbs[] = { "failed", "could not be decided",
					     "passed" };
	size_t all = diff->nr_judgements, left = all, counts[3] = {};
	const char *text = "";

	if (!all)
		return "Nothing was checked, since no limit was given with --fail.";
	for (size_t i = 0; i < all; i++) {
		enum verdict verdict = diff->judgements[i]->verdict;

		counts[!verdict_fails(verdict) + (verdict == VERDICT_PASS)]++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		if (!counts[i])
			continue;
		if (all == 1)
			return pool_printf(&diff->pool, "The check %s.",
					   verbs[i]);
		if (counts[i] == all)
			return pool_printf(&diff->pool, "The %zu checks %s.",
					   all, verbs[i]);
		left -= counts[i];
		text = pool_printf(&diff->pool, "%s%s %zu %s", text,
				   left ? "," : " and", counts[i], verbs[i]);
	}
	return pool_printf(&diff->pool, "Of %zu checks%s.", all, text);
}
