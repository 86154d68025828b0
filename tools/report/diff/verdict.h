/* SPDX-License-Identifier: GPL-2.0 */
/* What --fail found, as sentences. Every output says it in the same words. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "report/diff/diff.h"

#define MAX_PHRASES 8

/* A part of a sentence. Each format must keep the user's text from harm. */
struct phrase {
	const char *text;
	bool users; /* a name, a path or an option, as the user gave it */
};

/* One limit, applied to one figure. */
struct judgement {
	enum verdict verdict;
	const struct gate *gate;
	const struct subject *subject; /* NULL if the limit found no figure */
	const struct figure *figure;
	/* The sentence, without the verdict's word before it or a full stop. */
	struct phrase phrases[MAX_PHRASES];
	unsigned int nr_phrases;
};

/* "pass", "regression" and so on; with @capital, "Pass". */
const char *verdict_word(enum verdict verdict, bool capital);

/* Starts the next of @diff->judgements. @subject and @figure may be NULL. */
struct judgement *verdict_add(struct diff *diff, const struct gate *gate,
			      enum verdict verdict,
			      const struct subject *subject,
			      const struct figure *figure);
/* These add to its sentence: our words, and a user's. */
__printf(3, 4) void verdict_say(struct diff *diff, struct judgement *j,
				const char *format, ...);
void verdict_quote(struct judgement *j, const char *text);
/* Says how the figure changed. The true change is within @margin of that. */
void verdict_say_change(struct diff *diff, struct judgement *j, double margin);

enum verdict verdict_worst(const struct diff *diff);
/* Call it after the last verdict_add(). It puts the worst first. */
void verdict_sort(struct diff *diff);
/* The whole sentence. Users' text is shortened to @width, unless that is 0. */
const char *verdict_sentence(struct diff *diff, const struct judgement *j,
			     size_t width);
/* The same after its verdict's word, with a full stop. */
const char *verdict_line(struct diff *diff, const struct judgement *j,
			 size_t width);
/* One sentence for all: "Of 3 checks, 1 failed and 2 passed." */
const char *verdict_overview(struct diff *diff);
/* A copy of @text that is escaped, and no wider than @width. */
char *short_text(struct obstack *pool, const char *text, size_t width);

static inline bool verdict_fails(enum verdict verdict)
{
	return verdict >= VERDICT_REGRESSION;
}

static inline bool verdict_is_undecided(enum verdict verdict)
{
	return verdict > VERDICT_PASS && !verdict_fails(verdict);
}

#endif /* REPORT_VERDICT_H */
