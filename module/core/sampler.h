/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler: one period, one list of events, and a stream for each CPU, for the
 * DDR and for marks. The module's parameters own one, and each tool another. To
 * take other samples needs a new sampler.
 */
#ifndef PEEMU_SAMPLER_H
#define PEEMU_SAMPLER_H

#include <linux/list.h>

#include "core/config.h"
#include "task/stack.h"

struct peemu_sampler;

/* Called in process context, without peemu_lock(), when a stream has news. */
typedef void peemu_notify_fn(struct peemu_sampler *sampler);

struct peemu_sampler {
	struct list_head node; /* on the list of core.c while it runs */
	struct list_head mark_node; /* on the list of marks.c */
	/*
	 * The CPUs' streams in order, the DDR's if any, and the marks'. Then come
	 * the trigger's stack, and each CPU's threads, switches and stacks, if any.
	 */
	struct peemu_stream *streams;
	struct peemu_stream *ddr, *marks;
	unsigned int nr_streams;
	u64 start_ns; /* the deadline of period 0; 0 before the start */
	peemu_notify_fn *notify;
	void *context; /* for @notify */
	struct peemu_wakeup wakeup;
	struct peemu_trigger trigger;
	struct peemu_sampler_config config;
	/* By CPU, or NULL. The trigger's comes after those. */
	struct peemu_stack_writer *stack_writer[];
};

#define peemu_for_each_stream(stream, sampler) \
	for (stream = (sampler)->streams; stream; stream = stream->next)

/* The streams that a timer fills: the CPUs' and the DDR's. */
#define peemu_for_each_periodic(stream, sampler)                      \
	for (stream = (sampler)->streams; stream != (sampler)->marks; \
	     stream = stream->next)

#define peemu_for_each_cpu_stream(stream, sampler)          \
	for (stream = (sampler)->streams;                   \
	     stream->source->info.type == PEEMU_RECORD_CPU; \
	     stream = stream->next)

/* Unbound, so that a busy CPU does not delay the work. */
extern struct workqueue_struct *peemu_workqueue;

/*
 * A new sampler does nothing until peemu_core_add(). Ask peemu_memory_check()
 * first. Needs peemu_lock().
 */
struct peemu_sampler *
peemu_sampler_create(const struct peemu_sampler_config *config,
		     peemu_notify_fn *notify, void *context,
		     struct peemu_error *error);
void peemu_sampler_destroy(struct peemu_sampler *sampler);

/* For a @config with the same samples, and a buffer that is no smaller. */
int peemu_sampler_update(struct peemu_sampler *sampler,
			 const struct peemu_sampler_config *config,
			 struct peemu_error *error);

/* Sets the deadline of period 0 to now, the first time. Returns true then. */
bool peemu_sampler_set_start(struct peemu_sampler *sampler);

/* Lets go of the history that the trigger holds, and waits for the next event. */
void peemu_sampler_rearm(struct peemu_sampler *sampler);

/* The stream of @cpu that has records of @type, or NULL if there is none. */
struct peemu_stream *peemu_sampler_find(const struct peemu_sampler *sampler,
					unsigned int type, unsigned int cpu);

static inline struct peemu_stream *
peemu_sampler_stream(const struct peemu_sampler *sampler, unsigned int cpu)
{
	return peemu_sampler_find(sampler, PEEMU_RECORD_CPU, cpu);
}

/* See PEEMU_IOC_COPY_STACKS. */
void peemu_sampler_copy_stacks(struct peemu_sampler *sampler, u32 code_size);

/* Fills in all of @info that is the sampler's own. The rest must be 0. */
void peemu_sampler_describe(const struct peemu_sampler *sampler,
			    struct peemu_info *info);

/* The latest period whose deadline has passed. */
u64 peemu_sampler_period(const struct peemu_sampler *sampler);

/* Whether every running stream has done @period. If not, @notify follows. */
bool peemu_sampler_reached(struct peemu_sampler *sampler, u64 period);

/* The latest period that every running stream has done. */
u64 peemu_sampler_done(struct peemu_sampler *sampler);

/* Whether a timer is stuck, so that the latest period that is done is old. */
bool peemu_sampler_is_stuck(struct peemu_sampler *sampler);

static inline bool peemu_sampler_is_tool(const struct peemu_sampler *sampler)
{
	return sampler->config.keep == PEEMU_KEEP_UNREAD;
}

#endif /* PEEMU_SAMPLER_H */
