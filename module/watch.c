// SPDX-License-Identifier: GPL-2.0
/*
 * Counts that stand out. Each value has a bar, the lower of its recent peak
 * and its trigger, so an ordinary sample costs one comparison a value.
 */

#include <linux/math64.h>
#include <linux/string.h>

#include "sampler.h"
#include "watch.h"

#define PEAK_WINDOW_NS (60ULL * NSEC_PER_SEC)
#define PEAK_SLOT_NS (PEAK_WINDOW_NS / (PEEMU_PEAK_SLOTS - 1))

/* @count * @by / @over, giving up low bits of the ratio to stay in range. */
static u64 scale(u64 count, u64 by, u64 over)
{
	int excess = fls64(count) + fls64(by) - 64;

	if (excess > 0) {
		by >>= excess;
		over >>= excess;
	}
	return div64_u64(count * by, over ?: 1);
}

static u64 trigger_limit(const struct peemu_lane *lane, unsigned int value)
{
	const struct peemu_trigger *trigger = &lane->sampler->setup.trigger;

	if (trigger->type == lane->type && trigger->value == value)
		return trigger->limit;
	return U64_MAX;
}

void peemu_watch_init(struct peemu_lane *lane)
{
	const struct peemu_trigger *trigger = &lane->sampler->setup.trigger;

	lane->nr_watched = lane->nr_values;
	if (trigger->text[0] && !trigger->type)
		lane->late_bar = trigger->limit - 1;
}

void peemu_watch_count(struct peemu_lane *lane,
		       const struct peemu_sample *previous, unsigned int value)
{
	const struct peemu_sample *sample = lane->latest;
	u64 count = sample->value[value] - previous->value[value];
	u64 ns = sample->header.time_ns - previous->header.time_ns;
	u64 *peak = &lane->peak->count[value], limit;

	if (count <= lane->bar[value] || sample->absent & BIT(value) ||
	    sample->flags & PEEMU_SAMPLE_FIRST)
		return;
	/* A late sample holds more than one period's count. */
	if (ns > lane->period_ns) {
		/* Jitter brings many here: spare them the division. */
		if (!((count | ns) >> 32) &&
		    mul_u32_u32(count, lane->period_ns) <=
			    mul_u32_u32(lane->bar[value], ns))
			return;
		count = scale(count, lane->period_ns, ns);
	}

	limit = trigger_limit(lane, value);
	if (count >= limit)
		peemu_trigger_fire(lane, count);
	*peak = max(*peak, count);
	lane->bar[value] = min(*peak, limit - 1);
}

void peemu_watch_review(struct peemu_lane *lane, u64 now)
{
	struct peemu_peak *peak = lane->peak;

	peemu_trigger_follow(lane);
	if (!peak->begin_ns)
		peak->begin_ns = now;
	peak->until_ns = now;
	peak->seen |= ~lane->latest->absent;
	if (now - peak->begin_ns < PEAK_SLOT_NS)
		return;

	if (++peak == lane->peaks + PEEMU_PEAK_SLOTS)
		peak = lane->peaks;
	memset(peak, 0, sizeof(*peak));
	memset(lane->bar, 0, sizeof(lane->bar));
	peak->begin_ns = now;
	lane->peak = peak;
}

bool peemu_watch_peak(const struct peemu_lane *lane, unsigned int value,
		      u64 now, u64 *per_second)
{
	u64 window_ns = max(PEAK_WINDOW_NS, lane->period_ns), count = 0;
	const struct peemu_peak *peak;
	bool seen = false;

	for (peak = lane->peaks; peak < lane->peaks + PEEMU_PEAK_SLOTS;
	     peak++) {
		if (!(peak->seen & BIT(value)) ||
		    peak->until_ns + window_ns < now)
			continue;
		count = max(count, peak->count[value]);
		seen = true;
	}
	*per_second = scale(count, NSEC_PER_SEC, lane->period_ns);
	return seen;
}
