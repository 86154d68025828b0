// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/view/tally.h"

struct tally_walk {
	struct tallies *tallies;
	const struct profile *profile;
	enum tally_by by;
	bool callers;
	const struct trace_tables *sections;
	struct map groups; /* of the current thread */
	struct map members; /* by group, and function or module */
};

/* Returns a number that the functions of one group share. */
static uintptr_t tally_key(const struct function *function, enum tally_by by)
{
	if (function && by == TALLY_SECTION)
		return (uintptr_t)function->module;
	/* Unnamed functions are never merged across modules. */
	if (function && by == TALLY_NAME && function->kind != FUNCTION_UNNAMED)
		return (uintptr_t)function->name;
	return (uintptr_t)function;
}

static struct tally *find_tally(struct tally_walk *w, const struct node *node)
{
	const struct function *caller = node->parent->function;
	struct tallies *tallies = w->tallies;
	struct tally *tally;
	uintptr_t a, b;

	if (!w->callers || (caller && caller->kind == FUNCTION_THREAD))
		caller = NULL;
	a = w->sections ? trace_section(w->sections, node->function) : 0;
	if (!a)
		a = tally_key(node->function, w->by);
	b = tally_key(caller, w->by);
	tally = map_get(&w->groups, a, b);
	if (tally)
		return tally;
	tally = pool_zalloc(&tallies->pool, sizeof(*tally));
	tally->sum = node_new(&tallies->pool, w->profile, node->function,
			      node->thread);
	tally->caller = caller;
	/* Most groups have one function, and so need no array. */
	tally->functions = &tally->sum->function;
	tally->nr_functions = 1;
	tally->nr_modules = 1;
	map_put(&w->groups, a, b, tally);
	array_add(tallies->all, tallies->nr, tally);
	return tally;
}

static bool is_new_member(struct tally_walk *w, struct tally *tally,
			  const void *key)
{
	if (map_get(&w->members, (uintptr_t)tally, (uintptr_t)key))
		return false;
	map_put(&w->members, (uintptr_t)tally, (uintptr_t)key, tally);
	return true;
}

static void add_member(struct tally_walk *w, struct tally *tally,
		       const struct function *function)
{
	const struct function *first = tally->sum->function;

	if (function == first || !is_new_member(w, tally, function))
		return;
	if (function->module != first->module &&
	    is_new_member(w, tally, function->module))
		tally->nr_modules++;
	if (tally->nr_functions == 1) {
		tally->functions = resize(NULL, 1, sizeof(function));
		*tally->functions = first;
	}
	array_add(tally->functions, tally->nr_functions, function);
}

static void enter(struct tally_walk *w, const struct node *node)
{
	struct tally *tally;
	struct node *sum;

	if (node->function->kind == FUNCTION_THREAD) {
		map_free(&w->groups);
		return;
	}
	tally = find_tally(w, node);
	add_member(w, tally, node->function);
	sum = tally->sum;
	node_add_self(sum, node, w->profile);
	if (!tally->active++)
		node_add_total(sum, node, w->profile);
}

static void leave(struct tally_walk *w, const struct node *node)
{
	if (node->function->kind != FUNCTION_THREAD)
		find_tally(w, node)->active--;
}

static void walk_tree(struct tally_walk w)
{
	const struct profile *profile = w.profile;

	*w.tallies = (struct tallies){};
	pool_init(&w.tallies->pool);
	for (struct node *node = profile->root->child, *next; node;
	     node = next) {
		next = node_next(node);
		enter(&w, node);
		for (; next && node->depth >= next->depth; node = node->parent)
			leave(&w, node);
	}
	map_free(&w.groups);
	map_free(&w.members);
}

void tallies_make(struct tallies *tallies, const struct profile *profile,
		  enum tally_by by, const struct trace_tables *sections)
{
	walk_tree((struct tally_walk){ tallies, profile, by,
				       .sections = sections });
}

/* The keys are copied here, since following the pointers would miss the cache. */
struct keyed {
	uint64_t key[3];
	struct tally *tally;
};

static int by_keys(const void *left, const void *right)
{
	const struct keyed *a = left, *b = right;

	for (size_t i = 0; i < ARRAY_SIZE(a->key); i++)
		if (a->key[i] != b->key[i])
			return compare(a->key[i], b->key[i]);
	return strcmp(a->tally->sum->function->name,
		      b->tally->sum->function->name);
}

static void sort(struct tallies *tallies, const struct profile *profile,
		 bool places)
{
	struct keyed *all = resize(NULL, tallies->nr, sizeof(*all));

	for (size_t i = 0; i < tallies->nr; i++) {
		struct tally *tally = tallies->all[i];
		uint64_t self = ~tally->sum->self[profile->rank];
		uint64_t total = ~tally->sum->total[profile->rank];

		all[i] = (struct keyed){
			{ places ? tally->place : self, total, self }, tally
		};
	}
	qsort(all, tallies->nr, sizeof(*all), by_keys);
	for (size_t i = 0; i < tallies->nr; i++)
		tallies->all[i] = all[i].tally;
	free(all);
}

void tallies_sort(struct tallies *tallies, const struct profile *profile)
{
	sort(tallies, profile, false);
}

void tallies_make_callers(struct tallies *edges, const struct profile *profile,
			  enum tally_by by)
{
	struct tallies functions;
	struct map places = {};

	tallies_make(&functions, profile, by, NULL);
	tallies_sort(&functions, profile);
	for (size_t i = 0; i < functions.nr; i++) {
		const struct node *sum = functions.all[i]->sum;

		map_put(&places, tally_key(sum->function, by),
			(uintptr_t)sum->thread, (void *)(i + 1));
	}
	tallies_free(&functions);
	walk_tree((struct tally_walk){ edges, profile, by, .callers = true });
	for (size_t i = 0; i < edges->nr; i++) {
		const struct node *sum = edges->all[i]->sum;

		edges->all[i]->place =
			(uintptr_t)map_get(&places,
					   tally_key(sum->function, by),
					   (uintptr_t)sum->thread);
	}
	map_free(&places);
	sort(edges, profile, true);
}

void tallies_free(struct tallies *tallies)
{
	for (size_t i = 0; i < tallies->nr; i++)
		if (tallies->all[i]->nr_functions > 1)
			free(tallies->all[i]->functions);
	free(tallies->all);
	pool_free(&tallies->pool);
}
