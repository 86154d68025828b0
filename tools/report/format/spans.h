/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Named stretches of time (marks, gaps, regions, calls) for the page's lanes,
 * in bounded memory. Past a limit, short neighbours are joined and counted;
 * long ones stay as they are.
 */
#ifndef FORMAT_SPANS_H
#define FORMAT_SPANS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SPANS_MAX_LANES 64
#define SPANS_MAX_DEPTH 24

struct span {
	uint64_t start, end;
	uint64_t count;
	uint64_t longest; /* of those joined, which gives its name */
	const char *name;
	bool mixed; /* those joined had different names */
};

struct span_row {
	struct span *spans;
	size_t nr;
};

struct span_lane {
	const char *name;
	struct span_row rows[SPANS_MAX_DEPTH];
};

/* Starts as all zeros. */
struct spans {
	struct span_lane lanes[SPANS_MAX_LANES];
	unsigned int nr_lanes;
	size_t nr_spans;
	uint64_t width; /* that a joined span may have */
	uint64_t left_out; /* for want of a lane, or too deep */
};

/*
 * Names are not copied, and equal names of spans have one address. Returns the
 * lane's number, which may be past the limit.
 */
unsigned int spans_add_lane(struct spans *spans, const char *name);
/* The spans of one depth of a lane come in order, and do not overlap. */
void spans_add(struct spans *spans, unsigned int lane, unsigned int depth,
	       uint64_t start, uint64_t end, const char *name);
/* As a SpanSet of page/types.d.ts. */
void spans_write(struct spans *spans, FILE *out);
void spans_free(struct spans *spans);

#endif /* FORMAT_SPANS_H */
