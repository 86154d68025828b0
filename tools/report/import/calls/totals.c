// SPDX-License-Identifier: GPL-2.0
/* Adds up a finished trace's blocks by address, function and section. */
#include <stdlib.h>
#include <string.h>

#include "report/import/calls/itrace.h"
#include "report/util/order.h"

#define PART_SIZE 65536

/* One instruction of a block. Blocks overlap, so several may be the same. */
struct insn {
	const struct code_block *block;
	uint64_t address;
	uint64_t cycles;
	uint32_t opcode;
	uint8_t opcode_size;
	uint8_t size; /* 0 if it is not known */
	bool last; /* of its block, so it has the stalls */
};

struct table_writer {
	struct itrace *trace;
	struct insn *insns;
	size_t nr_insns;
	uint32_t nr_functions;
	bool sizeless; /* a size is unknown, so unused bytes are too */

	unsigned int type;
	size_t used;
	char part[PART_SIZE];
};

static void flush(struct table_writer *tables)
{
	if (tables->used)
		rec_write(tables->trace->import->writer, tables->type, NULL, 0,
			  tables->part, tables->used);
	tables->used = 0;
}

static char *put_text(char *to, const char *text)
{
	if (!text)
		return to;
	to = mempcpy(to, text, strnlen(text, IMPORT_MAX_TEXT - 1));
	*to = '\0';
	return to + 1;
}

/* Each kind of @entry starts with its text_size. */
static void store(struct table_writer *tables, unsigned int type,
		  const void *entry, size_t size, const char *first,
		  const char *second)
{
	uint32_t text_size;
	char *start, *end;

	if (type != tables->type ||
	    tables->used + size + 2 * (size_t)IMPORT_MAX_TEXT > PART_SIZE)
		flush(tables);
	tables->type = type;
	start = mempcpy(tables->part + tables->used, entry, size);
	end = put_text(put_text(start, first), second);
	text_size = REC_ALIGN(end - start);
	memset(end, 0, start + text_size - end);
	memcpy(start - size, &text_size, sizeof(text_size));
	tables->used += size + text_size;
}

static void split_block(struct table_writer *tables,
			const struct code_block *block)
{
	uint64_t address = block->address, shared = block->runs.shared_cycles;

	for (uint32_t left = block->count; left; left--) {
		struct insn *insn = &tables->insns[tables->nr_insns++];

		*insn = (struct insn){ .block = block,
				       .address = address,
				       .cycles = shared / left,
				       .opcode = block->opcode,
				       .opcode_size = block->opcode_size,
				       .size = block->end - address,
				       .last = left == 1 };
		shared -= insn->cycles;
		if (insn->last)
			insn->cycles += block->runs.cycles;
		if (block->images) {
			insn->size = read_opcode(block->images, block->isa,
						 address, &insn->opcode);
			insn->opcode_size = insn->size;
		}
		address += insn->size;
	}
}

static int compare_insns(const void *left, const void *right)
{
	const struct insn *a = left, *b = right;

	/* Code with no symbol is listed under the lowest function that ran it. */
	return compare(a->address, b->address)	     ?:
		       compare(a->opcode, b->opcode) ?:
		       compare(a->block->runs.ran_in->address,
			       b->block->runs.ran_in->address);
}

static void split_each(struct table_writer *tables, const struct map *blocks)
{
	for (size_t i = 0; blocks->slots && i <= blocks->mask; i++) {
		const struct code_block *block = blocks->slots[i].value;

		if (block && block->runs.executions)
			split_block(tables, block);
	}
}

static void split_blocks(struct table_writer *tables)
{
	tables->insns = zalloc(tables->trace->flows.nr_insns,
			       sizeof(struct insn));
	split_each(tables, &tables->trace->blocks);
	split_each(tables, &tables->trace->copies);
	qsort(tables->insns, tables->nr_insns, sizeof(struct insn),
	      compare_insns);
}

/* Sections are few, and the last one found nearly always holds the next. */
static struct code_section *find_section(struct code_section *all,
					 struct code_section *last,
					 uint64_t address)
{
	if (last && address - last->address < last->size)
		return last;
	while (all && address - all->address >= all->size)
		all = all->next;
	return all;
}

static void count_used_bytes(struct table_writer *tables)
{
	struct code_section *all = tables->trace->import->layout->sections;
	struct code_section *section = NULL;
	uint64_t covered = 0;

	for (size_t i = 0; i < tables->nr_insns; i++) {
		const struct insn *insn = &tables->insns[i];
		struct code_symbol *symbol = insn->block->symbol;
		uint64_t end = insn->address + insn->size;
		uint64_t fresh;

		tables->sizeless |= !insn->size;
		if (end <= covered)
			continue;
		fresh = insn->address < covered ? end - covered : insn->size;
		covered = end;
		if (symbol)
			origin_of(symbol)->totals.used += fresh;
		section = find_section(all,
				       symbol && symbol->section ?
					       symbol->section :
					       section,
				       insn->address);
		if (section)
			section->totals.used += fresh;
	}
}

static uint64_t unused(const struct table_writer *tables, uint64_t size,
		       uint64_t used)
{
	if (tables->sizeless || size == TRACE_ABSENT)
		return TRACE_ABSENT;
	return used < size ? size - used : 0;
}

static void store_sections(struct table_writer *tables)
{
	struct code_section *section = tables->trace->import->layout->sections;

	for (uint32_t index = 0; section; section = section->next) {
		struct rec_trace_section entry = {
			.address = section->address,
			.size = section->size,
			.unused = unused(tables, section->size,
					 section->totals.used),
		};

		section->totals.index = index++;
		store(tables, REC_TRACE_SECTIONS, &entry, sizeof(entry),
		      section->module, section->name);
	}
}

/* Whether each execution's own cycles are known. */
static bool is_exact(const struct itrace *trace, const struct insn *insn)
{
	return trace->format.has_cycles && !trace->format.untimed &&
	       !insn->block->runs.flags;
}

static void add_stalls(struct trace_stalls *sum, const struct insn *insn)
{
	const struct block_runs *runs = &insn->block->runs;
	unsigned int bucket = insn->last ? runs->bucket : 0;

	if (!insn->last || !runs->stalls) {
		sum->executions[bucket] += runs->executions;
		sum->cycles[bucket] += insn->cycles;
		return;
	}
	for (int i = 0; i < TRACE_STALLS; i++) {
		sum->executions[i] += runs->stalls->executions[i];
		sum->cycles[i] += runs->stalls->cycles[i];
	}
}

static void time_functions(struct table_writer *tables)
{
	for (size_t i = 0; i < tables->nr_insns; i++) {
		const struct insn *insn = &tables->insns[i];
		struct code_symbol *function = insn->block->runs.ran_in;

		if (!function->timing)
			function->timing =
				import_keep(tables->trace->import,
					    sizeof(*function->timing));
		function->timing->unknown |= !is_exact(tables->trace, insn);
		add_stalls(&function->timing->stalls, insn);
	}
}

static bool is_timed(const struct code_symbol *function)
{
	return function->timing && !function->timing->unknown;
}

static void store_function(struct table_writer *tables,
			   struct code_symbol *function)
{
	struct rec_trace_function entry = { .section = TRACE_NO_INDEX,
					    .address = function->address,
					    .size = TRACE_ABSENT };

	if (!function->stored.name)
		return;
	if (function->section)
		entry.section = function->section->totals.index;
	if (!function->open)
		entry.size = function->end - function->address +
			     function->clone_bytes;
	entry.unused = unused(tables, entry.size, function->totals.used);
	for (int i = 0; i < TRACE_STALLS; i++)
		entry.stalls[i] =
			is_timed(function) ?
				function->timing->stalls.executions[i] :
				TRACE_ABSENT;
	function->totals.index = tables->nr_functions++;
	store(tables, REC_TRACE_FUNCTIONS, &entry, sizeof(entry), NULL, NULL);
}

static void store_function_stalls(struct table_writer *tables,
				  struct code_symbol *function)
{
	struct rec_trace_stalls entry = { .index = function->totals.index };

	if (!is_timed(function))
		return;
	entry.stalls = function->timing->stalls;
	store(tables, REC_TRACE_FUNCTION_STALLS, &entry, sizeof(entry), NULL,
	      NULL);
}

static void each_function(struct table_writer *tables,
			  void (*fn)(struct table_writer *tables,
				     struct code_symbol *function))
{
	struct itrace *trace = tables->trace;
	const struct layout *layout = trace->import->layout;

	for (size_t i = 0; i < layout->nr_symbols; i++)
		fn(tables, &layout->symbols[i]);
	for (size_t i = 0; trace->symbols.slots && i <= trace->symbols.mask;
	     i++) {
		if (trace->symbols.slots[i].value)
			fn(tables, trace->symbols.slots[i].value);
	}
	fn(tables, &trace->nowhere);
}

/* One instruction of the recording's table: the equal ones of all blocks. */
struct insn_group {
	uint32_t index;
	const struct insn *first, *end;
};

static void store_instruction(struct table_writer *tables,
			      const struct insn_group *group)
{
	const struct insn *first = group->first;
	struct rec_trace_instruction entry = {
		.function = first->block->runs.ran_in->totals.index,
		.address = first->address,
		.opcode = first->opcode,
		.size = first->opcode_size,
		.isa = first->block->isa,
		.flags = TRACE_HAS_DETAIL,
	};

	for (const struct insn *insn = first; insn < group->end; insn++) {
		entry.executions += insn->block->runs.executions;
		entry.cycles += insn->cycles;
		entry.flags |= insn->block->runs.flags;
	}
	if (tables->trace->format.untimed)
		entry.flags |= TRACE_CYCLES_OF_RUN;
	if (!tables->trace->format.has_cycles)
		entry.cycles = TRACE_ABSENT;
	store(tables, REC_TRACE_INSTRUCTIONS, &entry, sizeof(entry),
	      first->block->text, NULL);
}

static void store_instruction_stalls(struct table_writer *tables,
				     const struct insn_group *group)
{
	struct rec_trace_stalls entry = { .index = group->index };
	unsigned int buckets = 0;

	for (const struct insn *insn = group->first; insn < group->end;
	     insn++) {
		if (!is_exact(tables->trace, insn))
			return;
		add_stalls(&entry.stalls, insn);
	}
	for (int i = 0; i < TRACE_STALLS; i++)
		buckets += !!entry.stalls.executions[i];
	if (buckets > 1)
		store(tables, REC_TRACE_INSTRUCTION_STALLS, &entry,
		      sizeof(entry), NULL, NULL);
}

static void store_shares(struct table_writer *tables,
			 const struct insn_group *group)
{
	for (const struct insn *insn = group->first + 1; insn < group->end;
	     insn++) {
		const struct block_runs *runs = &insn->block->runs;
		struct rec_trace_share entry = {
			.instruction = group->index,
			.function = runs->ran_in->totals.index,
			.executions = runs->executions,
			.cycles = insn->cycles,
		};

		if (runs->ran_in != group->first->block->runs.ran_in)
			store(tables, REC_TRACE_SHARES, &entry, sizeof(entry),
			      NULL, NULL);
	}
}

static void each_instruction(struct table_writer *tables,
			     void (*fn)(struct table_writer *tables,
					const struct insn_group *group))
{
	const struct insn *end = tables->insns + tables->nr_insns;
	struct insn_group group = { .end = tables->insns };

	for (; group.end < end; group.index++) {
		group.first = group.end;
		while (group.end < end &&
		       group.end->address == group.first->address &&
		       group.end->opcode == group.first->opcode)
			group.end++;
		fn(tables, &group);
	}
}

static void store_tables(struct itrace *trace)
{
	struct table_writer *tables = import_keep(trace->import,
						  sizeof(*tables));

	tables->trace = trace;
	split_blocks(tables);
	count_used_bytes(tables);
	if (trace->format.has_cycles)
		time_functions(tables);
	store_sections(tables);
	each_function(tables, store_function);
	each_function(tables, store_function_stalls);
	each_instruction(tables, store_instruction);
	if (trace->format.has_cycles)
		each_instruction(tables, store_instruction_stalls);
	each_instruction(tables, store_shares);
	flush(tables);
	free(tables->insns);
}

static void warn_of_losses(const struct itrace *trace)
{
	uint64_t ranges = trace->decoding.ranges + trace->flows.undecoded;
	struct import *im = trace->import;

	if (trace->flows.too_deep)
		import_warn(im,
			    "calls went over %d deep %" PRIu64
			    " %s; those stacks lack their outer frames",
			    FLOW_MAX_DEPTH, trace->flows.too_deep,
			    plural(trace->flows.too_deep, "time", "times"));
	if (trace->decoding.overflows)
		import_mark(im, REC_META_INCOMPLETE,
			    "the trace unit overflowed %" PRIu64
			    " %s, and what ran meanwhile is missing",
			    trace->decoding.overflows,
			    plural(trace->decoding.overflows, "time", "times"));
	if (trace->decoding.mismatches)
		import_mark(im, REC_META_UNRELIABLE,
			    "the image is not the code that ran at %" PRIu64
			    " %s, so counts near there are wrong; dump the memory of the running system",
			    trace->decoding.mismatches,
			    plural(trace->decoding.mismatches, "branch",
				   "branches"));
	if (trace->flows.undecoded > ranges / 20)
		import_mark(im, REC_META_INCOMPLETE,
			    "only %.0f%% of the ranges were decoded: no image holds %#" PRIx64
			    " and other code",
			    100.0 * trace->decoding.ranges / ranges,
			    trace->flows.first_undecoded);
}

static void store_summary(const struct itrace *trace)
{
	struct import *im = trace->import;

	im->outcome = pool_printf(&im->pool, "%" PRIu64 " %s",
				  trace->flows.instructions,
				  plural(trace->flows.instructions,
					 "instruction", "instructions"));
	if (trace->format.has_cycles) {
		import_total(im, "cycles", trace->flows.cycles);
		im->outcome = pool_printf(&im->pool, "%s in %" PRIu64 " %s",
					  im->outcome, trace->flows.cycles,
					  plural(trace->flows.cycles, "cycle",
						 "cycles"));
	} else if (im->options.hz) {
		import_warn(im,
			    "--hz does nothing, since the trace has no cycles");
	}
	import_total(im, "instructions", trace->flows.instructions);
	if (trace->flows.timestamps)
		import_total(im, "timestamps", trace->flows.timestamps);
	else if (im->options.timestamp_hz)
		import_warn(im,
			    "--timestamp-hz does nothing, since the trace has no timestamps");
	if (!trace->format.has_gaps)
		return;
	if (trace->format.has_cycles)
		import_total(im, "untraced_cycles",
			     trace->decoding.untraced_cycles);
	if (trace->format.has_cycles && trace->decoding.undecoded_cycles)
		import_total(im, "undecoded_cycles",
			     trace->decoding.undecoded_cycles);
	import_total(im, "undecoded_ranges", trace->flows.undecoded);
	import_total(im, "exceptions", trace->flows.exceptions);
}

void itrace_store_totals(struct itrace *trace)
{
	warn_of_losses(trace);
	store_summary(trace);
	store_tables(trace);
}
