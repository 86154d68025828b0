// SPDX-License-Identifier: GPL-2.0
#include "report/reader/energy.h"
#include "report/util/alloc.h"

void region_energy_add(struct region_energy *energy,
		       const struct readings *readings, uint64_t from,
		       uint64_t to)
{
	struct gauge_walk walk = { .readings = readings,
				   .gauge = GAUGE_POWER,
				   .cpu = ROW_ALL_CPUS,
				   .from = from,
				   .to = to };

	if (to <= from)
		return;
	energy->ns += to - from;
	while (gauge_next(&walk)) {
		size_t i = walk.rounds - 1;

		if (!energy->hits++)
			energy->seen = zalloc(readings->nr_rounds / 8 + 1, 1);
		if (energy->seen[i / 8] & BIT(i % 8))
			continue;
		energy->seen[i / 8] |= BIT(i % 8);
		energy->power.nr++;
		energy->power.sum += walk.value;
	}
}

struct cell region_energy_cell(const struct region_energy *energy,
			       const struct readings *readings)
{
	if (!energy->hits)
		return cell_absent();
	/* Threads that are in the region at once share one board. */
	return energy_cell(readings, &energy->power,
			   (double)energy->ns * energy->power.nr /
				   energy->hits);
}

void region_energy_free(struct region_energy *energy)
{
	free(energy->seen);
}
