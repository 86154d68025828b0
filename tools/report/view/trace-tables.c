// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "report/view/trace-tables.h"

struct entry_walk {
	size_t size;
	trace_entry_fn *fn;
	void *context;
};

static int walk_part(void *context, const struct part *part)
{
	const struct entry_walk *walk = context;
	const char *at = part->data;
	size_t left = part->size;
	int err = 0;

	while (left && !err) {
		const char *text = at + walk->size;
		uint32_t text_size;

		if (left < walk->size)
			return -EBADMSG;
		memcpy(&text_size, at, sizeof(text_size));
		left -= walk->size;
		if (text_size > left || text_size % 8 ||
		    (text_size && text[text_size - 1]))
			return -EBADMSG;
		err = walk->fn(walk->context, at, text, text_size);
		at = text + text_size;
		left -= text_size;
	}
	return err;
}

int trace_entries(struct report *report, enum rec_trace_type type, size_t size,
		  trace_entry_fn *fn, void *context)
{
	struct entry_walk walk = { size, fn, context };

	return report_parts(report, type, type, walk_part, &walk);
}

static int add_section(void *context, const void *entry, const char *text,
		       size_t text_size)
{
	struct trace_tables *tables = context;
	struct traced_section section;

	if (!text_size || strlen(text) + 1 == text_size)
		return -EBADMSG;
	section.module = report_text(tables->report, text);
	section.name = report_text(tables->report, text + strlen(text) + 1);
	memcpy(&section.stored, entry, sizeof(section.stored));
	array_add(tables->sections, tables->nr_sections, section);
	return 0;
}

static int add_function(void *context, const void *entry,
			const char *text __maybe_unused,
			size_t text_size __maybe_unused)
{
	const struct rec_trace_function *stored = entry;
	struct trace_tables *tables = context;
	struct symbols *symbols = tables->report->symbols;
	struct traced_function traced = { .stored = *stored };

	if (stored->section != TRACE_NO_INDEX &&
	    stored->section >= tables->nr_sections)
		return -EBADMSG;
	traced.function = symbols_find(symbols,
				       symbols_space(symbols, TRACE_SPACE),
				       stored->address, 0);
	for (int i = 0; i < TRACE_STALLS; i++)
		traced.stall_cycles[i] = TRACE_ABSENT;
	array_add(tables->functions, tables->nr_functions, traced);
	return 0;
}

static int add_function_stalls(void *context, const void *entry,
			       const char *text __maybe_unused,
			       size_t text_size __maybe_unused)
{
	const struct rec_trace_stalls *stored = entry;
	struct trace_tables *tables = context;

	if (stored->index >= tables->nr_functions)
		return -EBADMSG;
	memcpy(tables->functions[stored->index].stall_cycles,
	       stored->stalls.cycles, sizeof(stored->stalls.cycles));
	return 0;
}

int trace_tables_load(struct trace_tables *tables, struct report *report)
{
	int err;

	*tables = (struct trace_tables){ .report = report };
	if (!report->has_trace_tables)
		return 0;
	err = trace_entries(report, REC_TRACE_SECTIONS,
			    sizeof(struct rec_trace_section), add_section,
			    tables);
	if (!err)
		err = trace_entries(report, REC_TRACE_FUNCTIONS,
				    sizeof(struct rec_trace_function),
				    add_function, tables);
	if (!err)
		err = trace_entries(report, REC_TRACE_FUNCTION_STALLS,
				    sizeof(struct rec_trace_stalls),
				    add_function_stalls, tables);
	for (size_t i = 0; i < tables->nr_functions; i++)
		map_put(&tables->by_function,
			(uintptr_t)tables->functions[i].function, 0,
			&tables->functions[i]);
	if (err)
		trace_tables_free(tables);
	return err;
}

static int add_stalls(void *context, const void *entry,
		      const char *text __maybe_unused,
		      size_t text_size __maybe_unused)
{
	const struct rec_trace_stalls *stored = entry;
	struct trace_tables *tables = context;

	if (tables->nr_stalls &&
	    stored->index <= tables->stalls[tables->nr_stalls - 1].index)
		return -EBADMSG;
	array_add(tables->stalls, tables->nr_stalls, *stored);
	return 0;
}

int trace_tables_load_stalls(struct trace_tables *tables)
{
	return trace_entries(tables->report, REC_TRACE_INSTRUCTION_STALLS,
			     sizeof(struct rec_trace_stalls), add_stalls,
			     tables);
}

static int by_index(const void *index, const void *entry)
{
	return compare(*(const uint32_t *)index,
		       ((const struct rec_trace_stalls *)entry)->index);
}

bool trace_stalls_of(const struct trace_tables *tables, uint32_t index,
		     const struct rec_trace_instruction *entry,
		     struct trace_stalls *stalls)
{
	const struct rec_trace_stalls *stored = NULL;
	unsigned int bucket;

	if (!trace_is_exact(entry) || !(entry->flags & TRACE_HAS_DETAIL))
		return false;
	if (tables->nr_stalls)
		stored = bsearch(&index, tables->stalls, tables->nr_stalls,
				 sizeof(*stored), by_index);
	if (stored) {
		*stalls = stored->stalls;
		return true;
	}
	bucket = trace_stall_bucket(entry->cycles / (entry->executions ?: 1));
	*stalls = (struct trace_stalls){};
	stalls->executions[bucket] = entry->executions;
	stalls->cycles[bucket] = entry->cycles;
	return true;
}

void trace_tables_free(struct trace_tables *tables)
{
	free(tables->stalls);
	free(tables->sections);
	free(tables->functions);
	map_free(&tables->by_function);
	*tables = (struct trace_tables){};
}
