// SPDX-License-Identifier: GPL-2.0
/* Joins the streams' samples into the figures of the original peemuperf. */

#include <linux/kernel.h>
#include <linux/string.h>

#include "ui/period.h"

/* The original ran the cycle counter with its divider on. */
#define CCNT_SHIFT 6
#define CCNT_OVERFLOW BIT(31)

/* What a busy scheduler may add to a period, within 1/8 to 1/2 of it. */
#define SLACK_NS (50 * NSEC_PER_MSEC)

enum coverage {
	OFFLINE, /* the CPU has no share in the period */
	WHOLE,
	PARTIAL, /* it ran in the period, but we have no count of just that */
};

static void clear(const struct peemu_sampler *sampler,
		  struct peemu_period *period)
{
	memset(period, 0, sizeof(*period));
	if (sampler->ddr)
		period->ddr_absent = U16_MAX;
}

/* The totals are n/a for a period that has a hole: a user may subtract two. */
static void set_ddr(struct peemu_period *period,
		    const struct peemu_sampler *sampler, const u64 *total,
		    u16 absent)
{
	unsigned int events = sampler->config.ddr_events;

	period->ddr_absent = absent | ~(BIT(events) - 1);
	memcpy(period->ddr, total, events * sizeof(*total));
}

/* How many places before the latest the sample of period @number is, or -1. */
static int find_sample(const struct peemu_stream *stream, u64 number)
{
	const struct peemu_sample *sample;
	int back;

	for (back = 0; (sample = peemu_buffer_recent(&stream->buffer, back));
	     back++)
		if (sample->period == number)
			return back;
	return -1;
}

/* A late sample holds more than its period's counts, and the next one less. */
static bool spans_one_period(const struct peemu_timer *timer,
			     const struct peemu_sample *sample,
			     const struct peemu_sample *before)
{
	s64 off = sample->header.time_ns - before->header.time_ns -
		  timer->period_ns;
	u64 slack = clamp_t(u64, SLACK_NS, timer->period_ns / 8,
			    timer->period_ns / 2);

	/* The CPU was offline for the rest of the time, and counted nothing. */
	if (sample->flags & (PEEMU_SAMPLE_LAST | PEEMU_SAMPLE_GAP))
		return true;
	return before->period + 1 == sample->period &&
	       abs(off) <= slack + 2 * timer->early_ns;
}

static enum coverage add_cpu_stream(struct peemu_period *period,
				    const struct peemu_stream *stream)
{
	const struct peemu_timer *timer = &stream->timer;
	int back = find_sample(stream, period->number);
	const struct peemu_sample *sample, *before;
	unsigned int i;

	/* What followed the restart of the timer is in the next period's sample. */
	if (timer->partial && period->number - timer->partial <= 1)
		return PARTIAL;
	if (back < 0 && timer->running)
		return period->number < timer->first ? OFFLINE : PARTIAL;
	if (back < 0)
		return period->number > timer->done ? OFFLINE : PARTIAL;

	sample = peemu_buffer_recent(&stream->buffer, back);
	before = peemu_buffer_recent(&stream->buffer, back + 1);
	if (!before)
		return PARTIAL;
	for (i = 0; i < stream->source->info.nr_values; i++)
		period->count[i] += sample->value[i] - before->value[i];
	period->absent |= sample->absent;
	period->overflow |= sample->overflow;
	return spans_one_period(timer, sample, before) ? WHOLE : PARTIAL;
}

static void add_ddr(struct peemu_period *period, struct peemu_sampler *sampler)
{
	struct peemu_stream *stream = sampler->ddr;
	const struct peemu_sample *sample;
	int back;

	peemu_stream_lock(stream);
	back = find_sample(stream, period->number);
	/* A baseline ends no period. */
	if (back >= 0 && peemu_buffer_recent(&stream->buffer, back + 1)) {
		sample = peemu_buffer_recent(&stream->buffer, back);
		set_ddr(period, sampler, sample->value, sample->absent);
	}
	peemu_stream_unlock(stream);
}

/* Returns false if a CPU has only a part of period @number. */
static bool try_period(struct peemu_sampler *sampler,
		       struct peemu_period *period, u64 number)
{
	bool any = false, whole = true;
	struct peemu_stream *stream;
	enum coverage coverage;

	clear(sampler, period);
	period->number = number;
	peemu_for_each_cpu_stream(stream, sampler) {
		peemu_stream_lock(stream);
		coverage = add_cpu_stream(period, stream);
		peemu_stream_unlock(stream);
		whole &= coverage != PARTIAL;
		any |= coverage != OFFLINE && READ_ONCE(stream->timer.running);
	}
	if (sampler->ddr)
		add_ddr(period, sampler);
	if (!any || !whole)
		period->absent = U16_MAX;
	return whole;
}

void peemu_period_last(struct peemu_sampler *sampler,
		       struct peemu_period *period)
{
	/* With long periods, a user would take an older one for the last. */
	unsigned int back, tries = sampler->config.period_ns < PEEMU_FINE_NS ?
					   PEEMU_RECENT :
					   1;
	u64 done = peemu_sampler_done(sampler);

	clear(sampler, period);
	period->absent = U16_MAX;
	if (peemu_sampler_is_stuck(sampler))
		tries = 0;
	for (back = 0; back < tries && back < done; back++)
		if (try_period(sampler, period, done - back))
			break;
	/* Pollers wait for a newer period than this, even if older counts are shown. */
	period->number = done;
}

static void add_totals(struct peemu_totals *totals, struct peemu_stream *stream)
{
	const struct peemu_source *source = stream->source;
	const struct peemu_sample *latest;
	unsigned int i;

	peemu_stream_lock(stream);
	latest = stream->buffer.latest;
	totals->streams += !!peemu_buffer_total(&stream->buffer);
	totals->samples += peemu_buffer_total(&stream->buffer);
	for (i = 0; i < source->info.nr_values; i++) {
		totals->value[i] += latest->value[i];
		totals->absent[i] += source->uncounted[i].samples;
		totals->overflows[i] += source->uncounted[i].overflows;
	}
	peemu_stream_unlock(stream);
}

/* Puts in @period what has changed from @then to @now, and moves @then on. */
static void subtract(struct peemu_period *period,
		     const struct peemu_totals *now, struct peemu_totals *then)
{
	unsigned int i;

	/* A new stream may begin with the totals of an earlier sampler. */
	period->absent = now->samples == then->samples ||
					 now->streams != then->streams ?
				 U16_MAX :
				 0;
	period->overflow = 0;
	for (i = 0; i < PEEMU_MAX_VALUES; i++) {
		period->count[i] = now->value[i] - then->value[i];
		period->absent |= (now->absent[i] != then->absent[i]) << i;
		period->overflow |= (now->overflows[i] != then->overflows[i])
				    << i;
	}
	*then = *now;
}

void peemu_period_since(struct peemu_sampler *sampler,
			struct peemu_period *period,
			struct peemu_period_cursor *cursor)
{
	struct peemu_totals now = {};
	struct peemu_stream *stream;

	clear(sampler, period);
	if (sampler->ddr) {
		add_totals(&now, sampler->ddr);
		subtract(period, &now, &cursor->ddr);
		set_ddr(period, sampler, now.value, period->absent);
		memset(&now, 0, sizeof(now));
	}
	peemu_for_each_cpu_stream(stream, sampler)
		add_totals(&now, stream);
	subtract(period, &now, &cursor->cpus);
}

static u32 overflow_bits(const struct peemu_values *values, u16 overflow)
{
	u32 bits = overflow & 1 ? CCNT_OVERFLOW : 0;
	unsigned int i;

	for (i = 0; i < values->nr_entries; i++)
		if (overflow & BIT(values->entry[i]))
			bits |= BIT(i);
	return bits;
}

char *peemu_period_figure(const struct peemu_sampler_config *config,
			  const struct peemu_period *period,
			  unsigned int figure, char text[PEEMU_FIGURE_LEN])
{
	const struct peemu_values *values = &config->values;
	int extra = figure - values->nr_entries;
	bool absent = false;
	u64 number;

	if (extra < 0) {
		number = period->count[values->entry[figure]];
		absent = period->absent & BIT(values->entry[figure]);
	} else if (extra == 0) {
		number = overflow_bits(values, period->overflow);
	} else if (extra == 1) {
		number = period->count[0] >> CCNT_SHIFT;
		absent = period->absent & 1;
	} else {
		number = period->ddr[extra - 2];
		absent = period->ddr_absent & BIT(extra - 2);
	}

	if (absent)
		strscpy(text, "n/a", PEEMU_FIGURE_LEN);
	else
		snprintf(text, PEEMU_FIGURE_LEN, "%llu", number);
	return text;
}
