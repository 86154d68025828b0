// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "report/diff/tree.h"

#define MAX_STACKS 20000

/* One run's own cost of a stack, which several of its nodes may share. */
struct run_cost {
	double amount;
	double squares; /* of the sampling errors */
};

/* Addresses match nothing in another build, so they share a name. */
static const struct function *by_name(struct diff_tree *tree, struct diff *diff,
				      const struct function *function)
{
	const char *name = diff_text(diff, function->kind == FUNCTION_UNNAMED ?
						   "[unnamed]" :
						   function->name);
	struct function *own = map_get(&tree->functions, (uintptr_t)name, 0);

	if (!own) {
		own = pool_zalloc(&diff->pool, sizeof(*own));
		own->name = name;
		map_put(&tree->functions, (uintptr_t)name, 0, own);
	}
	return own;
}

/* The first run chooses the measure. Returns its index, or -1 with a fault. */
static int find_measure(struct diff_tree *tree, struct diff *diff,
			const struct profile *profile)
{
	int measure;

	if (!profile->root || !profile->root->child) {
		tree->fault = "a run has no functions";
		return -1;
	}
	if (!tree->weight) {
		tree->weight = diff_text(diff, profile->measure[profile->rank]);
		tree->sampled = profile->sampled;
	}
	measure = profile_measure(profile, tree->weight);
	if (tree->sampled != profile->sampled)
		tree->fault = "some runs have samples and others traced calls";
	else if (measure < 0 || profile->root->total_absent & BIT(measure))
		tree->fault =
			pool_printf(&diff->pool,
				    "a run has no count of %s for some functions",
				    tree->weight);
	return tree->fault ? -1 : measure;
}

static struct run_cost *sum_run(struct diff_tree *tree, struct diff *diff,
				const struct profile *profile,
				unsigned int measure)
{
	struct run_cost *costs = zalloc(tree->stacks.nr + profile->nr_nodes,
					sizeof(*costs));
	const struct call_stack *stack = NULL;
	unsigned int depth = 0;

	for (const struct node *node = profile->root->child; node;
	     node = node_next(node), depth++) {
		for (; stack && depth >= node->depth; depth--)
			stack = stack->caller;
		stack = call_stacks_find(&tree->stacks, &diff->pool, stack,
					 by_name(tree, diff, node->function));
		costs[stack->id - 1].amount += node->self[measure];
		if (profile->sampled)
			costs[stack->id - 1].squares +=
				pow(sampling_error(profile, node, false,
						   measure),
				    2);
	}
	return costs;
}

/* A stack costs 0 in a run that does not have it. */
static void fill_runs(struct figure *self, enum side side, unsigned int runs)
{
	while (self->runs[side].n < runs)
		spread_add(&self->runs[side], 0);
}

void diff_tree_add(struct diff_tree *tree, struct diff *diff,
		   const struct profile *profile, enum side side)
{
	int measure = tree->fault ? -1 : find_measure(tree, diff, profile);
	struct run_cost *costs;

	if (measure < 0)
		return;
	tree->estimate |= !!(profile->estimates & BIT(measure));
	costs = sum_run(tree, diff, profile, measure);
	while (tree->nr_self < tree->stacks.nr)
		array_add(tree->self, tree->nr_self, (struct figure){});
	for (size_t i = 0; i < tree->stacks.nr; i++) {
		struct figure *self = &tree->self[i];

		fill_runs(self, !side, diff->runs[!side]);
		fill_runs(self, side, diff->runs[side] - 1);
		spread_add(&self->runs[side], costs[i].amount);
		self->sampling[side] += costs[i].squares;
	}
	free(costs);
}

/* The stacks are taken to vary each for itself. */
static void merge(struct figure *to, const struct figure *from)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		to->runs[side].n = from->runs[side].n;
		to->runs[side].mean += from->runs[side].mean;
		to->runs[side].squares += from->runs[side].squares;
		to->sampling[side] += from->sampling[side];
	}
}

void diff_tree_finish(struct diff_tree *tree, struct diff *diff)
{
	double *weights = zalloc(tree->nr_self, sizeof(*weights));
	struct call_stacks kept = {};
	struct figure *self;
	size_t *places;

	if (!diff->checks.comparable && !tree->fault)
		tree->fault = "the runs are not comparable";
	for (size_t i = 0; i < tree->nr_self; i++)
		weights[i] = tree->self[i].runs[OLD].mean +
			     tree->self[i].runs[NEW].mean;
	places = call_stacks_prune(&tree->stacks, weights, MAX_STACKS, &kept,
				   &diff->pool);
	self = zalloc(kept.nr, sizeof(*self));
	for (size_t i = 0; i < tree->nr_self; i++)
		merge(&self[places[i]], &tree->self[i]);
	call_stacks_free(&tree->stacks);
	free(tree->self);
	tree->stacks = kept;
	tree->self = self;
	tree->nr_self = kept.nr;
	free(places);
	free(weights);
}

void diff_tree_free(struct diff_tree *tree)
{
	call_stacks_free(&tree->stacks);
	map_free(&tree->functions);
	free(tree->self);
}
