// SPDX-License-Identifier: GPL-2.0
/* A static program with a tracer of its own, and regions. It prints its events. */
#include <setjmp.h>

#include <peemu.h>

#define UNTRACED __attribute__((no_instrument_function))

static int entries, exits;

UNTRACED void __cyg_profile_func_enter(void *function, void *site)
{
	entries++;
}

UNTRACED void __cyg_profile_func_exit(void *function, void *site)
{
	exits++;
}

int main(void)
{
	static jmp_buf back;

	peemu_region_begin("jump");
	if (!setjmp(back))
		longjmp(back, 1);
	printf("%d %d\n", entries, exits);
	return peemu_region_end("jump");
}
