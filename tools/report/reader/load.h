/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each row's load in the thread records. They wait here for their row. */
#ifndef REPORT_LOAD_H
#define REPORT_LOAD_H

#include "report/reader/report.h"

struct load_queues;

struct load_queues *load_new(const struct report *report);
/* Accepts NULL. */
void load_free(struct load_queues *load);

void load_add_sample(struct load_queues *load,
		     const struct peemu_sample *sample);
void load_add_thread(struct load_queues *load,
		     const struct peemu_thread_counts *record);
/* Call this for every row, in order. */
struct cpu_load load_take(struct load_queues *load, const struct row *row);

#endif /* REPORT_LOAD_H */
