// SPDX-License-Identifier: GPL-2.0
/* The tasks, stacks and paths of a call stream, from its start to its end. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/message.h"
#include "report/progress.h"
#include "report/run.h"

static void convert_costs(struct costs *costs, const struct rec_cost *rec,
			  double scale)
{
	for (unsigned int i = 0; i <= REC_MAX_COUNTERS; i++) {
		double factor = i ? 1 : scale;

		costs->inner[i] = llround(rec->inner[i] * factor);
		costs->outer[i] = llround(rec->outer[i] * factor);
		costs->hidden[i] = llround(rec->hidden[i] * factor);
	}
}

struct run *run_new(struct pass *pass, struct call_stream *stream)
{
	const struct rec_stream *rec = &stream->rec;
	struct run *run = zalloc(1, sizeof(*run));

	run->pass = pass;
	run->stream = stream;
	run->nr = 1 + rec->nr_counters;
	run->ticks = rec->start;
	run->now = stream->start;
	run->segment = (struct segment){ .until = UINT64_MAX, .scale = 1 };
	if (rec->clock == REC_CLOCK_TICKS)
		run->segment = streams_segment(pass->report->streams, stream,
					       rec->start);
	convert_costs(&run->call, &rec->call_cost, run->segment.scale);
	convert_costs(&run->region, &rec->region_cost, run->segment.scale);
	/* A trace's counters start at 0; a thread's may start anywhere. */
	run->blind = stream_is_timed(stream);
	run->inside = run->now >= pass->report->from &&
		      run->now <= pass->report->to;
	run->next_change = space_next_change(stream->space, run->now);
	pool_init(&run->pool);
	run_switch_task(run, 0);
	stream->run = run;
	return run;
}

static void refuse(struct run *run, unsigned int limit, const char *what)
{
	if (run->pass->result)
		return;
	progress_clear();
	msg_error("%s has more than %u %s; record it again with --depth",
		  run->pass->report->path, limit, what);
	run->pass->result = -ECANCELED;
}

static struct path *add_path(struct run *run, struct task *task)
{
	struct path *path =
		pool_zalloc(&run->pool,
			    sizeof(*path) + (run->nr + 1) * sizeof(uint64_t));

	if (task->last)
		task->last->next = path;
	task->last = path;
	run->nr_paths++;
	if (++run->pass->nr_paths > MAX_PATHS)
		refuse(run, MAX_PATHS, "different call stacks");
	return path;
}

struct path *run_new_path(struct run *run, struct path *parent,
			  uint64_t address)
{
	struct path *path = add_path(run, run->task);

	path->parent = parent;
	path->function = symbols_find(run->pass->report->symbols,
				      run->stream->space, address, run->now);
	map_put(&run->paths, (uintptr_t)parent, address, path);
	if (!run->began)
		run->calm_until = 0;
	run->began = true;
	return path;
}

bool run_grow_stack(struct run *run)
{
	struct task *task = run->task;

	if (task->capacity >= MAX_DEPTH) {
		refuse(run, MAX_DEPTH, "frames on one stack");
		return false;
	}
	task->capacity = task->capacity ? 2 * task->capacity : 16;
	task->frames = resize(task->frames, task->capacity,
			      sizeof(*task->frames));
	return true;
}

void run_switch_task(struct run *run, uint64_t id)
{
	struct task *task = map_get(&run->task_ids, id, 0);

	if (run->task)
		run->task->left = run->now;
	if (task) {
		run->task = task;
		run_charge_absence(run);
		return;
	}
	task = pool_zalloc(&run->pool, sizeof(*task));
	task->thread = streams_task(run->pass->report, run->stream, id);
	task->root = add_path(run, task);
	task->next = run->tasks;
	run->tasks = task;
	run->task = task;
	run_grow_stack(run);
	task->frames[0] = (struct frame){ .path = task->root };
	map_put(&run->task_ids, id, 0, task);
}

void run_show(struct run *run, struct slice *slice)
{
	struct pass *pass = run->pass;

	if (slice->time < pass->report->from)
		slice->time = pass->report->from;
	if (slice->time > pass->report->to)
		slice->time = pass->report->to;
	if (!pass->result)
		pass->result = pass->fn(pass->context, slice);
}

/* A frame that began before the cut is held back until it reaches the cut. */
void run_show_frames(struct run *run, struct task *task)
{
	const struct report *report = run->pass->report;

	while (task->shown < task->depth && run->now >= report->from) {
		const struct frame *frame = &task->frames[task->shown + 1];

		if (frame->time > report->to)
			break;
		task->shown++;
		run_show(run,
			 &(struct slice){ task->thread, frame->path->function,
					  frame->time, true, false, 0 });
	}
}

void run_show_exit(struct run *run, struct task *task, bool whole,
		   uint64_t length)
{
	run_show_frames(run, task);
	if (task->shown < task->depth)
		return;
	task->shown--;
	run_show(run,
		 &(struct slice){ task->thread, top_frame(task)->path->function,
				  run->now, false, whole, length });
}

void run_unwind(struct run *run, struct task *task, size_t depth)
{
	for (; task->depth > depth; task->depth--)
		if (run->pass->fn)
			run_show_exit(run, task, false, 0);
}

void run_lose_track(struct run *run)
{
	for (struct task *task = run->tasks; task; task = task->next) {
		run_unwind(run, task, 0);
		regions_unwind(run, task);
	}
	run->blind = true;
	run->calm_until = 0;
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
	profile->clamped += (int64_t)path->self[0] < 0;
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

static void fold_stream(struct run *run)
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

void run_finish(struct run *run)
{
	run_lose_track(run);
	if (run->pass->profile)
		fold_stream(run);
	for (struct task *task = run->tasks; task; task = task->next) {
		free(task->frames);
		free(task->regions);
	}
	run->pass->nr_paths -= run->nr_paths;
	run->stream->run = NULL;
	map_free(&run->paths);
	map_free(&run->task_ids);
	map_free(&run->region_ids);
	pool_free(&run->pool);
	free(run->switches);
	free(run);
}
