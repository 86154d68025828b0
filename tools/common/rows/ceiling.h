/* SPDX-License-Identifier: GPL-2.0 */
/* What peemu bench memory --save measured. A recording keeps it as REC_CEILING. */
#ifndef COMMON_CEILING_H
#define COMMON_CEILING_H

#include <stdint.h>

/**
 * struct ceiling - the most that a board's memory can do; 0 means unknown
 * @cpu_mb_s: what all the CPUs together read and wrote
 * @ddr_mb_s: what the DDR controller counted meanwhile, at the sampler's bytes per count
 * @ddr_bytes: the measured bytes per count
 * @ddr_khz: the controller's clock, where it counts that
 */
struct ceiling {
	uint32_t cpu_mb_s;
	uint32_t ddr_mb_s;
	uint32_t ddr_bytes;
	uint32_t ddr_khz;
};

#endif /* COMMON_CEILING_H */
