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
	map_free(&trace->symbols);
	map_free(&trace->names);
}

struct code_block *itrace_add_block(struct itrace *trace, uint64_t address,
				    uint64_t tag)
{
	struct code_block *block;

	if (trace->blocks.count == ITRACE_MAX_BLOCKS) {
		import_fail(trace->import,
			    "the trace runs over %d different pieces of code; import a part of it",
			    ITRACE_MAX_BLOCKS);
		return NULL;
	}
	block = import_keep(trace->import, sizeof(*block));
	block->address = address;
	block->tag = tag;
	map_put(&trace->blocks, address, tag, block);
	return block;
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
