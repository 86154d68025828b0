// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/format/graph.h"
#include "report/format/numbering.h"
#include "report/util/order.h"

/*
 * A node of the call tree, with its weights. Each layout is tried several times,
 * and an array of these is much faster to walk than the tree.
 */
struct graph_node {
	const struct node *node;
	const struct function *function;
	uint64_t self, total;
	unsigned int depth;
	unsigned int up; /* the distance back to its caller in the array */
	unsigned int nr_below; /* its descendants, which follow it */
	/* How far up this stack the inverted graph has walked. */
	const struct graph_node *reached;
	struct graph_node *next; /* in its group */
};

/* Stacks that have reached the same function. */
struct stack_group {
	const struct function *function;
	struct graph_node *stacks;
	uint64_t weight;
};

/* The array is in preorder, with the root first. */
struct graph_node *graph_nodes(const struct profile *profile)
{
	struct graph_node *calls = zalloc(1, sizeof(*calls)), *call;
	const struct node *node;
	size_t nr = 1;

	for (node = profile->root->child; node; node = node_next(node)) {
		size_t caller = nr - 1;

		while (calls[caller].depth >= node->depth)
			caller -= calls[caller].up;
		calls = grow(calls, nr, sizeof(*calls));
		calls[nr] = (struct graph_node){ node, node->function,
						 .depth = node->depth,
						 .up = nr - caller };
		nr++;
	}
	for (call = calls + nr - 1; call > calls; call--)
		(call - call->up)->nr_below += call->nr_below + 1;
	return calls;
}

void graph_weigh(struct graph_node *root, const struct weight *weight)
{
	struct graph_node *call, *last = root + root->nr_below;

	root->total = 0;
	for (call = root + 1; call <= last; call++) {
		call->self = weight_of(weight, call->node);
		call->total = call->self;
	}
	for (call = last; call > root; call--)
		(call - call->up)->total += call->total;
}

/* Returns whether the frame is drawn, and so may have others on it. */
static bool add_frame(struct graph *graph, struct graph_frame frame)
{
	if (frame.width < graph->min_width || frame.depth > GRAPH_MAX_DEPTH) {
		graph->pruned |= frame.width > 0;
		return false;
	}
	if (graph->nr_frames == graph->max_frames) {
		graph->overfull = true;
		return false;
	}
	graph->frames[graph->nr_frames++] = frame;
	return true;
}

/* Callees are drawn from the left. The rest of the width is self weight. */
static void lay_out_callees(struct graph *graph,
			    const struct graph_node *caller, uint64_t start)
{
	const struct graph_node *call, *last = caller + caller->nr_below;

	for (call = caller + 1; call <= last; call += call->nr_below + 1) {
		if (add_frame(graph,
			      (struct graph_frame){ call->function, call->depth,
						    start, call->total }))
			lay_out_callees(graph, call, start);
		start += call->total;
	}
}

static int by_weight(const void *left, const void *right)
{
	const struct stack_group *a = left, *b = right;

	return compare(b->weight, a->weight) ?:
		       compare(a->function->index, b->function->index);
}

/*
 * Groups the @stacks by the function that each has reached, and moves each up
 * one caller. Drops those at the root. Sets *@nr to the number of groups.
 */
static struct stack_group *split(struct graph_node *stacks, size_t *nr)
{
	struct stack_group *groups = zalloc(1, sizeof(*groups)), *group;
	struct numbering functions = {};
	struct graph_node *stack, *next;

	*nr = 0;
	for (stack = stacks; stack; stack = next) {
		const struct function *function = stack->reached->function;
		size_t i;

		next = stack->next;
		if (!function)
			continue;
		i = numbering_of(&functions, function);
		if (i == *nr)
			array_add(groups, *nr,
				  (struct stack_group){ .function = function });
		group = &groups[i];
		group->weight += stack->self;
		stack->reached -= stack->reached->up;
		stack->next = group->stacks;
		group->stacks = stack;
	}
	numbering_free(&functions);
	return groups;
}

static void lay_out_callers(struct graph *graph, struct graph_node *stacks,
			    unsigned int depth, uint64_t start)
{
	size_t nr, wide = 0, i;
	struct stack_group *groups = split(stacks, &nr);

	/* Drop the narrow groups before the sort, as they are usually most. */
	for (i = 0; i < nr; i++)
		if (groups[i].weight >= graph->min_width)
			groups[wide++] = groups[i];
	graph->pruned |= wide < nr;
	qsort(groups, wide, sizeof(*groups), by_weight);
	for (i = 0; i < wide; start += groups[i++].weight)
		if (add_frame(graph,
			      (struct graph_frame){ groups[i].function, depth,
						    start, groups[i].weight }))
			lay_out_callers(graph, groups[i].stacks, depth + 1,
					start);
	free(groups);
}

/* Returns a list of the stacks whose self weight is not 0. */
static struct graph_node *list_stacks(struct graph_node *root)
{
	struct graph_node *stacks = NULL, *call;

	for (call = root + root->nr_below; call > root; call--) {
		if (!call->self)
			continue;
		call->reached = call;
		call->next = stacks;
		stacks = call;
	}
	return stacks;
}

static void try_layout(struct graph *graph, struct graph_node *root)
{
	graph->frames[0] = (struct graph_frame){ .width = root->total };
	graph->nr_frames = 1;
	graph->pruned = false;
	graph->overfull = false;
	if (graph->inverted)
		lay_out_callers(graph, list_stacks(root), 1, 0);
	else
		lay_out_callees(graph, root, 0);
}

void graph_lay_out(struct graph *graph, struct graph_node *root)
{
	/* If not all frames fit, this is the first minimum width to try. */
	uint64_t least = root->total / graph->max_frames / 4;

	graph->frames = zalloc(graph->max_frames, sizeof(*graph->frames));
	graph->min_width = 1;
	do {
		try_layout(graph, root);
		if (graph->min_width < least)
			graph->min_width = least;
		else
			graph->min_width *= 2;
	} while (graph->overfull && graph->min_width);
	graph->pruned |= graph->overfull;
}

static uint32_t hash_text(const char *text)
{
	uint32_t hash = 2166136261;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 16777619;
	return hash >> 8;
}

uint32_t graph_colour(const struct profile *profile,
		      const struct function *function)
{
	static const uint32_t warm[] = { 0xf9a26c, 0xfbb871, 0xf6917a, 0xfccb7c,
					 0xf7ab88, 0xf4bf5e, 0xfa9d5a };
	static const uint32_t cool[] = { 0x8fc7ef, 0x93d6b4, 0xb4bdf2, 0x86d3d8,
					 0xbcd98b };
	static const uint32_t grey[] = { 0xd3d9e2, 0xc3cbd7, 0xb4bdcb };
	const struct node *first = profile->root->child;

	if (!function)
		return grey[0];
	if (function->kind != FUNCTION_NAMED)
		return grey[hash_text(function->name) % ARRAY_SIZE(grey)];
	if (!first)
		return cool[0];
	if (first->function->kind == FUNCTION_THREAD && first->child)
		first = first->child;
	if (!strcmp(function->module, first->function->module))
		return warm[hash_text(function->name) % ARRAY_SIZE(warm)];
	return cool[hash_text(function->module) % ARRAY_SIZE(cool)];
}
