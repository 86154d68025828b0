// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel could multiplex the events itself. But its turns are not ours to see,
 * so we could give no error, and they keep step with the tick.
 */
#include <stdlib.h>

#include "peemu/source/perf/perf.h"

static uint32_t resting_in(const struct perf_rotor *rotor,
			   const struct peemu_info *info, unsigned int turn)
{
	return rotor->rotating & ~peemu_group_mask(info->rotation.group,
						   info->nr_values, 1 + turn);
}

void perf_rotor_init(struct perf_rotor *rotor, const struct peemu_info *info)
{
	*rotor = (struct perf_rotor){
		.rotating = peemu_rotating_mask(info->rotation.group,
						info->nr_values),
		.seed = monotonic_ns(),
	};
	rotor->resting = resting_in(rotor, info, 0);
}

uint32_t perf_rotor_advance(struct perf_rotor *rotor,
			    const struct peemu_info *info, uint64_t period)
{
	unsigned int turns = info->rotation.turns;
	uint32_t before = rotor->resting;

	/* In a fixed order, periodic work would show a group the same phase. */
	if (period / turns != rotor->round)
		rotor->first = rand_r(&rotor->seed) % turns;
	rotor->round = period / turns;
	rotor->resting = resting_in(rotor, info,
				    (rotor->first + period) % turns);
	rotor->asleep = before & rotor->resting;
	return before ^ rotor->resting;
}

void perf_rotor_apply(const struct perf_rotor *rotor,
		      const struct perf_counters *counters, uint32_t changed)
{
	unsigned int i;

	/* A pinned event fails for good if it finds no free counter. */
	for (i = 0; changed >> i; i++)
		if (changed & rotor->resting & BIT(i))
			perf_counters_enable(counters, i, false);
	for (i = 0; changed >> i; i++)
		if (changed & ~rotor->resting & BIT(i))
			perf_counters_enable(counters, i, true);
}
