// SPDX-License-Identifier: GPL-2.0
/* Adds a finished call stream's paths to the profile. */
#include <inttypes.h>

#include "report/reader/run.h"

/* One value of one function: the sums of its paths above and below zero. */
struct balance {
	double credit, debt;
	bool seen;
};

static bool has_debt(const struct task *task, unsigned int value)
{
	for (const struct path *path = task->root->next; path;
	     path = path->next)
		if ((int64_t)path->self[value] < 0)
			return true;
	return false;
}

/* What is left of a path's @amount. Its rounding is passed on to the next. */
static uint64_t pay(struct balance *balance, int64_t amount)
{
	double share;
	uint64_t left;

	if (balance->debt > balance->credit)
		balance->debt = balance->credit;
	if (amount <= 0 || balance->credit <= 0)
		return 0;
	share = amount * (1 - balance->debt / balance->credit);
	left = amount_rounded(share) * AMOUNT_ONE;
	balance->debt -= amount - (double)left;
	balance->credit -= amount;
	return left;
}

/*
 * The hooks' cost is a mean, and the clock has steps, so a path with few calls
 * may come out below zero where another comes out too high. To clamp each path
 * would keep only the errors that are too high. So a function's other paths pay
 * its debts, in proportion, and only the function as a whole is clamped.
 */
static void settle_debts(struct run *run, struct task *task, unsigned int value)
{
	struct profile *profile = run->pass->profile;
	struct map balances = {};
	struct balance *balance;
	struct path *path;

	for (path = task->root->next; path; path = path->next) {
		int64_t amount = path->self[value];

		balance = map_get(&balances, (uintptr_t)path->function, 0);
		if (!balance) {
			balance = pool_zalloc(&run->pool, sizeof(*balance));
			map_put(&balances, (uintptr_t)path->function, 0,
				balance);
		}
		if (amount < 0)
			balance->debt -= amount;
		else
			balance->credit += amount;
	}
	for (path = task->root->next; path; path = path->next) {
		balance = map_get(&balances, (uintptr_t)path->function, 0);
		if (!balance->seen && balance->debt > balance->credit &&
		    !run->stream->measure[value])
			profile->clamped += (balance->debt - balance->credit) /
					    AMOUNT_ONE;
		balance->seen = true;
		path->self[value] = pay(balance, path->self[value]);
	}
	map_free(&balances);
}

static void fold_values(struct run *run, struct path *path)
{
	const struct call_stream *stream = run->stream;
	struct profile *profile = run->pass->profile;
	struct node *node = path->node;

	node->calls += path->calls;
	node->visits += path->visits;
	if (!stream->measure[0])
		lengths_merge(&node->lengths, &path->lengths);
	node->self_absent |= ~stream->measures;
	for (unsigned int i = 0; i <= run->nr; i++) {
		unsigned int measure = stream->measure[i];

		if (measure == NO_MEASURE)
			continue;
		node->self[measure] += amount_rounded(path->self[i]);
		if (path->absent & BIT(i))
			node->self_absent |= BIT(measure);
	}
	profile->calls += path->calls;
}

static struct node *thread_top(struct report *report,
			       const struct thread *thread)
{
	struct profile *profile = &report->profile;
	const char *name;

	if (!report->options->threads)
		return profile->root;
	name = pool_printf(&profile->pool, "%s %" PRIu32, thread->name,
			   thread->tid);
	return profile_child(profile, profile->root,
			     symbols_label(report->symbols, FUNCTION_THREAD,
					   name),
			     thread);
}

static void fold_task(struct run *run, struct task *task)
{
	struct report *report = run->pass->report;
	struct profile *profile = run->pass->profile;
	struct path *path, *root = task->root;
	bool idle = run->stream->rec.flags & REC_STREAM_IDLE &&
		    amount_rounded(root->self[0]);

	root->seen = false;
	for (path = root->next; path; path = path->next) {
		if (!path->seen && !path->calls && !path->visits)
			continue;
		path->seen = true;
		for (struct path *up = path; up != root && !up->parent->seen;
		     up = up->parent)
			up->parent->seen = true;
	}
	profile->nr_threads += root->seen || task->active;
	if (!root->seen && !idle)
		return;
	for (unsigned int i = 0; i < run->nr; i++)
		if (has_debt(task, i))
			settle_debts(run, task, i);
	root->node = thread_top(report, task->thread);
	for (path = root->next; path; path = path->next) {
		if (!path->seen)
			continue;
		path->node = profile_child(profile, path->parent->node,
					   path->function, root->node->thread);
		fold_values(run, path);
	}
	if (idle) {
		root->node = profile_child(profile, root->node,
					   symbols_label(report->symbols,
							 FUNCTION_IDLE,
							 "[idle]"),
					   root->node->thread);
		fold_values(run, root);
	}
	profile->of_calls |= run->stream->measures;
	profile->stream_flags |= run->stream->rec.flags;
}

void run_fold(struct run *run)
{
	const struct call_stream *stream = run->stream;
	struct report *report = run->pass->report;
	struct profile *profile = run->pass->profile;
	double resolution = stream->rec.clock == REC_CLOCK_TICKS ?
				    run->segment.scale :
				    stream->rec.resolution_ns;

	for (struct task *task = run->tasks; task; task = task->next)
		fold_task(run, task);
	if (stream->rec.flags & REC_STREAM_ESTIMATE)
		profile->estimates |= (uint64_t)1 << stream->measure[0];
	if (resolution > profile->resolution)
		profile->resolution = resolution;
	profile->hook_cost += amount_rounded(run->hook_cost);
	if (run->now > report->end && stream->measure[0] == 0)
		report->end = run->now;
}
