// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a run of blocks into entries and exits. What a branch did depends on
 * its target, so arrive() handles each branch when the next block comes.
 */
#include "report/import/calls/itrace.h"

/* After a fault, an instruction runs again, up to this far back. */
#define MAX_INSTRUCTION_SIZE 4

struct flow *flow_open(struct itrace *trace, const char *name, uint32_t id,
		       uint32_t flags)
{
	struct flow *flow = import_keep(trace->import, sizeof(*flow));
	struct rec_stream header = { .tid = id,
				     .flags = flags,
				     .clock = REC_CLOCK_INSTRUCTIONS };

	if (trace->format.has_cycles) {
		header.clock = REC_CLOCK_CYCLES;
		header.nr_counters = 1;
		snprintf(header.counter[0], REC_NAME_LEN, "instructions");
	}
	snprintf(header.name, sizeof(header.name), "%s", name);
	calls_open(&flow->calls, trace->import, &header);
	flow->trace = trace;
	flow->transfer = FLOW_GAP;
	flow->next = TRACE_NOWHERE;
	return flow;
}

static void pop_to(struct flow *flow, unsigned int depth)
{
	while (flow->depth > depth) {
		struct code_symbol *left = flow->frames[--flow->depth].function;

		if (left)
			calls_event(&flow->calls, REC_EXIT, left);
	}
}

/* Drops frames whose exit was not seen, so that they get no duration. */
static void abandon_to(struct flow *flow, unsigned int depth)
{
	unsigned int open = 0;

	while (flow->depth > depth)
		open += !!flow->frames[--flow->depth].function;
	if (!open)
		return;
	calls_op(&flow->calls, REC_OP_READ, 0);
	calls_op(&flow->calls, REC_OP_UNWIND, open);
}

void flow_reset(struct flow *flow)
{
	abandon_to(flow, 0);
	flow->transfer = FLOW_GAP;
	flow->next = TRACE_NOWHERE;
}

void flow_close(struct flow *flow)
{
	abandon_to(flow, 0);
	calls_close(&flow->calls);
}

static struct flow_frame *push(struct flow *flow, uint64_t back)
{
	if (flow->depth == FLOW_MAX_DEPTH) {
		flow->trace->flows.too_deep++;
		abandon_to(flow, 0);
	}
	flow->frames[flow->depth] = (struct flow_frame){ .back = back };
	return &flow->frames[flow->depth++];
}

static struct flow_frame *top(struct flow *flow)
{
	return &flow->frames[flow->depth - 1];
}

/* Code with no symbol is known by the address at which it was called. */
static void call(struct flow *flow, struct flow_frame *frame,
		 const struct code_block *block)
{
	frame->function = origin_of(block->symbol) ?:
				  itrace_symbol(flow->trace, block->address,
						NULL);
	calls_event(&flow->calls, REC_ENTER, frame->function);
}

/* Makes @block's function the top frame, without counting a call. */
static void move_to(struct flow *flow, const struct code_block *block)
{
	struct code_symbol *function = origin_of(block->symbol);
	struct flow_frame *frame;

	if (!function)
		function = &flow->trace->nowhere;
	frame = flow->depth ? top(flow) : push(flow, TRACE_NOWHERE);
	if (frame->function) {
		if (frame->function == function ||
		    (!block->symbol && !frame->function->name))
			return;
		calls_event(&flow->calls, REC_JUMP, function);
	} else {
		calls_open_frame(&flow->calls, function);
	}
	frame->function = function;
}

/* A symbol that comes from the trace itself has no end, and no known start. */
static bool starts_function(const struct code_block *block)
{
	return block->symbol && block->symbol->end &&
	       block->symbol->address == block->address;
}

/* Whether @block is in a .part or .cold piece of the current function. */
static bool continues_function(struct flow *flow,
			       const struct code_block *block)
{
	struct code_symbol *symbol = block->symbol;

	if (!symbol || symbol == flow->symbol || symbol->clone < CLONE_PART)
		return false;
	return symbol->clone == CLONE_COLD ||
	       origin_of(symbol) == origin_of(flow->symbol);
}

/* A function that calls a part of itself is not called a second time. */
static void call_or_continue(struct flow *flow, const struct code_block *block)
{
	struct flow_frame *frame = push(flow, flow->next);

	if (continues_function(flow, block))
		move_to(flow, block);
	else
		call(flow, frame, block);
}

/* A jump to the start of another function is a tail call. */
static void jump(struct flow *flow, const struct code_block *block)
{
	struct flow_frame *frame = flow->depth ? top(flow) : NULL;

	if (!frame || !frame->function ||
	    frame->function == origin_of(block->symbol) ||
	    !starts_function(block) || continues_function(flow, block)) {
		move_to(flow, block);
		return;
	}
	calls_event(&flow->calls, REC_EXIT, frame->function);
	call(flow, frame, block);
}

/* Leaves the frame that returns to @block, or else all of them. */
static void unwind(struct flow *flow, const struct code_block *block)
{
	unsigned int depth = flow->depth;

	while (depth && flow->frames[depth - 1].back != block->address)
		depth--;
	if (depth && flow->transfer != FLOW_GAP)
		pop_to(flow, depth - 1);
	else
		abandon_to(flow, depth ? depth - 1 : 0);
	move_to(flow, block);
}

/* For a trace of addresses alone: reaching a function's start is a call. */
static void guess(struct flow *flow, const struct code_block *block)
{
	unsigned int depth = flow->depth;

	if (block->symbol == flow->symbol) {
		if (flow->transfer != FLOW_UNKNOWN_CALL ||
		    !starts_function(block))
			return;
		/* A recursive return cannot be seen, so push no frame. */
		calls_event(&flow->calls, REC_EXIT, origin_of(block->symbol));
		call(flow, top(flow), block);
		return;
	}
	if (starts_function(block) && !continues_function(flow, block)) {
		call(flow, push(flow, TRACE_NOWHERE), block);
		return;
	}
	while (depth &&
	       flow->frames[depth - 1].function !=
		       (origin_of(block->symbol) ?: &flow->trace->nowhere))
		depth--;
	if (depth)
		pop_to(flow, depth);
	move_to(flow, block);
}

/* An exception may return to another task than the one that it stopped. */
static void check_resumed(struct flow *flow, const struct code_block *block)
{
	flow->resumed = false;
	if (flow->transfer == FLOW_ON &&
	    flow->next - block->address > MAX_INSTRUCTION_SIZE)
		flow_reset(flow);
}

static void arrive(struct flow *flow, const struct code_block *block)
{
	bool straight = block->address == flow->next;
	/* "bl 1f; 1:" only reads the program counter, but "b f; f:" is a call. */
	bool taken = !straight || starts_function(block);

	if (flow->resumed)
		check_resumed(flow, block);
	switch (flow->transfer) {
	case FLOW_CALL:
		if (!taken)
			break;
		call_or_continue(flow, block);
		return;
	case FLOW_RETURN:
	case FLOW_GAP:
		if (straight)
			break;
		unwind(flow, block);
		return;
	case FLOW_INDIRECT:
	case FLOW_JUMP:
		if (!taken)
			break;
		if (flow->transfer == FLOW_INDIRECT && flow->depth &&
		    top(flow)->back == block->address)
			unwind(flow, block);
		else
			jump(flow, block);
		return;
	case FLOW_UNKNOWN:
	case FLOW_UNKNOWN_CALL:
		guess(flow, block);
		return;
	case FLOW_EXCEPTION:
		call(flow, top(flow), block);
		return;
	case FLOW_ON:
		break;
	}
	move_to(flow, block);
}

/* @runs already counts this run, which took @cycles. */
static void count_stall(struct itrace *trace, struct block_runs *runs,
			uint64_t cycles)
{
	unsigned int bucket = trace_stall_bucket(cycles);

	if (!runs->stalls) {
		if (runs->executions == 1)
			runs->bucket = bucket;
		if (bucket == runs->bucket)
			return;
		runs->stalls = import_keep(trace->import,
					   sizeof(*runs->stalls));
		runs->stalls->executions[runs->bucket] = runs->executions - 1;
		runs->stalls->cycles[runs->bucket] = runs->cycles - cycles;
	}
	runs->stalls->executions[bucket]++;
	runs->stalls->cycles[bucket] += cycles;
}

static void first_run(struct itrace *trace, struct code_block *block,
		      struct code_symbol *function)
{
	block->runs.ran_in = function;
	trace->flows.nr_insns += block->count;
	if (trace->flows.nr_insns > ITRACE_MAX_INSNS)
		import_fail(trace->import,
			    "the trace runs over %d different instructions; import a part of it",
			    ITRACE_MAX_INSNS);
}

void flow_run(struct flow *flow, struct code_block *block, uint64_t cycles,
	      enum timing timing, enum transfer transfer)
{
	struct itrace *trace = flow->trace;
	struct code_symbol *function;

	if (flow->transfer > FLOW_JUMP || block->symbol != flow->symbol ||
	    flow->resumed)
		arrive(flow, block);
	function = top(flow)->function;
	flow->transfer = transfer;
	flow->next = block->end;
	flow->symbol = block->symbol;

	if (block->runs.ran_in != function && block->runs.ran_in) {
		block = itrace_block_in(trace, block, function);
		if (!block)
			return;
	}
	if (!block->runs.executions++)
		first_run(trace, block, function);
	trace->flows.instructions += block->count;
	flow->calls.instructions += block->count;
	if (!trace->format.has_cycles) {
		flow->calls.clock += block->count;
		return;
	}
	trace->flows.cycles += cycles;
	flow->calls.clock += cycles;
	if (timing == TIMING_ESTIMATE) {
		block->runs.shared_cycles += cycles;
		block->runs.flags |= TRACE_CYCLES_ESTIMATE;
	} else {
		block->runs.cycles += cycles;
	}
	if (timing == TIMING_RUN)
		block->runs.flags |= TRACE_CYCLES_OF_RUN;
	if (timing == TIMING_EXACT)
		count_stall(trace, &block->runs, cycles);
	if (flow->calls.clock - flow->calls.stamped >= FLOW_READ_CYCLES)
		calls_op(&flow->calls, REC_OP_READ, 0);
}

void flow_exception(struct flow *flow, uint64_t back)
{
	struct flow_frame *frame;

	/* Only straight-line code is known to go on at the stated address. */
	if (back == TRACE_NOWHERE || flow->transfer != FLOW_ON)
		back = flow->next;
	frame = push(flow, back);
	frame->exception = true;
	frame->interrupted = flow->depth > 1 ? flow->transfer : FLOW_GAP;
	flow->trace->flows.exceptions++;
	flow->transfer = FLOW_EXCEPTION;
	flow->next = TRACE_NOWHERE;
	flow->resumed = false;
}

void flow_exception_return(struct flow *flow)
{
	unsigned int depth = flow->depth;

	while (depth && !flow->frames[depth - 1].exception)
		depth--;
	if (!depth) {
		flow_reset(flow);
		return;
	}
	pop_to(flow, depth - 1);
	flow->transfer = flow->frames[depth - 1].interrupted;
	flow->next = flow->frames[depth - 1].back;
	flow->resumed = true;
}

void flow_debug_exit(struct flow *flow)
{
	if (flow->transfer == FLOW_EXCEPTION)
		flow_exception_return(flow);
	else
		flow_gap(flow);
}

void flow_wait(struct flow *flow, uint64_t cycles)
{
	if (!cycles || !flow->trace->format.has_cycles)
		return;
	calls_op(&flow->calls, REC_OP_PAUSE, 0);
	flow->calls.clock += cycles;
	calls_op(&flow->calls, REC_OP_RESUME, 0);
}

void flow_timestamp(struct flow *flow, uint64_t clock, uint64_t value)
{
	/* A trace unit gives 0 while it does not know the time. */
	if (!value)
		return;
	flow->trace->flows.timestamps++;
	calls_timestamp(&flow->calls, clock, value);
}

void flow_gap(struct flow *flow)
{
	if (flow->transfer != FLOW_ON && flow->transfer != FLOW_CALL &&
	    flow->transfer != FLOW_GAP)
		flow->next = TRACE_NOWHERE;
	flow->transfer = FLOW_GAP;
}

void flow_undecoded(struct flow *flow, uint64_t address)
{
	if (!flow->trace->flows.undecoded++)
		flow->trace->flows.first_undecoded = address;
	flow_gap(flow);
}
