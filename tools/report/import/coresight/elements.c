// SPDX-License-Identifier: GPL-2.0
/*
 * Turns OpenCSD's elements into a flow. The protocols count cycles differently:
 *
 * ETMv3	Each instruction has a count, to which separate counts before it
 *		are added. Counts before a restart are time with the trace off.
 * PTM		Each range has a count, which Arm's tools give to its last
 *		instruction.
 * ETMv4, ETE	A count covers all ranges since the last one, and is shared out
 *		by their instructions.
 */
#include "report/import/coresight/coresight.h"

static enum trace_isa isa_of(const struct trace_source *source, ocsd_isa isa)
{
	if (isa == ocsd_isa_thumb2 || isa == ocsd_isa_tee)
		return source->cortex_m ? TRACE_ISA_T32_M : TRACE_ISA_T32;
	return isa == ocsd_isa_aarch64 ? TRACE_ISA_A64 : TRACE_ISA_A32;
}

static enum transfer transfer_of(const ocsd_generic_trace_elem *range)
{
	if (!range->last_instr_exec)
		return FLOW_ON;
	switch (range->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return FLOW_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return FLOW_RETURN;
	default:
		break;
	}
	if (range->last_i_type == OCSD_INSTR_BR_INDIRECT)
		return FLOW_INDIRECT;
	return range->last_i_type == OCSD_INSTR_BR ? FLOW_JUMP : FLOW_ON;
}

/* In A64 only a conditional branch can be not taken. */
static bool contradicts_image(const struct trace_source *source,
			      const ocsd_generic_trace_elem *range)
{
	uint32_t opcode = 0;

	if (range->last_instr_exec || range->last_instr_cond ||
	    range->isa != ocsd_isa_aarch64)
		return false;
	/* OpenCSD 1.8.0 follows these, but does not call them conditional. */
	read_opcode(source->images, TRACE_ISA_A64,
		    range->en_addr - sizeof(opcode), &opcode);
	return !is_compare_and_branch(opcode);
}

static void check_opcodes(struct decoder *decoder,
			  const struct code_block *block)
{
	uint64_t address = block->address;

	for (uint32_t i = 0; i < block->count; i++) {
		uint32_t opcode;
		unsigned int size = read_opcode(block->images, block->isa,
						address, &opcode);

		if (!size)
			return;
		errata_check_opcode(&decoder->errata, block->isa, address,
				    opcode);
		address += size;
	}
}

/* Makes @block the part of @step that lies in one function. */
static void fill_block(struct decoder *decoder, struct code_block *block,
		       const struct step *step)
{
	uint64_t limit;
	uint32_t opcode;

	block->symbol = layout_find(decoder->trace->import->layout, step->start,
				    &limit);
	block->images = decoder->source->images;
	block->isa = step->isa;
	block->end = step->start;
	while (limit < step->end && block->count < step->count) {
		block->end += read_opcode(block->images, block->isa, block->end,
					  &opcode);
		block->count++;
		if (block->end >= limit)
			return;
	}
	block->end = step->end;
	block->count = step->count;
}

static void run_range(struct decoder *decoder, struct step step,
		      uint64_t cycles, enum timing timing)
{
	decoder->trace->decoding.ranges++;
	while (step.count) {
		uint64_t tag = decoder->tag << 40 | (uint64_t)step.isa << 32 |
			       step.count;
		struct code_block *block = itrace_block(decoder->trace,
							step.start, tag);
		uint64_t share = 0;

		if (!block)
			return;
		if (!block->count) {
			fill_block(decoder, block, &step);
			check_opcodes(decoder, block);
		}
		if (block->count == step.count) {
			flow_run(decoder->flow, block, cycles, timing,
				 step.transfer);
			return;
		}
		if (timing == TIMING_ESTIMATE)
			share = cycles * block->count / step.count;
		flow_run(decoder->flow, block, share, timing, FLOW_ON);
		cycles -= share;
		step.start = block->end;
		step.count -= block->count;
	}
}

static void take_timestamp(struct decoder *decoder, uint64_t value)
{
	uint64_t clock = decoder->flow->calls.clock;

	/* Pending cycles have passed already, though nothing has them yet. */
	if (decoder->trace->format.has_cycles)
		clock += decoder->pending;
	flow_timestamp(decoder->flow, decoder->marked ? decoder->marker : clock,
		       value);
	decoder->marked = false;
}

static void run_step(struct decoder *decoder, const struct step *step,
		     uint64_t cycles, enum timing timing)
{
	switch (step->type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		run_range(decoder, *step, cycles, timing);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		flow_exception(decoder->flow, step->end);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
		flow_exception_return(decoder->flow);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
		flow_undecoded(decoder->flow, step->start);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		take_timestamp(decoder, step->start);
		break;
	case OCSD_GEN_TRC_ELEM_SYNC_MARKER:
		decoder->marked = true;
		decoder->marker = decoder->flow->calls.clock;
		break;
	case STEP_DEBUG_EXIT:
		flow_debug_exit(decoder->flow);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
		flow_gap(decoder->flow);
		break;
	default:
		decoder->marked = false;
		flow_reset(decoder->flow);
	}
}

/* Time that no function is charged for: of undecoded code, or with no trace. */
static void let_pass(struct decoder *decoder, uint64_t cycles, bool undecoded)
{
	if (undecoded)
		decoder->trace->decoding.undecoded_cycles += cycles;
	else
		decoder->trace->decoding.untraced_cycles += cycles;
	flow_wait(decoder->flow, cycles);
}

/* Runs the waiting steps, which took @cycles in all. */
static void share_out(struct decoder *decoder, uint64_t cycles)
{
	uint64_t left = decoder->waiting_instructions, apart = 0;

	/* The undecoded code's share is unknown, so nothing gets the cycles. */
	if (decoder->waiting_undecoded || !left) {
		apart = cycles;
		cycles = 0;
	}
	for (size_t i = 0; i < decoder->nr_waiting; i++) {
		const struct step *step = &decoder->waiting[i];
		uint64_t share = 0;

		if (left) {
			share = (cycles * step->count + left / 2) / left;
			cycles -= share;
			left -= step->count;
		}
		run_step(decoder, step, share, TIMING_ESTIMATE);
	}
	let_pass(decoder, apart, decoder->waiting_undecoded);
	decoder->nr_waiting = 0;
	decoder->waiting_instructions = 0;
	decoder->waiting_undecoded = false;
}

static void queue_step(struct decoder *decoder, const struct step *step)
{
	if (decoder->nr_waiting == MAX_WAITING)
		share_out(decoder, 0);
	decoder->waiting[decoder->nr_waiting++] = *step;
	decoder->waiting_instructions += step->count;
	if (step->type == OCSD_GEN_TRC_ELEM_ADDR_NACC ||
	    step->type == OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH)
		decoder->waiting_undecoded = true;
}

/* Another process or guest has a stack of its own. */
static bool context_changed(struct decoder *decoder,
			    const ocsd_pe_context *context)
{
	uint64_t before = decoder->context;

	if (context->ctxt_id_valid)
		decoder->context = before >> 32 << 32 | context->context_id;
	if (context->vmid_valid)
		decoder->context = (uint64_t)context->vmid << 32 |
				   (uint32_t)decoder->context;
	return decoder->context != before;
}

/* Returns whether the element affects the flow. */
static bool make_step(struct decoder *decoder,
		      const ocsd_generic_trace_elem *element, struct step *step)
{
	*step = (struct step){ .type = element->elem_type,
			       .start = element->st_addr,
			       .end = element->en_addr };
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		decoder->trace->decoding.mismatches +=
			contradicts_image(decoder->source, element);
		step->count = element->num_instr_range;
		step->isa = isa_of(decoder->source, element->isa);
		step->transfer = transfer_of(element);
		return step->count;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		if (!element->excep_ret_addr)
			step->end = TRACE_NOWHERE;
		return !element->excep_data_marker;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (element->trace_on_reason == TRACE_ON_OVERFLOW) {
			decoder->trace->decoding.overflows++;
			step->type = OCSD_GEN_TRC_ELEM_NO_SYNC;
		}
		if (element->trace_on_reason == TRACE_ON_EX_DEBUG)
			step->type = STEP_DEBUG_EXIT;
		return true;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		step->start = element->timestamp;
		return true;
	case OCSD_GEN_TRC_ELEM_SYNC_MARKER:
		return element->sync_marker.type == ELEM_MARKER_TS;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		return context_changed(decoder, &element->context);
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
		return true;
	default:
		return false;
	}
}

static void take_v8(struct decoder *decoder,
		    const ocsd_generic_trace_elem *element)
{
	struct step step;

	/* Ignore a timestamp's count: the next cycle count includes it. */
	if (element->elem_type == OCSD_GEN_TRC_ELEM_CYCLE_COUNT)
		share_out(decoder, element->has_cc ? element->cycle_count : 0);
	else if (!make_step(decoder, element, &step))
		return;
	else if (decoder->trace->format.has_cycles)
		queue_step(decoder, &step);
	else
		run_step(decoder, &step, 0, TIMING_ESTIMATE);
}

static void take_v7(struct decoder *decoder,
		    const ocsd_generic_trace_elem *element)
{
	bool exact = decoder->source->protocol == OCSD_PROTOCOL_ETMV3;
	uint64_t cycles = element->has_cc ? element->cycle_count : 0;
	struct step step;
	bool moves = make_step(decoder, element, &step);

	if (step.count || step.type == OCSD_GEN_TRC_ELEM_ADDR_NACC ||
	    element->elem_type == OCSD_GEN_TRC_ELEM_TRACE_ON) {
		cycles += decoder->pending;
		decoder->pending = 0;
	}
	if (!step.count)
		let_pass(decoder, cycles,
			 step.type == OCSD_GEN_TRC_ELEM_ADDR_NACC);
	if (moves)
		run_step(decoder, &step, cycles,
			 exact ? TIMING_EXACT : TIMING_RUN);
}

static void open_flow(struct decoder *decoder)
{
	const struct trace_source *source = decoder->source;
	bool estimate = decoder->trace->format.has_cycles &&
			counts_many_ranges(source);
	char name[REC_NAME_LEN];

	snprintf(name, sizeof(name), "%.30s (%#x)", source->core, source->id);
	decoder->flow = flow_open(decoder->trace, name, source->id,
				  estimate ? REC_STREAM_ESTIMATE : 0);
}

void decoder_take(struct decoder *decoder,
		  const ocsd_generic_trace_elem *element)
{
	ocsd_gen_trc_elem_t type = element->elem_type;

	if (!decoder->flow) {
		if (type == OCSD_GEN_TRC_ELEM_NO_SYNC ||
		    type == OCSD_GEN_TRC_ELEM_EO_TRACE)
			return;
		open_flow(decoder);
	}
	if (counts_many_ranges(decoder->source))
		take_v8(decoder, element);
	else if (type == OCSD_GEN_TRC_ELEM_CYCLE_COUNT)
		decoder->pending += element->cycle_count;
	else
		take_v7(decoder, element);
}

void decoder_finish(struct decoder *decoder)
{
	if (!decoder->flow)
		return;
	/* Cycles still pending belong to an instruction past the trace's end. */
	share_out(decoder, 0);
	flow_close(decoder->flow);
	errata_finish(&decoder->errata);
}
