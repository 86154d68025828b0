// SPDX-License-Identifier: GPL-2.0
/* --fail: whether a figure has grown by more than its limit. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "report/diff/verdict.h"

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isspace(text[length - 1] & 0xff);)
		text[--length] = '\0';
	return text;
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), size = strlen(suffix);

	if (length <= size || strcasecmp(text + length - size, suffix))
		return false;
	text[length - size] = '\0';
	return true;
}

int gate_parse(struct gate *gate, struct obstack *pool, const char *text)
{
	char *name = pool_text(pool, text, strlen(text));
	char *colon = strrchr(name, ':'), *dot, *end, *metric;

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
	/* Split at the last dot, since a function's name may have dots too. */
	dot = strrchr(name, '.');
	metric = trim(dot ? dot + 1 : name);
	gate->per_call = cut_suffix(metric, PER_CALL) ||
			 cut_suffix(metric, "/call");
	gate->metric = metric;
	if (gate->per_call && !dot)
		return msg_usage("--fail '%s': a cost per call needs a region or a function, as in decode.%s",
				 text, text);
	if (dot) {
		*dot = '\0';
		gate->name = trim(name);
	}
	if (!strcasecmp(gate->metric, "ipc") ||
	    !strncasecmp(gate->metric, "ipc:", 4))
		gate->limit = -fabs(gate->limit);
	return 0;
}

/* A measure with no prefix means its "total_", and "time" means the clock. */
static bool names_figure(const struct gate *gate, const struct diff *diff,
			 const struct subject *subject,
			 const struct figure *figure)
{
	const char *want = gate->metric, *have = figure->metric;
	size_t length;

	if (!strncasecmp(want, "total_", 6))
		want += 6;
	if (!strncmp(have, "total_", 6))
		have += 6;
	if (!strcasecmp(want, "time")) {
		if (subject->kind <= SUBJECT_TOTAL)
			return figure == diff->time;
		want = diff->checks.clock.value;
	}
	length = strlen(want);
	return !strncasecmp(want, have, length) &&
	       !strcmp(have + length, gate->per_call ? PER_CALL : "");
}

/*
 * A limit with no name is on the command's own total, if all runs have that. The
 * command has no total of time or of the DDR.
 */
static bool means_command(const struct gate *gate, const struct diff *diff)
{
	/* The subjects are sorted by kind. */
	const struct subject *first = diff->subjects[0];

	if (gate->name || diff->no_command)
		return false;
	for (const struct figure *f = first->figures; f; f = f->next)
		if (names_figure(gate, diff, first, f))
			return true;
	return false;
}

static bool names_board(const struct gate *gate)
{
	return gate->name && !strcasecmp(gate->name, "board");
}

static bool names_subject(const struct gate *gate, const struct diff *diff,
			  const struct subject *subject)
{
	const char *kind = subject_kinds[subject->kind], *name = gate->name;
	size_t length = strlen(kind);

	if (!name && subject->kind <= SUBJECT_TOTAL)
		return means_command(gate, diff) ==
		       (subject->kind == SUBJECT_COMMAND);
	if (subject->kind == SUBJECT_COMMAND)
		return !strcasecmp(name, kind);
	if (subject->kind == SUBJECT_TOTAL)
		return names_board(gate) || !strcasecmp(name, "total") ||
		       !strcasecmp(name, "totals") || !strcasecmp(name, "all");
	if (!name)
		return false;
	if (!strncasecmp(name, kind, length) && name[length] == ':' &&
	    name[length + 1] != ':')
		name += length + 1;
	return name_is(subject->name, name);
}

static bool is_time(const struct figure *figure)
{
	const char *unit = strrchr(figure->metric, '_');

	if (figure->per_call)
		return strstr(figure->metric, "_ns" PER_CALL);
	return !strcmp(unit ? unit + 1 : figure->metric, "ns");
}

/* Why the figure cannot be judged, or NULL. */
static const char *obstacle(const struct gate *gate, const struct diff *diff,
			    const struct subject *subject,
			    const struct figure *figure)
{
	if (figure->fault)
		return figure->fault;
	if (subject->kind == SUBJECT_TOTAL && names_board(gate) &&
	    diff->nr_sampled != diff->runs[OLD] + diff->runs[NEW])
		return "some runs have no samples of the board";
	if (!diff->checks.comparable)
		return diff->checks.why_not;
	if (subject->runs[OLD] != diff->runs[OLD] ||
	    subject->runs[NEW] != diff->runs[NEW])
		return "some runs do not have it";
	if (diff->checks.times_unsure && is_time(figure))
		return "context switches were lost";
	return NULL;
}

static double cut_error(const struct figure *figure)
{
	return figure->error[OLD] / figure->runs[OLD].n +
	       figure->error[NEW] / figure->runs[NEW].n;
}

static enum verdict judge(const struct gate *gate, const struct diff *diff,
			  const struct subject *subject,
			  const struct figure *figure)
{
	const struct spread *old = &figure->runs[OLD],
			    *new = &figure->runs[NEW];
	double worse = copysign(1, gate->limit) * (new->mean - old->mean);
	double allowed = fabs(gate->limit) * old->mean / 100, margin;

	if (diff->checks.new_failed)
		return VERDICT_FAILED;
	if (obstacle(gate, diff, subject, figure))
		return VERDICT_NOT_COMPARABLE;
	margin = figure_noise(figure) + cut_error(figure);
	if (worse - margin > allowed)
		return VERDICT_REGRESSION;
	return worse + margin <= allowed ? VERDICT_PASS : VERDICT_NOISY;
}

static const char *remedy_for_noise(const struct figure *f)
{
	if (cut_error(f) > figure_noise(f))
		return "the cut splits samples, so record with a shorter -I";
	if (sampling_noise(f) == figure_noise(f))
		return "it has too few samples, so record more runs, or with a shorter -I";
	return "record more runs";
}

/* A limit with no name may be on either of two totals, so say which. */
static void say_whose(const struct gate *gate, const struct diff *diff,
		      const struct subject *subject, const struct figure *f)
{
	if (gate->name || !diff->nr_sampled || f == diff->time ||
	    f == diff->duration)
		return;
	if (subject->kind == SUBJECT_COMMAND)
		msg_note("--fail '%s' compares the command's own counts",
			 gate->text);
	else if (diff->no_command)
		msg_note("--fail '%s' compares the whole board's counts, since %s %s",
			 gate->text, diff->no_command, diff->why_no_command);
	else
		msg_note("--fail '%s' compares the whole board's counts, since a command has no %s of its own",
			 gate->text, f->metric);
}

static void judge_figure(const struct gate *gate, struct diff *diff,
			 struct subject *subject, struct figure *f)
{
	enum verdict verdict = judge(gate, diff, subject, f);
	const char *why = obstacle(gate, diff, subject, f);
	struct judgement *j;

	subject->gated = true;
	f->verdict = MAX(f->verdict, verdict);
	say_whose(gate, diff, subject, f);
	if (verdict == VERDICT_FAILED)
		return;
	j = verdict_add(diff, gate, verdict, subject, f);
	if (!why) {
		verdict_say_change(diff, j, figure_noise(f) + cut_error(f));
		if (verdict == VERDICT_NOISY)
			verdict_say(diff, j, "; %s", remedy_for_noise(f));
	} else if (why == diff->checks.why_not) {
		verdict_say(diff, j, " cannot be judged: ");
		verdict_quote(j, why);
	} else {
		verdict_say(diff, j, " cannot be judged: %s", why);
	}
}

static void judge_failed_run(const struct gate *gate, struct diff *diff)
{
	struct judgement *j = verdict_add(diff, gate, VERDICT_FAILED, NULL,
					  NULL);
	const struct failed_run *run = diff->checks.new_failed;

	verdict_say(diff, j, " does not pass, since a new run failed: in ");
	verdict_quote(j, run->path);
	verdict_say(diff, j, ", %s", run->why);
}

/* @named is the subject that lacks the metric, or NULL if the command has none. */
static void judge_missing(const struct gate *gate, struct diff *diff,
			  const struct subject *named)
{
	struct judgement *j = verdict_add(diff, gate, VERDICT_NOT_COMPARABLE,
					  NULL, NULL);
	const char *metrics = "";

	if (!named) {
		verdict_say(diff, j,
			    " cannot be judged: no recording has the command's own counts; record it again");
		return;
	}
	for (const struct figure *f = named->figures; f; f = f->next)
		metrics = pool_printf(&diff->pool, "%s%s%s", metrics,
				      *metrics ? ", " : "", f->metric);
	verdict_say(diff, j, " cannot be judged: no recording counted ");
	verdict_quote(j, gate->metric);
	verdict_say(diff, j, " there, only ");
	verdict_quote(j, metrics);
}

static int refuse_name(const struct gate *gate, const struct diff *diff)
{
	struct peemu_guess guess;

	peemu_guess_init(&guess, gate->name, PEEMU_WHOLE);
	for (size_t i = 0; i < diff->nr_subjects; i++)
		if (diff->subjects[i]->kind >= SUBJECT_REGION)
			peemu_guess_try(&guess, diff->subjects[i]->name);
	return msg_usage("--fail '%s': no recording has a region or a named function '%s'%s",
			 gate->text, gate->name, did_you_mean(guess.best));
}

int gate_judge(const struct gate *gate, struct diff *diff)
{
	const struct subject *named = NULL;
	bool found = false;

	for (size_t i = 0; i < diff->nr_subjects; i++) {
		struct subject *subject = diff->subjects[i];

		if (!names_subject(gate, diff, subject))
			continue;
		named = subject;
		for (struct figure *f = subject->figures; f; f = f->next) {
			if (!names_figure(gate, diff, subject, f))
				continue;
			found = true;
			judge_figure(gate, diff, subject, f);
		}
	}
	/* A failed run may lack the name. That is not the user's mistake. */
	if (diff->checks.new_failed)
		judge_failed_run(gate, diff);
	else if (!named &&
		 strcasecmp(gate->name, subject_kinds[SUBJECT_COMMAND]))
		return refuse_name(gate, diff);
	else if (!found)
		judge_missing(gate, diff, named);
	return 0;
}
