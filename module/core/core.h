/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder decides what is sampled, and with which counters.
 *
 *	config.c    a sampler's settings; events.c reads its list of events
 *	sampler.c   makes the streams for one such configuration
 *	core.c      runs all samplers, through hotplug and sleep
 *	counters.c  gives each CPU's counters to the samplers that want them
 *	monitor.c   the module's own sampler, which /proc and the log show
 *	marks.c     puts a label on every sampler's timeline
 *	snapshot.c  copies the history for a slow reader
 */
#ifndef PEEMU_CORE_H
#define PEEMU_CORE_H

#include "core/sampler.h"
#include "ddr/ddr.h"

/* Guards the samplers and every counter. It holds off CPU hotplug too. */
void peemu_lock(void);
void peemu_unlock(void);

/* These need peemu_lock(). */

/* Starts @sampler. If it replaces @old, it goes on with the totals of @old. */
void peemu_core_add(struct peemu_sampler *sampler, struct peemu_sampler *old);
/* Takes the last samples of @sampler. Its rings can still be read. */
void peemu_core_remove(struct peemu_sampler *sampler);
unsigned int peemu_core_nr_tools(void);
bool peemu_core_tool_uses_ddr(void);
bool peemu_core_cpu_is_online(unsigned int cpu);

/* Whether this value of evdirect would change the backend of any CPU. */
bool peemu_core_backend_changes(bool allow_direct);
void peemu_core_allow_direct(bool allow);
/* Counts with @counters, or not at all for NULL, on one of @cpus if it can. */
void peemu_core_use_ddr(struct peemu_ddr *counters, const struct cpumask *cpus);

/* These do not. */

/* For a sampler's notify: has its counters set up again if any has stopped. */
void peemu_core_check(struct peemu_sampler *sampler);

int peemu_core_init(void);
void peemu_core_exit(void);

#endif /* PEEMU_CORE_H */
