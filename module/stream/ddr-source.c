// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>

#include "stream/ddr-source.h"
#include "stream/rotation.h"

/* ddr.h asks for this. */
#define POLL_NS (250 * NSEC_PER_MSEC)

/**
 * struct ddr_source - the DDR counters, as one sampler sees them
 * @source: the common part
 * @ddr: the counters, which all samplers share
 * @units: how many controllers they have
 * @has_seen: whether @seen is a reading of this @ddr
 * @seen: the reading of the previous sample
 * @sum: each value's total over all controllers
 * @counted: each controller's total, less the samples that lacked the value
 */
struct ddr_source {
	struct peemu_source source;
	struct peemu_ddr *ddr;
	unsigned int units;
	bool has_seen;
	struct peemu_ddr_reading seen;
	u64 sum[PEEMU_MAX_DDR_VALUES];
	u64 counted[PEEMU_MAX_DDR_VALUES][PEEMU_DDR_MAX_UNITS];
};

static struct ddr_source *to_ddr_source(const struct peemu_source *source)
{
	return (struct ddr_source *)source;
}

/* Counters that have stopped give the previous reading, and absent values. */
static const struct peemu_ddr_reading *get_reading(struct ddr_source *self,
						   u64 now)
{
	const struct peemu_ddr_reading *reading = peemu_ddr_read(self->ddr,
								 now);

	if (likely(reading))
		return reading;
	peemu_source_flag(&self->source, 0, U16_MAX, 0);
	peemu_source_set_stopped(&self->source, U16_MAX);
	return &self->seen;
}

static unsigned int ddr_read(struct peemu_source *source, u64 *total,
			     const struct peemu_sample *previous, u64 now)
{
	struct ddr_source *self = to_ddr_source(source);
	const struct peemu_ddr_reading *reading = get_reading(self, now);
	struct peemu_ddr_reading *seen = &self->seen;
	unsigned int i, unit;
	u64 count;

	if (unlikely(reading->resets != seen->resets))
		peemu_source_flag(source, PEEMU_SAMPLE_RESET, U16_MAX, 0);
	seen->resets = reading->resets;

	for (i = 0; i < source->info.nr_values; i++) {
		if (unlikely(reading->overflows[i] != seen->overflows[i])) {
			seen->overflows[i] = reading->overflows[i];
			peemu_source_flag(source, 0, 0, BIT(i));
		}
		for (unit = 0; unit < self->units; unit++) {
			count = reading->total[unit][i] - seen->total[unit][i];
			seen->total[unit][i] = reading->total[unit][i];
			self->sum[i] += count;
			if (!(source->pending.absent & BIT(i)))
				self->counted[i][unit] += count;
		}
		total[i] = self->sum[i];
	}
	return 0;
}

/* The reading keeps the totals and counts any trouble, for the next sample. */
static void ddr_poll(struct peemu_source *source,
		     const struct peemu_sample *previous, u64 now)
{
	get_reading(to_ddr_source(source), now);
}

static u32 ddr_poll_ns(const struct peemu_source *source)
{
	return POLL_NS;
}

static void ddr_start(struct peemu_source *source, u64 now)
{
	struct ddr_source *self = to_ddr_source(source);

	peemu_source_set_stopped(source, 0);
	if (self->has_seen)
		return;
	self->seen = (struct peemu_ddr_reading){};
	self->seen = *get_reading(self, now);
	self->has_seen = true;
}

static void ddr_zero(struct peemu_source *source, unsigned int values,
		     const u64 *total)
{
	struct ddr_source *self = to_ddr_source(source);
	unsigned int i;

	for (i = 0; i < source->info.nr_values; i++) {
		if (!(values & BIT(i)))
			continue;
		self->sum[i] = 0;
		memset(self->counted[i], 0, sizeof(self->counted[i]));
	}
}

static void ddr_inherit(struct peemu_source *source, unsigned int value,
			struct peemu_source *from_source, unsigned int old)
{
	struct ddr_source *self = to_ddr_source(source);
	struct ddr_source *from = to_ddr_source(from_source);

	/* Another list of events has another @ddr, so @seen is in our order. */
	self->ddr = from->ddr;
	self->has_seen = from->has_seen;
	self->seen = from->seen;
	self->sum[value] = from->sum[old];
	memcpy(self->counted[value], from->counted[old],
	       sizeof(self->counted[value]));
}

static u64 ddr_counted(const struct peemu_source *source, unsigned int unit,
		       unsigned int value, const struct peemu_sample *latest)
{
	return to_ddr_source(source)->counted[value][unit];
}

static void ddr_rotate(struct peemu_source *source, unsigned int turn,
		       const u64 *total)
{
	struct peemu_ddr *ddr = to_ddr_source(source)->ddr;
	unsigned int group = peemu_group_of_turn(turn,
						 peemu_ddr_groups(ddr, NULL));

	peemu_source_set_resting(source, peemu_ddr_rotate(ddr, group));
}

static const struct peemu_source_ops ddr_source_ops = {
	.read = ddr_read,
	.poll = ddr_poll,
	.poll_ns = ddr_poll_ns,
	.start = ddr_start,
	.zero = ddr_zero,
	.inherit = ddr_inherit,
	.counted = ddr_counted,
	.rotate = ddr_rotate,
	.type = PEEMU_RECORD_DDR,
	.size = sizeof(struct peemu_sample),
	.outlives_cpu = true,
};

struct peemu_source *peemu_ddr_source_create(const struct peemu_ddr_info *info,
					     struct peemu_wakeup *wakeup)
{
	struct ddr_source *self;

	self = peemu_source_alloc(sizeof(*self), &ddr_source_ops,
				  info->nr_values, info->name, wakeup);
	if (!self)
		return NULL;
	self->units = info->units;
	return &self->source;
}

void peemu_ddr_source_connect(struct peemu_source *source,
			      struct peemu_ddr *ddr, unsigned int cpu)
{
	struct ddr_source *self = to_ddr_source(source);

	self->has_seen &= self->ddr == ddr;
	self->ddr = ddr;
	peemu_source_set_cpu(source, cpu);
}
