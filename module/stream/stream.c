// SPDX-License-Identifier: GPL-2.0

#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "stream/sample.h"

/*
 * A stream with no timer can be written by the scheduler. So its lock nests
 * inside the runqueue's, and its holder must wake nobody. The other streams'
 * locks are the opposite.
 */
static struct lock_class_key event_lock_key;

struct remote_call {
	struct peemu_stream *stream;
	void (*call)(struct peemu_stream *stream, void *data);
	void *data;
};

struct start_request {
	u64 start_ns;
	bool resumed;
};

struct stop_request {
	u64 period;
	enum peemu_stop_reason reason;
};

struct peemu_stream *
peemu_stream_create(struct peemu_source *source,
		    const struct peemu_stream_config *config)
{
	struct peemu_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);
	unsigned int nr_values = source->info.nr_values;
	u32 size = source->ops->size + nr_values * sizeof(u64);

	if (!stream) {
		kfree(source);
		return NULL;
	}
	raw_spin_lock_init(&stream->lock);
	if (!source->ops->read)
		lockdep_set_class(&stream->lock, &event_lock_key);
	stream->source = source;
	stream->trigger = config->trigger;
	stream->located = config->located;
	if (stream->located)
		size += sizeof(struct peemu_location);
	peemu_timer_init(&stream->timer, config->period_ns, config->jitter,
			 peemu_sample_on_hrtimer,
			 config->use_hrtimer ? NULL : peemu_sample_on_work);
	if (config->turns)
		peemu_rotor_init(&stream->rotor, stream, config->turns);
	peemu_peaks_init(&stream->peaks, config->keep_peaks ? nr_values : 0,
			 config->period_ns);
	if (peemu_buffer_init(&stream->buffer, size, config->capacity,
			      config->keep))
		return stream;
	peemu_stream_destroy(stream);
	return NULL;
}

void peemu_stream_destroy(struct peemu_stream *stream)
{
	peemu_buffer_destroy(&stream->buffer);
	kfree(stream->source);
	kfree(stream);
}

void peemu_stream_observe(struct peemu_stream *stream,
			  struct peemu_observer *observer, bool often)
{
	struct peemu_observer **link = &stream->observers;

	while (*link)
		link = &(*link)->next;
	*link = observer;
	if (often)
		peemu_timer_poll_often(&stream->timer);
}

noinline void peemu_stream_lock(struct peemu_stream *stream)
	__acquires(&stream->lock)
{
	raw_spin_lock_irq(&stream->lock);
}

noinline void peemu_stream_unlock(struct peemu_stream *stream)
	__releases(&stream->lock)
{
	raw_spin_unlock_irq(&stream->lock);
}

static void call_locked(void *data)
{
	const struct remote_call *remote = data;

	raw_spin_lock(&remote->stream->lock);
	remote->call(remote->stream, remote->data);
	raw_spin_unlock(&remote->stream->lock);
}

void peemu_stream_call(struct peemu_stream *stream,
		       void (*call)(struct peemu_stream *stream, void *data),
		       void *data)
{
	struct remote_call remote = { stream, call, data };

	smp_call_function_single(stream->source->info.cpu, call_locked, &remote,
				 1);
}

static void start_on_cpu(struct peemu_stream *stream, void *data)
{
	const struct start_request *request = data;
	struct peemu_source *source = stream->source;
	struct peemu_observer *observer;
	u64 now = ktime_get_ns();

	source->ops->start(source, now);
	source->ops->poll(source, stream->buffer.latest, now);
	if (request->resumed)
		peemu_source_flag(source, PEEMU_SAMPLE_GAP,
				  source->ops->outlives_cpu ? U16_MAX : 0, 0);
	peemu_timer_start(&stream->timer, request->start_ns, now,
			  request->resumed);

	/* The first sample is the baseline, from which the periods count. */
	if (!peemu_buffer_total(&stream->buffer)) {
		peemu_sample_take(stream, stream->timer.done);
		peemu_source_zero(source, stream->buffer.latest);
	}
	peemu_for_each_observer(observer, stream)
		if (observer->start)
			observer->start(observer, now);
	peemu_timer_arm(&stream->timer, now, peemu_source_poll_ns(source));
}

void peemu_stream_start(struct peemu_stream *stream, u64 start_ns, bool resumed)
{
	struct start_request request = { start_ns, resumed };

	peemu_stream_call(stream, start_on_cpu, &request);
}

static void stop_on_cpu(struct peemu_stream *stream, void *data)
{
	const struct stop_request *request = data;
	struct peemu_source *source = stream->source;
	struct peemu_timer *timer = &stream->timer;
	struct peemu_observer *observer;
	bool sleep = request->reason == PEEMU_STOP_SLEEP;
	/* Events go on in the rest of the period, and are not counted. */
	bool partial = source->ops->outlives_cpu &&
		       request->reason != PEEMU_STOP_END;

	/*
	 * Other streams have sampled the period before the last, but our timer was
	 * cancelled first. Take that sample now, so that the period can be summed.
	 */
	if (timer->due + 1 == request->period)
		peemu_sample_take(stream, timer->due);
	if (request->period > timer->done) {
		peemu_source_flag(source, PEEMU_SAMPLE_LAST,
				  partial ? U16_MAX : 0, 0);
		peemu_sample_take(stream, request->period);
	}
	/* Unlike a CPU that goes offline, one that is to sleep still runs. */
	if (sleep)
		peemu_source_flag(source, 0, U16_MAX, 0);
	peemu_for_each_observer(observer, stream)
		if (observer->stop)
			observer->stop(observer);
	peemu_timer_stop(timer, sleep);
	/* Readers may have been waiting for this stream alone. */
	peemu_wake(source->wakeup);
}

void peemu_stream_stop(struct peemu_stream *stream, u64 period,
		       enum peemu_stop_reason reason)
{
	struct stop_request request = { period, reason };

	if (reason == PEEMU_STOP_END) {
		peemu_stream_lock(stream);
		peemu_buffer_close(&stream->buffer, !stream->timer.running,
				   period);
		peemu_stream_unlock(stream);
	}
	if (stream->timer.running)
		peemu_stream_call(stream, stop_on_cpu, &request);
}

bool peemu_stream_reached(struct peemu_stream *stream, u64 period)
{
	bool reached;

	peemu_stream_lock(stream);
	reached = peemu_timer_reached(&stream->timer, period);
	peemu_stream_unlock(stream);
	return reached;
}

void peemu_stream_get_stats(struct peemu_stream *stream,
			    struct peemu_stream_stats *stats)
{
	peemu_stream_lock(stream);
	/* The baseline ends no period. */
	stats->samples = max(peemu_buffer_total(&stream->buffer), 1ULL) - 1;
	stats->missed = stream->timer.missed;
	stats->lost = stream->buffer.lost;
	stats->cost_ns = stream->timer.cost_ns;
	stats->load = peemu_timer_load(&stream->timer);
	peemu_stream_unlock(stream);
}

bool peemu_stream_is_stuck(struct peemu_stream *stream)
{
	bool stuck;

	peemu_stream_lock(stream);
	stuck = peemu_timer_is_stuck(&stream->timer);
	peemu_stream_unlock(stream);
	return stuck;
}

/*
 * Copies the records from number @first on, until @to has caught up with the
 * writer. The lock keeps interrupts off, so it is dropped after each record.
 */
static void copy_records(struct peemu_stream *stream, struct peemu_ring *to,
			 u64 first)
{
	const struct peemu_ring *from = &stream->buffer.ring;

	peemu_ring_restart(to, first);
	while (to->written < from->written) {
		/* If the writer has overtaken us, start again: leave no hole. */
		if (to->written < peemu_ring_oldest(from))
			peemu_ring_restart(to, peemu_ring_oldest(from));
		peemu_ring_append(to, peemu_ring_at(from, to->written));
		if (to->written == from->written)
			break;
		peemu_stream_unlock(stream);
		cond_resched();
		peemu_stream_lock(stream);
	}
}

u64 peemu_stream_copy(struct peemu_stream *stream, struct peemu_ring *to)
{
	u64 start;

	peemu_stream_lock(stream);
	start = stream->buffer.start;
	copy_records(stream, to, start);
	peemu_stream_unlock(stream);
	return peemu_ring_oldest(to) - start;
}

void peemu_stream_grow(struct peemu_stream *stream, struct peemu_ring *ring)
{
	peemu_stream_lock(stream);
	copy_records(stream, ring, 0);
	peemu_buffer_swap_ring(&stream->buffer, ring);
	peemu_stream_unlock(stream);
}
