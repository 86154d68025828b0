// SPDX-License-Identifier: GPL-2.0
/* Tells the user what was traced, and what was not. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "common/util/message.h"
#include "common/util/number.h"
#include "peemu/record/tracer-state.h"

/* Less than this is lost in the program's own scheduling. */
#define NOTABLE_WAIT_NS (100 * NSEC_PER_MSEC)

static const struct {
	const char *unit;
	const char *what;
	const char *remedy;
} missed[PEEMU_NR_MISSED] = {
	[PEEMU_MISSED_EARLY] = { "call",
				 "came before libc had started, as in an ifunc resolver, and went unrecorded",
				 "give such functions the attribute no_instrument_function" },
	[PEEMU_MISSED_LATE] = { "call",
				"came at the very end of a thread, after its keys' destructors, and went unrecorded",
				"give such functions the attribute no_instrument_function" },
	[PEEMU_MISSED_SHARED] = { "call",
				  "went unrecorded in a child of clone() or vfork() that shares its parent's TLS",
				  "use fork() or pthread_create()" },
	[PEEMU_MISSED_DEEP] = { "call",
				"found no memory for a frame, so the deepest calls are missing",
				"raise 'ulimit -v', or free some memory" },
	[PEEMU_MISSED_LIBRARY] = { "load",
				   "by dlmopen() or with RTLD_DEEPBIND could not be followed, so calls in those libraries are missing",
				   "load them from the main program, by a plain path" },
	[PEEMU_MISSED_CONSTRUCTORS] = { "load",
					"by dlmopen(), with RTLD_DEEPBIND or in a static program ran constructors, whose calls are missing",
					"use plain dlopen() in a dynamic program" },
};

void tracer_warn(struct tracer *tracer, const char *key, const char *format,
		 ...)
{
	char text[2 * PEEMU_ERROR_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	msg_warn("%s", text);
	rec_meta(tracer->writer, key, text);
}

/* A buffer overrun from the mapping below would hit these fields first. */
static bool is_damaged(const struct tracer_session *session)
{
	const struct peemu_session *shared = session->shared;

	return shared->version != PEEMU_SESSION_VERSION || shared->closed ||
	       memcmp(&shared->layout, &session->layout,
		      sizeof(shared->layout));
}

static void report_missed(struct tracer *tracer,
			  const struct tracer_session *session)
{
	const struct peemu_session *shared = session->shared;
	uint32_t count = shared->missed[PEEMU_MISSED_THREAD];
	unsigned int i;

	if (shared->mismatched)
		tracer_warn(tracer, REC_META_INCOMPLETE,
			    "a program's libpeemu is of another version than this peemu, and was not recorded; rebuild it");
	if (count)
		tracer_warn(tracer, REC_META_INCOMPLETE,
			    "%u %s not recorded: the limit is %u at once, and depends on free memory; free some, or run fewer threads",
			    count, plural(count, "thread was", "threads were"),
			    session->layout.max_slots);
	for (i = 0; i < PEEMU_NR_MISSED; i++) {
		count = shared->missed[i];
		if (count && missed[i].unit)
			tracer_warn(tracer, REC_META_INCOMPLETE,
				    "%u %s%s %s; %s", count, missed[i].unit,
				    plural(count, "", "s"), missed[i].what,
				    missed[i].remedy);
	}
	if (session->nr_slots > session->layout.nr_large)
		msg_note("to spare memory, threads past the first %u had a small buffer",
			 session->layout.nr_large);
}

static void report_trouble(struct tracer *tracer)
{
	char time[NUMBER_LEN];
	unsigned int i;

	for (i = 0; i < tracer->nr_sessions; i++)
		tracer->damaged |= is_damaged(tracer->session[i]);

	/* The figures below come from the same memory, so are not to be trusted. */
	if (tracer->damaged) {
		tracer_warn(tracer, REC_META_UNRELIABLE,
			    "the command overwrote the tracer's memory, so calls may be missing or wrong; look for a stray pointer");
		return;
	}
	for (i = 0; i < tracer->nr_sessions; i++)
		report_missed(tracer, tracer->session[i]);
	if (tracer->unconnected)
		tracer_warn(tracer, REC_META_INCOMPLETE,
			    "%u %s not recorded: each needs memory and 3 free descriptors, and the limit is %u users",
			    tracer->unconnected,
			    plural(tracer->unconnected, "process was",
				   "processes were"),
			    TRACER_MAX_USERS);
	if (tracer->outlived)
		tracer_warn(tracer, REC_META_INCOMPLETE,
			    "the command left a process still running, whose later calls and regions are not recorded; keep it in the foreground, or wait for it, as with -- sh -c 'PROGRAM; sleep 10'");
	if (tracer->lost)
		msg_warn("%" PRIu64 " %s lost; %s", tracer->lost,
			 plural(tracer->lost, "entry, exit or region edge was",
				"entries, exits or region edges were"),
			 tracer->options.no_wait ?
				 "leave out --no-wait, or give a larger --call-buffer" :
				 "the recorder was stopped, or a signal handler made thousands of calls inside a hook");
	if (tracer->lost_switches)
		msg_warn("%" PRIu64
			 " %s lost, so some time switched out counts as running",
			 tracer->lost_switches,
			 plural(tracer->lost_switches, "context switch was",
				"context switches were"));
	if (tracer->waited_ns >= NOTABLE_WAIT_NS)
		msg_note("threads waited %s for the recorder, which is charged to no function; --no-wait drops calls instead",
			 human_time(time, tracer->waited_ns));
}

static void report_calls(struct tracer *tracer)
{
	char size[NUMBER_LEN];

	if (tracer->nr_traced)
		msg_note("traced the calls of %u %s: %s", tracer->nr_traced,
			 plural(tracer->nr_traced, "thread", "threads"),
			 human_bytes(size, tracer->bytes));
	else if (tracer->options.paused && tracer->nr_streams)
		tracer_warn(tracer, REC_META_WARNING,
			    "no call was traced: with --paused the program must call peemu_trace_on()");
	else
		tracer_warn(tracer, REC_META_WARNING,
			    "no call was traced: build the program with -finstrument-functions, and if it is static, link it with libpeemu.a");
}

void tracer_summarize(struct tracer *tracer)
{
	report_trouble(tracer);
	if (tracer->options.functions)
		report_calls(tracer);
}
