/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sampler is asked to do. It is a plain value: params.c and ui/device.c
 * each fill one in, and a sampler keeps a copy.
 */
#ifndef PEEMU_CONFIG_H
#define PEEMU_CONFIG_H

#include <linux/cpumask.h>

#include "core/events.h"
#include "stream/buffer.h"
#include "stream/trigger.h"

/* Shorter periods need the hrtimer, and a privileged reader. */
#define PEEMU_FINE_NS (100 * NSEC_PER_MSEC)

struct peemu_sampler_config {
	u64 period_ns;
	u32 buffer;
	enum peemu_keep keep;
	u32 spare; /* event counters to leave free for perf */
	u32 flags; /* a tool's PEEMU_CONFIG_* */
	struct peemu_trigger_config trigger;
	struct peemu_ddr_info ddr;
	unsigned int ddr_events; /* @ddr's values, less its clock */
	struct peemu_ddr
		*own_ddr; /* a tool's, which it has opened for @ddr; or NULL */
	struct peemu_rotation rotation;
	struct peemu_values values;
	struct cpumask cpus;
};

/* These check a value against its limits, and store it. */
int peemu_config_period(struct peemu_sampler_config *config, u64 ns,
			struct peemu_error *error);
int peemu_config_buffer(struct peemu_sampler_config *config, u64 bytes,
			struct peemu_error *error);
/* Needs the rest of @config to be filled. */
int peemu_config_trigger(struct peemu_sampler_config *config, const char *text,
			 struct peemu_error *error);

/* These compare meanings, so "1s" equals "1000" and "8" equals "instructions". */
bool peemu_config_same_trigger(const struct peemu_sampler_config *a,
			       const struct peemu_sampler_config *b);
bool peemu_config_same_ddr(const struct peemu_ddr_info *a,
			   const struct peemu_ddr_info *b);
/* Whether both take the same samples, and keep them by the same rule. */
bool peemu_config_same_samples(const struct peemu_sampler_config *a,
			       const struct peemu_sampler_config *b);

/* The memory that the rings of such a sampler take, leaving out those of a fixed size. */
u64 peemu_config_bytes(const struct peemu_sampler_config *config);

#endif /* PEEMU_CONFIG_H */
