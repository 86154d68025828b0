/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_MEMORY_H
#define PEEMU_MEMORY_H

#include <stdint.h>

/* The bytes that a workload could take before the board runs short. */
uint64_t memory_available(void);

/* A DDR count is a burst or a byte: the power of two nearest by ratio. */
static inline unsigned int nearest_power(double value)
{
	unsigned int power = 1;

	while (power < 1U << 30 && power * 1.414 < value)
		power *= 2;
	return power;
}

#endif /* PEEMU_MEMORY_H */
