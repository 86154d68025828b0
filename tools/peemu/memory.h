/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_MEMORY_H
#define PEEMU_MEMORY_H

#include <stdint.h>

/* The bytes that a workload could take before the board runs short. */
uint64_t memory_available(void);

#endif /* PEEMU_MEMORY_H */
