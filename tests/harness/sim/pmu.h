/* SPDX-License-Identifier: GPL-2.0 */
/* The models of the kernel's DDR PMU drivers. pmu.c registers them. */
#ifndef DDR_SIM_PMU_H
#define DDR_SIM_PMU_H

#include <linux/perf_event.h>

#include "sim.h"

#define BYTES_PER_ACCESS 32
/* From a driver's read of an i.MX counter until it has cleared it. */
#define IMX_CLEAR_US 1

/* The traffic of all masters on the first controller, up to now. */
struct sim_counts sim_pmu_traffic(void);

/* These put their model's operations into @pmu. An SoC has one such PMU. */
void sim_imx9_init(struct pmu *pmu);
void sim_meson_init(struct pmu *pmu);

#endif /* DDR_SIM_PMU_H */
