// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "peemu/cmd/top-list.h"

static void add_column(struct top_list *list, const char *name,
		       enum list_kind kind, unsigned int index)
{
	list->column[list->nr_columns++] = (struct list_column){ name, kind,
								 index };
}

static void add_ratios(struct top_list *list, bool ipc)
{
	for (unsigned int i = 0; i < list->metrics.nr; i++) {
		const struct metric *metric = &list->metrics.metric[i];

		if (metric->kind == METRIC_RATIO && !metric->ddr &&
		    ipc == !strncmp(metric->name, "ipc", 3))
			add_column(list, metric->name, LIST_METRIC, i);
	}
}

/* The columns that a narrow screen should show come first. */
static void set_columns(struct top_list *list)
{
	list->nr_columns = 0;
	add_column(list, list->per_thread ? "tid" : "pid", LIST_ID, 0);
	add_column(list, list->per_thread ? "thread" : "process", LIST_NAME, 0);
	if (list->per_thread)
		add_column(list, "process", LIST_PROCESS, 0);
	add_column(list, "cpu_pct", LIST_SHARE, 0);
	add_ratios(list, true);
	for (unsigned int i = 0; i < list->info->nr_values; i++)
		add_column(list, list->info->name[i], LIST_EVENT, i);
	add_column(list, "switches", LIST_SWITCHES, 0);
	add_ratios(list, false);
}

int top_list_init(struct top_list *list, const struct peemu_info *info,
		  bool per_thread, const char *sort)
{
	struct choices choices;

	*list = (struct top_list){
		.info = info,
		.per_thread = per_thread,
		.next.threads.nr_values = info->nr_values,
	};
	metrics_find(&list->metrics, info);
	set_columns(list);
	choices_init(&choices, sort ?: "");
	for (; list->sort < list->nr_columns; list->sort++) {
		const char *name = list->column[list->sort].name;

		if (!strcasecmp(name, sort ?: "cpu_pct"))
			return 0;
		choices_add(&choices, name);
	}
	msg_usage("--sort '%s': the columns are %s%s", sort, choices.list,
		  did_you_mean(choices.guess.best));
	return -1;
}

void top_list_free(struct top_list *list)
{
	thread_table_clear(&list->next.threads);
	thread_table_clear(&list->shown.threads);
	thread_table_clear(&list->processes);
	free(list->entry);
}

const char *top_list_text(const struct top_list *list,
			  const struct list_column *column,
			  const struct thread_row *row)
{
	if (column->kind == LIST_NAME && list->per_thread)
		return row->thread;
	return column->kind == LIST_NAME || column->kind == LIST_PROCESS ?
		       row->process :
		       NULL;
}

double top_list_number(const struct top_list *list,
		       const struct list_column *column,
		       const struct thread_row *row)
{
	double seconds = list->shown.ns * 1e-9, value;
	struct counts counts;

	thread_row_counts(row, false, &counts);
	switch (column->kind) {
	case LIST_ID:
		return row->tid ? (double)row->tid : NAN;
	case LIST_SHARE:
		return 100.0 * row->run_ns / list->shown.ns;
	case LIST_SWITCHES:
		return counts.sampled ? NAN : row->switches / seconds;
	case LIST_EVENT:
		return counts.absent & BIT(column->index) ?
			       NAN :
			       counts.count[column->index] / seconds;
	case LIST_METRIC:
		return metric_value(&list->metrics.metric[column->index],
				    &counts, &value) ?
			       value :
			       NAN;
	default:
		return NAN;
	}
}

static int compare(const void *left, const void *right)
{
	const struct list_entry *a = left, *b = right;
	int order = a->text ? strcmp(a->text, b->text) :
			      (a->number < b->number) - (a->number > b->number);

	/* Absent values come last in both directions. */
	if (!isnan(a->number) != !isnan(b->number))
		return isnan(a->number) ? 1 : -1;
	if (order)
		return a->reverse ? -order : order;
	return (a->row->id > b->row->id) - (a->row->id < b->row->id);
}

static void sort_entries(struct top_list *list)
{
	const struct list_column *column = &list->column[list->sort];
	const struct thread_table *table = list->per_thread ?
						   &list->shown.threads :
						   &list->processes;

	list->nr = 0;
	for (size_t i = 0; i < table->nr; i++) {
		const struct thread_row *row = &table->row[i];
		double number = top_list_number(list, column, row);

		if (row->flags & PEEMU_THREAD_IDLE)
			continue;
		/* Names and IDs rise down the list, and other numbers fall. */
		if (column->kind == LIST_ID)
			number = -number;
		list->entry[list->nr++] = (struct list_entry){
			.row = row,
			.text = top_list_text(list, column, row),
			.number = number,
			.reverse = list->reverse,
		};
	}
	if (list->nr)
		qsort(list->entry, list->nr, sizeof(*list->entry), compare);
}

void top_list_add(struct top_list *list, const struct row *row)
{
	list->next.ns += row->interval_ns;
	list->next.run_ns += row->counts.run_ns;
	list->next.cpu_ns += row->interval_ns * row->counts.nr_cpus;
	list->next.flags |= row->flags;
}

int top_list_advance(struct top_list *list)
{
	thread_table_clear(&list->shown.threads);
	thread_table_clear(&list->processes);
	list->shown = list->next;
	list->next = (struct list_time){ .threads.nr_values =
						 list->info->nr_values };
	list->nr = 0;
	free(list->entry);
	list->entry = calloc(list->shown.threads.nr + 1, sizeof(*list->entry));
	if (!list->entry ||
	    !thread_table_by_process(&list->shown.threads, &list->processes)) {
		msg_error("out of memory");
		return -1;
	}
	sort_entries(list);
	return 0;
}

void top_list_switch(struct top_list *list)
{
	/* The list of threads has one more column, after the name. */
	list->per_thread = !list->per_thread;
	if (list->sort > LIST_NAME)
		list->sort += list->per_thread ? 1 : -1;
	set_columns(list);
	sort_entries(list);
}

void top_list_move_sort(struct top_list *list, int step)
{
	list->sort = (list->sort + list->nr_columns + step) % list->nr_columns;
	sort_entries(list);
}

void top_list_reverse(struct top_list *list)
{
	list->reverse = !list->reverse;
	sort_entries(list);
}
