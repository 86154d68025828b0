// SPDX-License-Identifier: GPL-2.0
#include "report/unwind/kernel.h"
#include "report/unwind/unwind.h"
#include "report/unwind/user.h"
#include "report/util/alloc.h"

struct unwinder {
	struct rule_cache cache;
	uint64_t address[MAX_KERNEL_FRAMES + MAX_USER_FRAMES];
};

struct unwinder *unwinder_new(struct symbols *symbols)
{
	struct unwinder *unwinder = zalloc(1, sizeof(*unwinder));

	rule_cache_init(&unwinder->cache, symbols);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	rule_cache_free(&unwinder->cache);
	free(unwinder);
}

void unwind(struct unwinder *unwinder, const struct space *space, uint64_t time,
	    const struct peemu_location *location,
	    const struct peemu_stack *stack, struct backtrace *out)
{
	bool user = location->flags & PEEMU_LOCATION_USER, whole;
	uint64_t *address = unwinder->address;

	*out = (struct backtrace){ .address = address,
				   .nr = 1,
				   .nr_kernel = !user };
	address[0] = location->pc;
	if (location->flags & PEEMU_LOCATION_HANDLER)
		return;
	if (!(location->flags & PEEMU_LOCATION_STACK)) {
		out->kernel_truncated = !user;
		out->truncated = user;
		return;
	}
	if (!user) {
		out->nr_kernel = unwind_kernel(unwinder->cache.symbols, time,
					       location->pc, stack, address,
					       &whole);
		out->nr = out->nr_kernel;
		out->kernel_truncated = !whole;
		if (!(stack->head.flags & PEEMU_STACK_USER))
			return;
	}
	out->nr = out->nr_kernel +
		  unwind_user(&unwinder->cache, space, time,
			      user ? location->pc : stack->head.pc, stack,
			      address + out->nr_kernel, &whole);
	out->truncated = !whole;
}
