// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/view/trace-columns.h"

static const char *const stall_names[2 * TRACE_STALLS] = {
	"stalls_0_6", "stalls_7_29", "stalls_30_449", "stalls_450_up",
	"cycles_0_6", "cycles_7_29", "cycles_30_449", "cycles_450_up",
};

void add_stall_columns(struct listing *listing)
{
	for (size_t i = 0; i < ARRAY_SIZE(stall_names); i++)
		listing_column(listing, stall_names[i], false);
}

struct cell *put_instruction_stalls(const struct trace_tables *tables,
				    struct cell *cell, uint32_t index,
				    const struct rec_trace_instruction *entry)
{
	struct trace_stalls stalls;
	bool known = trace_stalls_of(tables, index, entry, &stalls);

	for (int i = 0; known && i < TRACE_STALLS; i++) {
		cell[i] = count_cell(tables->report, stalls.executions[i]);
		cell[TRACE_STALLS + i] = count_cell(tables->report,
						    stalls.cycles[i]);
	}
	return cell + ARRAY_SIZE(stall_names);
}

/* Counts by address cannot be split by time or by thread. */
static struct cell of_whole(const struct report *report, uint64_t value)
{
	return report_is_cut(report) || report->options->threads ?
		       cell_absent() :
		       cell_known(value);
}

void add_code_columns(struct call_table *t)
{
	bool timed = has_cycles(t->report);

	if (!t->report->has_trace_tables)
		return;
	if (timed)
		listing_column(&t->listing, "cpi", false);
	listing_column(&t->listing, "size", false);
	listing_column(&t->listing, "unused_bytes", false);
	if (timed)
		add_stall_columns(&t->listing);
}

static void add(uint64_t *sum, uint64_t value)
{
	*sum = *sum == TRACE_ABSENT || value == TRACE_ABSENT ? TRACE_ABSENT :
							       *sum + value;
}

static struct traced_function sum_of(const struct trace_tables *tables,
				     const struct tally *tally)
{
	struct traced_function sum = {}, unknown;

	/* That makes each count TRACE_ABSENT. */
	memset(&unknown, 0xff, sizeof(unknown));
	for (size_t i = 0; i < tally->nr_functions; i++) {
		const struct traced_function *one =
			map_get(&tables->by_function, (uintptr_t)tally->functions[i], 0) ?:
				&unknown;

		add(&sum.stored.size, one->stored.size);
		add(&sum.stored.unused, one->stored.unused);
		for (int j = 0; j < TRACE_STALLS; j++) {
			add(&sum.stored.stalls[j], one->stored.stalls[j]);
			add(&sum.stall_cycles[j], one->stall_cycles[j]);
		}
	}
	return sum;
}

static struct cell cpi_of(const struct profile *profile, const struct node *sum)
{
	int instructions = profile_measure(profile, "instructions");
	struct cell cell = cell_absent();

	if (instructions >= 0 && sum->self[instructions] &&
	    !(sum->self_absent & (BIT(0) | BIT(instructions))))
		cell = cell_double((double)sum->self[0] /
					   sum->self[instructions],
				   2);
	cell.estimate = profile->estimates;
	return cell;
}

struct cell *put_code(const struct call_table *t, struct cell *cell,
		      const struct trace_tables *tables,
		      const struct tally *tally)
{
	const struct report *report = t->report;
	struct traced_function sum;

	if (!report->has_trace_tables)
		return cell;
	sum = sum_of(tables, tally);
	if (has_cycles(report))
		*cell++ = cpi_of(&report->profile, tally->sum);
	*cell++ = cell_known(sum.stored.size);
	*cell++ = of_whole(report, sum.stored.unused);
	for (int i = 0; has_cycles(report) && i < TRACE_STALLS; i++)
		*cell++ = of_whole(report, sum.stored.stalls[i]);
	for (int i = 0; has_cycles(report) && i < TRACE_STALLS; i++)
		*cell++ = of_whole(report, sum.stall_cycles[i]);
	return cell;
}

void add_section_columns(struct call_table *t,
			 const struct trace_tables *tables)
{
	if (!tables->nr_sections)
		return;
	listing_column(&t->listing, "section", true);
	listing_column(&t->listing, "size", false);
	listing_column(&t->listing, "unused_bytes", false);
}

struct cell *put_section(const struct call_table *t, struct cell *cell,
			 const struct trace_tables *tables,
			 unsigned int section)
{
	if (!tables->nr_sections)
		return cell;
	if (section) {
		const struct traced_section *traced =
			&tables->sections[section - 1];

		cell[0] = cell_text(traced->name);
		cell[1] = cell_u64(traced->stored.size);
		cell[2] = of_whole(t->report, traced->stored.unused);
	}
	return cell + 3;
}
