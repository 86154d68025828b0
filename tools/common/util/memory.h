/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/* The bytes that a workload could take before the board runs short. */
uint64_t memory_available(void);

/* Check at least this often while taking memory. */
#define MEMORY_STEP (256U << 10)

/* Whether taking more could bring in the OOM killer. */
bool memory_is_short(void);
/*
 * Whether @fd is a file in RAM, as in /tmp on most boards, and must not grow.
 * *@checked is its size at the last check, and starts at 0.
 */
bool memory_file_is_full(int fd, uint64_t *checked);

#define MEMORY_FILE_FULL \
	"it is in RAM, and the board is almost out of memory; give -o a file on a disk, or pipe the output"

#endif /* COMMON_MEMORY_H */
