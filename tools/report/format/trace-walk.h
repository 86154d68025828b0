/* SPDX-License-Identifier: GPL-2.0 */
/* What trace.c and trace-rows.c share. */
#ifndef FORMAT_TRACE_WALK_H
#define FORMAT_TRACE_WALK_H

#include "report/format/trace.h"

struct walk {
	struct trace *trace;
	struct report *report;
	struct map threads; /* a track, by a thread's index and the kind */
};

/* Announces a copy of @like, with what it leaves out filled in. */
struct track *walk_add_track(struct walk *walk, const struct track *like);
/* A time of the report as one of the trace. */
uint64_t walk_time(const struct walk *walk, uint64_t time);
/* 0, or why the output has failed. */
int walk_error(const struct walk *walk);

/* The tracks of the CPUs and the DDR, and their gaps. */
int walk_rows(struct walk *walk);

#endif /* FORMAT_TRACE_WALK_H */
