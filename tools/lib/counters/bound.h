/* SPDX-License-Identifier: MIT */
/*
 * Reading a thread's perf events through the peemuperf module, which is several
 * times as quick as read(2) and gives the same totals. Both calls keep errno.
 */
#ifndef LIB_BOUND_H
#define LIB_BOUND_H

#include "lib/internal.h"

/* Gives a descriptor for the caller's @nr events, or -1. An fd of -1 reads 0. */
int peemu_bind_events(const int *fds, unsigned int nr);

/*
 * Also gives the time of the reading. It fails in any other thread, and while
 * the events have no counters.
 */
bool peemu_read_bound(int fd, unsigned int nr, uint64_t *values, uint64_t *ns);

#endif /* LIB_BOUND_H */
