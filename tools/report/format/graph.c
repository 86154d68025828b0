// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/format/graph.h"

/* A stack's weight, and the caller that the inverted graph has reached. */
struct stack {
	const struct node *node;
	uint64_t weight;
};

/* Stacks that have reached the same function. */
struct group {
	struct stack *stacks;
	size_t nr;
	uint64_t weight;
};

static struct frame *add_frame(struct graph *graph,
			       const struct function *function,
			       unsigned int depth, uint64_t start)
{
	struct frame *frame = &graph->frames[graph->nr_frames++];

	*frame = (struct frame){ function, depth, start, 0 };
	return frame;
}

/* What rests on a frame is no wider, so a narrow one is the last by now. */
static void end_frame(struct graph *graph, struct frame *frame, uint64_t end)
{
	frame->width = end - frame->start;
	if (frame->width >= graph->min_width)
		return;
	graph->pruned |= frame->width > 0;
	graph->nr_frames--;
}

/* Stops early once there are too many frames. */
static void lay_out_tree(struct graph *graph, const struct node *node)
{
	struct frame *open[GRAPH_MAX_DEPTH + 1];
	uint64_t at = 0;

	while (node &&
	       graph->nr_frames <= graph->max_frames + GRAPH_MAX_DEPTH) {
		const struct node *next = node_next(node);
		unsigned int level = next ? next->depth : 1;

		if (node->depth <= GRAPH_MAX_DEPTH)
			open[node->depth] = add_frame(graph, node->function,
						      node->depth, at);
		/* A function's own weight lies right of what it called. */
		for (; node->depth >= level; node = node->parent) {
			at += weight_of(graph->weight, node);
			if (node->depth <= GRAPH_MAX_DEPTH)
				end_frame(graph, open[node->depth], at);
			else if (weight_of(graph->weight, node))
				graph->pruned = true;
		}
		node = next;
	}
}

static int by_function(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;
	unsigned int x = a->node->function->index, y = b->node->function->index;

	return (x > y) - (x < y);
}

static int by_weight(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return by_function(a->stacks, b->stacks);
}

/* Returns the groups, heaviest first, and sets *@nr to their number. */
static struct group *split(const struct group *whole, size_t *nr)
{
	struct stack *stack, *end = whole->stacks + whole->nr;
	struct group *groups = zalloc(1, sizeof(*groups));

	qsort(whole->stacks, whole->nr, sizeof(*stack), by_function);
	*nr = 0;
	for (stack = whole->stacks; stack < end; stack++) {
		if (!*nr || by_function(stack - 1, stack)) {
			groups = grow(groups, *nr, sizeof(*groups));
			groups[(*nr)++] = (struct group){ stack, 0, 0 };
		}
		groups[*nr - 1].nr++;
		groups[*nr - 1].weight += stack->weight;
	}
	qsort(groups, *nr, sizeof(*groups), by_weight);
	return groups;
}

static void move_to_callers(struct group *group)
{
	size_t kept = 0, i;

	for (i = 0; i < group->nr; i++) {
		struct stack stack = group->stacks[i];

		stack.node = stack.node->parent;
		if (stack.node->function)
			group->stacks[kept++] = stack;
	}
	group->nr = kept;
}

static void lay_out_callers(struct graph *graph, const struct group *whole,
			    unsigned int depth, uint64_t start)
{
	size_t nr, i;
	struct group *groups = split(whole, &nr);

	for (i = 0; i < nr && graph->nr_frames <= graph->max_frames; i++) {
		struct group *group = &groups[i];
		struct frame *frame;

		if (group->weight < graph->min_width ||
		    depth > GRAPH_MAX_DEPTH) {
			graph->pruned = true;
			break;
		}
		frame = add_frame(graph, group->stacks->node->function, depth,
				  start);
		frame->width = group->weight;
		move_to_callers(group);
		lay_out_callers(graph, group, depth + 1, start);
		start += group->weight;
	}
	free(groups);
}

static void lay_out_inverted(struct graph *graph, const struct node *node)
{
	struct group all = { .stacks = zalloc(1, sizeof(struct stack)) };

	for (; node; node = node_next(node)) {
		struct stack stack = { node, weight_of(graph->weight, node) };

		if (!stack.weight)
			continue;
		all.stacks = grow(all.stacks, all.nr, sizeof(stack));
		all.stacks[all.nr++] = stack;
	}
	lay_out_callers(graph, &all, 1, 0);
	free(all.stacks);
}

void graph_lay_out(struct graph *graph, const struct profile *profile)
{
	const struct node *first = profile->root->child, *node;
	uint64_t total = 0, least;

	for (node = first; node; node = node_next(node))
		total += weight_of(graph->weight, node);
	/* The first width to try, once keeping all has failed. */
	least = total / graph->max_frames / 4;
	graph->frames = zalloc(graph->max_frames + GRAPH_MAX_DEPTH + 2,
			       sizeof(*graph->frames));
	graph->min_width = 1;
	do {
		graph->nr_frames = 0;
		graph->pruned = false;
		add_frame(graph, NULL, 0, 0)->width = total;
		if (graph->inverted)
			lay_out_inverted(graph, first);
		else
			lay_out_tree(graph, first);
		if (graph->min_width < least)
			graph->min_width = least;
		else
			graph->min_width *= 2;
	} while (graph->nr_frames > graph->max_frames && graph->min_width);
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
	if (first->function->kind == FUNCTION_THREAD && first->child)
		first = first->child;
	if (!strcmp(function->module, first->function->module))
		return warm[hash_text(function->name) % ARRAY_SIZE(warm)];
	return cool[hash_text(function->module) % ARRAY_SIZE(cool)];
}
