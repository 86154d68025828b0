// SPDX-License-Identifier: GPL-2.0
#include "report/reader/stack.h"

static struct call_path *add_path(struct replay *r, struct call_task *task)
{
	struct call_path *path = replay_alloc_path(r);

	if (task->last)
		task->last->next = path;
	task->last = path;
	return path;
}

struct call_path *stack_new_path(struct replay *r, struct call_path *parent,
				 uint64_t address)
{
	struct call_path *path = add_path(r, r->stacks.task);

	path->parent = parent;
	path->function = symbols_find(r->pass->report->symbols,
				      r->stream->space, address, r->meter.now);
	map_put(&r->stacks.paths, (uintptr_t)parent, address, path);
	charge_begin(&r->meter);
	return path;
}

bool stack_grow(struct replay *r)
{
	struct call_task *task = r->stacks.task;

	if (task->capacity >= MAX_DEPTH) {
		replay_refuse(r, MAX_DEPTH, "frames on one stack", LESS_DEEP);
		return false;
	}
	task->capacity = task->capacity ? 2 * task->capacity : 4;
	task->frames = resize(task->frames, task->capacity,
			      sizeof(*task->frames));
	return true;
}

static void start_task(struct replay *r, uint64_t id)
{
	struct call_task *task = pool_zalloc(&r->pool, sizeof(*task));
	struct stacks *s = &r->stacks;

	task->thread = streams_task(r->pass->report, r->stream, id);
	task->root = add_path(r, task);
	task->next = s->tasks;
	s->tasks = task;
	s->task = task;
	stack_grow(r);
	task->frames[0] = (struct stack_frame){ task->root, .indexed = true };
	map_put(&s->task_ids, id, 0, task);
}

static void set_busy(struct stacks *s)
{
	if (s->task->busy)
		return;
	s->task->busy = true;
	s->task->next_busy = s->busy;
	s->busy = s->task;
}

void stack_switch_task(struct replay *r, uint64_t id)
{
	struct call_task *task = map_get(&r->stacks.task_ids, id, 0);

	charge_switch_task(r, task);
	r->stacks.task = task;
	if (!task)
		start_task(r, id);
	set_busy(&r->stacks);
}

/* A frame that began before the cut is held back until the time reaches it. */
void stack_emit_entries(struct replay *r, struct call_task *task)
{
	const struct report *report = r->pass->report;

	while (task->emitted < task->depth && r->meter.now >= report->from) {
		const struct stack_frame *frame =
			&task->frames[task->emitted + 1];

		if (frame->time > report->to)
			break;
		task->emitted++;
		replay_emit(r, &(struct slice){ task->thread,
						frame->path->function,
						frame->time, true,
						.saved = &frame->path->saved });
	}
}

void stack_emit_exit(struct replay *r, struct call_task *task, bool whole,
		     uint64_t length)
{
	stack_emit_entries(r, task);
	if (task->emitted < task->depth)
		return;
	task->emitted--;
	replay_emit(r, &(struct slice){
			       task->thread, top_frame(task)->path->function,
			       r->meter.now, false, whole, length, NULL });
}

static void drop_frames(struct replay *r, struct call_task *task, size_t depth)
{
	for (; task->depth > depth; task->depth--)
		if (r->pass->fn)
			stack_emit_exit(r, task, false, 0);
}

void stack_unwind(struct replay *r, uint64_t count, bool unexpected)
{
	struct call_task *task = r->stacks.task;

	count = MIN(count, task->depth);
	if (unexpected && r->meter.inside)
		r->stacks.unwound += count;
	drop_frames(r, task, task->depth - count);
}

/* Whether the index has a frame of @address under the depth @below. */
static bool is_indexed(const struct stacks *s, uint64_t address, size_t below)
{
	size_t depth = (uintptr_t)map_get(&s->depths, (uintptr_t)s->task,
					  address);

	return depth && depth < below &&
	       s->task->frames[depth].address == address;
}

/*
 * Returns the depth of the highest frame of @address, or 0.
 *
 * If the search succeeds, the frames that it passed end. If it fails they stay,
 * and many such searches of a deep stack would take quadratic time. So it puts
 * those frames in an index, which later searches ask first.
 */
static size_t find_frame(struct stacks *s, uint64_t address)
{
	struct stack_frame *frames = s->task->frames;
	size_t depth = s->task->depth;

	for (; !frames[depth].indexed; depth--)
		if (frames[depth].address == address)
			return depth;
	for (size_t i = depth + 1; i <= s->task->depth; i++) {
		if (!is_indexed(s, frames[i].address, i))
			map_put(&s->depths, (uintptr_t)s->task,
				frames[i].address, (void *)i);
		frames[i].indexed = true;
	}
	if (!is_indexed(s, address, depth + 1))
		return 0;
	while (frames[depth].address != address)
		depth--;
	return depth;
}

/* Ends the frames above that of @address. Returns false if it has no frame. */
bool stack_unwind_to(struct replay *r, uint64_t address)
{
	size_t depth = find_frame(&r->stacks, address);

	if (depth)
		stack_unwind(r, r->stacks.task->depth - depth, true);
	else
		r->stacks.stray_exits += r->meter.inside;
	return depth;
}

/* In a recording with no exit status, open calls are the only sign of a crash. */
static void note_open_calls(struct stacks *s, const struct call_task *task)
{
	const struct function *function = top_frame(task)->path->function;
	const struct thread *thread = task->thread;

	if (!function && task->regions.nr)
		function = task->regions.open[task->regions.nr - 1].function;
	if (function && thread->tid == thread->pid && !thread->task)
		s->open_at_end += text_hash(function->name);
}

void stack_unwind_all(struct replay *r)
{
	struct stacks *s = &r->stacks;

	for (; s->busy; s->busy = s->busy->next_busy) {
		note_open_calls(s, s->busy);
		drop_frames(r, s->busy, 0);
		regions_unwind(r, s->busy);
		s->busy->busy = false;
	}
	set_busy(s);
}

void stack_free(struct stacks *s)
{
	for (struct call_task *task = s->tasks; task; task = task->next) {
		free(task->frames);
		free(task->regions.open);
	}
	map_free(&s->paths);
	map_free(&s->depths);
	map_free(&s->task_ids);
}
