/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The board's energy while a region was open: the mean of the power readings that
 * fell inside its instances, times the time for which any of them was open.
 */
#ifndef REPORT_ENERGY_H
#define REPORT_ENERGY_H

#include "common/rows/conditions.h"

/* All zeros to begin with. */
struct region_energy {
	uint64_t ns; /* the sum of its instances, also where threads overlap */
	uint64_t hits; /* readings, each as often as an instance held it */
	struct gauge_sum power; /* each reading once */
	uint8_t *seen; /* a bit for each round; NULL until the first hit */
};

void region_energy_add(struct region_energy *energy,
		       const struct readings *readings, uint64_t from,
		       uint64_t to);
/* In joules. It is absent if too few readings fell inside. */
struct cell region_energy_cell(const struct region_energy *energy,
			       const struct readings *readings);
void region_energy_free(struct region_energy *energy);

#endif /* REPORT_ENERGY_H */
