// SPDX-License-Identifier: GPL-2.0

#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "core/sampler.h"
#include "stream/cpu-source.h"
#include "stream/ddr-source.h"
#include "stream/memory.h"
#include "task/culprit.h"

#define MIN_EVENT_RECORDS 64U

struct workqueue_struct *peemu_workqueue;

/* These have no operations: marks.c and task/ write the records as they come. */
static const struct peemu_source_ops mark_source_ops = {
	.type = PEEMU_RECORD_MARK,
	.size = sizeof(struct peemu_mark),
};

static const struct peemu_source_ops thread_source_ops = {
	.type = PEEMU_RECORD_THREAD,
	.size = sizeof(struct peemu_thread_counts),
};

static const struct peemu_source_ops switch_source_ops = {
	.type = PEEMU_RECORD_SWITCH,
	.size = sizeof(struct peemu_switch),
};

static const struct peemu_source_ops stack_source_ops = {
	.type = PEEMU_RECORD_STACK,
	.size = sizeof(struct peemu_stack_block),
};

/* Only an interrupt knows how late it is, and what it has interrupted. */
static bool uses_hrtimer(const struct peemu_sampler_config *config)
{
	return config->period_ns < PEEMU_FINE_NS || config->trigger.limit ||
	       config->flags & (PEEMU_CONFIG_PROFILE | PEEMU_CONFIG_JITTER);
}

/* Whether the records of @type have a struct peemu_location. */
static bool is_located(const struct peemu_sampler_config *config, u16 type)
{
	if (type == PEEMU_RECORD_DDR)
		return config->trigger.limit;
	if (type != PEEMU_RECORD_CPU)
		return false;
	if (config->keep == PEEMU_KEEP_UNREAD)
		return config->flags & PEEMU_CONFIG_PROFILE;
	return uses_hrtimer(config);
}

static u32 ring_capacity(const struct peemu_sampler_config *config,
			 const struct peemu_source *source)
{
	unsigned int most = max(config->values.count, config->ddr.nr_values);
	u32 size = source->ops->size + source->info.nr_values * sizeof(u64);
	u32 bytes = config->buffer;

	switch (source->info.type) {
	case PEEMU_RECORD_CPU:
	case PEEMU_RECORD_DDR:
		/* All rings of samples hold the same stretch of time. */
		return bytes /
		       peemu_sample_size(most,
					 is_located(config, PEEMU_RECORD_CPU));
	case PEEMU_RECORD_MARK:
		bytes /= 4;
		break;
	case PEEMU_RECORD_THREAD:
		bytes = PEEMU_THREAD_RING(bytes);
		break;
	case PEEMU_RECORD_STACK:
		if (config->trigger.limit)
			return PEEMU_STACK_BLOCKS;
		bytes = PEEMU_STACK_RING(bytes);
		break;
	}
	return max(bytes / size, MIN_EVENT_RECORDS);
}

/* Takes over @source, which may be NULL. Returns the new stream, or NULL. */
static struct peemu_stream *add_stream(struct peemu_sampler *sampler,
				       struct peemu_source *source)
{
	const struct peemu_sampler_config *config = &sampler->config;
	struct peemu_stream **link = &sampler->streams;
	struct peemu_stream_config stream_config = {
		.period_ns = config->period_ns,
		.use_hrtimer = uses_hrtimer(config),
		.jitter = config->flags & PEEMU_CONFIG_JITTER,
		.keep_peaks = !peemu_sampler_is_tool(sampler),
		.keep = config->keep,
		.trigger = &sampler->trigger,
	};

	if (!source)
		return NULL;
	stream_config.located = is_located(config, source->info.type);
	if (source->resting ||
	    (source->info.type == PEEMU_RECORD_DDR && config->own_ddr &&
	     peemu_ddr_groups(config->own_ddr, NULL)))
		stream_config.turns = config->rotation.turns;
	stream_config.capacity = ring_capacity(config, source);
	while (*link)
		link = &(*link)->next;
	*link = peemu_stream_create(source, &stream_config);
	sampler->nr_streams++;
	return *link;
}

static struct peemu_stream *add_event_stream(struct peemu_sampler *sampler,
					     const struct peemu_source_ops *ops,
					     unsigned int cpu,
					     unsigned int nr_values)
{
	struct peemu_source *source = peemu_source_alloc(sizeof(*source), ops,
							 nr_values, NULL,
							 &sampler->wakeup);

	if (source)
		peemu_source_set_cpu(source, cpu);
	return add_stream(sampler, source);
}

/* For the samples of @cpu, or for the trigger if @cpu is nr_cpu_ids. */
static bool add_stacks(struct peemu_sampler *sampler, unsigned int cpu)
{
	struct peemu_stream *blocks =
		add_event_stream(sampler, &stack_source_ops, cpu, 0);

	if (blocks)
		sampler->stack_writer[cpu] =
			peemu_stack_writer_create(blocks,
						  peemu_sampler_stream(sampler,
								       cpu));
	return sampler->stack_writer[cpu];
}

static bool add_task_streams(struct peemu_sampler *sampler, unsigned int cpu)
{
	u32 flags = sampler->config.flags;

	if (flags & PEEMU_CONFIG_ANY_THREADS &&
	    !add_event_stream(sampler, &thread_source_ops, cpu,
			      sampler->config.values.count))
		return false;
	if (flags & PEEMU_CONFIG_SWITCHES &&
	    !add_event_stream(sampler, &switch_source_ops, cpu, 0))
		return false;
	return !(flags & PEEMU_CONFIG_STACKS) || add_stacks(sampler, cpu);
}

static bool add_streams(struct peemu_sampler *sampler)
{
	const struct peemu_sampler_config *config = &sampler->config;
	struct peemu_wakeup *wakeup = &sampler->wakeup;
	struct peemu_source *source;
	unsigned int cpu;

	for_each_cpu(cpu, &config->cpus) {
		source = peemu_cpu_source_create(cpu, config->values.count,
						 config->values.name, wakeup);
		if (source)
			peemu_cpu_source_set_groups(source,
						    config->rotation.group);
		if (!add_stream(sampler, source))
			return false;
	}
	if (config->ddr.nr_values) {
		source = peemu_ddr_source_create(&config->ddr, wakeup);
		sampler->ddr = add_stream(sampler, source);
		if (!sampler->ddr)
			return false;
	}
	sampler->marks = add_event_stream(sampler, &mark_source_ops, 0, 0);
	if (!sampler->marks ||
	    (config->trigger.limit && !add_stacks(sampler, nr_cpu_ids)))
		return false;
	peemu_trigger_init(&sampler->trigger, &config->trigger,
			   peemu_culprit_find,
			   sampler->stack_writer[nr_cpu_ids]);
	for_each_cpu(cpu, &config->cpus)
		if (!add_task_streams(sampler, cpu))
			return false;
	return true;
}

static void run_notify(struct work_struct *work)
{
	struct peemu_sampler *sampler = container_of(work, struct peemu_sampler,
						     wakeup.work);

	sampler->notify(sampler);
}

static int refuse_memory(struct peemu_error *error)
{
	return peemu_refuse(error, -ENOMEM, "out of memory");
}

struct peemu_sampler *
peemu_sampler_create(const struct peemu_sampler_config *config,
		     peemu_notify_fn *notify, void *context,
		     struct peemu_error *error)
{
	struct peemu_sampler *sampler;

	sampler = kzalloc(struct_size(sampler, stack_writer, nr_cpu_ids + 1),
			  GFP_KERNEL);
	if (sampler) {
		sampler->config = *config;
		sampler->notify = notify;
		sampler->context = context;
		INIT_LIST_HEAD(&sampler->node);
		INIT_LIST_HEAD(&sampler->mark_node);
		peemu_wakeup_init(&sampler->wakeup, peemu_workqueue,
				  run_notify);
		if (add_streams(sampler))
			return sampler;
	}
	peemu_sampler_destroy(sampler);
	refuse_memory(error);
	return NULL;
}

void peemu_sampler_destroy(struct peemu_sampler *sampler)
{
	struct peemu_stream *stream, *next;
	unsigned int i;

	if (!sampler)
		return;
	peemu_wakeup_cancel(&sampler->wakeup);
	for (stream = sampler->streams; stream; stream = next) {
		next = stream->next;
		peemu_stream_destroy(stream);
	}
	for (i = 0; i <= nr_cpu_ids; i++)
		peemu_stack_writer_destroy(sampler->stack_writer[i]);
	kfree(sampler);
}

/* Allocates all the new rings first, so that a failure changes nothing. */
static int grow_rings(struct peemu_sampler *sampler,
		      const struct peemu_sampler_config *config,
		      struct peemu_error *error)
{
	u64 bytes = peemu_config_bytes(config);
	struct peemu_ring *rings, *ring;
	struct peemu_stream *stream;
	bool allocated = true;

	if (peemu_memory_check(bytes, peemu_config_bytes(&sampler->config),
			       bytes, error))
		return -ENOMEM;
	rings = kcalloc(sampler->nr_streams, sizeof(*rings), GFP_KERNEL);
	if (!rings)
		return refuse_memory(error);

	ring = rings;
	peemu_for_each_stream(stream, sampler)
		allocated =
			allocated &&
			peemu_ring_alloc(ring++, stream->buffer.ring.size,
					 ring_capacity(config, stream->source));
	ring = rings;
	peemu_for_each_stream(stream, sampler) {
		if (allocated)
			peemu_stream_grow(stream, ring);
		peemu_ring_free(ring++);
	}
	kfree(rings);
	return allocated ? 0 : refuse_memory(error);
}

int peemu_sampler_update(struct peemu_sampler *sampler,
			 const struct peemu_sampler_config *config,
			 struct peemu_error *error)
{
	if (config->buffer > sampler->config.buffer &&
	    grow_rings(sampler, config, error))
		return -ENOMEM;
	sampler->config.buffer = config->buffer;
	sampler->config.ddr.bytes = config->ddr.bytes;
	sampler->config.ddr.flags = config->ddr.flags;
	return 0;
}

bool peemu_sampler_set_start(struct peemu_sampler *sampler)
{
	if (sampler->start_ns)
		return false;
	sampler->start_ns = ktime_get_ns();
	return true;
}

void peemu_sampler_rearm(struct peemu_sampler *sampler)
{
	struct peemu_trigger *trigger = &sampler->trigger;
	struct peemu_stream *stream;

	if (peemu_trigger_fired(trigger)) {
		/* The work may still be logging this event. */
		peemu_wakeup_flush(&sampler->wakeup);
		/* No stream may fire or freeze until all have been thawed. */
		peemu_trigger_disarm(trigger);
		peemu_for_each_stream(stream, sampler) {
			peemu_stream_lock(stream);
			peemu_buffer_thaw(&stream->buffer);
			peemu_stream_unlock(stream);
		}
	}
	peemu_trigger_arm(trigger);
}

struct peemu_stream *peemu_sampler_find(const struct peemu_sampler *sampler,
					unsigned int type, unsigned int cpu)
{
	struct peemu_stream *stream;

	peemu_for_each_stream(stream, sampler)
		if (stream->source->info.type == type &&
		    stream->source->info.cpu == cpu)
			return stream;
	return NULL;
}

void peemu_sampler_copy_stacks(struct peemu_sampler *sampler, u32 code_size)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (sampler->stack_writer[cpu])
			peemu_stack_always_copy(sampler->stack_writer[cpu],
						code_size);
}

void peemu_sampler_describe(const struct peemu_sampler *sampler,
			    struct peemu_info *info)
{
	const struct peemu_sampler_config *config = &sampler->config;

	info->period_ns = config->period_ns;
	info->start_ns = sampler->start_ns;
	if (peemu_trigger_fired(&sampler->trigger))
		info->trigger_ns = sampler->trigger.time_ns;
	info->nr_values = config->values.count;
	memcpy(info->name, config->values.name, sizeof(info->name));
	memcpy(info->trigger, config->trigger.text, sizeof(info->trigger));
	info->ddr = config->ddr;
	if (sampler->ddr &&
	    sampler->ddr->source->info.state[0] == PEEMU_STATE_DEAD)
		info->ddr.flags |= PEEMU_DDR_DEAD;
	if (sampler->ddr &&
	    sampler->ddr->source->info.state[0] == PEEMU_STATE_BORROWED)
		info->ddr.flags |= PEEMU_DDR_BORROWED;
	info->rotation = config->rotation;
}

static u64 period_at(const struct peemu_sampler *sampler, u64 ns)
{
	return div64_u64(ns - sampler->start_ns, sampler->config.period_ns);
}

u64 peemu_sampler_period(const struct peemu_sampler *sampler)
{
	return period_at(sampler, ktime_get_ns());
}

bool peemu_sampler_reached(struct peemu_sampler *sampler, u64 period)
{
	bool any = false, all = true;
	struct peemu_stream *stream;

	peemu_for_each_periodic(stream, sampler) {
		if (peemu_stream_reached(stream, period))
			any = true;
		else if (READ_ONCE(stream->timer.running))
			all = false;
	}
	return any && all;
}

u64 peemu_sampler_done(struct peemu_sampler *sampler)
{
	u64 slowest = U64_MAX, latest = 0;
	struct peemu_stream *stream;

	peemu_for_each_periodic(stream, sampler) {
		peemu_stream_lock(stream);
		if (stream->timer.running)
			slowest = min(slowest, stream->timer.done);
		latest = max(latest, stream->timer.done);
		peemu_stream_unlock(stream);
	}
	/* With no stream running, the answer is the last period of any. */
	slowest = min(slowest, latest);
	/*
	 * A last sample can have the number of a period that is not due yet. A CPU
	 * that comes online may still sample that period, so it is not done.
	 */
	return min(slowest,
		   period_at(sampler,
			     ktime_get_ns() +
				     sampler->streams->timer.early_ns));
}

bool peemu_sampler_is_stuck(struct peemu_sampler *sampler)
{
	struct peemu_stream *stream;

	peemu_for_each_periodic(stream, sampler)
		if (peemu_stream_is_stuck(stream))
			return true;
	return false;
}
