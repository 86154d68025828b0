/* SPDX-License-Identifier: GPL-2.0 */
/* Lays out a flame graph, for the page and for SVG files alike. */
#ifndef FORMAT_GRAPH_H
#define FORMAT_GRAPH_H

#include "report/format/weight.h"

#define GRAPH_MAX_DEPTH 500

/* @start and @width are weights. */
struct graph_frame {
	const struct function *function; /* NULL for the root, "all" */
	unsigned int depth;
	uint64_t start, width;
};

/**
 * struct graph - the caller sets the first three members, and frees @frames
 * @weight: the measure that gives a frame its width
 * @inverted: the first level has each function's self weight, and the next
 *	levels have its callers. If false, the graph is the call tree.
 * @max_frames: the narrowest are dropped until no more than this are left
 * @frames: the root, then each frame followed by those that rest on it
 * @nr_frames: the length of @frames
 * @pruned: frames were dropped. No other frame's width changes by that.
 * @min_width: during the layout, narrower frames are dropped
 * @overfull: during the layout, more than @max_frames were wide enough
 */
struct graph {
	const struct weight *weight;
	bool inverted;
	size_t max_frames;

	struct graph_frame *frames;
	size_t nr_frames;
	bool pruned;

	uint64_t min_width;
	bool overfull;
};

/* Returns a copy of the tree, which serves any number of graphs. The caller frees it. */
struct graph_node *graph_nodes(const struct profile *profile);
void graph_weigh(struct graph_node *root, const struct weight *weight);
/* @root has been weighed by @graph->weight. */
void graph_lay_out(struct graph *graph, struct graph_node *root);

/* Returns 0xRRGGBB: warm in the first function's module, and cool in others. */
uint32_t graph_colour(const struct profile *profile,
		      const struct function *function);

#endif /* FORMAT_GRAPH_H */
