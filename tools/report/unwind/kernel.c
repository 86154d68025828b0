// SPDX-License-Identifier: GPL-2.0
/* The kernel has unwound its own stack. This completes and checks the result. */
#include <fnmatch.h>

#include "report/unwind/kernel.h"
#include "report/util/alloc.h"
#include "report/util/order.h"

/* Where a 32-bit kernel is entered, and where its threads start. */
static const char *const arm_entries[] = {
	"__entry_text_start", "ret_*",	       "__ret_*",
	"__*_usr*",	      "*work_pending", "__sys_trace*",
	"vector_*",	      "local_restart", "*start_kernel",
};

static const struct function *function_at(struct symbols *symbols,
					  uint64_t time, uint64_t address)
{
	return symbols_find(symbols, symbols_kernel(symbols), address, time);
}

/* On arm64, a function with no frame record hides its caller from the kernel. */
static bool lr_is_caller(struct symbols *symbols, uint64_t time, uint64_t pc,
			 uint64_t lr)
{
	const struct function *there = function_at(symbols, time, lr - 1);

	return there->kind == FUNCTION_NAMED &&
	       there != function_at(symbols, time, pc);
}

static bool is_arm_entry(const struct function *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(arm_entries); i++)
		if (!fnmatch(arm_entries[i], function->name, 0))
			return true;
	return false;
}

/*
 * A 32-bit kernel unwinds by .ARM.exidx, and so loses its way in a prologue or an
 * epilogue. Returns how many of the addresses can be trusted.
 */
static unsigned int check_arm_stack(struct symbols *symbols, uint64_t time,
				    uint64_t *address, unsigned int count,
				    bool *whole)
{
	const struct function *caller;

	if (function_at(symbols, time, address[0])->kind != FUNCTION_NAMED)
		return count;
	for (unsigned int i = count - 1; i; i--) {
		/* The entry code sets LR by hand, to the start of another function. */
		if (is_arm_entry(function_at(symbols, time, address[i] + 1))) {
			address[i]++;
			return i + 1;
		}
		/* An exit never returns, so the kernel may not find its caller. */
		caller = function_at(symbols, time, address[i]);
		if (is_arm_entry(caller) ||
		    !fnmatch("*sys_exit*", caller->name, 0))
			return i + 1;
	}
	*whole = is_arm_entry(function_at(symbols, time, address[0]));
	return 1;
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
	if (*whole && pc <= UINT32_MAX)
		return check_arm_stack(symbols, time, address, count, whole);
	return count;
}
