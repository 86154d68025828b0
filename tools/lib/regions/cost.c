// SPDX-License-Identifier: MIT
/* The trials by which trace/calibrate.c measures what a region costs. */
#include "lib/regions/regions.h"

/*
 * What strcmp() costs depends on where its strings start. These are aligned, so
 * that the cost does not change with the way the library was linked.
 */
static const char outer_name[]
	__attribute__((__aligned__(8))) = PEEMU_OWN_REGION;
static const char inner_name[]
	__attribute__((__aligned__(8))) = PEEMU_OWN_INNER;

/* The fences keep the last call from being a tail call, which would cost less. */
static void one_region(void)
{
	peemu_region_begin(outer_name);
	peemu_region_end(outer_name);
	signal_fence();
}

static void nested_regions(void)
{
	peemu_region_begin(outer_name);
	peemu_region_begin(inner_name);
	peemu_region_end(inner_name);
	peemu_region_end(outer_name);
	signal_fence();
}

/* Gives the totals of PEEMU_OWN_REGION, whose ID is 0, over a batch of @trial. */
static void total_trials(struct peemu_thread *t, void (*trial)(void),
			 uint64_t *sum)
{
	struct peemu_tally *tally = t->regions->chunk[0];

	memset(tally->total, 0, sizeof(tally->total));
	peemu_run_trials(t, trial);
	memcpy(sum, tally->total, sizeof(tally->total));
}

/* A region around another holds its own inner cost, and both of the other's. */
void peemu_region_batch(struct peemu_thread *t, uint64_t *inner,
			uint64_t *outer)
{
	uint64_t alone[PEEMU_MEASURES], around[PEEMU_MEASURES];
	unsigned int i;

	/* The first use makes the tally, if there is memory. */
	if (!t->regions->chunk[0])
		one_region();
	if (!t->regions->chunk[0])
		return;
	total_trials(t, one_region, alone);
	total_trials(t, nested_regions, around);
	for (i = 0; i <= t->counters.group.nr; i++) {
		inner[i] = PEEMU_TRIAL_MEAN(alone[i]);
		if (around[i] > 2 * alone[i])
			outer[i] = PEEMU_TRIAL_MEAN(around[i] - 2 * alone[i]);
	}
}
