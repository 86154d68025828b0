// SPDX-License-Identifier: GPL-2.0
/* What each thread counted on each CPU over time, for the page's selections. */
#include <inttypes.h>
#include <string.h>

#include "report/format/html.h"
#include "report/format/sums.h"
#include "report/format/text.h"
#include "report/format/trace.h"
#include "report/util/limits.h"
#include "report/view/summary.h"

#define BUDGET 200000
#define MAX_KEYS 5000

/* A thread gets a new key with each new name, as at an exec. */
struct thread_key {
	size_t row;
	unsigned int cpu;
	uint64_t since;
	char name[THREAD_NAME_LEN]; /* empty for the row's own */
};

struct thread_pass {
	struct report *report;
	struct sums *sums;
	struct thread_table threads;
	struct thread_key *keys;
	size_t nr_keys;
	struct map numbers; /* each key's index plus 1 */
};

/* After the events comes the time for which each of those that rotate was counted. */
static void make_layout(struct report *report, struct sums_layout *layout)
{
	const struct peemu_info *info = &report->info;
	unsigned int nr = COMMAND_EVENTS + info->nr_values;

	layout->budget = BUDGET;
	layout->name[COMMAND_RUN_NS] = "run_ns";
	layout->name[COMMAND_SWITCHES] = "switches";
	for (unsigned int i = 0; i < info->nr_values; i++) {
		layout->name[COMMAND_EVENTS + i] = info->name[i];
		if (report->rotation.rotating & BIT(i))
			layout->name[nr++] = pool_printf(&report->pool,
							 "counted %s",
							 info->name[i]);
	}
	layout->nr_columns = nr;
	layout->estimates = report->rotation.rotating << COMMAND_EVENTS;
	if (threads_estimate_note(report))
		layout->estimates = report_has_board(report) ?
					    UINT32_MAX :
					    UINT32_MAX << COMMAND_EVENTS;
	thread_metrics(&layout->ratios, report);
	for (unsigned int i = 0; i < layout->ratios.nr; i++) {
		layout->ratios.metric[i].a += COMMAND_EVENTS;
		layout->ratios.metric[i].b += COMMAND_EVENTS;
	}
}

static size_t find_key(struct thread_pass *pass,
		       const struct peemu_thread_counts *record)
{
	const struct thread_row *row = thread_table_add(&pass->threads, record);
	struct thread_key key = { .cpu = record->cpu,
				  .since = record->begin_ns };
	uint64_t place, name = 0;
	size_t known;

	if (!row)
		out_of_memory();
	key.row = row - pass->threads.row;
	place = (uint64_t)key.row << 16 | key.cpu;
	/* A thread may take new names without end, so they are not all kept. */
	if (record->tid && pass->nr_keys < MAX_KEYS)
		memcpy(key.name, record->comm,
		       strnlen(record->comm, sizeof(key.name) - 1));
	for (const char *c = key.name; *c; c++)
		name = name * 131 + *c;
	known = (size_t)map_get(&pass->numbers, place, name);
	if (known)
		return known - 1;
	array_add(pass->keys, pass->nr_keys, key);
	map_put(&pass->numbers, place, name, (void *)pass->nr_keys);
	return pass->nr_keys - 1;
}

static int add_record(void *context, const struct peemu_thread_counts *whole)
{
	struct thread_pass *pass = context;
	const struct report *report = pass->report;
	uint32_t rotating = report->rotation.rotating, absent;
	unsigned int nr = COMMAND_EVENTS + report->info.nr_values;
	const struct peemu_thread_counts *record;
	double amounts[SUMS_MAX_COLUMNS];
	union rec_thread room;
	size_t first, last;

	if (!find_phases(report, 0, whole->begin_ns, whole->header.time_ns,
			 &first, &last))
		return 0;
	record = record_in_phase(report, 0, 0, whole, &room);
	amounts[COMMAND_RUN_NS] = record->run_ns;
	amounts[COMMAND_SWITCHES] = record->switches;
	for (unsigned int i = 0; i < report->info.nr_values; i++) {
		bool counted = !(record->absent & BIT(i));

		amounts[COMMAND_EVENTS + i] = counted ? record->value[i] : 0;
		if (rotating & BIT(i))
			amounts[nr++] = counted ? record->run_ns : 0;
	}
	absent = (record->absent & ~rotating) << COMMAND_EVENTS;
	if (time_is_sampled(report, record->flags))
		absent |= BIT(COMMAND_SWITCHES);
	sums_add(pass->sums, find_key(pass, record),
		 MAX(record->begin_ns, report->from),
		 MIN(record->header.time_ns, report->to), amounts, absent);
	return pass->threads.nr <= MAX_THREAD_ROWS ? 0 : refuse_threads(report);
}

static bool is_wanted(void *context, size_t index)
{
	const struct thread_pass *pass = context;
	const struct thread_row *row =
		&pass->threads.row[pass->keys[index].row];

	return options_want_process(pass->report->options, row->pid,
				    row->process);
}

static void write_key(void *context, size_t index, FILE *out)
{
	const struct thread_pass *pass = context;
	const struct thread_key *key = &pass->keys[index];
	const struct thread_row *row = &pass->threads.row[key->row];
	bool leader = row->id == row->process_id;

	if (!is_wanted(context, index)) {
		fputs("null", out);
		return;
	}
	fprintf(out, "{\"cpu\":%u,\"pid\":%u,\"tid\":%u,\"idle\":%d,", key->cpu,
		row->pid, row->tid, !!(row->flags & PEEMU_THREAD_IDLE));
	fprintf(out, "\"threadId\":%zu,\"processId\":\"%u %" PRIu64 "\",",
		key->row, row->process_id, row->process_start_ns);
	fprintf(out, "\"since\":%" PRIu64 ",\"process\":",
		since_zero(pass->report, key->since));
	text_json(out, *key->name && leader ? key->name : row->process);
	fputs(",\"thread\":", out);
	text_json(out, *key->name ? key->name : row->thread);
	putc('}', out);
}

int html_write_threads(struct report *report, FILE *out)
{
	struct thread_pass pass = { .report = report };
	struct thread_table processes = {};
	struct sums_layout layout = {};
	int err;

	if (!report_knows_threads(report))
		return 0;
	make_layout(report, &layout);
	pass.sums = sums_new(report, &layout);
	err = report_thread_periods(report, add_record, &pass);
	/* This gives each thread the last name of its process. */
	if (!thread_table_by_process(&pass.threads, &processes))
		out_of_memory();
	sums_keep(pass.sums, is_wanted, &pass);
	fputs("\"threadSums\":", out);
	sums_write_heaviest(pass.sums, pass.nr_keys, MAX_KEYS, write_key, &pass,
			    out);
	fputs(",\n", out);
	thread_table_clear(&processes);
	thread_table_clear(&pass.threads);
	map_free(&pass.numbers);
	free(pass.keys);
	sums_free(pass.sums);
	return err;
}
