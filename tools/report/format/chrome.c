// SPDX-License-Identifier: GPL-2.0
/* Chrome's JSON trace events, one on each line. */
#include <math.h>
#include <string.h>

#include "report/format/formats.h"
#include "report/format/text.h"
#include "report/format/trace.h"

#define VALUE_DECIMALS 4

/* The fixed start of an event. It is formatted once, for millions of events. */
struct prefix {
	size_t len;
	char text[];
};

struct chrome {
	struct trace_writer trace;
	struct map processes; /* the PIDs whose name has been sent */
	struct map functions; /* each function's name, as a prefix */
	FILE *draft; /* where a prefix is written */
	char *draft_text;
	size_t draft_len;
};

/* Turns the text in the draft into a prefix, and empties the draft. */
static struct prefix *take_draft(struct chrome *self)
{
	struct prefix *prefix;

	fflush(self->draft);
	prefix = pool_zalloc(&self->trace.pool,
			     sizeof(*prefix) + self->draft_len);
	prefix->len = self->draft_len;
	memcpy(prefix->text, self->draft_text, prefix->len);
	rewind(self->draft);
	return prefix;
}

static void put_prefix(FILE *out, const struct prefix *prefix)
{
	fwrite_unlocked(prefix->text, 1, prefix->len, out);
}

/* The format counts microseconds. */
static char *put_time(char *to, uint64_t ns)
{
	return put_fixed(stpcpy(to, ",\"ts\":"), ns, 3);
}

static void start_event(FILE *out, const struct track *track)
{
	fprintf(out, ",\n{\"pid\":%u,\"tid\":%u", track->pid, track->tid);
}

static void send_name(FILE *out, const struct track *track, const char *what,
		      const char *name)
{
	start_event(out, track);
	fprintf(out, ",\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"name\":", what);
	text_json(out, name);
	fputs("}}", out);
}

static void chrome_track(struct trace_writer *trace, struct track *track)
{
	struct chrome *self = (struct chrome *)trace;
	char title[SERIES_TITLE_LEN];
	struct prefix **prefixes;

	if (!map_get(&self->processes, track->pid, 0)) {
		map_put(&self->processes, track->pid, 0, track);
		send_name(trace->out, track, "process_name", track->process);
	}
	if (!track->nr_series) {
		send_name(trace->out, track, "thread_name", track->name);
		start_event(self->draft, track);
		track->state = take_draft(self);
		return;
	}
	prefixes = pool_zalloc(&trace->pool,
			       track->nr_series * sizeof(*prefixes));
	for (unsigned int i = 0; i < track->nr_series; i++) {
		const struct track_series *series = &track->series[i];

		fprintf(self->draft,
			",\n{\"pid\":%u,\"ph\":\"C\",\"name\":", track->pid);
		text_json(self->draft, series_title(title, track, series));
		fprintf(self->draft, ",\"args\":{\"%s\":",
			*series->unit ? series->unit : "ratio");
		prefixes[i] = take_draft(self);
	}
	track->state = prefixes;
}

static void chrome_values(struct trace_writer *trace, struct track *track,
			  uint64_t start, uint64_t end __maybe_unused,
			  const struct track_value *values)
{
	struct prefix **prefixes = track->state;
	char tail[2 * NUMBER_LEN], rest[3 * NUMBER_LEN], *to;

	tail[0] = '}';
	strcpy(put_time(tail + 1, start), "}");
	for (unsigned int i = 0; i < track->nr_series; i++) {
		struct cell value;

		if (isnan(values[i].value))
			continue;
		value = cell_double(values[i].value, VALUE_DECIMALS);
		if (value.type == CELL_ABSENT)
			to = rest + sprintf(rest, "%.15g", values[i].value);
		else
			to = put_cell(rest, &value);
		to = stpcpy(to, tail);
		put_prefix(trace->out, prefixes[i]);
		fwrite_unlocked(rest, 1, to - rest, trace->out);
	}
}

static void end_event(FILE *out, const char *fields, uint64_t time)
{
	char rest[3 * NUMBER_LEN];
	char *to = put_time(stpcpy(rest, fields), time);

	*to++ = '}';
	fwrite_unlocked(rest, 1, to - rest, out);
}

static void put_name(FILE *out, const char *name)
{
	fputs(",\"name\":", out);
	text_json(out, name);
}

static void chrome_mark(struct trace_writer *trace, struct track *track,
			uint64_t time, const char *label)
{
	put_prefix(trace->out, track->state);
	put_name(trace->out, label);
	/* A thread's mark stays on its track; any other crosses all tracks. */
	end_event(trace->out,
		  track->thread ? ",\"ph\":\"i\",\"s\":\"t\"" :
				  ",\"ph\":\"i\",\"s\":\"g\"",
		  time);
}

static const struct prefix *function_name(struct chrome *self,
					  const struct function *function)
{
	struct prefix *name = map_get(&self->functions, function->index, 0);

	if (!name) {
		put_name(self->draft, function->name);
		name = take_draft(self);
		map_put(&self->functions, function->index, 0, name);
	}
	return name;
}

/* An end event has the name too, because some viewers pair events by name. */
static void chrome_slice(struct trace_writer *trace, struct track *track,
			 uint64_t time, bool begin, const char *name,
			 const struct function *function)
{
	struct chrome *self = (struct chrome *)trace;

	put_prefix(trace->out, track->state);
	if (function)
		put_prefix(trace->out, function_name(self, function));
	else
		put_name(trace->out, name);
	end_event(trace->out, begin ? ",\"ph\":\"B\"" : ",\"ph\":\"E\"", time);
}

static void chrome_sample(struct trace_writer *trace, const struct track *track,
			  uint64_t time, unsigned int cpu,
			  const struct call_stack *stack)
{
	put_prefix(trace->out, track->state);
	fprintf(trace->out,
		",\"name\":\"sample\",\"sf\":%zu,\"args\":{\"cpu\":%u}",
		stack->id, cpu);
	end_event(trace->out, ",\"ph\":\"P\"", time);
}

/* A sample's "sf" is a key of this table. */
static void put_stacks(const struct trace_writer *trace)
{
	FILE *out = trace->out;

	for (size_t i = 0; i < trace->stacks.nr; i++) {
		const struct call_stack *stack = trace->stacks.all[i];

		fprintf(out, "%s\n\"%zu\":{\"category\":",
			i ? "," : ",\"stackFrames\":{", stack->id);
		text_json(out, stack->function->module);
		put_name(out, stack->function->name);
		if (stack->caller)
			fprintf(out, ",\"parent\":\"%zu\"", stack->caller->id);
		fputs(i + 1 < trace->stacks.nr ? "}" : "}}", out);
	}
}

static const struct trace_ops chrome_ops = {
	.track = chrome_track,
	.values = chrome_values,
	.mark = chrome_mark,
	.slice = chrome_slice,
	.sample = chrome_sample,
};

static int chrome_write(struct report *report, struct outfile *output)
{
	struct chrome self = { .trace = { &chrome_ops, report, output->file,
					  .for_viewer = true } };
	int err;

	self.draft = open_memstream(&self.draft_text, &self.draft_len);
	if (!self.draft)
		return -errno;
	/* With this event first, every other one starts with a comma. */
	fprintf(output->file,
		"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
		"{\"pid\":%u,\"ph\":\"M\",\"name\":\"process_sort_index\",\"args\":{\"sort_index\":-1}}",
		TRACE_MADE_UP_ID);
	err = trace_walk(&self.trace);
	fputs("\n]", output->file);
	put_stacks(&self.trace);
	fputs("}\n", output->file);
	if (fclose(self.draft) && !err)
		err = -ENOMEM;
	free(self.draft_text);
	trace_free(&self.trace);
	map_free(&self.functions);
	map_free(&self.processes);
	return err;
}

const struct format format_chrome = {
	.name = "chrome",
	.endings = { ".trace.json", ".chrome.json" },
	.help = "a trace in Chrome's JSON",
	.write = chrome_write,
	.takes = VIEW_THREADS | VIEW_PER_CPU | VIEW_PROCESS | VIEW_PROFILE,
};
