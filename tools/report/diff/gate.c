// SPDX-License-Identifier: GPL-2.0
/* --fail: whether a figure has grown by more than its limit. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/message.h"
#include "report/diff/diff.h"

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isspace(text[length - 1] & 0xff);)
		text[--length] = '\0';
	return text;
}

int gate_parse(struct gate *gate, struct obstack *pool, const char *text)
{
	char *name = pool_text(pool, text, strlen(text));
	char *colon = strrchr(name, ':'), *dot, *end;

	*gate = (struct gate){ .text = text };
	if (!colon)
		return msg_usage("--fail '%s' has no limit; write it as decode.instructions:1%%",
				 text);
	*colon = '\0';
	gate->limit = strtod(colon + 1, &end);
	if (end == colon + 1 || !isfinite(gate->limit) ||
	    strcmp(trim(end), "%"))
		return msg_usage("--fail '%s': the limit is a percentage, such as 1%% or 0.5%%",
				 text);
	/* A function's name may hold dots, as in decode.part.0; a metric's not. */
	dot = strrchr(name, '.');
	gate->metric = trim(dot ? dot + 1 : name);
	if (dot) {
		*dot = '\0';
		gate->name = trim(name);
	}
	if (!strcasecmp(gate->metric, "ipc"))
		gate->limit = -fabs(gate->limit);
	return 0;
}

static bool names_subject(const struct gate *gate,
			  const struct subject *subject)
{
	const char *kind = subject_kinds[subject->kind], *name = gate->name;
	size_t length = strlen(kind);

	if (subject->kind == SUBJECT_TOTAL)
		return !name || !strcasecmp(name, "total") ||
		       !strcasecmp(name, "totals") || !strcasecmp(name, "all");
	if (!name)
		return false;
	if (!strncasecmp(name, kind, length) && name[length] == ':' &&
	    name[length + 1] != ':')
		name += length + 1;
	return name_is(subject->name, name);
}

/* A bare measure is the total one, and "time" is the clock. */
static bool names_figure(const struct gate *gate, const struct diff *diff,
			 const struct subject *subject,
			 const struct figure *figure)
{
	const char *want = gate->metric, *have = figure->metric;

	if (!strncasecmp(want, "total_", 6))
		want += 6;
	if (!strncmp(have, "total_", 6))
		have += 6;
	if (!strcasecmp(want, "time"))
		return subject->kind == SUBJECT_TOTAL ?
			       figure == subject->figures :
			       !strcmp(have, diff->clock.value);
	return !strcasecmp(want, have);
}

static enum verdict judge(const struct gate *gate, const struct diff *diff,
			  const struct figure *figure)
{
	const struct spread *old = &figure->runs[OLD],
			    *new = &figure->runs[NEW];
	double worse = copysign(1, gate->limit) * (new->mean - old->mean);
	double allowed = fabs(gate->limit) * old->mean / 100, margin;

	if (figure->fault || !diff->comparable)
		return VERDICT_NOT_COMPARABLE;
	margin = fmax(interval_margin(old, new), 0);
	if (worse - margin > allowed)
		return VERDICT_REGRESSION;
	return worse + margin > allowed ? VERDICT_NOISY : VERDICT_PASS;
}

static void raise_verdict(enum verdict *verdict, enum verdict to)
{
	if (to > *verdict)
		*verdict = to;
}

int gate_judge(const struct gate *gate, struct diff *diff, enum verdict *worst)
{
	const struct subject *named = NULL;
	const char *metrics = "";
	bool found = false;

	for (size_t i = 0; i < diff->nr_subjects; i++) {
		struct subject *subject = diff->subjects[i];

		if (!names_subject(gate, subject))
			continue;
		named = subject;
		for (struct figure *f = subject->figures; f; f = f->next) {
			if (!names_figure(gate, diff, subject, f))
				continue;
			found = true;
			subject->gated = true;
			raise_verdict(&f->verdict, judge(gate, diff, f));
			raise_verdict(worst, f->verdict);
		}
	}
	if (found)
		return 0;
	if (!named)
		return msg_usage("--fail '%s': no recording has a region or a named function '%s'",
				 gate->text, gate->name);
	for (const struct figure *f = named->figures; f; f = f->next)
		metrics = pool_printf(&diff->pool, "%s %s", metrics, f->metric);
	msg_error("--fail '%s': no recording counted '%s' there, only:%s",
		  gate->text, gate->metric, metrics);
	raise_verdict(worst, VERDICT_NOT_COMPARABLE);
	return 0;
}

static void explain(const struct gate *gate, const struct diff *diff,
		    const struct subject *subject, const struct figure *f)
{
	const struct spread *old = &f->runs[OLD], *new = &f->runs[NEW];
	const char *kind = subject_kinds[subject->kind];
	double change = 100 * (new->mean - old->mean) / old->mean;

	switch (judge(gate, diff, f)) {
	case VERDICT_REGRESSION:
		msg_error("regression: %s of %s %s went from %.15g to %.15g (%+.2f%%), past the limit of %+g%%",
			  f->metric, kind, subject->name, old->mean, new->mean,
			  change, gate->limit);
		break;
	case VERDICT_NOISY:
		msg_error("too noisy: %s of %s %s changed by %+.2f%%, give or take %.2f, which may be either side of %+g%%; record more runs",
			  f->metric, kind, subject->name, change,
			  100 * interval_margin(old, new) / old->mean,
			  gate->limit);
		break;
	case VERDICT_NOT_COMPARABLE:
		msg_error("not comparable: %s of %s %s: %s", f->metric, kind,
			  subject->name,
			  f->fault ?: "the runs differ as said above");
		break;
	default:
		break;
	}
}

void gate_explain(const struct gate *gate, struct diff *diff)
{
	for (size_t i = 0; i < diff->nr_subjects; i++) {
		const struct subject *subject = diff->subjects[i];

		if (!names_subject(gate, subject))
			continue;
		for (struct figure *f = subject->figures; f; f = f->next)
			if (names_figure(gate, diff, subject, f))
				explain(gate, diff, subject, f);
	}
}
