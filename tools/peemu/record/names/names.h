/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder saves what the host needs to name the addresses of samples. It
 * keeps each process's mappings in memory, and writes them when a sample first
 * needs them.
 *
 *	names.c      looks at each sample, and calls the others
 *	watch.c      hears from perf of each fork, exec, mapping and exit
 *	snapshot.c   reads /proc: at the start, and where perf has not told us
 *	processes.c  the processes and their mappings
 *	files.c      the mapped files; elf.c reads their build IDs and prologues
 *	jit.c        /tmp/perf-PID.map
 *	kernel.c     the kernel's functions; modules.c notices that modules change
 *
 * Missing names never fail a recording. So nothing here returns an error, and
 * every function takes the NULL that names_open() gives if memory is short.
 */
#ifndef PEEMU_NAMES_H
#define PEEMU_NAMES_H

#include "common/recording/recording.h"
#include "common/util/util.h"
#include "peemu/loop/child.h"
#include "peemu/source/device.h"

/* The IDs of our address spaces start here. The tracer's are lower. */
#define NAMES_FIRST_SPACE 0x80000000U

/* Without perf's help, samples must come before their process has exited. */
#define NAMES_POLL_NS (100 * NSEC_PER_MSEC)

struct names_config {
	bool history; /* all samples are from the past; it needs no other member */
	const struct targets *targets;
	const struct child *child; /* which has not been released */
	bool check_frames; /* have stacks copied if a binary lacks frame records */
};

struct names *names_open(const struct names_config *config);
bool names_is_watching(const struct names *names);
/* Call it when the device has started, and before the command does. */
void names_start(struct names *names, struct rec_writer *writer,
		 struct device *device);
/* Call names_wake() when this is readable. It changes with each such call. */
int names_fd(const struct names *names);
void names_wake(struct names *names);
void names_add_records(struct names *names, const void *records, size_t size);
/* Writes what is left, while the device is still open. */
void names_finish(struct names *names);
void names_close(struct names *names);

#endif /* PEEMU_NAMES_H */
