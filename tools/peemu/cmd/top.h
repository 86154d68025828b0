/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The data of peemu top. top.c fills it in, and top-list.c keeps the list of
 * processes. top-draw.c draws the screen, and top-draw-list.c that list.
 */
#ifndef PEEMU_TOP_H
#define PEEMU_TOP_H

#include <peemu/parse.h>

#include "common/rows/conditions.h"
#include "common/rows/metrics.h"
#include "common/rows/pmu-counts.h"
#include "peemu/source/device.h"
#include "peemu/cmd/screen.h"
#include "peemu/cmd/top-list.h"

#define TOP_HISTORY SCREEN_MAX_COLUMNS

/* Something to watch: a derived metric, an event's rate, or a gauge. */
struct top_item {
	char name[PMU_COLUMN_LEN];
	const struct metric *metric; /* NULL for an event */
	unsigned int count; /* the event's index */
	const struct gauge_info
		*gauge; /* or NULL; @metric has only its decimals */
	bool ddr;
	bool pmu; /* @count is the index of another PMU's event */
	const char *reason; /* why its last value is absent or an estimate */
	bool board; /* a CPU has no value of its own */
	bool estimate;
};

/* An item's last values, on one CPU or on all. An absent value is NAN. */
struct top_series {
	float value[TOP_HISTORY];
};

struct top_model {
	const struct device *device;
	struct metrics metrics;
	unsigned int nr_items, chosen;
	struct top_item
		item[MAX_COUNTS + MAX_METRICS + NR_GAUGES + MAX_PMU_EVENTS];
	struct metric gauge_formats[NR_GAUGES];
	struct metric pmu_format; /* for an event that has a scale */
	const struct readings *readings, *pmus;
	struct conditions now; /* of the latest rows */
	/* The CPUs that are sampled. A source is one of them, or the sum. */
	unsigned int nr_cpus;
	uint16_t cpu[MAX_CPUS];
	struct top_series *series; /* for each source, one for each item */
	uint64_t nr_rows; /* the newest value is at (nr_rows - 1) % TOP_HISTORY */
	struct totals totals;
	struct top_list list;
	bool show_events; /* their table and the chart, in place of the list */
	bool show_help;
};

static inline struct top_series *top_series(const struct top_model *model,
					    unsigned int source,
					    unsigned int item)
{
	return &model->series[source * model->nr_items + item];
}

void top_draw(struct screen *screen, const struct top_model *model);
/* Draws from @row on, and leaves the last row free. */
void top_draw_list(struct screen *screen, const struct top_list *list,
		   unsigned int row);

/* Writes @value in at most 7 characters. It is a count if @metric is NULL. */
char *top_format(char text[NUMBER_LEN + 1], double value,
		 const struct metric *metric, bool estimate);

#endif /* PEEMU_TOP_H */
