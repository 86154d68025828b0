/* SPDX-License-Identifier: GPL-2.0 */
/* The call trees of all runs as one, for a flame graph. Functions match by name. */
#ifndef REPORT_DIFF_TREE_H
#define REPORT_DIFF_TREE_H

#include "report/diff/diff.h"
#include "report/format/call-stacks.h"

/* Starts as all zeros. */
struct diff_tree {
	const char *weight; /* the name of the measure */
	bool sampled, estimate;
	const char *fault; /* why there is no graph, or NULL */
	struct call_stacks stacks;
	struct figure *self; /* of each stack */
	size_t nr_self;
	struct map functions; /* by name */
};

/* Adds a run, which @diff->runs counts already. */
void diff_tree_add(struct diff_tree *tree, struct diff *diff,
		   const struct profile *profile, enum side side);
/* After the last run: keeps as many stacks as a page can show. */
void diff_tree_finish(struct diff_tree *tree, struct diff *diff);
void diff_tree_free(struct diff_tree *tree);

#endif /* REPORT_DIFF_TREE_H */
