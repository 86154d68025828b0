// SPDX-License-Identifier: GPL-2.0
#include "report/unwind/unwind.h"
#include "report/util/alloc.h"
#include "report/util/order.h"

struct unwinder {
	struct symbols *symbols;
	uint64_t address[2 + PEEMU_STACK_KERNEL_FRAMES +
			 PEEMU_STACK_USER_FRAMES];
};

struct unwinder *unwinder_new(struct symbols *symbols)
{
	struct unwinder *unwinder = zalloc(1, sizeof(*unwinder));

	unwinder->symbols = symbols;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	free(unwinder);
}

void unwind(struct unwinder *unwinder, const struct space *space, uint64_t time,
	    const struct peemu_location *location,
	    const struct peemu_stack *stack, struct backtrace *out)
{
	bool user = location->flags & PEEMU_LOCATION_USER;
	uint64_t *address = unwinder->address;
	unsigned int count;

	*out = (struct backtrace){ address, 1, !user };
	address[0] = location->pc;
	if (location->flags & PEEMU_LOCATION_HANDLER)
		return;
	if (!(location->flags & PEEMU_LOCATION_STACK)) {
		out->kernel_truncated = !user;
		out->truncated = user;
		return;
	}
	if (!user) {
		count = MIN(stack->head.nr_kernel, PEEMU_STACK_KERNEL_FRAMES);
		for (; count; count--)
			address[out->nr++] =
				stack->kernel[PEEMU_STACK_KERNEL_FRAMES - count] -
				1;
		out->nr_kernel = out->nr;
		out->kernel_truncated = stack->head.flags &
					PEEMU_STACK_KERNEL_CUT;
		if (!(stack->head.flags & PEEMU_STACK_USER))
			return;
		address[out->nr++] = stack->head.pc;
	}
	count = MIN(stack->head.nr_frames, PEEMU_STACK_USER_FRAMES);
	out->truncated = !count || stack->frame[PEEMU_STACK_USER_FRAMES - 1].fp;
	for (; count && stack->frame[PEEMU_STACK_USER_FRAMES - count].lr;
	     count--)
		address[out->nr++] =
			stack->frame[PEEMU_STACK_USER_FRAMES - count].lr - 1;
}
