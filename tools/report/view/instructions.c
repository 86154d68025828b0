// SPDX-License-Identifier: GPL-2.0
/* The instructions view: each address that a sample found, or an imported trace ran. */
#include <inttypes.h>
#include <string.h>

#include "common/util/message.h"
#include "report/view/disassemble.h"
#include "report/view/places.h"
#include "report/view/trace-columns.h"

struct instructions {
	struct report *report;
	struct trace_tables tables;
	uint32_t nr_traced; /* the entries that have been read */
	struct disassembler *disassembler;
	bool lacks_disassembler;
	struct call_table t;
	struct obstack pool;
};

/* @elf is the file that it was read from, or NULL for a trace's. */
static const char *text_of(struct instructions *view, Elf *elf,
			   const struct rec_trace_instruction *entry)
{
	if (entry->isa == TRACE_ISA_UNKNOWN || view->lacks_disassembler)
		return NULL;
	if (!view->disassembler)
		view->disassembler = disassembler_open();
	if (view->disassembler)
		return elf ? disassemble_in(view->disassembler, elf, entry) :
			     disassemble(view->disassembler, entry);
	view->lacks_disassembler = true;
	msg_warn("there is no disassembly, since libcapstone is not installed");
	return NULL;
}

static void add_address_columns(struct listing *listing)
{
	listing_column(listing, "address", true);
	listing_column(listing, "module", true);
	listing_column(listing, "function", true);
}

static struct cell *put_address(struct instructions *view, struct cell *cell,
				uint64_t address,
				const struct function *function)
{
	if (address || !view->report->shows_samples)
		cell[0] = cell_text(pool_printf(&view->pool, "0x%0*" PRIx64,
						address >> 32 ? 16 : 8,
						address));
	cell[1] = cell_text(function->module);
	cell[2] = cell_text(function->name);
	return cell + 3;
}

static void add_opcode_columns(struct listing *listing)
{
	listing_column(listing, "opcode", true);
	listing_column(listing, "disassembly", true);
}

static struct cell *put_opcode(struct instructions *view, struct cell *cell,
			       const struct rec_trace_instruction *entry,
			       const char *text)
{
	if (entry->size)
		cell[0] = cell_text(pool_printf(&view->pool, "0x%0*" PRIx32,
						2 * entry->size,
						entry->opcode));
	if (text)
		cell[1] = cell_text(pool_text(&view->pool, text, SIZE_MAX));
	return cell + 2;
}

static struct cell *put_cycles(const struct report *report, struct cell *cell,
			       const struct rec_trace_instruction *entry)
{
	bool estimate = entry->flags & TRACE_CYCLES_ESTIMATE ||
			report->unreliable;

	cell[0] = cell_known(entry->cycles);
	if (entry->cycles != TRACE_ABSENT)
		cell[1] = cell_double((double)entry->cycles / entry->executions,
				      2);
	cell[0].estimate = estimate;
	cell[1].estimate = estimate;
	cell[2] = cell_text(estimate			       ? "estimate" :
			    entry->flags & TRACE_CYCLES_OF_RUN ? "run" :
								 "exact");
	return cell + 3;
}

static int add_traced(void *context, const void *data, const char *text,
		      size_t text_size)
{
	const struct rec_trace_instruction *entry = data;
	struct instructions *view = context;
	uint32_t index = view->nr_traced++;
	const struct function *function;
	struct cell *cell;

	if (entry->function >= view->tables.nr_functions || entry->size > 4)
		return -EBADMSG;
	function = view->tables.functions[entry->function].function;
	if (!code_passes(view->report->options, function, NULL))
		return 0;
	if (!text_size)
		text = text_of(view, NULL, entry);

	cell = put_address(view, listing_row(&view->t.listing), entry->address,
			   function);
	*cell++ = count_cell(view->report, entry->executions);
	if (has_cycles(view->report)) {
		cell = put_cycles(view->report, cell, entry);
		cell = put_instruction_stalls(&view->tables, cell, index,
					      entry);
	}
	put_opcode(view, cell, entry, text);
	return 0;
}

static bool traced_function_ran(const struct instructions *view)
{
	const char *name = view->report->options->function;

	for (size_t i = 0; name && i < view->tables.nr_functions; i++)
		if (function_is(view->tables.functions[i].function, name))
			return true;
	return !name;
}

static int list_traced(struct instructions *view, struct table *table)
{
	const struct report_options *options = view->report->options;
	struct listing *listing = &view->t.listing;
	const char *order = NULL;
	int err, end;

	if (!traced_function_ran(view))
		return refuse_function(view->report);
	if (options->view && (options->threads || options->process)) {
		msg_usage(
			"an imported trace has one count for each address, so it takes neither --threads nor --process");
		return VIEW_USAGE;
	}
	/* With --top, sort by cost: the lowest addresses would be of no use. */
	if (options->top)
		order = has_cycles(view->report) &&
					!view->report->profile.rank ?
				"cycles" :
				"executions";
	add_address_columns(listing);
	listing_column(listing, "executions", false);
	if (has_cycles(view->report)) {
		listing_column(listing, "cycles", false);
		listing_column(listing, "cpi", false);
		listing_column(listing, "timing", true);
		add_stall_columns(listing);
	}
	add_opcode_columns(listing);
	if (listing_begin(listing, options, order, table))
		return VIEW_USAGE;
	err = trace_entries(view->report, REC_TRACE_INSTRUCTIONS,
			    sizeof(struct rec_trace_instruction), add_traced,
			    view);
	end = listing_end(listing);
	return err ?: end;
}

static int run_traced(struct instructions *view, struct table *table)
{
	int err = trace_tables_load(&view->tables, view->report)  ?:
			  trace_tables_load_stalls(&view->tables) ?:
			  list_traced(view, table);

	trace_tables_free(&view->tables);
	return err;
}

static void key_of_address(const struct site *site, uint64_t key[2])
{
	key[0] = (uintptr_t)site;
	key[1] = 0;
}

static int by_address(const void *left, const void *right)
{
	const struct site *a = (*(struct place *const *)left)->site;
	const struct site *b = (*(struct place *const *)right)->site;

	return strcmp(a->function->module, b->function->module) ?:
		       compare(a->code.address, b->code.address);
}

static Elf *file_of(const struct places *places, const struct site *site)
{
	struct binary *binary = site->code.binary;

	return binary ? binary_elf(places->report->symbols, binary) : NULL;
}

static const char *why_no_code(const struct places *places,
			       const struct site *site)
{
	if (file_of(places, site))
		return NULL;
	if (site->code.binary && site->function->kind == FUNCTION_NAMED)
		return "a debug file holds no code; give --sysroot a folder with the binary too";
	return site_why_no_line(places->sites, site);
}

static enum trace_isa isa_of(uint32_t flags)
{
	if (!(flags & PEEMU_LOCATION_32BIT))
		return TRACE_ISA_A64;
	return flags & PEEMU_LOCATION_THUMB ? TRACE_ISA_T32 : TRACE_ISA_A32;
}

static void add_sampled_columns(struct call_table *t)
{
	unsigned int samples = t->profile->nr_measures - 1;

	add_thread_columns(t);
	add_address_columns(&t->listing);
	add_measure_column(t, "self_", samples);
	listing_column(&t->listing, "self_pct", false);
	listing_column(&t->listing, "self_error_pct", false);
	add_opcode_columns(&t->listing);
	listing_column(&t->listing, "file", true);
	listing_column(&t->listing, "line", false);
	for (unsigned int i = 0; i < samples; i++)
		add_measure_column(t, "self_", i);
	add_ratio_columns(t, "self_");
}

static void add_sampled(struct instructions *view, const struct places *places,
			const struct place *place)
{
	const struct profile *profile = places->profile;
	unsigned int samples = profile->nr_measures - 1;
	const struct site *site = place->site;
	const struct node *sum = place->sum;
	struct rec_trace_instruction entry = { .address = site->code.address,
					       .isa = isa_of(place->flags) };
	Elf *elf = file_of(places, site);
	struct cell *cell = put_thread(&view->t, listing_row(&view->t.listing),
				       sum->thread);
	const char *text = NULL;

	if (elf && instruction_read(elf, &entry))
		text = text_of(view, elf, &entry);
	cell = put_address(view, cell, entry.address, site->function);
	*cell++ = measure_cell(profile, sum->self, sum->self_absent, samples);
	*cell++ = share_cell(profile, sum->self, sum->self_absent);
	*cell++ = error_cell(profile, sum, false);
	cell = put_opcode(view, cell, &entry, text);
	cell = put_source(cell, site->line);
	for (unsigned int i = 0; i < samples; i++)
		*cell++ = measure_cell(profile, sum->self, sum->self_absent, i);
	put_ratios(&view->t, cell, sum->self, sum->self_absent);
}

static int list_sampled(struct instructions *view, struct places *places,
			struct table *table)
{
	const struct report_options *options = view->report->options;
	const struct profile *profile = places->profile;
	const char *order = NULL;

	if (options->top || options->weight)
		order = pool_printf(&view->pool, "self_%s",
				    profile->measure[profile->rank]);
	call_table_init(&view->t, view->report, profile, profile->of_calls);
	add_sampled_columns(&view->t);
	if (listing_begin(&view->t.listing, options, order, table))
		return VIEW_USAGE;
	if (places->nr)
		qsort(places->all, places->nr, sizeof(*places->all),
		      by_address);
	for (size_t i = 0; i < places->nr; i++)
		add_sampled(view, places, places->all[i]);
	places_warn(places, "disassembly", why_no_code);
	return listing_end(&view->t.listing);
}

static void prepare(struct view_input *input)
{
	if (input->report->shows_samples && !input->addresses)
		input->addresses = places_new(input->report, key_of_address,
					      false);
}

static int run_sampled(struct instructions *view, struct view_input *input,
		       struct table *table)
{
	int err;

	prepare(input);
	err = places_sum(input->addresses) ?:
		      list_sampled(view, input->addresses, table);
	places_free(&input->addresses);
	return err;
}

static bool applies(const struct report *report)
{
	return report->shows_samples ||
	       (report->has_trace_tables && !report_is_cut(report));
}

static int run(struct view_input *input, struct table *table)
{
	struct instructions view = { .report = input->report };
	int err;

	pool_init(&view.pool);
	err = view.report->shows_samples ? run_sampled(&view, input, table) :
					   run_traced(&view, table);
	disassembler_close(view.disassembler);
	pool_free(&view.pool);
	return err;
}

const struct view view_instructions = {
	.name = "instructions",
	.help = "each address that was sampled or traced, with its disassembly",
	.needs =
		"counts by address; they are of a whole CoreSight, DS-5 or pctrace import, "
		"or of a " NEEDS_CODE_SAMPLES,
	.applies = applies,
	.prepare = prepare,
	.run = run,
	.takes = VIEW_LISTING | VIEW_THREADS | VIEW_FUNCTION | VIEW_CODE,
};
