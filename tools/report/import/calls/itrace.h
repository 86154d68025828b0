/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An instruction trace. Its importer looks up each block of code that ran
 * (itrace.c), and passes it to that core's flow, which finds the calls and
 * returns (flow.c) and stores them (call-writer.c). At the end, totals.c stores
 * the counts of the blocks.
 */
#ifndef IMPORT_ITRACE_H
#define IMPORT_ITRACE_H

#include "report/import/calls/call-writer.h"
#include "report/util/map.h"

#define ITRACE_MAX_BLOCKS 4000000
#define ITRACE_MAX_INSNS 32000000
#define FLOW_MAX_DEPTH 1024
/* Counts are stored this often inside a function, to show its CPI over time. */
#define FLOW_READ_CYCLES 1000
/* A day at 3 GHz: more in a text trace is a mistake. */
#define MAX_TEXT_CYCLES (UINT64_C(1) << 48)

/* How control leaves a block. */
enum transfer {
	FLOW_ON, /* it falls through to the next address */
	FLOW_JUMP,
	FLOW_INDIRECT, /* a jump through a register, which may be a return */
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_UNKNOWN, /* the trace holds addresses alone */
	FLOW_UNKNOWN_CALL, /* the same, but the code has a call here */
	FLOW_EXCEPTION,
	FLOW_GAP, /* into code that is not traced, or not decoded */
};

/* What a block has cost so far, in one function. flow.c writes it. */
struct block_runs {
	struct code_symbol *ran_in;
	struct trace_stalls *stalls; /* NULL while all runs are in @bucket */
	uint64_t executions;
	uint64_t cycles; /* of the last instruction */
	uint64_t shared_cycles; /* spread over all its instructions */
	uint16_t flags; /* TRACE_CYCLES_* */
	uint8_t bucket;
};

/*
 * Instructions that run one after another, all in one function. The importer
 * describes a block when it first meets it.
 */
struct code_block {
	uint64_t address;
	uint64_t tag; /* tells apart the blocks at one address */
	uint64_t end; /* @address if it is not known */
	uint32_t count; /* of instructions; 0 in a new block */
	uint8_t isa;
	uint8_t transfer; /* for the importer to keep */
	struct code_symbol *symbol; /* NULL if none covers it */
	uint32_t opcode; /* of a single instruction */
	uint8_t opcode_size;
	const struct image *images; /* hold the opcodes, if not NULL */
	const char *text;

	struct block_runs runs;
};

/* What a trace can tell. ds5.c, pctrace.c or coresight.c writes it. */
struct itrace_format {
	bool has_cycles;
	bool has_gaps; /* it reports untraced time and undecoded code */
	bool untimed; /* no instruction's own cycles are known */
};

/* What was seen in decoding a trace. ds5.c or elements.c writes it. */
struct itrace_decoding {
	uint64_t ranges; /* straight runs, each up to a branch */
	uint64_t untraced_cycles, undecoded_cycles;
	uint64_t mismatches; /* branches that the image cannot explain */
	uint64_t overflows; /* of the trace unit's buffer */
};

/* The sums over all flows. flow.c writes it. */
struct itrace_flows {
	uint64_t cycles, instructions;
	size_t nr_insns; /* instructions in all blocks that ran */
	uint64_t undecoded; /* ranges that no image holds */
	uint64_t first_undecoded; /* the address of the first */
	uint64_t exceptions;
	uint64_t timestamps;
	uint64_t too_deep; /* times that a stack reached FLOW_MAX_DEPTH */
};

/* itrace.c writes it, except for the last three parts. */
struct itrace {
	struct import *import;
	struct map blocks;
	struct map copies; /* made by itrace_block_in() */
	struct map symbols; /* made by itrace_symbol() */
	struct map names;
	struct code_symbol nowhere; /* see TRACE_NOWHERE */

	struct itrace_format format;
	struct itrace_decoding decoding;
	struct itrace_flows flows;
};

/* @source names the kind of trace in reports. */
void itrace_init(struct itrace *trace, struct import *im, const char *source);
/* Stores the totals unless the import has failed, and frees the tables. */
void itrace_finish(struct itrace *trace);
/* For itrace_finish(): warns of losses, and stores the summary and the tables. */
void itrace_store_totals(struct itrace *trace);

struct code_block *itrace_add_block(struct itrace *trace, uint64_t address,
				    uint64_t tag);

/* Finds a block or makes it. Returns NULL if the import fails. */
static inline struct code_block *itrace_block(struct itrace *trace,
					      uint64_t address, uint64_t tag)
{
	return map_get(&trace->blocks, address, tag) ?:
		       itrace_add_block(trace, address, tag);
}

/*
 * Code with no symbol may run in several functions. This finds or makes the copy
 * of @block that counts its runs in @function. Returns NULL if the import fails.
 */
struct code_block *itrace_block_in(struct itrace *trace,
				   const struct code_block *block,
				   const struct code_symbol *function);

/* Returns a lasting copy of @name, the same one for equal names. */
const char *itrace_name(struct itrace *trace, const char *name);
/* Finds or makes a function with no symbol, by @name or else by @address. */
struct code_symbol *itrace_symbol(struct itrace *trace, uint64_t address,
				  const char *name);

struct flow_frame {
	struct code_symbol *function; /* NULL until a handler runs */
	uint64_t back; /* where it returns to, or TRACE_NOWHERE */
	bool exception;
	uint8_t interrupted; /* the transfer to finish after the exception */
};

struct flow {
	struct itrace *trace;
	enum transfer transfer; /* out of the last block */
	uint64_t next; /* the address after it */
	struct code_symbol *symbol; /* its symbol */
	bool resumed; /* an exception has returned since */
	unsigned int depth;
	struct flow_frame frames[FLOW_MAX_DEPTH];
	struct call_writer calls;
};

/* @flags are REC_STREAM_*. */
struct flow *flow_open(struct itrace *trace, const char *name, uint32_t id,
		       uint32_t flags);
void flow_close(struct flow *flow);

/* How exactly a block's cycles belong to its instructions. */
enum timing {
	TIMING_EXACT,
	TIMING_RUN, /* TRACE_CYCLES_OF_RUN */
	TIMING_ESTIMATE,
};

void flow_run(struct flow *flow, struct code_block *block, uint64_t cycles,
	      enum timing timing, enum transfer transfer);
/* @back is where it will return to, or TRACE_NOWHERE. */
void flow_exception(struct flow *flow, uint64_t back);
void flow_exception_return(struct flow *flow);
/* A debugger lets the core go on. */
void flow_debug_exit(struct flow *flow);
/* Lets time pass that no function is charged for. */
void flow_wait(struct flow *flow, uint64_t cycles);
/* The counter that all cores share read @value at the flow's time @clock. */
void flow_timestamp(struct flow *flow, uint64_t clock, uint64_t value);
/* Code ran untraced. The stack is kept if the trace resumes where expected. */
void flow_gap(struct flow *flow);
/* Records a gap for code at @address, which no image holds. */
void flow_undecoded(struct flow *flow, uint64_t address);
/* Nothing is known of the stack any more. */
void flow_reset(struct flow *flow);

#endif /* IMPORT_ITRACE_H */
