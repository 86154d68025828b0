/* SPDX-License-Identifier: GPL-2.0 */
/* Lays out a flame graph, for the page and for SVG files alike. */
#ifndef FORMAT_GRAPH_H
#define FORMAT_GRAPH_H

#include "report/format/weight.h"

#define GRAPH_MAX_DEPTH 500

/* @start and @width are weights. */
struct frame {
	const struct function *function; /* NULL for the root, "all" */
	unsigned int depth;
	uint64_t start, width;
};

/**
 * struct graph - the caller sets the first three members, and frees @frames
 * @weight: what a width is
 * @inverted: the functions come next to the root, each by its own weight, and
 *	their callers follow. Otherwise it is the call tree.
 * @max_frames: the narrowest are dropped until no more than this are left
 * @frames: the root, then each frame followed by those that rest on it
 * @nr_frames: how many
 * @pruned: frames were dropped. No other frame's width changes by that.
 * @min_width: while it is laid out: of the frames to keep
 * @overfull: while it is laid out: more than @max_frames are that wide
 */
struct graph {
	const struct weight *weight;
	bool inverted;
	size_t max_frames;

	struct frame *frames;
	size_t nr_frames;
	bool pruned;

	uint64_t min_width;
	bool overfull;
};

void graph_lay_out(struct graph *graph, const struct profile *profile);

/* As 0xRRGGBB: warm in the first function's module, and cool in others. */
uint32_t graph_colour(const struct profile *profile,
		      const struct function *function);

#endif /* FORMAT_GRAPH_H */
