// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/util/number.h"
#include "report/reader/report.h"

#define MOST_CLAMPED 0.05
/* How many times the functions' own time the hooks may take. */
#define MOST_HOOKS 20.0
#define MAX_MISSING_LISTED 20
/*
 * A node with this few children searches them one by one. That is most nodes,
 * and an index of them all would take a third more memory.
 */
#define FEW_CHILDREN 8

unsigned int profile_add_measure(struct profile *profile, const char *name)
{
	unsigned int i = 0;

	while (i < profile->nr_measures && profile->measure[i] != name)
		i++;
	if (i == profile->nr_measures && i < MAX_MEASURES)
		profile->measure[profile->nr_measures++] = name;
	return i;
}

void profile_start(struct profile *profile, size_t nr_phases)
{
	pool_init(&profile->pool);
	profile->root = node_new(&profile->pool, profile, NULL, NULL);
	while (profile->nr_phases < nr_phases)
		array_add(profile->phases, profile->nr_phases,
			  node_new(&profile->pool, profile, NULL, NULL));
}

void profile_free(struct profile *profile)
{
	map_free(&profile->children);
	for (size_t i = 0; i < profile->nr_regions; i++) {
		region_energy_free(&profile->regions[i]->energy);
		quantiles_free(&profile->regions[i]->instances.lengths);
	}
	/* The regions are in the pool. */
	if (profile->root)
		pool_free(&profile->pool);
	free(profile->regions);
	free(profile->phases);
}

int profile_measure(const struct profile *profile, const char *name)
{
	if (!strcasecmp(name, "time"))
		return 0;
	for (unsigned int i = 0; i < profile->nr_measures; i++)
		if (!strcasecmp(name, profile->measure[i]))
			return i;
	return -1;
}

void profile_rank_by(struct profile *profile, const char *name)
{
	int measure = name ? profile_measure(profile, name) : -1;

	if (measure >= 0 && profile->of_calls & BIT(measure))
		profile->rank = measure;
}

struct node *node_new(struct obstack *pool, const struct profile *profile,
		      const struct function *function,
		      const struct thread *thread)
{
	size_t nr = (1 + profile->sampled) * profile->nr_measures;
	struct node *node =
		pool_zalloc(pool, sizeof(*node) + 2 * nr * sizeof(uint64_t));

	node->total = node->self + nr;
	node->function = function;
	node->thread = thread;
	return node;
}

static void add_squares(const struct profile *profile, struct node *sum,
			bool to_total, const struct node *node, bool total)
{
	for (unsigned int i = 0; profile->sampled && i < profile->nr_measures;
	     i++)
		node_squares(profile, sum, to_total)[i] +=
			node_squares(profile, node, total)[i];
}

void node_add_self(struct node *sum, const struct node *node,
		   const struct profile *profile)
{
	sum->calls += node->calls;
	sum->visits += node->visits;
	lengths_merge(&sum->lengths, &node->lengths);
	sum->self_absent |= node->self_absent;
	for (unsigned int i = 0; i < profile->nr_measures; i++)
		sum->self[i] += node->self[i];
	add_squares(profile, sum, false, node, false);
}

void node_add_total(struct node *sum, const struct node *node,
		    const struct profile *profile)
{
	sum->total_absent |= node->total_absent;
	for (unsigned int i = 0; i < profile->nr_measures; i++)
		sum->total[i] += node->total[i];
	add_squares(profile, sum, true, node, true);
}

static struct node *find_child(const struct profile *profile,
			       const struct node *parent,
			       const struct function *function)
{
	struct node *node = parent->child;

	if (parent->nr_children > FEW_CHILDREN)
		return map_get(&profile->children, (uintptr_t)parent,
			       (uintptr_t)function);
	while (node && node->function != function)
		node = node->sibling;
	return node;
}

static void index_child(struct profile *profile, struct node *node)
{
	map_put(&profile->children, (uintptr_t)node->parent,
		(uintptr_t)node->function, node);
}

struct node *profile_child(struct profile *profile, struct node *parent,
			   const struct function *function,
			   const struct thread *thread)
{
	struct node *node = find_child(profile, parent, function);

	if (node)
		return node;
	node = node_new(&profile->pool, profile, function, thread);
	node->parent = parent;
	node->depth = parent->depth + 1;
	node->sibling = parent->child;
	parent->child = node;
	profile->nr_nodes++;
	if (parent->nr_children == FEW_CHILDREN)
		for (struct node *old = node->sibling; old; old = old->sibling)
			index_child(profile, old);
	if (++parent->nr_children > FEW_CHILDREN)
		index_child(profile, node);
	return node;
}

struct node *profile_thread(struct report *report, struct profile *profile,
			    struct node *root, const struct thread *thread)
{
	const char *name = thread->name;

	/* The idle task has no ID. */
	if (thread->tid || !profile->sampled)
		name = pool_printf(&profile->pool, "%s %" PRIu32, name,
				   thread->tid);
	return profile_child(profile, root,
			     symbols_label(report->symbols, FUNCTION_THREAD,
					   name),
			     thread);
}

struct region *profile_region(struct profile *profile,
			      const struct function *function,
			      const struct thread *thread)
{
	struct region *region = map_get(&profile->children, (uintptr_t)function,
					(uintptr_t)thread);

	if (region)
		return region;
	region = pool_zalloc(&profile->pool, sizeof(*region));
	region->function = function;
	region->thread = thread;
	array_add(profile->regions, profile->nr_regions, region);
	map_put(&profile->children, (uintptr_t)function, (uintptr_t)thread,
		region);
	return region;
}

static struct node *first_leaf(struct node *node)
{
	while (node->child)
		node = node->child;
	return node;
}

/* Children come before their parent in this walk. */
static void sum_totals(const struct profile *profile, struct node *root)
{
	struct node *node = first_leaf(root);

	for (;;) {
		struct node *parent = node->parent;

		node->total_absent |= node->self_absent;
		for (unsigned int i = 0; i < profile->nr_measures; i++)
			node->total[i] += node->self[i];
		add_squares(profile, node, true, node, false);
		if (!parent)
			return;
		node_add_total(parent, node, profile);
		node = node->sibling ? first_leaf(node->sibling) : parent;
	}
}

static int by_total(const void *left, const void *right, void *rank)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;
	unsigned int i = *(unsigned int *)rank;

	if (a->total[i] != b->total[i])
		return compare(b->total[i], a->total[i]);
	return strcmp(a->function->name, b->function->name) ?:
		       compare(a->function->index, b->function->index);
}

static void sort_children(struct profile *profile)
{
	struct node **list = resize(NULL, profile->nr_nodes, sizeof(*list));
	struct node *node;

	for (node = profile->root; node; node = node_next(node)) {
		struct node **link = &node->child;
		size_t nr = 0;

		if (node->nr_children < 2)
			continue;
		for (struct node *c = node->child; c; c = c->sibling)
			list[nr++] = c;
		qsort_r(list, nr, sizeof(*list), by_total, &profile->rank);
		for (size_t i = 0; i < nr; link = &list[i++]->sibling)
			*link = list[i];
		*link = NULL;
	}
	free(list);
}

/* Whether most calls, with their hooks, took under two steps of the clock. */
static bool clock_is_coarse(const struct profile *profile)
{
	double hooks = (double)profile->hook_cost / (profile->calls ?: 1);
	uint64_t short_calls = 0;

	for (const struct node *n = profile->root; n; n = node_next(n))
		if (n->total[0] < (2 * profile->resolution - hooks) * n->calls)
			short_calls += n->calls;
	return profile->resolution > 1 && short_calls > profile->calls / 2;
}

static void choose_rank(struct report *report)
{
	struct profile *profile = &report->profile;
	uint32_t usable = profile->of_calls & ~profile->root->total_absent;
	int cycles = profile_measure(profile, "cycles");
	char step[NUMBER_LEN];

	if (usable)
		profile->rank = __builtin_ctz(usable);
	if (!clock_is_coarse(profile))
		return;
	if (cycles > 0 && usable & BIT(cycles))
		profile->rank = cycles;
	profile->estimates |= BIT(0);
	report_warn(report, true,
		    "the clock, with steps of %s, is too coarse for most of these calls, so their times are estimates; %s",
		    human_time(step, llround(profile->resolution)),
		    profile->rank ?
			    "functions are ranked by cycles" :
			    "record with -e cycles to rank them by cycles");
}

struct missing {
	const struct function *function;
	double weight;
};

static int by_weight(const void *left, const void *right)
{
	const struct missing *a = *(struct missing *const *)left;
	const struct missing *b = *(struct missing *const *)right;

	return compare(b->weight, a->weight) ?:
		       strcmp(a->function->module, b->function->module);
}

static void warn_of_missing(struct report *report, double named,
			    struct missing **list, size_t nr, double all)
{
	report_warn(report, true, "only %.1f%% of the profile could be named",
		    floor(1000 * named) / 10);
	qsort(list, nr, sizeof(*list), by_weight);
	for (size_t i = 0; i < nr && i < MAX_MISSING_LISTED; i++) {
		const struct function *function = list[i]->function;

		report_warn(report, true, "%.1f%% is in %s: %s",
			    100 * list[i]->weight / all,
			    function->path ?: function->module,
			    function->why_unnamed);
	}
	if (nr > MAX_MISSING_LISTED)
		report_warn(report, true,
			    "%zu more %s names; see --view modules",
			    nr - MAX_MISSING_LISTED,
			    plural(nr - MAX_MISSING_LISTED, "binary lacks",
				   "binaries lack"));
}

static void find_named_share(struct report *report, struct profile *profile)
{
	bool weighed = profile->root->total[profile->rank];
	struct missing **list = NULL;
	double all = 0, unnamed = 0;
	struct map modules = {};
	size_t nr = 0;

	for (struct node *n = profile->root->child; n; n = node_next(n)) {
		double weight = weighed ? n->self[profile->rank] : n->visits;
		uintptr_t key = (uintptr_t)n->function->module;
		struct missing *missing;

		if (n->function->kind != FUNCTION_IDLE &&
		    n->function->kind != FUNCTION_LABEL)
			all += weight;
		if (n->function->kind != FUNCTION_UNNAMED)
			continue;
		missing = map_get(&modules, key, 0);
		if (!missing) {
			missing = pool_zalloc(&profile->pool, sizeof(*missing));
			missing->function = n->function;
			map_put(&modules, key, 0, missing);
			array_add(list, nr, missing);
		}
		missing->weight += weight;
		unnamed += weight;
	}
	profile->named = all ? 1 - unnamed / all : 1;
	if (list && profile->named < ENOUGH_NAMED)
		warn_of_missing(report, profile->named, list, nr, all);
	map_free(&modules);
	free(list);
}

static void warn_of_losses(struct report *report)
{
	const struct profile *p = &report->profile;

	if (p->lost_events)
		report_warn(report, true, "%" PRIu64 " %s time; %s",
			    p->lost_events,
			    plural(p->lost_events,
				   "entry or exit was lost, with its",
				   "entries and exits were lost, with their"),
			    report_meta(report, REC_META_SOURCE) ?
				    "give the trace a larger buffer, or trace less" :
				    "record without --no-wait, or with a larger --call-buffer");
	if (p->lost_switches)
		report_warn(report, true,
			    "%" PRIu64
			    " %s lost, so some time is on the wrong side of off_ns",
			    p->lost_switches,
			    plural(p->lost_switches, "context switch was",
				   "context switches were"));
	if (p->stream_flags & REC_STREAM_NO_SWITCHES &&
	    report->clock == REC_CLOCK_NS)
		report_warn(report, true,
			    "context switches were not recorded, so times include time spent switched out");
}

/*
 * If much was clamped, the hooks' measured cost is far from the true one. If the hooks
 * took most of the time, the interrupts that came during them rival what is left.
 */
static void warn_of_hooks(struct report *report)
{
	struct profile *p = &report->profile;
	uint64_t total = p->root->total[0];
	bool dwarfed = p->root->child && p->hook_cost > MOST_HOOKS * total;

	if ((p->clamped <= MOST_CLAMPED * total && !dwarfed) ||
	    p->estimates & BIT(0))
		return;
	p->estimates |= BIT(0);
	report_warn(report, true,
		    "the hooks took longer than some functions, so their %s are estimates; leave the smallest out with no_instrument_function",
		    report->clock == REC_CLOCK_NS ? "times" : p->measure[0]);
}

/* If events were lost, or the recording is unreliable, no sum is exact. */
static void mark_estimates(struct report *report)
{
	struct profile *p = &report->profile;
	int off = profile_measure(p, MEASURE_OFF);

	if (p->lost_events || report->unreliable)
		p->estimates |= p->of_calls | p->of_regions;
	if (p->lost_switches)
		p->estimates |= BIT(0) | (off > 0 ? BIT(off) : 0);
}

static void round_regions(struct profile *profile)
{
	for (size_t i = 0; i < profile->nr_regions; i++) {
		struct region *region = profile->regions[i];

		for (unsigned int m = 0; m < profile->nr_measures; m++)
			region->total[m] = amount_rounded(region->total[m]);
	}
}

void profile_finish(struct report *report, uint64_t lost_switches)
{
	struct profile *profile = &report->profile;

	profile->lost_switches = lost_switches;
	map_free(&profile->children);
	round_regions(profile);
	sum_totals(profile, profile->root);
	choose_rank(report);
	profile_rank_by(profile, report->options->weight);
	sort_children(profile);
	warn_of_hooks(report);
	warn_of_losses(report);
	mark_estimates(report);
	find_named_share(report, profile);
}

void profile_finish_sampled(struct report *report, struct profile *profile)
{
	map_free(&profile->children);
	sum_totals(profile, profile->root);
	for (size_t i = 0; i < profile->nr_phases; i++)
		sum_totals(profile, profile->phases[i]);
	sort_children(profile);
	find_named_share(report, profile);
}
