// SPDX-License-Identifier: GPL-2.0
/* Each block is kept once, so memory grows with the code and not the trace. */
#include "report/import/calls/itrace.h"

#define UNNAMED_MODULE "[unknown]"

void itrace_init(struct itrace *trace, struct import *im, const char *source)
{
	rec_meta(im->writer, REC_META_SOURCE, source);
	*trace = (struct itrace){ .import = im,
				  .nowhere = { .address = TRACE_NOWHERE,
					       .open = true } };
}

void itrace_finish(struct itrace *trace)
{
	if (!trace->import->failed)
		itrace_store_totals(trace);
	map_free(&trace->blocks);
	map_free(&trace->copies);
	map_free(&trace->symbols);
	map_free(&trace->names);
}

static struct code_block *new_block(struct itrace *trace)
{
	if (trace->blocks.count + trace->copies.count < ITRACE_MAX_BLOCKS)
		return import_keep(trace->import, sizeof(struct code_block));
	import_fail(trace->import,
		    "the trace runs over %d different pieces of code; import a part of it",
		    ITRACE_MAX_BLOCKS);
	return NULL;
}

struct code_block *itrace_add_block(struct itrace *trace, uint64_t address,
				    uint64_t tag)
{
	struct code_block *block = new_block(trace);

	if (!block)
		return NULL;
	block->address = address;
	block->tag = tag;
	map_put(&trace->blocks, address, tag, block);
	return block;
}

struct code_block *itrace_block_in(struct itrace *trace,
				   const struct code_block *block,
				   const struct code_symbol *function)
{
	struct code_block *copy = map_get(&trace->copies, (uintptr_t)block,
					  (uintptr_t)function);

	if (copy)
		return copy;
	copy = new_block(trace);
	if (!copy)
		return NULL;
	*copy = *block;
	copy->runs = (struct block_runs){};
	map_put(&trace->copies, (uintptr_t)block, (uintptr_t)function, copy);
	return copy;
}

const char *itrace_name(struct itrace *trace, const char *name)
{
	return map_intern(&trace->names, &trace->import->pool, name);
}

struct code_symbol *itrace_symbol(struct itrace *trace, uint64_t address,
				  const char *name)
{
	struct code_symbol *symbol;
	uint64_t key = address;

	if (name) {
		name = itrace_name(trace, name);
		key = (uintptr_t)name;
	}
	symbol = map_get(&trace->symbols, key, !name);
	if (symbol)
		return symbol;
	symbol = import_keep(trace->import, sizeof(*symbol));
	*symbol = (struct code_symbol){ .address = address,
					.name = name,
					.module = UNNAMED_MODULE,
					.open = true };
	map_put(&trace->symbols, key, !name, symbol);
	return symbol;
}
