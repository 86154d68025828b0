/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the name of each kernel function that a sample has in it, once. */
#ifndef PEEMU_NAMES_KERNEL_H
#define PEEMU_NAMES_KERNEL_H

#include "common/recording/calls.h"
#include "common/recording/recording.h"
#include "peemu/record/names/modules.h"
#include "peemu/source/device.h"

#define KERNEL_RECENT 1024
#define KERNEL_FUNCTIONS 8192
#define KERNEL_WANTED 4096

struct kernel_range {
	uint64_t start;
	uint32_t size;
	bool in_module;
};

/* All zeros to start with. */
struct kernel_names {
	struct rec_writer *writer;
	struct device *device;
	bool has_space; /* its REC_SPACE is written */
	bool modules_checked; /* for this batch of samples */
	uint64_t horizon_ns; /* no sample of this batch is from before it */
	uint64_t wanted_ns; /* the same for the addresses in @wanted */
	uint64_t next_lookup_ns;
	struct modules modules;
	size_t nr_written, nr_wanted;
	struct kernel_range recent[KERNEL_RECENT]; /* by kernel_recent() */
	struct kernel_range written[KERNEL_FUNCTIONS]; /* in order */
	uint64_t wanted[KERNEL_WANTED];
};

void kernel_start(struct kernel_names *kernel, struct rec_writer *writer,
		  struct device *device);
void kernel_free(struct kernel_names *kernel);
void kernel_add_slowly(struct kernel_names *kernel, uint64_t address);
/* Ends a batch, and looks up what is new. No later sample is from before @horizon_ns. */
void kernel_write(struct kernel_names *kernel, uint64_t horizon_ns,
		  bool finish);

static inline struct kernel_range *kernel_recent(struct kernel_names *kernel,
						 uint64_t address)
{
	return &kernel->recent[address / 64 % KERNEL_RECENT];
}

static inline void kernel_add(struct kernel_names *kernel, uint64_t address)
{
	const struct kernel_range *range = kernel_recent(kernel, address);

	if (address - range->start >= range->size)
		kernel_add_slowly(kernel, address);
}

#endif /* PEEMU_NAMES_KERNEL_H */
