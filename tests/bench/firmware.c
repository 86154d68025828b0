// SPDX-License-Identifier: GPL-2.0
/* Counts the instructions of 1000 calls of an instrumented empty function. */
#include "firmware/peemu-fw.h"
#include "../firmware/board.h"

#define CALLS 1000

#ifdef EMPTY_HOOKS
UNTRACED __attribute__((__noipa__)) void
__cyg_profile_func_enter(void *function, void *call_site)
{
}

UNTRACED __attribute__((__noipa__)) void
__cyg_profile_func_exit(void *function, void *call_site)
{
}
#endif

__attribute__((__noinline__)) void on_interrupt(void)
{
}

UNTRACED void run(void)
{
	static struct peemu_fw_counters counters;
	int i;

	/* The first call starts the log. */
	on_interrupt();
	peemu_fw_counters_init(&counters, "instructions");
	for (i = 0; i < CALLS; i++)
		on_interrupt();
	peemu_fw_counters_read(&counters);
	peemu_fw_counters_print(&counters, put);
}
