/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an instruction trace adds to the functions and modules views. For any
 * other recording these do nothing. Each put_*() returns the next cell.
 */
#ifndef REPORT_TRACE_COLUMNS_H
#define REPORT_TRACE_COLUMNS_H

#include "report/view/trace-tables.h"
#include "report/view/columns.h"
#include "report/view/tally.h"

static inline bool has_cycles(const struct report *report)
{
	return report->clock == REC_CLOCK_CYCLES;
}

static inline struct cell cell_known(uint64_t value)
{
	return value == TRACE_ABSENT ? cell_absent() : cell_u64(value);
}

/* The executions in each stall bucket, then their cycles. */
void add_stall_columns(struct listing *listing);
/* @index counts the instructions in the order stored. */
struct cell *put_instruction_stalls(const struct trace_tables *tables,
				    struct cell *cell, uint32_t index,
				    const struct rec_trace_instruction *entry);

/* cpi, size, unused_bytes and the stall buckets */
void add_code_columns(struct call_table *t);
struct cell *put_code(const struct call_table *t, struct cell *cell,
		      const struct trace_tables *tables,
		      const struct tally *tally);

/* section, size and unused_bytes; @section counts from 1, or is 0 */
void add_section_columns(struct call_table *t,
			 const struct trace_tables *tables);
struct cell *put_section(const struct call_table *t, struct cell *cell,
			 const struct trace_tables *tables,
			 unsigned int section);

#endif /* REPORT_TRACE_COLUMNS_H */
