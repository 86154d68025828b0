// SPDX-License-Identifier: GPL-2.0
/* The tasks, stacks and paths of a call stream, from its start to its end. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "common/message.h"
#include "report/progress.h"
#include "report/reader/run.h"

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

void run_finish(struct run *run)
{
	run_lose_track(run);
	if (run->pass->profile)
		run_fold(run);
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
