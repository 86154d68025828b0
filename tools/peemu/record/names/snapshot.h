/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process now, and for which earlier samples that holds. */
#ifndef PEEMU_NAMES_SNAPSHOT_H
#define PEEMU_NAMES_SNAPSHOT_H

#include "peemu/record/names/processes.h"

#define SNAPSHOT_BUCKETS 64

/* The processes that have been read for one batch of samples. All zeros at first. */
struct snapshots {
	struct snapshot *bucket[SNAPSHOT_BUCKETS];
	size_t nr;
};

/* False if /proc is missing, or is that of another PID namespace. */
bool proc_is_ours(void);
/* When a process started, or a little before. NEVER if it is gone. */
uint64_t proc_start_ns(uint32_t pid);

/* Adds a process to the table, as it is now. Returns it, or NULL. */
struct process *snapshot_add(struct processes *table, uint32_t pid,
			     uint64_t known_ns);
/* The same for all processes, while the table has room. */
void snapshot_add_all(struct processes *table, uint64_t known_ns);

/* Takes a sample of a process that the table does not know at that time. */
void snapshots_sample(struct snapshots *snapshots, struct processes *table,
		      const struct peemu_sample *sample,
		      const struct peemu_location *location);
/*
 * Brings the table up to date, and gives @sampled each process that those samples
 * need. With @watched, perf tells of all that they do from now on.
 */
void snapshots_end(struct snapshots *snapshots, struct processes *table,
		   bool watched,
		   void (*sampled)(void *context, struct process *process),
		   void *context);

void snapshots_free(struct snapshots *snapshots, struct processes *table);

#endif /* PEEMU_NAMES_SNAPSHOT_H */
