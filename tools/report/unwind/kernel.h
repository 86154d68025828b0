/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_KERNEL_H
#define REPORT_KERNEL_H

#include <uapi/peemuperf.h>

#include "report/symbols/symbols.h"

#define MAX_KERNEL_FRAMES (PEEMU_STACK_KERNEL_FRAMES + 2)

/* As unwind_user(), for the kernel's part of the stack. */
unsigned int unwind_kernel(struct symbols *symbols, uint64_t time, uint64_t pc,
			   const struct peemu_stack *stack,
			   uint64_t address[MAX_KERNEL_FRAMES], bool *whole);

#endif /* REPORT_KERNEL_H */
