// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "peemu/cmd/top.h"

#define VALUE_WIDTH 9
/* The title, two headings, the keys, two blank lines and three items. */
#define FIXED_ROWS 9
/* With the list in place of the items. It shares the other rows with the bars. */
#define LIST_FIXED_ROWS 7
#define MIN_CHART_ROWS 3
#define MAX_CHART_ROWS 16

struct top_frame {
	struct screen *screen;
	const struct top_model *model;
	unsigned int row; /* the next free one */
	unsigned int name_width;
	unsigned int nr_values, newest; /* of each series */
};

static unsigned int less(unsigned int a, unsigned int b)
{
	return a > b ? a - b : 0;
}

static double value_at(const struct top_frame *f,
		       const struct top_series *series, unsigned int age)
{
	if (age >= f->nr_values)
		return NAN;
	return series->value[(f->newest + TOP_HISTORY - age) % TOP_HISTORY];
}

static float highest(const float *value, unsigned int count, float peak)
{
	while (count--)
		if (value[count] > peak)
			peak = value[count];
	return peak;
}

/* The highest of @peak and the last @ages values, which may wrap in the ring. */
static double peak_of(const struct top_frame *f,
		      const struct top_series *series, unsigned int ages,
		      double peak)
{
	unsigned int count = ages < f->nr_values ? ages : f->nr_values;
	unsigned int wrapped = less(count, f->newest + 1);

	peak = highest(series->value + TOP_HISTORY - wrapped, wrapped, peak);
	count -= wrapped;
	return highest(series->value + f->newest + 1 - count, count, peak);
}

char *top_format(char text[NUMBER_LEN + 1], double value,
		 const struct metric *metric, bool estimate)
{
	char *number = text + estimate;

	text[0] = '~';
	if (!isfinite(value))
		stpcpy(text, "n/a");
	else if (metric && value * power_of_ten(metric->decimals) < 9e5)
		*put_fixed(number, to_fixed(value, metric->decimals),
			   metric->decimals) = '\0';
	else if (metric && value < 1e6)
		*put_fixed(number, to_fixed(value, 0), 0) = '\0';
	else
		human_count(number, value);
	return text;
}

static void draw_value(const struct top_frame *f, unsigned int row,
		       unsigned int column, const struct top_item *item,
		       double value)
{
	char text[NUMBER_LEN + 1];

	top_format(text, value, item->metric, item->estimate);
	screen_text(f->screen, row, column + less(VALUE_WIDTH, strlen(text)),
		    text);
}

/* Scales @value to 0 ... @steps. Any value above 0 gives at least 1. */
static unsigned int level(double value, double full, unsigned int steps)
{
	if (!(value > 0))
		return 0;
	if (value >= full)
		return steps;
	return (unsigned int)(value / full * steps + 0.5) ?: 1;
}

/* The room beside a name and a value is shared by a bar and its history. */
static unsigned int graph_width(const struct top_frame *f)
{
	return less(f->screen->columns, f->name_width + VALUE_WIDTH + 4) / 2;
}

static void draw_bar(struct top_frame *f, const char *name, unsigned int source,
		     unsigned int item, double full)
{
	static const char ramp[] = "_.-=+*#";
	const struct top_series *series = top_series(f->model, source, item);
	unsigned int width = graph_width(f), i;
	unsigned int at = f->name_width + VALUE_WIDTH + 1;
	unsigned int filled = level(value_at(f, series, 0), full, width);

	screen_text(f->screen, f->row, 0, name);
	draw_value(f, f->row, f->name_width, &f->model->item[item],
		   value_at(f, series, 0));
	screen_put(f->screen, f->row, at, '[');
	screen_put(f->screen, f->row, at + 1 + width, ']');
	for (i = 0; i < width; i++) {
		double value = value_at(f, series, width - 1 - i);

		if (i < filled)
			screen_put(f->screen, f->row, at + 1 + i, '#');
		if (!isnan(value))
			screen_put(f->screen, f->row, at + width + 3 + i,
				   ramp[level(value, full, sizeof(ramp) - 2)]);
	}
	f->row++;
}

/* The item's natural maximum, such as 100% or the CPU's clock, or else 0. */
static double natural_full(const struct top_model *model, unsigned int item)
{
	const struct top_item *it = &model->item[item];
	double hz = 0;
	unsigned int i;

	if (strstr(it->name, "_pct"))
		return it->ddr || it->gauge ? 100 : 0;
	for (i = 0; i < model->nr_cpus; i++)
		if (model->device->cpus[model->cpu[i]].khz * 1e3 > hz)
			hz = model->device->cpus[model->cpu[i]].khz * 1e3;
	if (!it->metric)
		return it->count ? 0 : hz;
	return it->metric->kind == METRIC_CPU_RATE ||
			       it->gauge == &gauges[GAUGE_FREQ] ?
		       hz / 1e6 :
		       0;
}

static void draw_scale(struct top_frame *f, const char *title,
		       unsigned int item, double full)
{
	unsigned int width = graph_width(f);
	unsigned int at = f->name_width + VALUE_WIDTH + 1;

	screen_text(f->screen, f->row, 0, title);
	if (width > VALUE_WIDTH) {
		draw_value(f, f->row, at + width + 2 - VALUE_WIDTH,
			   &f->model->item[item], full);
		screen_put(f->screen, f->row, at, '0');
		screen_text(f->screen, f->row, at + width + 3, "history");
	}
	f->row++;
}

static void draw_cpu_bars(struct top_frame *f, unsigned int room)
{
	const struct top_model *model = f->model;
	unsigned int item = model->item[model->chosen].board ? 0 :
							       model->chosen;
	unsigned int shown = model->nr_cpus, i;
	double full = natural_full(model, item);
	char name[NUMBER_LEN];

	if (shown > room)
		shown = room ? room - 1 : 0;
	for (i = 0; i < shown; i++)
		full = peak_of(f, top_series(model, i, item), graph_width(f),
			       full);
	draw_scale(f, model->item[item].name, item, full);
	for (i = 0; i < shown; i++) {
		snprintf(name, sizeof(name), "  cpu%u", model->cpu[i]);
		draw_bar(f, name, i, item, full);
	}
	if (shown < model->nr_cpus)
		screen_print(f->screen, f->row++, 0,
			     "  %u more %s not fit; choose with -C",
			     model->nr_cpus - shown,
			     plural(model->nr_cpus - shown, "CPU does",
				    "CPUs do"));
}

/* The DDR's metrics get bars. Its raw events do only if it has no metric. */
static bool has_ddr_bar(const struct top_model *model, unsigned int item)
{
	const struct metrics *metrics = &model->metrics;

	return model->item[item].ddr &&
	       (model->item[item].metric || !metrics->nr ||
		!metrics->metric[metrics->nr - 1].ddr);
}

static unsigned int ddr_rows(const struct top_model *model)
{
	unsigned int item, bars = 0;

	for (item = 0; item < model->nr_items; item++)
		bars += has_ddr_bar(model, item);
	return bars ? bars + 1 : 0;
}

static void draw_ddr_bars(struct top_frame *f)
{
	const struct top_model *model = f->model;
	unsigned int item, last = 0;
	char name[sizeof(model->item[0].name) + 2];
	double full = 0;

	for (item = 0; item < model->nr_items; item++) {
		if (!has_ddr_bar(model, item))
			continue;
		full = peak_of(f, top_series(model, model->nr_cpus, item),
			       graph_width(f),
			       full ?: natural_full(model, item));
		last = item;
	}
	draw_scale(f, "DDR", last, full);
	for (item = 0; item < model->nr_items; item++) {
		if (!has_ddr_bar(model, item))
			continue;
		snprintf(name, sizeof(name), "  %s", model->item[item].name);
		draw_bar(f, name, model->nr_cpus, item, full);
	}
}

static void draw_item(const struct top_frame *f, unsigned int item,
		      unsigned int cpus)
{
	const struct top_model *model = f->model;
	const struct top_item *it = &model->item[item];
	const struct top_series *all = top_series(model, model->nr_cpus, item);
	unsigned int at = f->name_width, i;

	if (item == model->chosen)
		screen_put(f->screen, f->row, 0, '>');
	screen_text(f->screen, f->row, 2, it->name);
	draw_value(f, f->row, at, it, value_at(f, all, 0));
	draw_value(f, f->row, at + VALUE_WIDTH, it,
		   peak_of(f, all, TOP_HISTORY, -INFINITY));
	for (i = 0; i < cpus && !it->board; i++)
		draw_value(f, f->row, at + (i + 2) * VALUE_WIDTH, it,
			   value_at(f, top_series(model, i, item), 0));
}

static void draw_items(struct top_frame *f, unsigned int room)
{
	const struct top_model *model = f->model;
	unsigned int cpus = 0, item = 0, at = f->name_width + 2 * VALUE_WIDTH;
	char name[NUMBER_LEN];

	screen_print(f->screen, f->row, f->name_width, "%*s%*s", VALUE_WIDTH,
		     "all", VALUE_WIDTH, "peak");
	while (model->nr_cpus > 1 && cpus < model->nr_cpus &&
	       at + VALUE_WIDTH <= f->screen->columns) {
		snprintf(name, sizeof(name), "cpu%u", model->cpu[cpus++]);
		screen_print(f->screen, f->row, at, "%*s", VALUE_WIDTH, name);
		at += VALUE_WIDTH;
	}
	if (room < model->nr_items)
		screen_print(f->screen, f->row, 0, "%u of %u",
			     model->chosen + 1, model->nr_items);
	f->row++;
	if (model->chosen >= room)
		item = model->chosen + 1 - room;
	for (; room && item < model->nr_items; room--, item++, f->row++)
		draw_item(f, item, cpus);
}

static void draw_chart(struct top_frame *f, unsigned int height)
{
	const struct top_model *model = f->model;
	const struct top_item *item = &model->item[model->chosen];
	const struct top_series *series = top_series(model, model->nr_cpus,
						     model->chosen);
	unsigned int left = VALUE_WIDTH + 2, right = f->screen->columns, age, y;
	unsigned int width = less(right, left);
	unsigned int bottom = f->row + height;
	double full = peak_of(f, series, width, 0);
	char span[NUMBER_LEN];

	screen_print(f->screen, f->row, 0, "%s, the last %s", item->name,
		     human_time(span,
				width * peemu_row_ns(&model->device->info)));
	draw_value(f, f->row + 1, 0, item, full);
	screen_print(f->screen, bottom, 0, "%*s", VALUE_WIDTH, "0");
	for (y = 0; y < height; y++)
		screen_put(f->screen, bottom - y, left - 1, '|');
	for (age = 0; age < width; age++) {
		double value = value_at(f, series, age);
		unsigned int halves = level(value, full, 2 * height);

		if (value == 0)
			screen_put(f->screen, bottom, right - 1 - age, '_');
		for (y = 0; 2 * y < halves; y++)
			screen_put(f->screen, bottom - y, right - 1 - age,
				   2 * y + 1 < halves ? '#' : '.');
	}
}

static void draw_title(struct top_frame *f)
{
	const struct top_model *model = f->model;
	const struct totals *totals = &model->totals;
	char period[NUMBER_LEN], time[NUMBER_LEN];

	screen_print(f->screen, f->row++, 0,
		     "peemu top   every %s   for %s   %" PRIu64
		     " missed   %" PRIu64 " lost",
		     human_time(period, peemu_row_ns(&model->device->info)),
		     human_time(time, totals->last_ns - totals->first_ns),
		     totals->missed, totals->lost);
}

/* The line below the title. It is empty on a board with no sensors. */
static void draw_conditions(struct top_frame *f)
{
	const struct top_model *model = f->model;
	uint32_t have = readings_gauges(model->readings);
	char line[NR_GAUGES * 2 * NUMBER_LEN], *end = line;

	for (enum gauge gauge = 0; gauge < NR_GAUGES; gauge++) {
		struct cell cell = gauge_cell(&model->now, gauge);

		if (!(have & BIT(gauge)))
			continue;
		end = cell.type == CELL_ABSENT ? stpcpy(end, "n/a") :
						 put_cell(end, &cell);
		end += sprintf(end, " %s   ", gauges[gauge].unit);
	}
	stpcpy(end, !conditions_throttled(&model->now) ? "" :
		    model->now.throttling.cooling      ? "THROTTLED by heat" :
							 "THROTTLED by a limit");
	screen_text(f->screen, f->row++, 0, line);
}

/* The screen hides the notes printed at the start, so repeat the main one. */
static const char *hint(const struct top_model *model)
{
	const struct top_item *item = &model->item[model->chosen];
	const struct metric *metric = item->metric;
	const struct device *device = model->device;
	const char *reason;

	if (item->pmu)
		return item->reason ?: "the whole board's";
	if (item->gauge && item->board)
		return readings_sensor(model->readings, item->gauge->kind)->name;
	reason = device_reason(device, ROW_ALL_CPUS,
			       metric ? metric->a : item->count);
	if (!reason && metric)
		reason = device_reason(device, ROW_ALL_CPUS, metric->b);
	if (reason)
		return reason;
	if (!model->show_events && model->list.shown.flags & ROW_FLOOD)
		return "~ some counts reached no thread; try a larger --buffer";
	if (!model->show_events && model->list.shown.flags & ROW_SAMPLED)
		return "~ marks estimates from samples";
	if (device->info.rotation.turns)
		return "~ scaled: the events take turns on the counters";
	if (item->estimate)
		return "~ marks an estimate";
	if (device->info.ddr.flags & PEEMU_DDR_PRESENT &&
	    !device->info.ddr.nr_values)
		return "for the DDR: peemu set emifcnt=1";
	return device->info.borrowed ? "counters borrowed from /proc" : "";
}

static void draw_events(struct top_frame *f)
{
	unsigned int room;

	draw_items(f, less(f->screen->rows, f->row + 2));
	f->row++;
	room = less(f->screen->rows, f->row + 2);
	if (room >= MIN_CHART_ROWS)
		draw_chart(f, room < MAX_CHART_ROWS ? room : MAX_CHART_ROWS);
}

static void draw_help(struct top_frame *f)
{
	static const char *const lines[] = {
		"left right  < >   sort by another column, and bring it into view",
		"r                 reverse the order",
		"t  H              switch between processes and threads",
		"e                 switch between that list and the board's events",
		"up down  k j      choose what the bars and the chart show",
		"Ctrl-L            redraw",
		"q  Ctrl-C         quit",
		"",
		"cpu_pct           the time on a CPU; 100 is all of one CPU",
		"ipc               instructions for each cycle",
		"events, switches  per second",
		"*                 the column that the list is sorted by",
		"~                 an estimate",
		"n/a               not counted, or an ID outside this PID namespace",
		"[unknown]         counts that could not be given to a thread",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		screen_text(f->screen, f->row++, 2, lines[i]);
	screen_print(f->screen, f->screen->rows - 1, 0, "%-*s",
		     f->screen->columns, "any key goes back");
}

void top_draw(struct screen *screen, const struct top_model *model)
{
	struct top_frame f = { .screen = screen,
			       .model = model,
			       .name_width = 10 };
	unsigned int ddr = ddr_rows(model), item, room;

	f.nr_values = model->nr_rows < TOP_HISTORY ? model->nr_rows :
						     TOP_HISTORY;
	f.newest = (model->nr_rows + TOP_HISTORY - 1) % TOP_HISTORY;
	for (item = 0; item < model->nr_items; item++)
		if (strlen(model->item[item].name) + 2 > f.name_width)
			f.name_width = strlen(model->item[item].name) + 2;
	screen_begin(screen);
	draw_title(&f);
	draw_conditions(&f);
	if (model->show_help) {
		draw_help(&f);
		return;
	}
	room = less(screen->rows, FIXED_ROWS + ddr);
	if (!model->show_events)
		room = less(screen->rows, LIST_FIXED_ROWS + ddr) / 2;
	draw_cpu_bars(&f, room ?: 1);
	if (ddr)
		draw_ddr_bars(&f);
	f.row++;
	if (model->show_events)
		draw_events(&f);
	else
		top_draw_list(screen, &model->list, f.row);
	screen_print(screen, screen->rows - 1, 0, "q quit  ? help   %-*s",
		     screen->columns, hint(model));
}
