/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a JIT compiler gives its code, in /tmp/perf-PID.map. */
#ifndef PEEMU_NAMES_JIT_H
#define PEEMU_NAMES_JIT_H

#include "peemu/record/names/processes.h"

#define MAX_JITS 64

struct jit {
	uint32_t pid;
	uint32_t own_pid; /* in the process's PID namespace */
	uid_t owner;
	int folder; /* its /tmp, which we could not find after its exit */
	uint64_t start_ns; /* of the process */
	uint32_t space; /* that its samples lie in, or 0 if it has none */
	bool due; /* it has been sampled since the file was read */
	off_t offset; /* the lines before this are in the recording */
	uint64_t read_ns; /* when they were read */
	uint64_t bytes; /* see charge() */
};

/* All zeros to start with. */
struct jits {
	struct jit all[MAX_JITS];
	unsigned int nr;
	uint64_t bytes; /* the same for all processes so far */
};

/* Notes a process that has anonymous code. Returns its place, or NULL. */
struct jit *jits_add(struct jits *jits, const struct process *process);
/* The same for one that has been sampled, and written. */
void jits_sampled(struct jits *jits, const struct process *process);
/* Writes the new lines. With @finish, no more samples will come. */
void jits_write(struct jits *jits, const struct processes *table, bool finish);
void jits_free(struct jits *jits);

#endif /* PEEMU_NAMES_JIT_H */
