// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/util/message.h"
#include "report/view/places.h"

/* A module with less of the profile than this gets no warning. */
#define LEAST_WARNED 0.01

static bool is_function(const char *wanted, const struct function *function,
			const struct source_line *line)
{
	for (; line && line->inlined; line = line->caller)
		if (name_is(line->inlined, wanted))
			return true;
	return function_is(function, wanted);
}

bool code_passes(const struct report_options *options,
		 const struct function *function,
		 const struct source_line *line)
{
	if (options->function &&
	    !is_function(options->function, function, line))
		return false;
	for (; line; line = line->caller)
		if (view_filter(options, basename(line->path)) ||
		    (line->inlined && view_filter(options, line->inlined)))
			return true;
	return function_passes(options, function);
}

int refuse_function(const struct report *report)
{
	msg_error("nothing that is shown of %s lies in a function '%s'; --view functions lists them, and --filter takes a part of a name",
		  report->path, report->options->function);
	return -ECANCELED;
}

/* Returns one pointer for all the sites of a place, or NULL if it is left out. */
static const void *identify(struct places *places, const struct site *site)
{
	const void *first;
	uint64_t key[2];

	if (!code_passes(places->report->options, site->function, site->line))
		return NULL;
	places->key(site, key);
	first = map_get(&places->keys, key[0], key[1]);
	if (!first)
		map_put(&places->keys, key[0], key[1], (void *)site);
	return first ?: site;
}

static struct place *add_site(struct places *places, const struct site *site,
			      const struct thread *thread, uint32_t flags)
{
	const void *id = identify(places, site);
	struct place *place = map_get(&places->by_key, (uintptr_t)id,
				      (uintptr_t)thread);

	if (!place) {
		place = pool_zalloc(&places->pool, sizeof(*place));
		place->site = site;
		place->flags = flags;
		place->sum = node_new(&places->pool, &places->report->sampled,
				      site->function, thread);
		map_put(&places->by_key, (uintptr_t)id, (uintptr_t)thread,
			place);
		if (id)
			array_add(places->all, places->nr, place);
	}
	place->mixed |= site->function != place->site->function;
	map_put(&places->by_site, (uintptr_t)site, (uintptr_t)thread, place);
	return place;
}

static int add_sample(void *context, const struct code_sample *sample)
{
	struct places *places = context;
	const struct profile *profile = &places->report->sampled;
	const struct thread *thread = places->report->options->threads ?
					      sample->thread :
					      NULL;
	unsigned int nr = places->callers ? sample->nr_frames : 1;

	places->nr_samples++;
	for (unsigned int i = 0; i < nr; i++) {
		const struct site *site = sites_find(places->sites,
						     &sample->frames[i],
						     sample->time);
		struct place *place = map_get(&places->by_site, (uintptr_t)site,
					      (uintptr_t)thread);

		if (!place)
			place = add_site(places, site, thread, sample->flags);
		if (!i)
			node_add_sample(place->sum, false, sample, profile);
		/* A recursion passes one place many times. */
		if (places->callers && place->last_sample != places->nr_samples)
			node_add_sample(place->sum, true, sample, profile);
		place->last_sample = places->nr_samples;
	}
	return 0;
}

struct places *places_new(struct report *report, place_key_fn *key,
			  bool callers)
{
	struct places *places = zalloc(1, sizeof(*places));

	places->report = report;
	places->key = key;
	places->callers = callers;
	places->sites = report_sites(report);
	pool_init(&places->pool);
	report_request_samples(report, add_sample, places);
	return places;
}

int places_sum(struct places *places)
{
	const struct report_options *options = places->report->options;

	places->profile = report_sampled(places->report);
	if (!places->profile)
		return -ECANCELED;
	if (!places->nr && options->function && !options->nr_filters)
		return refuse_function(places->report);
	return 0;
}

void places_free(struct places **owner)
{
	struct places *places = *owner;

	if (!places)
		return;
	map_free(&places->by_site);
	map_free(&places->by_key);
	map_free(&places->keys);
	free(places->all);
	pool_free(&places->pool);
	free(places);
	*owner = NULL;
}

struct lack {
	uint64_t weight;
	const struct function *function;
	const char *why;
};

void places_warn(const struct places *places, const char *what,
		 const char *(*why)(const struct places *places,
				    const struct site *site))
{
	const struct report_options *options = places->report->options;
	unsigned int rank = places->profile->rank;
	double all = places->profile->root->total[rank];
	struct lack *lacks = zalloc(places->nr, sizeof(*lacks));
	struct map modules = {};
	size_t nr = 0;

	/* A file of many views did not ask for this one. */
	for (size_t i = 0; options->view && all && i < places->nr; i++) {
		const struct place *place = places->all[i];
		const struct function *function = place->site->function;
		const char *reason = why(places, place->site);
		struct lack *lack = map_get(&modules,
					    (uintptr_t)function->module, 0);

		if (!reason)
			continue;
		if (!lack) {
			lack = &lacks[nr++];
			*lack = (struct lack){ 0, function, reason };
			map_put(&modules, (uintptr_t)function->module, 0, lack);
		}
		lack->weight += place->sum->self[rank];
	}
	qsort(lacks, nr, sizeof(*lacks), by_u64);
	while (nr-- &&
	       (lacks[nr].weight >= LEAST_WARNED * all || options->function))
		report_warn(places->report, true, "%.1f%% has no %s, in %s: %s",
			    100 * lacks[nr].weight / all, what,
			    lacks[nr].function->path ?:
						       lacks[nr].function->module,
			    lacks[nr].why);
	map_free(&modules);
	free(lacks);
}

struct cell *put_source(struct cell *cell, const struct source_line *line)
{
	if (line)
		cell[0] = cell_text(basename(line->path));
	if (line && line->line)
		cell[1] = cell_u64(line->line);
	return cell + 2;
}
