// SPDX-License-Identifier: GPL-2.0
#include "report/format/call-stacks.h"
#include "report/util/order.h"

const struct function function_more = { .name = "[...]",
					.module = "[...]",
					.kind = FUNCTION_LABEL };

const struct call_stack *call_stacks_find(struct call_stacks *stacks,
					  struct obstack *pool,
					  const struct call_stack *caller,
					  const struct function *function)
{
	struct call_stack *stack = map_get(&stacks->callees, (uintptr_t)caller,
					   (uintptr_t)function);

	if (stack)
		return stack;
	stack = pool_zalloc(pool, sizeof(*stack));
	array_add(stacks->all, stacks->nr, stack);
	*stack = (struct call_stack){ caller, function, .id = stacks->nr };
	map_put(&stacks->callees, (uintptr_t)caller, (uintptr_t)function,
		stack);
	return stack;
}

const struct call_stack *call_stacks_of_sample(struct call_stacks *stacks,
					       struct obstack *pool,
					       const struct call_stack *root,
					       const struct code_sample *sample)
{
	const struct call_stack *stack = map_get(&stacks->sampled,
						 (uintptr_t)root, sample->path);

	if (stack)
		return stack;
	stack = root;
	for (unsigned int i = sample->nr_frames; i--;)
		stack = call_stacks_find(stacks, pool, stack,
					 sample->frames[i].function);
	map_put(&stacks->sampled, (uintptr_t)root, sample->path, (void *)stack);
	return stack;
}

/* A caller is at least as heavy as its callee and comes first, so it is kept too. */
static bool *choose(const struct call_stacks *stacks, const double *weights,
		    size_t most)
{
	double *totals = zalloc(stacks->nr, sizeof(*totals));
	bool *chosen = zalloc(stacks->nr, sizeof(*chosen));
	size_t *order;

	for (size_t i = stacks->nr; i--;) {
		const struct call_stack *caller = stacks->all[i]->caller;

		totals[i] += weights[i];
		if (caller)
			totals[caller->id - 1] += totals[i];
	}
	order = heaviest_first(totals, stacks->nr);
	for (size_t i = 0; i < MIN(most, stacks->nr); i++)
		chosen[order[i]] = true;
	free(order);
	free(totals);
	return chosen;
}

size_t *call_stacks_prune(const struct call_stacks *stacks,
			  const double *weights, size_t most,
			  struct call_stacks *kept, struct obstack *pool)
{
	size_t *places = zalloc(stacks->nr, sizeof(*places));
	bool *chosen = choose(stacks, weights, most);

	for (size_t i = 0; i < stacks->nr; i++) {
		const struct call_stack *stack = stacks->all[i], *place = NULL;

		if (stack->caller)
			place = kept->all[places[stack->caller->id - 1]];
		if (!place || place->function != &function_more)
			place = call_stacks_find(kept, pool, place,
						 chosen[i] ? stack->function :
							     &function_more);
		places[i] = place->id - 1;
	}
	free(chosen);
	return places;
}

void call_stacks_free(struct call_stacks *stacks)
{
	map_free(&stacks->callees);
	map_free(&stacks->sampled);
	free(stacks->all);
}
