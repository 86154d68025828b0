// SPDX-License-Identifier: GPL-2.0
#include "report/format/html-stacks.h"
#include "report/format/text.h"
#include "report/view/columns.h"

#define BUDGET 250000
#define MAX_STACKS 8000

/* The label of one of the first two levels. */
struct owner {
	struct function label;
	uint32_t pid;
	bool shown;
};

void timed_tree_init(struct timed_tree *tree, struct report *report,
		     const struct profile *profile)
{
	struct sums_layout *layout = &tree->layout;
	struct call_table table;

	call_table_init(&table, report, profile, profile->of_calls);
	*tree = (struct timed_tree){ .report = report };
	layout->budget = BUDGET;
	layout->nr_columns = profile->nr_measures;
	layout->rank = profile->rank;
	layout->estimates = profile->estimates;
	layout->ratios = table.ratios;
	for (unsigned int i = 0; i < profile->nr_measures; i++)
		if (profile->of_calls & BIT(i))
			layout->name[i] = profile->measure[i];
	if (!profile->sampled && !(profile->stream_flags & REC_STREAM_NO_CALLS))
		layout->name[layout->nr_columns++] = "calls";
	tree->sums = sums_new(report, layout);
}

void timed_tree_free(struct timed_tree *tree)
{
	sums_free(tree->sums);
	call_stacks_free(&tree->stacks);
	map_free(&tree->owners);
}

const struct call_stack *timed_tree_callee(struct timed_tree *tree,
					   const struct call_stack *caller,
					   const struct function *function)
{
	return call_stacks_find(&tree->stacks, &tree->report->pool, caller,
				function);
}

static const struct function *owner_label(struct timed_tree *tree, uint32_t pid,
					  bool shown)
{
	struct owner *owner = map_get(&tree->owners, pid, shown);

	if (!owner) {
		owner = pool_zalloc(&tree->report->pool, sizeof(*owner));
		*owner = (struct owner){ { .kind = FUNCTION_THREAD },
					 pid,
					 shown };
		map_put(&tree->owners, pid, shown, owner);
	}
	return &owner->label;
}

const struct call_stack *timed_tree_root(struct timed_tree *tree, uint32_t pid,
					 bool shown)
{
	const struct call_stack *group =
		timed_tree_callee(tree, NULL, owner_label(tree, 0, shown));

	return timed_tree_callee(tree, group, owner_label(tree, pid, shown));
}

static bool is_owner(const struct call_stack *stack)
{
	return stack->function->kind == FUNCTION_THREAD;
}

static void write_key(const struct call_stack *stack, struct numbering *names,
		      FILE *out)
{
	const struct owner *owner = (const struct owner *)stack->function;
	long caller = stack->caller ? (long)stack->caller->id - 1 : -1;

	if (is_owner(stack))
		fprintf(out, "[%ld,-1,%u,%d]", caller, owner->pid,
			owner->shown);
	else
		fprintf(out, "[%ld,%zu]", caller,
			numbering_of(names, stack->function));
}

/*
 * Writes the heaviest of @stacks. The tree's key N is their index @places[N], or N
 * itself if there are no @places. Returns whether any stack was left out.
 */
static bool write_pruned(struct timed_tree *tree,
			 const struct call_stacks *stacks, const size_t *places,
			 struct numbering *names, FILE *out)
{
	size_t nr = tree->stacks.nr, *pruned;
	size_t *keys = zalloc(nr, sizeof(*keys));
	double *weights = zalloc(stacks->nr, sizeof(*weights));
	double *own = sums_weights(tree->sums, nr);
	struct call_stacks kept = {};

	for (size_t i = 0; i < nr; i++) {
		keys[i] = places ? places[i] : i;
		weights[keys[i]] += own[i];
	}
	pruned = call_stacks_prune(stacks, weights, MAX_STACKS, &kept,
				   &tree->report->pool);
	for (size_t i = 0; i < nr; i++)
		keys[i] = pruned[keys[i]];
	fputs("{\"keys\":[", out);
	for (size_t i = 0; i < kept.nr; i++) {
		fputs(comma(i), out);
		write_key(kept.all[i], names, out);
	}
	fputs("],", out);
	sums_write(tree->sums, keys, kept.nr, out);
	fputs("},\n", out);
	call_stacks_free(&kept);
	free(pruned);
	free(own);
	free(weights);
	free(keys);
	return stacks->nr > MAX_STACKS;
}

/* A function may cost much in all, though each of its stacks was too light to keep. */
static void write_without_callers(struct timed_tree *tree,
				  struct numbering *names, FILE *out)
{
	size_t *places = zalloc(tree->stacks.nr, sizeof(*places));
	struct call_stacks flat = {};

	for (size_t i = 0; i < tree->stacks.nr; i++) {
		const struct call_stack *stack = tree->stacks.all[i];
		const struct call_stack *base = NULL;

		if (stack->caller)
			base = flat.all[places[stack->caller->id - 1]];
		if (base && !is_owner(base))
			base = base->caller;
		base = call_stacks_find(&flat, &tree->report->pool, base,
					stack->function);
		places[i] = base->id - 1;
	}
	fputs("\"functionSums\":", out);
	write_pruned(tree, &flat, places, names, out);
	call_stacks_free(&flat);
	free(places);
}

void timed_tree_write(struct timed_tree *tree, struct numbering *names,
		      FILE *out)
{
	fputs("\"stackSums\":", out);
	if (write_pruned(tree, &tree->stacks, NULL, names, out))
		write_without_callers(tree, names, out);
}
