/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the callers of a sample, from the stack that the module saved. A rule says
 * how to get from the registers at one address to those of the caller.
 *
 *	kernel.c     completes the kernel's callers
 *	user.c       applies rules to the user's stack, which memory.h reads
 *	cache.c      keeps the rule for each address, and image.c each binary
 *	rule.c       chooses the source of a new rule:
 *	cfi.c        .eh_frame and .debug_frame
 *	exidx.c      .ARM.exidx
 *	epilogue.c   the code from the address to the function's return
 *	prologue.c   the code from the function's start to the address
 *	landmarks.c  signal frames, and the outermost frames
 *	walk.c       follows code for those three, and decode*.c read it
 */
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
