/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the callers of a sample, from the stack that the module saved. */
#ifndef REPORT_UNWIND_H
#define REPORT_UNWIND_H

#include <uapi/peemuperf.h>

#include "report/symbols/symbols.h"

/**
 * struct backtrace - a sample's address and those of its callers
 * @address: innermost first. A caller's is its return address less one, which is
 *	inside the call. Valid until the next unwind().
 * @nr: how many there are; at least 1
 * @nr_kernel: how many of them, at the start, are the kernel's
 * @kernel_truncated: the kernel's part lacks its outer callers
 * @truncated: the user's part lacks its outer callers
 */
struct backtrace {
	const uint64_t *address;
	unsigned int nr, nr_kernel;
	bool kernel_truncated, truncated;
};

struct unwinder *unwinder_new(struct symbols *symbols);
void unwinder_free(struct unwinder *unwinder);

/*
 * @space is that of the sample's process, or NULL if it is not known. @stack is
 * read only if @location has PEEMU_LOCATION_STACK, and may hold any bytes.
 */
void unwind(struct unwinder *unwinder, const struct space *space, uint64_t time,
	    const struct peemu_location *location,
	    const struct peemu_stack *stack, struct backtrace *out);

#endif /* REPORT_UNWIND_H */
