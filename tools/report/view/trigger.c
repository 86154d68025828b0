// SPDX-License-Identifier: GPL-2.0
/* The stack of the sample that fired a capture's trigger. */
#include <inttypes.h>

#include "report/reader/trigger.h"
#include "report/view/view.h"

static bool has_trigger_stack(const struct report *report)
{
	return report->has_trigger && report->has_locations;
}

static int run_trigger(struct view_input *input, struct table *table)
{
	static const struct column columns[] = { { "depth", false, 0 },
						 { "module", true, 0 },
						 { "function", true, 0 },
						 { "address", true, 0 } };
	struct trigger trigger;
	int ret = report_trigger(input->report, true, &trigger);

	if (ret)
		return ret;
	table->columns = columns;
	table->nr_columns = ARRAY_SIZE(columns);
	table_begin(table);
	for (unsigned int i = 0; i < trigger.nr_frames; i++) {
		const struct code_frame *frame = &trigger.frames[i];
		char address[NUMBER_LEN] = "";
		const struct cell cells[] = {
			cell_u64(i), cell_text(frame->function->module),
			cell_text(frame->function->name), cell_text(address)
		};

		if (frame->address)
			sprintf(address, "0x%" PRIx64, frame->address);
		table_row(table, cells);
	}
	return table_end(table);
}

const struct view view_trigger = {
	.name = "trigger",
	.help = "the stack at a capture's trigger, innermost first",
	.needs =
		"trigger with a stack; set evtrigger, and run peemu capture after it has fired",
	.applies = has_trigger_stack,
	.run = run_trigger,
};
