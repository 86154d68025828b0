// SPDX-License-Identifier: GPL-2.0
/* Adds the call paths and the regions of a stream to the profile. */
#include "report/reader/replay.h"

/* One value of one function: the sums of its paths above and below zero. */
struct balance {
	double positive, negative;
	bool counted;
};

static bool has_negative(const struct call_task *task, unsigned int value)
{
	for (const struct call_path *path = task->root->next; path;
	     path = path->next)
		if ((int64_t)path->charges.self[value] < 0)
			return true;
	return false;
}

/*
 * Returns a path's @amount, less its share of the negative sum. The error of
 * rounding is carried to the next path.
 */
static uint64_t reduce(struct balance *balance, int64_t amount)
{
	double share;
	uint64_t left;

	balance->negative = MIN(balance->negative, balance->positive);
	if (amount <= 0 || balance->positive <= 0)
		return 0;
	share = amount * (1 - balance->negative / balance->positive);
	left = amount_rounded(share) * AMOUNT_ONE;
	balance->negative -= amount - (double)left;
	balance->positive -= amount;
	return left;
}

/*
 * The hooks' cost is a mean and the clock has steps, so a path with few calls
 * may come out below zero while another comes out too high. Clamping each path
 * at zero would keep only the errors that are too high. So the negative amounts
 * are subtracted from the function's other paths, in proportion, and only the
 * function as a whole is clamped.
 */
static void offset_negatives(struct replay *r, struct call_task *task,
			     unsigned int value)
{
	struct profile *profile = &r->pass->report->profile;
	struct map balances = {};
	struct balance *balance;
	struct call_path *path;

	for (path = task->root->next; path; path = path->next) {
		int64_t amount = path->charges.self[value];

		balance = map_get(&balances, (uintptr_t)path->function, 0);
		if (!balance) {
			balance = pool_zalloc(&r->pool, sizeof(*balance));
			map_put(&balances, (uintptr_t)path->function, 0,
				balance);
		}
		if (amount < 0)
			balance->negative -= amount;
		else
			balance->positive += amount;
	}
	for (path = task->root->next; path; path = path->next) {
		balance = map_get(&balances, (uintptr_t)path->function, 0);
		if (!balance->counted &&
		    balance->negative > balance->positive &&
		    !r->stream->measure[value])
			profile->clamped +=
				(balance->negative - balance->positive) /
				AMOUNT_ONE;
		balance->counted = true;
		path->charges.self[value] = reduce(balance,
						   path->charges.self[value]);
	}
	map_free(&balances);
}

static void fold_values(struct replay *r, struct call_path *path)
{
	const struct call_stream *stream = r->stream;
	struct profile *profile = &r->pass->report->profile;
	struct node *node = path->node;

	node->calls += path->calls;
	node->visits += path->charges.visits;
	if (!stream->measure[0])
		lengths_merge(&node->lengths, &path->lengths);
	node->self_absent |= ~stream->measures;
	for (unsigned int i = 0; i <= r->nr; i++) {
		unsigned int measure = stream->measure[i];

		if (measure == NO_MEASURE)
			continue;
		node->self[measure] += amount_rounded(path->charges.self[i]);
		if (path->charges.absent & BIT(i))
			node->self_absent |= BIT(measure);
	}
	profile->calls += path->calls;
}

static void fold_task(struct replay *r, struct call_task *task)
{
	struct report *report = r->pass->report;
	struct profile *profile = &r->pass->report->profile;
	struct call_path *path, *root = task->root;
	bool idle = r->stream->rec.flags & REC_STREAM_IDLE &&
		    amount_rounded(root->charges.self[0]);

	profile->has_calls |= !!root->next;
	/* Keep each path that ran inside the cut, and all its callers. */
	root->charges.ran = false;
	for (path = root->next; path; path = path->next) {
		if (!path->charges.ran && !path->calls && !path->charges.visits)
			continue;
		path->charges.ran = true;
		for (struct call_path *up = path;
		     up != root && !up->parent->charges.ran; up = up->parent)
			up->parent->charges.ran = true;
	}
	profile->nr_threads += root->charges.ran || task->regions.any;
	if (!root->charges.ran && !idle)
		return;
	for (unsigned int i = 0; i < r->nr; i++)
		if (has_negative(task, i))
			offset_negatives(r, task, i);
	root->node = report->options->threads ?
			     profile_thread(report, profile, profile->root,
					    task->thread) :
			     profile->root;
	for (path = root->next; path; path = path->next) {
		if (!path->charges.ran)
			continue;
		path->node = profile_child(profile, path->parent->node,
					   path->function, root->node->thread);
		fold_values(r, path);
	}
	if (idle) {
		root->node = profile_child(profile, root->node,
					   symbols_label(report->symbols,
							 FUNCTION_IDLE,
							 "[idle]"),
					   root->node->thread);
		fold_values(r, root);
	}
	profile->of_calls |= r->stream->measures;
	profile->stream_flags |= r->stream->rec.flags;
}

void fold_stream(struct replay *r)
{
	const struct call_stream *stream = r->stream;
	struct profile *profile = &r->pass->report->profile;
	double resolution = stream->rec.clock == REC_CLOCK_TICKS ?
				    r->segment.scale :
				    stream->rec.resolution_ns;

	for (struct call_task *task = r->stacks.tasks; task; task = task->next)
		fold_task(r, task);
	if (stream->rec.flags & REC_STREAM_ESTIMATE)
		profile->estimates |= (uint64_t)1 << stream->measure[0];
	for (unsigned int i = 1; i < r->nr; i++)
		if (r->meter.estimates & BIT(i) &&
		    stream->measure[i] != NO_MEASURE)
			profile->estimates |= BIT(stream->measure[i]);
	profile->resolution = MAX(profile->resolution, resolution);
	profile->hook_cost += amount_rounded(r->meter.hook_cost);
	profile->lost_events += r->lost_events;
	profile->damaged |= r->damaged;
	profile->stray_exits += r->stacks.stray_exits;
	profile->unwound += r->stacks.unwound;
	profile->open_at_end += r->stacks.open_at_end;
	if (stream->measure[0] == 0)
		profile->end = MAX(profile->end, r->meter.now);
}

/* The totals stay in 256ths until profile_finish(). */
void fold_region(struct replay *r, const struct call_task *task,
		 const struct open_region *open, uint64_t length, bool whole)
{
	const struct call_stream *stream = r->stream;
	struct report *report = r->pass->report;
	struct profile *profile = &report->profile;
	struct region *region;

	region = profile_region(profile, open->function,
				report->options->threads ? task->thread : NULL);
	profile->of_regions |= stream->measures;
	profile->stream_flags |= stream->rec.flags & REC_STREAM_KERNEL;
	region->absent |= ~stream->measures;
	region->count += open->inside;
	if (whole) {
		const struct instance instance = {
			.start = open->time,
			.end = r->meter.now,
			.length = amount_rounded(length),
			.number = region->count,
			.thread = task->thread,
		};

		lengths_add(&region->lengths, length);
		instances_add(&region->instances, &instance, open->nested);
	}
	if (report->readings.nr_sensors && !open->nested &&
	    stream->measure[0] == 0)
		region_energy_add(&region->energy, &report->readings,
				  MAX(open->time, report->from),
				  MIN(r->meter.now, report->to));
	for (unsigned int i = 0; !open->nested && i <= r->nr; i++) {
		unsigned int measure = stream->measure[i];

		if (measure == NO_MEASURE)
			continue;
		region->total[measure] +=
			i ? task->charges.spent[i] - open->spent[i] : length;
		if (open->absent & BIT(i))
			region->absent |= BIT(measure);
	}
}
