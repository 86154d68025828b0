/* SPDX-License-Identifier: GPL-2.0 */
/* The program counter and the stack of a sample. perf.h lists this folder's files. */
#ifndef PEEMU_PERF_CODE_H
#define PEEMU_PERF_CODE_H

#include "peemu/source/perf/perf.h"

/* uname() may say otherwise to a 32-bit program. */
bool perf_kernel_is_arm64(void);
/* The event that samples the code, and the size of its ring. */
struct perf_event_attr perf_code_attr(const struct perf_plan *plan);
size_t perf_code_ring_size(const struct perf_plan *plan);

/* One CPU's latest stack. Returns NULL if memory is short. Release it with free(). */
struct perf_code *perf_code_new(struct perf_queue *queue);
/*
 * Fills in @location from the last record of @ring, and queues its stack. @sample
 * then names the thread of that record. With no record, the location's PC is 0.
 */
void perf_code_locate(struct perf_code *code, const struct perf_plan *plan,
		      struct perf_ring *ring,
		      const struct perf_threads *threads,
		      struct peemu_sample *sample,
		      struct peemu_location *location);

#endif /* PEEMU_PERF_CODE_H */
