// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "report/view/places.h"

const struct view *const views[] = {
	&view_trigger,	    &view_findings, &view_summary,
	&view_samples,	    &view_regions,  &view_slowest,
	&view_functions,    &view_modules,  &view_callers,
	&view_tree,	    &view_lines,    &view_instructions,
	&view_processes,    &view_threads,  &view_mix,
	&view_function_mix, NULL,
};

void view_input_free(struct view_input *input)
{
	places_free(&input->lines);
	places_free(&input->addresses);
}

double cell_number(const struct cell *cell)
{
	if (cell->type == CELL_U64)
		return cell->u64;
	return (double)cell->fixed / power_of_ten(cell->decimals);
}

bool view_always(const struct report *report __maybe_unused)
{
	return true;
}

bool view_filter(const struct report_options *options, const char *name)
{
	for (size_t i = 0; i < options->nr_filters; i++)
		if (strcasestr(name, options->filters[i]) ||
		    !fnmatch(options->filters[i], name, FNM_CASEFOLD))
			return true;
	return !options->nr_filters;
}
