// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "peemu/cmd/top.h"

/* Each width includes the space before the column. */
#define ID_WIDTH 7
#define NAME_WIDTH 16
#define NUMBER_WIDTH 8
/* The ID and the name stay in view. */
#define FIXED_COLUMNS 2

static const struct metric percent = { .decimals = 1 };

static bool has_text(const struct list_column *column)
{
	return column->kind == LIST_NAME || column->kind == LIST_PROCESS;
}

static unsigned int width_of(const struct list_column *column)
{
	if (has_text(column))
		return NAME_WIDTH;
	if (column->kind == LIST_ID)
		return ID_WIDTH;
	return MAX(strlen(column->name) + 2, NUMBER_WIDTH);
}

/* The first column after the fixed ones, such that the sorted one is in view. */
static unsigned int first_column(const struct top_list *list, unsigned int room)
{
	unsigned int first = FIXED_COLUMNS, width = 0, i;

	for (i = 0; i <= list->sort; i++)
		width += width_of(&list->column[i]);
	while (width > room && first < list->sort)
		width -= width_of(&list->column[first++]);
	return first;
}

static const char *cell_of(const struct top_list *list,
			   const struct list_column *column,
			   const struct thread_row *row,
			   char text[NUMBER_LEN + 1])
{
	bool estimate = row->flags & PEEMU_THREAD_SAMPLED ||
			list->shown.flags & ROW_FLOOD ||
			is_coarse(list->info, list->shown.ns);
	double value = top_list_number(list, column, row);
	const struct metric *metric = NULL;

	if (has_text(column))
		return top_list_text(list, column, row);
	if (column->kind == LIST_ID && !isnan(value)) {
		*put_u64(text, row->tid) = '\0';
		return text;
	}
	if (column->kind == LIST_SHARE)
		metric = &percent;
	if (column->kind == LIST_EVENT)
		estimate |= count_rotates(list->info, column->index);
	if (column->kind == LIST_METRIC) {
		metric = &list->metrics.metric[column->index];
		estimate |= metric_rotates(metric, list->info);
	}
	return top_format(text, value, metric, estimate);
}

static void draw_cell(struct screen *screen, unsigned int row, unsigned int at,
		      const struct list_column *column, const char *text)
{
	if (has_text(column))
		screen_print(screen, row, at + 1, "%.*s", NAME_WIDTH - 1, text);
	else
		screen_print(screen, row, at, "%*s", width_of(column), text);
}

static void draw_column(struct screen *screen, const struct top_list *list,
			unsigned int row, unsigned int at, unsigned int i)
{
	const struct list_column *column = &list->column[i];
	char text[PEEMU_NAME_LEN + 1];

	snprintf(text, sizeof(text), "%s%s", i == list->sort ? "*" : "",
		 column->name);
	draw_cell(screen, row++, at, column, text);
	for (size_t n = 0; n < list->nr && row + 1 < screen->rows; n++)
		draw_cell(screen, row++, at, column,
			  cell_of(list, column, list->entry[n].row, text));
}

static void draw_summary(struct screen *screen, const struct top_list *list,
			 unsigned int row)
{
	const struct list_time *shown = &list->shown;
	char time[NUMBER_LEN], busy[NUMBER_LEN + 1];

	if (!shown->ns)
		return;
	top_format(busy, 100.0 * shown->run_ns / shown->cpu_ns, &percent,
		   shown->flags & (ROW_SAMPLED | ROW_FLOOD));
	screen_print(screen, row, 0,
		     "%s: %zu ran in %s   CPUs %s%% busy   events per second",
		     list->per_thread ? "Threads" : "Processes", list->nr,
		     human_time(time, shown->ns), busy);
}

void top_draw_list(struct screen *screen, const struct top_list *list,
		   unsigned int row)
{
	/* The last place is kept for a sign that more columns follow. */
	unsigned int room = screen->columns ? screen->columns - 1 : 0;
	unsigned int first = first_column(list, room), at = 0, i;

	draw_summary(screen, list, row++);
	for (i = 0; i < list->nr_columns; i++) {
		if (i >= FIXED_COLUMNS && i < first)
			continue;
		if (at + width_of(&list->column[i]) > room) {
			screen_put(screen, row, room, '>');
			break;
		}
		draw_column(screen, list, row, at, i);
		at += width_of(&list->column[i]);
	}
	if (first > FIXED_COLUMNS)
		screen_put(screen, row, ID_WIDTH + NAME_WIDTH - 1, '<');
}
