/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the table of processes up to date, from perf's records. */
#ifndef PEEMU_NAMES_WATCH_H
#define PEEMU_NAMES_WATCH_H

#include "peemu/record/names/jit.h"
#include "peemu/source/device.h"

/*
 * Watches the whole board, or if we may not, the threads @tids and their children.
 * Returns NULL if the kernel allows neither.
 */
struct watch *watch_open(struct processes *table, struct jits *jits,
			 const pid_t *tids, size_t nr_tids);
void watch_close(struct watch *watch);
bool watch_is_of_board(const struct watch *watch);

/* See names_fd() and names_wake(). */
int watch_fd(const struct watch *watch);
void watch_wake(struct watch *watch);
/* Takes all the records so far. Returns whether there were any. */
bool watch_drain(struct watch *watch);

/* A CPU that goes offline loses its event. Call this when it is back. */
void watch_reopen(struct watch *watch, unsigned int cpu);
/* Does that for the CPUs of which the device gives no samples. */
void watch_check_cpus(struct watch *watch, const struct device *device);

#endif /* PEEMU_NAMES_WATCH_H */
