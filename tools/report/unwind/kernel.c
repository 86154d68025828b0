// SPDX-License-Identifier: GPL-2.0
/* The kernel has unwound its own stack. This adds what its unwinder leaves out. */
#include "report/unwind/kernel.h"
#include "report/util/order.h"

/* On arm64, a function with no frame record hides its caller from the kernel. */
static bool lr_is_caller(struct symbols *symbols, uint64_t time, uint64_t pc,
			 uint64_t lr)
{
	const struct space *kernel = symbols_kernel(symbols);
	const struct function *there = symbols_find(symbols, kernel, lr - 1,
						    time);

	return there->kind == FUNCTION_NAMED &&
	       there != symbols_find(symbols, kernel, pc, time);
}

unsigned int unwind_kernel(struct symbols *symbols, uint64_t time, uint64_t pc,
			   const struct peemu_stack *stack,
			   uint64_t address[MAX_KERNEL_FRAMES], bool *whole)
{
	const struct peemu_stack_head *head = &stack->head;
	const __u64 *end = stack->kernel + PEEMU_STACK_KERNEL_FRAMES;
	const __u64 *caller = end -
			      MIN(head->nr_kernel, PEEMU_STACK_KERNEL_FRAMES);
	unsigned int count = 0;

	address[count++] = pc;
	if (head->kernel_lr && caller < end && head->kernel_lr != *caller &&
	    lr_is_caller(symbols, time, pc, head->kernel_lr))
		address[count++] = head->kernel_lr - 1;
	while (caller < end)
		address[count++] = *caller++ - 1;
	*whole = !(head->flags & PEEMU_STACK_KERNEL_CUT);
	return count;
}
