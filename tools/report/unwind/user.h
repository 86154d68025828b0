/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_USER_H
#define REPORT_USER_H

#include <uapi/peemuperf.h>

#include "report/unwind/cache.h"

/* A frame takes at least 8 bytes of the copy, or one frame record. */
#define MAX_USER_FRAMES (PEEMU_STACK_MEMORY / 8 + PEEMU_STACK_USER_FRAMES + 2)

/*
 * Stores @pc and its callers in @address, and returns how many there are. Sets
 * @whole if the last one has no caller.
 */
unsigned int unwind_user(struct rule_cache *cache, const struct space *space,
			 uint64_t time, uint64_t pc,
			 const struct peemu_stack *stack,
			 uint64_t address[MAX_USER_FRAMES], bool *whole);

#endif /* REPORT_USER_H */
