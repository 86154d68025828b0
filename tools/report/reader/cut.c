// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "report/reader/cut.h"
#include "report/reader/trigger.h"

#define KIND_TIME 0x1
#define KIND_MARK 0x2
#define KIND_FUNCTION 0x4
#define KIND_REGION 0x8
#define KIND_ANY 0xf

/* The value of --from or --to, and what the search for it has found. */
struct cut_edge {
	const char *option, *text;
	bool end; /* it is --to */
	unsigned int kinds; /* what it may name */
	const char *name; /* @text without its "kind:" and "#number" */
	uint64_t nth; /* that number, or 0 */
	uint64_t after; /* marks up to this time do not count */
	unsigned int found; /* the kinds that have this name */
	bool saw_calls; /* of any function */
	uint64_t count; /* of occurrences */
	uint64_t time; /* the result, if there were enough */
	uint64_t *times; /* the earliest occurrences so far */
	size_t held;
};

static void parse_edge(struct report *report, struct cut_edge *edge)
{
	static const char *const prefixes[] = { "time:", "mark:", "function:",
						"region:" };
	const char *name = edge->text, *hash = strrchr(name, '#');
	uint64_t nth;

	edge->kinds = KIND_ANY;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncasecmp(edge->text, prefixes[i],
				 strlen(prefixes[i]))) {
			edge->kinds = BIT(i);
			name += strlen(prefixes[i]);
		}
	}
	edge->name = name;
	/* If a mark has the label "frame #3", the "#3" is not a number. */
	for (size_t i = 0; i < report->nr_marks; i++)
		if (!strcmp(report->marks[i].label, name))
			return;
	if (!hash || peemu_parse_count(hash + 1, &nth) || !nth)
		return;
	edge->nth = nth;
	edge->name = pool_text(&report->pool, name, hash - name);
}

static void try_time(const struct report *report, struct cut_edge *edge)
{
	uint64_t value;

	if (edge->nth)
		return;
	if (report->clock == REC_CLOCK_NS ||
	    peemu_parse_count(edge->name, &value)) {
		if (!report->hz ||
		    peemu_parse_time(edge->name, NSEC_PER_SEC, &value))
			return;
		if (report->clock != REC_CLOCK_NS)
			value = __builtin_fmin(value / 1e9 * report->hz, 9e18);
	}
	edge->found |= KIND_TIME;
	edge->count = 1;
	if (__builtin_add_overflow(report->zero, value, &edge->time))
		edge->time = UINT64_MAX;
}

static void try_marks(const struct report *report, struct cut_edge *edge)
{
	uint64_t count = 0;

	for (size_t i = 0; i < report->nr_marks; i++) {
		const struct mark *mark = &report->marks[i];

		if (strcmp(mark->label, edge->name))
			continue;
		edge->found |= KIND_MARK;
		/* "--from frame --to frame" is one frame. */
		if (!edge->nth && edge->after && mark->time <= edge->after)
			continue;
		if (++count == (edge->nth ?: 1))
			edge->time = mark->time;
	}
	edge->count += count;
}

/*
 * The threads' slices come in no common order, so the nth is known only at the
 * end. To bound the memory, the later half is dropped when 2n times are held.
 */
static void keep_earliest(struct cut_edge *edge, uint64_t time)
{
	if (edge->held / 2 >= edge->nth) {
		qsort(edge->times, edge->held, sizeof(time), by_u64);
		edge->held = edge->nth;
	}
	array_add(edge->times, edge->held, time);
}

static int on_slice(void *context, const struct slice *slice)
{
	struct cut_edge *edge = context;
	unsigned int kind = slice->function->kind == FUNCTION_REGION ?
				    KIND_REGION :
				    KIND_FUNCTION;

	edge->saw_calls |= kind == KIND_FUNCTION;
	if (slice->begin == edge->end || !(edge->kinds & kind) ||
	    !function_is(slice->function, edge->name))
		return 0;
	edge->found |= kind;
	if (edge->nth)
		keep_earliest(edge, slice->time);
	else if (!edge->count || (edge->end ? slice->time > edge->time :
					      slice->time < edge->time))
		edge->time = slice->time;
	edge->count++;
	return 0;
}

static int try_slices(struct report *report, struct cut_edge *edge)
{
	int ret = report_slices(report, on_slice, edge);

	if (edge->times && edge->held >= edge->nth) {
		qsort(edge->times, edge->held, sizeof(uint64_t), by_u64);
		edge->time = edge->times[edge->nth - 1];
	}
	free(edge->times);
	return ret;
}

/* The cut includes the period that fired, since that holds the cause. */
static int cut_at_trigger(struct report *report, struct cut_edge *edge)
{
	struct trigger trigger;

	if (report_trigger(report, false, &trigger))
		return -ECANCELED;
	edge->time = edge->end ? trigger.time : trigger.start;
	if (trigger.time)
		return 0;
	msg_error("%s trigger: no sample of %s fired one; set evtrigger, and run peemu capture after it has fired",
		  edge->option, report->path);
	return -ECANCELED;
}

static int find_edge(struct report *report, struct cut_edge *edge)
{
	parse_edge(report, edge);
	if (edge->kinds & KIND_TIME)
		try_time(report, edge);
	if (edge->kinds & KIND_MARK)
		try_marks(report, edge);
	/* No function is named like a time, so a time needs no such pass. */
	if (edge->kinds & (KIND_FUNCTION | KIND_REGION) &&
	    !(edge->found & KIND_TIME) && try_slices(report, edge))
		return -ECANCELED;
	if (!edge->found && !strcasecmp(edge->text, "trigger"))
		return cut_at_trigger(report, edge);
	if (!edge->found && edge->kinds & KIND_FUNCTION &&
	    report->has_locations && !edge->saw_calls)
		msg_error("%s '%s' is no time (such as 1.5s) and no mark or region of %s; a cut at a function needs traced calls, so record with --functions",
			  edge->option, edge->text, report->path);
	else if (!edge->found)
		msg_error("%s '%s' is no %s, and no mark, function or region of %s; the summary lists its marks",
			  edge->option, edge->text,
			  report->clock == REC_CLOCK_NS ?
				  "time (such as 1.5s)" :
				  "count of the trace's clock",
			  report->path);
	else if (edge->found & (edge->found - 1))
		msg_error("%s '%s' is ambiguous; put one of%s%s%s%s before it",
			  edge->option, edge->text,
			  edge->found & KIND_TIME ? " time:" : "",
			  edge->found & KIND_MARK ? " mark:" : "",
			  edge->found & KIND_FUNCTION ? " function:" : "",
			  edge->found & KIND_REGION ? " region:" : "");
	else if (!edge->count)
		msg_error("%s '%s' does not occur after --from", edge->option,
			  edge->text);
	else if (edge->count < edge->nth)
		msg_error("%s '%s': it occurs only %" PRIu64 " %s",
			  edge->option, edge->text, edge->count,
			  plural(edge->count, "time", "times"));
	else
		return 0;
	return -ECANCELED;
}

int cut_find(struct report *report, struct cut *cut)
{
	const struct report_options *options = report->options;
	struct cut_edge from = { .option = "--from", .text = options->from };
	struct cut_edge to = { .option = "--to",
			       .text = options->to,
			       .end = true,
			       .time = UINT64_MAX };

	if (from.text && find_edge(report, &from))
		return -ECANCELED;
	to.after = from.time;
	if (to.text && find_edge(report, &to))
		return -ECANCELED;
	if (to.time < from.time) {
		msg_error("--to '%s' comes before --from '%s' in %s", to.text,
			  from.text, report->path);
		return -ECANCELED;
	}
	*cut = (struct cut){ from.time, to.time };
	return 0;
}
