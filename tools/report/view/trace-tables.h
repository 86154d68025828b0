/* SPDX-License-Identifier: GPL-2.0 */
/* Reads an imported instruction trace's tables: see recording/trace.h. */
#ifndef REPORT_TRACE_TABLES_H
#define REPORT_TRACE_TABLES_H

#include "common/recording/trace.h"
#include "report/reader/report.h"

struct traced_section {
	const char *module, *name;
	struct rec_trace_section stored;
};

struct traced_function {
	const struct function *function;
	struct rec_trace_function stored;
	uint64_t stall_cycles[TRACE_STALLS]; /* may be TRACE_ABSENT */
};

struct trace_tables {
	struct report *report;
	struct traced_section *sections;
	size_t nr_sections;
	struct traced_function *functions;
	size_t nr_functions;
	struct map by_function; /* its struct traced_function */
	/* Of instructions, in their order: see trace_tables_load_stalls(). */
	struct rec_trace_stalls *stalls;
	size_t nr_stalls;
};

/* Returns as a pass does. On failure, or with no trace, the tables are empty. */
int trace_tables_load(struct trace_tables *tables, struct report *report);
/* Adds the stalls of the instructions, which only their own view needs. */
int trace_tables_load_stalls(struct trace_tables *tables);
void trace_tables_free(struct trace_tables *tables);

/* Returns the function's section, counted from 1, or 0 if it is not known. */
static inline unsigned int trace_section(const struct trace_tables *tables,
					 const struct function *function)
{
	const struct traced_function *traced = map_get(&tables->by_function,
						       (uintptr_t)function, 0);

	return traced && traced->stored.section != TRACE_NO_INDEX ?
		       traced->stored.section + 1 :
		       0;
}

/* Whether the instruction's cycles are its own. */
static inline bool trace_is_exact(const struct rec_trace_instruction *entry)
{
	return entry->cycles != TRACE_ABSENT &&
	       !(entry->flags & (TRACE_CYCLES_OF_RUN | TRACE_CYCLES_ESTIMATE));
}

/* The stalls of instruction number @index. Returns false if they are not known. */
bool trace_stalls_of(const struct trace_tables *tables, uint32_t index,
		     const struct rec_trace_instruction *entry,
		     struct trace_stalls *stalls);

/* @text is where the entry's texts start; there are @text_size bytes. */
typedef int trace_entry_fn(void *context, const void *entry, const char *text,
			   size_t text_size);

/* Each entry of the parts of @type, whose structure has @size bytes. */
int trace_entries(struct report *report, enum rec_trace_type type, size_t size,
		  trace_entry_fn *fn, void *context);

#endif /* REPORT_TRACE_TABLES_H */
