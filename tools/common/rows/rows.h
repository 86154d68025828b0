/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the module's records into rows of differences, and into totals.
 * stream.c follows the samples of one CPU or of the DDR, and rows.c joins the
 * streams. metrics.c derives ratios and rates from a row's counts (counts.h),
 * and row-table.c turns a row into the cells of a table. queue.c holds what waits.
 * turns.c scales the values that take turns on the counters.
 *
 * thread-stream.c matches a CPU's thread records with its samples. threads.c
 * sums such records by thread, and thread-cells.c turns a sum into cells.
 *
 * A summed row ends at a period for which every online CPU and the DDR have a
 * sample. So a missed or lost sample makes a longer row, and drops no counts.
 * A row joins info->rotation.row_periods periods, if that is set.
 * Samples wait here only until a PEEMU_RECORD_SYNC covers them.
 */
#ifndef COMMON_ROWS_H
#define COMMON_ROWS_H

#include "common/rows/turns.h"

#define ROW_ALL_CPUS (-1)

/* A row's flags are those of its samples (PEEMU_SAMPLE_*), and these. */
#define ROW_OVERFLOW 0x10000 /* a value is absent since a wrap went unseen */
#define ROW_SKEW 0x20000 /* its parts do not end at the same period */
#define ROW_SAMPLED 0x40000 /* its thread records have PEEMU_THREAD_SAMPLED */
#define ROW_FLOOD \
	0x80000 /* thread records were dropped, and their counts delayed */

struct row {
	uint64_t time_ns; /* its end, on CLOCK_MONOTONIC */
	uint64_t interval_ns; /* the mean over its CPUs */
	uint64_t ddr_interval_ns; /* between the DDR's own reads, or 0 */
	int cpu; /* or ROW_ALL_CPUS */
	bool more; /* another CPU's row of this period follows */
	uint32_t flags;
	/* These count CPU samples, or DDR samples if the row has no CPU. */
	uint64_t samples, missed, lost;
	/* From the sample that fired the trigger, or else the most delayed. */
	uint32_t late_ns, pid;
	char comm[17];
	const struct counts *each; /* by CPU number, if with_each */
	/* If values rotate: by CPU number, and then the DDR's. Else NULL. */
	const struct turns *turns;
	struct counts counts;
};

/* A result other than 0 ends the rows, and is returned to the caller. */
typedef int (*row_fn)(void *context, const struct row *row);

struct thread_table;

struct rows_config {
	const struct peemu_info *info;
	/* info->nr_cpus of them, as at the start. Only the flags are used. */
	const struct peemu_cpu_info *cpus;
	/* Emit a row per CPU. The DDR joins the CPU that read it, if it can. */
	bool per_cpu;
	/* A summed row also has each CPU's share. */
	bool with_each;
	/* Use the thread records, for run_ns and switches. This needs emit(). */
	bool with_threads;
	/* With that: count the threads with PEEMU_THREAD_TARGET alone. */
	bool targets;
	/* With that: if set, a row's threads are added here before it is emitted. */
	struct thread_table *threads;
	/* NULL keeps totals alone, which is much cheaper. */
	row_fn emit;
	void *context;
};

struct totals {
	uint64_t first_ns, last_ns; /* both 0 if nothing was sampled */
	/* Sums over the CPUs, or the DDR's if none ran, without baselines. */
	uint64_t samples, missed, lost, gaps;
	uint64_t lost_marks;
	uint32_t flags; /* of all rows */
	/*
	 * The bits of counts.absent for values that were counted part of the
	 * time on every CPU. Their count and rate are those of that part.
	 */
	uint32_t partial;
	struct counts counts;
	struct accuracy accuracy[MAX_COUNTS]; /* of those in counts.scaled */
};

static inline bool cpu_is_running(const struct peemu_cpu_info *cpu)
{
	return cpu->flags & PEEMU_CPU_SAMPLED && cpu->flags & PEEMU_CPU_ONLINE;
}

static inline unsigned int nr_running_cpus(const struct peemu_info *info,
					   const struct peemu_cpu_info *cpus)
{
	unsigned int nr = 0;

	for (unsigned int cpu = 0; cpu < info->nr_cpus; cpu++)
		nr += cpu_is_running(&cpus[cpu]);
	return nr;
}

struct rows;

/* Returns NULL with errno ENOMEM, or EINVAL if @info is past the limits. */
struct rows *rows_new(const struct rows_config *config);
void rows_free(struct rows *rows);

/*
 * Takes any record of header->size bytes, and ignores the types it has no use
 * for. Returns 0, what emit() returned, -ENOMEM, -EBADMSG for a sample that
 * does not fit @info or goes back in time, or -E2BIG once a stream has more
 * than twice PEEMU_MAX_BUFFER waiting for a SYNC.
 */
int rows_add(struct rows *rows, const struct peemu_header *header);
/* The same for all that a read() of the device gave. */
int rows_add_all(struct rows *rows, const void *records, size_t size);
/* Call this after the last record, to emit the samples that still wait. */
int rows_finish(struct rows *rows);

/*
 * Sums all rows emitted so far, or all records added if there is no emit(). The
 * DDR's values are included only for ROW_ALL_CPUS.
 */
void rows_totals(const struct rows *rows, int cpu, struct totals *totals);

#endif /* COMMON_ROWS_H */
