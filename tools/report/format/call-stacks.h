/* SPDX-License-Identifier: GPL-2.0 */
/* A set of call stacks, in which each has a number. */
#ifndef FORMAT_CALL_STACKS_H
#define FORMAT_CALL_STACKS_H

#include "report/reader/code-samples.h"

struct call_stack {
	const struct call_stack *caller; /* or NULL */
	const struct function *function;
	size_t id; /* counts from 1, and is above its caller's */
};

/* Starts as all zeros. */
struct call_stacks {
	struct call_stack **all; /* in order of their IDs */
	size_t nr;
	struct map callees;
	struct map sampled; /* by their root, and the sample's path */
};

/* Returns the stack that exists, or else adds it in @pool. */
const struct call_stack *call_stacks_find(struct call_stacks *stacks,
					  struct obstack *pool,
					  const struct call_stack *caller,
					  const struct function *function);
/* The same for all of the sample's frames, above @root, which may be NULL. */
const struct call_stack *
call_stacks_of_sample(struct call_stacks *stacks, struct obstack *pool,
		      const struct call_stack *root,
		      const struct code_sample *sample);

/* Stands for the callees that call_stacks_prune() has left out. */
extern const struct function function_more;

/*
 * Fills the empty set @kept with the @most heaviest stacks, by @weights and those of
 * their callees. Returns an array that has, for each stack's ID less 1, that of its
 * stand-in in @kept, less 1. The caller frees it.
 */
size_t *call_stacks_prune(const struct call_stacks *stacks,
			  const double *weights, size_t most,
			  struct call_stacks *kept, struct obstack *pool);

void call_stacks_free(struct call_stacks *stacks);

#endif /* FORMAT_CALL_STACKS_H */
