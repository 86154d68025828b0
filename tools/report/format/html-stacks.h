/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call tree over time, for the page's selections. Its first level says whether
 * the whole report shows the stacks above it, and its second is their process.
 */
#ifndef FORMAT_HTML_STACKS_H
#define FORMAT_HTML_STACKS_H

#include "report/format/call-stacks.h"
#include "report/format/numbering.h"
#include "report/format/sums.h"

struct timed_tree {
	struct report *report;
	struct sums_layout
		layout; /* the profile's measures, and then the calls */
	struct sums *sums; /* a stack's key is its ID less 1 */
	struct call_stacks stacks;
	struct map owners;
};

void timed_tree_init(struct timed_tree *tree, struct report *report,
		     const struct profile *profile);
void timed_tree_free(struct timed_tree *tree);

/* The stack on which the outermost functions of a process stand. */
const struct call_stack *timed_tree_root(struct timed_tree *tree, uint32_t pid,
					 bool shown);
const struct call_stack *timed_tree_callee(struct timed_tree *tree,
					   const struct call_stack *caller,
					   const struct function *function);

/* Writes members of PageData. Functions are written as their number in @names. */
void timed_tree_write(struct timed_tree *tree, struct numbering *names,
		      FILE *out);

#endif /* FORMAT_HTML_STACKS_H */
