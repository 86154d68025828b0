// SPDX-License-Identifier: GPL-2.0
/* The traced calls and the regions over time, for the page's selections. */
#include <inttypes.h>

#include "report/format/html-stacks.h"
#include "report/format/html.h"
#include "report/format/text.h"

#define REGIONS_BUDGET 60000
#define MAX_REGIONS 4000

enum region_column {
	REGION_TOTAL, /* a recursive one counts once */
	REGION_COUNT,
	REGION_WHOLE, /* instances whose two ends were seen, */
	REGION_WHOLE_TIME, /* and their time */
	NR_REGION_COLUMNS,
};

struct region_key {
	const struct function *region;
	uint32_t pid;
	size_t index;
};

struct open_instance {
	const struct region_key *key;
	uint64_t start;
};

struct thread_state {
	const struct call_stack *root, *top;
	struct open_instance *open;
	size_t nr_open;
};

struct call_pass {
	struct report *report;
	struct timed_tree tree;
	bool calls; /* they are wanted, and not only the regions */
	struct thread_state *threads; /* by their index */
	size_t nr_threads;
	struct sums *regions;
	struct region_key **keys;
	size_t nr_keys;
	struct map by_region;
};

static struct thread_state *state_of(struct call_pass *pass,
				     const struct thread *thread)
{
	struct thread_state *state;

	while (thread->index >= pass->nr_threads)
		array_add(pass->threads, pass->nr_threads,
			  (struct thread_state){});
	state = &pass->threads[thread->index];
	if (!state->root) {
		state->root = timed_tree_root(&pass->tree, thread->pid, true);
		state->top = state->root;
	}
	return state;
}

static const struct region_key *find_region(struct call_pass *pass,
					    const struct slice *slice)
{
	uint32_t pid = slice->thread->pid;
	struct region_key *key = map_get(&pass->by_region,
					 (uintptr_t)slice->function, pid);

	if (!key) {
		key = pool_zalloc(&pass->report->pool, sizeof(*key));
		*key = (struct region_key){ slice->function, pid,
					    .index = pass->nr_keys };
		array_add(pass->keys, pass->nr_keys, key);
		map_put(&pass->by_region, (uintptr_t)slice->function, pid, key);
	}
	return key;
}

static void begin_region(struct call_pass *pass, struct thread_state *state,
			 const struct slice *slice)
{
	const struct open_instance open = { find_region(pass, slice),
					    slice->time };
	const double amounts[NR_REGION_COLUMNS] = { [REGION_COUNT] = 1 };

	array_add(state->open, state->nr_open, open);
	/* One that began before the cut has its start moved there. */
	if (slice->time > pass->report->from)
		sums_add(pass->regions, open.key->index, slice->time,
			 slice->time, amounts, 0);
}

static void end_region(struct call_pass *pass, struct thread_state *state,
		       const struct slice *slice)
{
	const struct open_instance *open = &state->open[--state->nr_open];
	double amounts[NR_REGION_COLUMNS] = {
		[REGION_TOTAL] = slice->length,
		[REGION_WHOLE] = slice->whole,
		[REGION_WHOLE_TIME] = slice->whole ? slice->length : 0,
	};

	for (size_t i = 0; i < state->nr_open; i++)
		if (state->open[i].key == open->key)
			amounts[REGION_TOTAL] = 0;
	sums_add(pass->regions, open->key->index, open->start, slice->time,
		 amounts, 0);
}

static const struct call_stack *find_callee(struct call_pass *pass,
					    const struct thread_state *state,
					    const struct slice *slice)
{
	if (!*slice->saved)
		*slice->saved = timed_tree_callee(&pass->tree, state->top,
						  slice->function);
	return *slice->saved;
}

static int take_slice(void *context, const struct slice *slice)
{
	struct call_pass *pass = context;
	struct thread_state *state = state_of(pass, slice->thread);

	if (slice->function->kind == FUNCTION_REGION)
		(slice->begin ? begin_region : end_region)(pass, state, slice);
	else if (pass->calls)
		state->top = slice->begin ? find_callee(pass, state, slice) :
					    state->top->caller;
	return 0;
}

static int take_cost(void *context, const struct call_cost *cost)
{
	struct call_pass *pass = context;
	const struct thread_state *state = state_of(pass, cost->thread);
	const struct call_stack *stack = cost->of_caller ? state->top->caller :
							   state->top;

	if (stack == state->root)
		stack = timed_tree_callee(&pass->tree, stack,
					  symbols_label(pass->report->symbols,
							FUNCTION_IDLE,
							"[idle]"));
	sums_add(pass->tree.sums, stack->id - 1, cost->start, cost->end,
		 cost->amount, cost->absent);
	return 0;
}

static void write_region(void *context, size_t index, FILE *out)
{
	const struct call_pass *pass = context;

	fprintf(out, "{\"pid\":%u,\"region\":", pass->keys[index]->pid);
	text_json(out, pass->keys[index]->region->name);
	putc('}', out);
}

/* The table of them has their lengths without the hooks, and so not their ends. */
static void write_slowest(const struct report *report, FILE *out)
{
	const struct profile *profile = &report->profile;
	size_t written = 0;

	fputs(",\n\"slowest\":[", out);
	for (size_t i = 0; i < MIN(profile->nr_regions, MAX_REGIONS); i++) {
		const struct instances *all = &profile->regions[i]->instances;

		for (unsigned int n = 0; n < all->nr_slowest; n++)
			fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%u]",
				comma(written++),
				all->slowest[n].start - report->zero,
				all->slowest[n].end - report->zero,
				all->slowest[n].thread->pid);
	}
	fputs("],\n", out);
}

int html_write_calls(struct report *report, struct numbering *names, FILE *out)
{
	const struct profile *profile = &report->profile;
	const struct sums_layout layout = {
		.budget = REGIONS_BUDGET,
		.nr_columns = NR_REGION_COLUMNS,
		.name = { profile->measure[0], "count", "whole", "whole time" },
		.estimates = profile->estimates & BIT(0),
	};
	struct call_pass pass = {
		.report = report,
		.calls = !report->shows_samples && profile->root->child,
	};
	int err;

	if (!pass.calls && !profile->nr_regions)
		return 0;
	timed_tree_init(&pass.tree, report, profile);
	pass.regions = sums_new(report, &layout);
	err = report_call_costs(report, take_slice,
				pass.calls ? take_cost : NULL, &pass);
	if (pass.calls)
		timed_tree_write(&pass.tree, names, out);
	fputs("\"regionSums\":", out);
	sums_write_heaviest(pass.regions, pass.nr_keys, MAX_REGIONS,
			    write_region, &pass, out);
	write_slowest(report, out);
	for (size_t i = 0; i < pass.nr_threads; i++)
		free(pass.threads[i].open);
	free(pass.threads);
	free(pass.keys);
	map_free(&pass.by_region);
	sums_free(pass.regions);
	timed_tree_free(&pass.tree);
	return err;
}
