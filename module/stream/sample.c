// SPDX-License-Identifier: GPL-2.0
/*
 * The one sampling routine, fill_sample(), and the timer's two paths to it. It
 * runs with interrupts off, up to 20,000 times a second, and never allocates.
 * stream.c takes the first and the last sample, with peemu_sample_take().
 *
 * The slow path handles everything: a late timer, a full ring, a waiting reader
 * and the CPU budget. It ends by working out how many of the next samples will
 * need none of that. Those take the fast path, which only fills the next record
 * and checks its counts. If that fires the trigger, the next slow sample freezes
 * the history.
 */

#include <linux/sched.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "stream/location.h"
#include "stream/sample.h"

static __always_inline void fill_header(const struct peemu_stream *stream,
					struct peemu_header *header, u64 now)
{
	header->type = stream->source->info.type;
	header->size = stream->buffer.ring.size;
	header->lost = 0;
	header->time_ns = now;
}

static __always_inline void tell_observers(struct peemu_stream *stream)
{
	struct peemu_observer *observer;

	peemu_for_each_observer(observer, stream)
		observer->sample(observer, stream->buffer.latest);
}

static void fire_trigger(struct peemu_stream *stream, u64 amount)
{
	if (peemu_trigger_fire(stream->trigger, stream->buffer.latest, amount))
		peemu_wake(stream->source->wakeup);
}

/* The count of @value in the latest sample may be a new peak, or fire the trigger. */
static noinline void check_count(struct peemu_stream *stream,
				 const struct peemu_sample *previous,
				 unsigned int value)
{
	const struct peemu_sample *sample = stream->buffer.latest;
	u64 count = sample->value[value] - previous->value[value];
	u64 ns = sample->header.time_ns - previous->header.time_ns;
	u64 limit, per_period;

	if (peemu_peaks_within_threshold(&stream->peaks, value, count, ns))
		return;
	/* Neither an absent value nor the baseline has a count. */
	if (sample->absent & BIT(value) || sample->flags & PEEMU_SAMPLE_FIRST)
		return;
	limit = peemu_trigger_limit(stream->trigger, sample->header.type,
				    value);
	per_period = peemu_peaks_add(&stream->peaks, value, count, ns, limit);
	if (per_period >= limit)
		fire_trigger(stream, per_period);
}

/*
 * Fills @sample, which is the record after @previous. Both hold running totals. @regs
 * are those that the hrtimer interrupted, or NULL. @fast says that it is the fast path.
 */
static __always_inline void fill_sample(struct peemu_stream *stream,
					struct peemu_sample *sample,
					const struct peemu_sample *previous,
					u64 period, u64 now, u32 late_ns,
					struct pt_regs *regs, bool fast)
{
	struct peemu_source *source = stream->source;
	const struct task_struct *task = current;
	u64 count, threshold;
	unsigned int i;

	fill_header(stream, &sample->header, now);
	sample->period = period;
	sample->cpu = source->info.cpu;
	sample->flags = 0;
	sample->overflow = 0;
	sample->late_ns = late_ns;
	sample->pid = task->pid;
	memcpy(sample->comm, task->comm, sizeof(sample->comm));
	if (stream->located)
		peemu_locate(peemu_sample_location(sample), regs,
			     stream->timer.jitter);

	/* This sets the values and sample->absent. */
	peemu_source_read(source, sample, previous, now);

	for (i = stream->peaks.nr_values; i--;) {
		count = sample->value[i] - previous->value[i];
		threshold = stream->peaks.threshold[i];
		/* On the fast path the counts fit 32 bits: see fast_samples(). */
		if (unlikely(fast ? (u32)count > (u32)threshold :
				    count > threshold))
			check_count(stream, previous, i);
	}
}

static noinline void take_sample(struct peemu_stream *stream, u64 period,
				 u64 now, u32 late_ns, struct pt_regs *regs)
{
	/* stream.c sets this flag before a stream's last sample. */
	bool last = stream->source->pending.flags & PEEMU_SAMPLE_LAST;
	const struct peemu_sample *previous = stream->buffer.latest;

	fill_sample(stream, peemu_buffer_begin(&stream->buffer, last), previous,
		    period, now, late_ns, regs, false);
	if (late_ns >= peemu_trigger_late_limit(stream->trigger))
		fire_trigger(stream, late_ns);
	peemu_buffer_commit(&stream->buffer);

	/* A reader may be waiting for this period. */
	if (peemu_timer_set_done(&stream->timer, period))
		peemu_wake(stream->source->wakeup);
	tell_observers(stream);
}

void peemu_sample_take(struct peemu_stream *stream, u64 period)
{
	take_sample(stream, period, ktime_get_ns(), 0, NULL);
}

/* The trigger fires on one stream. Each stream then freezes its own history. */
static void freeze_if_triggered(struct peemu_stream *stream)
{
	const struct peemu_trigger *trigger = stream->trigger;
	u64 done = stream->timer.done;

	if (peemu_trigger_fired(trigger))
		peemu_buffer_freeze(&stream->buffer,
				    done - min(done, trigger->period));
}

/* How many of the next samples may take the fast path, at most. */
static u64 fast_samples(const struct peemu_stream *stream)
{
	/* It compares only 32 bits of each count with the peaks. */
	if (stream->peaks.nr_values &&
	    stream->timer.period_ns >= 10 * NSEC_PER_MSEC)
		return 0;
	return peemu_buffer_room(&stream->buffer);
}

static noinline void slow_path(struct peemu_stream *stream, u64 now)
{
	struct peemu_timer *timer = &stream->timer;
	u32 late_ns = clamp_t(s64, now - timer->deadline_ns, 0, U32_MAX);
	u64 period = peemu_timer_due_period(timer, now);
	struct peemu_observer *observer;

	/* No period is due: within a long one, the timer fires so that no wrap is missed. */
	if (!period) {
		stream->source->ops->poll(stream->source, stream->buffer.latest,
					  now);
		peemu_for_each_observer(observer, stream)
			if (observer->poll)
				observer->poll(observer);
		return;
	}

	take_sample(stream, period, now, late_ns, get_irq_regs());
	freeze_if_triggered(stream);
	peemu_peaks_age(&stream->peaks, stream->buffer.latest);
	peemu_timer_plan(timer, now, late_ns, fast_samples(stream),
			 peemu_trigger_late_limit(stream->trigger));
}

static __always_inline void fast_path(struct peemu_stream *stream, u64 now)
{
	const struct peemu_sample *previous = stream->buffer.latest;
	u32 late_ns = now - stream->timer.deadline_ns;
	/* This also sets the hrtimer's next expiry. */
	u64 period = peemu_timer_advance_fast(&stream->timer);

	fill_sample(stream, peemu_buffer_begin_fast(&stream->buffer), previous,
		    period, now, late_ns, get_irq_regs(), true);
	tell_observers(stream);
}

enum hrtimer_restart peemu_sample_on_hrtimer(struct hrtimer *hrtimer)
{
	struct peemu_stream *stream = container_of(hrtimer, struct peemu_stream,
						   timer.hrtimer);
	u64 now = ktime_get_ns();

	raw_spin_lock(&stream->lock);
	if (likely(peemu_timer_is_fast(&stream->timer, now))) {
		fast_path(stream, now);
	} else {
		slow_path(stream, now);
		peemu_timer_forward(&stream->timer, now,
				    peemu_source_poll_ns(stream->source));
	}
	raw_spin_unlock(&stream->lock);
	return HRTIMER_RESTART;
}

/* Long periods are so rare that they always take the slow path. */
void peemu_sample_on_work(struct work_struct *work)
{
	struct peemu_stream *stream = container_of(work, struct peemu_stream,
						   timer.work.work);
	u64 now;

	raw_spin_lock_irq(&stream->lock);
	now = ktime_get_ns();
	slow_path(stream, now);
	peemu_timer_arm(&stream->timer, now,
			peemu_source_poll_ns(stream->source));
	raw_spin_unlock_irq(&stream->lock);
}

bool peemu_sample_write_event(struct peemu_stream *stream, const void *payload,
			      u64 now)
{
	struct peemu_buffer *buffer = &stream->buffer;
	struct peemu_header *header;
	bool wake;

	raw_spin_lock(&stream->lock);
	freeze_if_triggered(stream);
	header = peemu_buffer_begin(buffer, false);
	fill_header(stream, header, now);
	memcpy(header + 1, payload, header->size - sizeof(*header));
	peemu_buffer_commit(buffer);
	wake = peemu_buffer_half_full(buffer);
	raw_spin_unlock(&stream->lock);
	return wake;
}
