// SPDX-License-Identifier: GPL-2.0
/* The instruction mix of an imported trace: in all, and in each function. */
#include <string.h>

#include "common/util/message.h"
#include "report/util/mnemonic.h"
#include "report/view/disassemble.h"
#include "report/view/places.h"
#include "report/view/trace-columns.h"

struct mix {
	uint64_t executions[NR_CLASSES], cycles[NR_CLASSES];
	bool inexact; /* some cycles are not an instruction's own */
	bool unknown; /* some counts may be another function's */
};

struct mixes {
	struct trace_tables tables;
	struct mix *functions; /* in the order of the tables */
	struct disassembler *disassembler;
	bool lacks_disassembler;
	struct rec_trace_share *shares;
	size_t nr_shares, next_share;
	uint32_t next_instruction;
};

static int add_share(void *context, const void *entry,
		     const char *text __maybe_unused,
		     size_t text_size __maybe_unused)
{
	const struct rec_trace_share *share = entry;
	struct mixes *all = context;

	if (share->function >= all->tables.nr_functions)
		return -EBADMSG;
	array_add(all->shares, all->nr_shares, *share);
	return 0;
}

static const char *text_of(struct mixes *all,
			   const struct rec_trace_instruction *entry)
{
	if (entry->isa == TRACE_ISA_UNKNOWN || all->lacks_disassembler)
		return NULL;
	if (!all->disassembler)
		all->disassembler = disassembler_open();
	if (all->disassembler)
		return disassemble(all->disassembler, entry);
	all->lacks_disassembler = true;
	msg_warn("the classes are unknown, since libcapstone is not installed");
	return NULL;
}

static void count(struct mix *mix, enum insn_class kind, uint64_t executions,
		  uint64_t cycles, bool exact)
{
	mix->executions[kind] += executions;
	mix->cycles[kind] += cycles;
	mix->inexact |= !exact;
}

static int add_instruction(void *context, const void *data, const char *text,
			   size_t text_size)
{
	const struct rec_trace_instruction *entry = data;
	uint64_t executions = entry->executions, cycles = entry->cycles;
	bool exact = trace_is_exact(entry);
	struct mixes *all = context;
	enum insn_class kind;
	struct mix *mix;

	if (entry->function >= all->tables.nr_functions || entry->size > 4)
		return -EBADMSG;
	kind = mnemonic_class(text_size ? text : text_of(all, entry));
	for (; all->next_share < all->nr_shares; all->next_share++) {
		const struct rec_trace_share *share =
			&all->shares[all->next_share];

		if (share->instruction != all->next_instruction)
			break;
		if (share->executions > executions || share->cycles > cycles)
			return -EBADMSG;
		count(&all->functions[share->function], kind, share->executions,
		      share->cycles, exact);
		executions -= share->executions;
		cycles -= share->cycles;
	}
	all->next_instruction++;
	mix = &all->functions[entry->function];
	count(mix, kind, executions, cycles, exact);
	mix->unknown |= !(entry->flags & TRACE_HAS_DETAIL) &&
			all->tables.functions[entry->function].function->kind !=
				FUNCTION_NAMED;
	return 0;
}

/* Calls @list with the mix of each function. */
static int with_mixes(struct report *report, struct table *table,
		      int (*list)(const struct mixes *all, struct table *table))
{
	struct mixes all = {};
	int err = trace_tables_load(&all.tables, report);

	if (err)
		return err;
	all.functions = zalloc(all.tables.nr_functions, sizeof(*all.functions));
	err = trace_entries(report, REC_TRACE_SHARES, sizeof(*all.shares),
			    add_share, &all);
	if (!err)
		err = trace_entries(report, REC_TRACE_INSTRUCTIONS,
				    sizeof(struct rec_trace_instruction),
				    add_instruction, &all);
	if (!err)
		err = list(&all, table);
	disassembler_close(all.disassembler);
	trace_tables_free(&all.tables);
	free(all.functions);
	free(all.shares);
	return err;
}

static uint64_t sum_of(const uint64_t counts[NR_CLASSES])
{
	uint64_t sum = 0;

	for (int kind = 0; kind < NR_CLASSES; kind++)
		sum += counts[kind];
	return sum;
}

static struct cell ratio_cell(const struct report *report, double top,
			      uint64_t bottom)
{
	struct cell cell = bottom ? cell_double(top / bottom, 2) :
				    cell_absent();

	cell.estimate = bottom && report->unreliable;
	return cell;
}

static bool passes(const struct mixes *all, size_t function)
{
	return code_passes(all->tables.report->options,
			   all->tables.functions[function].function, NULL);
}

/* Returns how many functions the options let through. */
static size_t sum_functions(const struct mixes *all, struct mix *sum)
{
	size_t nr = 0;

	for (size_t i = 0; i < all->tables.nr_functions; i++) {
		const struct mix *mix = &all->functions[i];

		if (!passes(all, i))
			continue;
		nr++;
		for (int kind = 0; kind < NR_CLASSES; kind++)
			count(sum, kind, mix->executions[kind],
			      mix->cycles[kind], !mix->inexact);
		sum->unknown |= mix->unknown;
	}
	sum->unknown &= nr < all->tables.nr_functions;
	return nr;
}

static void put_class(const struct report *report, struct cell *cell,
		      const struct mix *mix, enum insn_class kind)
{
	uint64_t executions = mix->executions[kind], cycles = mix->cycles[kind];

	cell[0] = cell_text(class_names[kind]);
	if (mix->unknown)
		return;
	cell[1] = count_cell(report, executions);
	cell[2] = ratio_cell(report, 100.0 * executions,
			     sum_of(mix->executions));
	if (!has_cycles(report) || mix->inexact)
		return;
	cell[3] = count_cell(report, cycles);
	cell[4] = ratio_cell(report, 100.0 * cycles, sum_of(mix->cycles));
	cell[5] = ratio_cell(report, cycles, executions);
}

static int list_classes(const struct mixes *all, struct table *table)
{
	const struct report *report = all->tables.report;
	struct listing listing = {};
	struct mix sum = {};

	if (!sum_functions(all, &sum) && report->options->function)
		return refuse_function(report);
	listing_column(&listing, "class", true);
	listing_column(&listing, "instructions", false);
	listing_column(&listing, "instructions_pct", false);
	if (has_cycles(report)) {
		listing_column(&listing, "cycles", false);
		listing_column(&listing, "cycles_pct", false);
		listing_column(&listing, "cpi", false);
	}
	if (listing_begin(&listing, report->options, "instructions", table))
		return VIEW_USAGE;
	for (int kind = 0; kind < NR_CLASSES; kind++)
		if (sum.executions[kind])
			put_class(report, listing_row(&listing), &sum, kind);
	return listing_end(&listing);
}

static void put_function(const struct report *report, struct cell *cell,
			 const struct function *function, const struct mix *mix)
{
	uint64_t total = sum_of(mix->executions);

	*cell++ = cell_text(function->module);
	*cell++ = cell_text(function->name);
	if (mix->unknown || !total)
		return;
	*cell++ = count_cell(report, total);
	for (int kind = 0; kind < NR_CLASSES; kind++)
		*cell++ = ratio_cell(report, 100.0 * mix->executions[kind],
				     total);
}

static int list_functions(const struct mixes *all, struct table *table)
{
	struct report *report = all->tables.report;
	struct listing listing = {};

	listing_column(&listing, "module", true);
	listing_column(&listing, "function", true);
	listing_column(&listing, "instructions", false);
	for (int kind = 0; kind < NR_CLASSES; kind++)
		listing_column(&listing,
			       pool_printf(&report->pool, "%s_pct",
					   class_names[kind]),
			       false);
	if (listing_begin(&listing, report->options, "instructions", table))
		return VIEW_USAGE;
	for (size_t i = 0; i < all->tables.nr_functions; i++)
		if (passes(all, i))
			put_function(report, listing_row(&listing),
				     all->tables.functions[i].function,
				     &all->functions[i]);
	return listing_end(&listing);
}

/* A Hexagon packet holds instructions of several classes. */
static bool applies(const struct report *report)
{
	const char *source = report_meta(report, REC_META_SOURCE);

	return report->has_trace_tables && !report_is_cut(report) &&
	       !(source && !strcmp(source, TRACE_SOURCE_PCTRACE));
}

#define NEEDS_MIX \
	"counts by address; they are of a whole CoreSight or DS-5 import"

static int run_mix(struct view_input *input, struct table *table)
{
	return with_mixes(input->report, table, list_classes);
}

const struct view view_mix = {
	.name = "mix",
	.help = "a trace's instructions by class, such as loads or branches",
	.needs = NEEDS_MIX,
	.applies = applies,
	.run = run_mix,
	.takes = VIEW_LISTING | VIEW_FUNCTION,
};

static int run_function_mix(struct view_input *input, struct table *table)
{
	return with_mixes(input->report, table, list_functions);
}

const struct view view_function_mix = {
	.name = "function-mix",
	.help = "the shares of those classes in each function",
	.needs = NEEDS_MIX,
	.applies = applies,
	.run = run_function_mix,
	.takes = VIEW_LISTING,
};
