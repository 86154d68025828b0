/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sums PEEMU_RECORD_THREAD records by thread or by process. Its memory grows
 * with the number of threads, and not with the number of records.
 */
#ifndef COMMON_THREADS_H
#define COMMON_THREADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/rows/turns.h"

#define THREAD_NAME_LEN 17

/*
 * One thread, or one process. The fields are as in struct peemu_thread_counts.
 * The idle tasks of all CPUs share the row "[idle]", and the records with
 * PEEMU_THREAD_UNKNOWN the row "[unknown]".
 */
struct thread_row {
	uint64_t start_ns, process_start_ns;
	uint32_t id, process_id, tid, pid;
	/* The latest names, so those of the program that it ran last. */
	char thread[THREAD_NAME_LEN], process[THREAD_NAME_LEN];
	uint32_t flags, absent; /* of all its records */
	uint64_t last_ns; /* when it last ran */
	uint64_t run_ns, switches;
	uint64_t count[PEEMU_MAX_VALUES]; /* not scaled: see thread_row_counts() */
	struct turns *turns; /* NULL unless values rotate */
};

/* Set @nr_values, and the rest to 0, to begin with. */
struct thread_table {
	unsigned int nr_values;
	size_t nr;
	struct thread_row
		*row; /* in the order first seen; adding may move them */
	/* Only threads.c uses these. */
	size_t room;
	uint32_t *index;
};

/* Returns the thread's row, or NULL if memory is short. */
struct thread_row *thread_table_add(struct thread_table *table,
				    const struct peemu_thread_counts *record);

/* The same, and sums its turns too. @rotation may be NULL, and must outlive the row. */
struct thread_row *thread_table_count(struct thread_table *table,
				      const struct peemu_thread_counts *record,
				      const struct rotation *rotation);

/*
 * Fills the empty table @processes with a row for each process, and gives each
 * of @threads the final name of its process. Returns false if memory is short.
 */
bool thread_table_by_process(struct thread_table *threads,
			     struct thread_table *processes);

/* Leaves the table empty, and ready for use. */
void thread_table_clear(struct thread_table *table);

#endif /* COMMON_THREADS_H */
