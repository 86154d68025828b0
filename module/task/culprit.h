/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the code behind a sample that fires the trigger. */
#ifndef PEEMU_CULPRIT_H
#define PEEMU_CULPRIT_H

#include "stream/trigger.h"

/*
 * Times the handlers of timers and interrupts, for a trigger on this lateness.
 * U64_MAX stops that. It must not be called under peemu_lock(), or twice at once.
 */
void peemu_culprit_watch(u64 late_ns);

/* The trigger's peemu_inspect_fn. @writer is a struct peemu_stack_writer. */
unsigned long peemu_culprit_find(void *writer,
				 const struct peemu_sample *sample);

#endif /* PEEMU_CULPRIT_H */
