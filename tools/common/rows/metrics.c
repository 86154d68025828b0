// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/rows/metrics.h"
#include "common/rows/scope.h"
#include "common/util/util.h"

#define CPU_MEM_NOTE "an estimate; leaves out DMA"

/* One count over another, times @scale. Or, with @cache, the MB/s of both together. */
static const struct formula {
	const char *name, *a, *b;
	unsigned short scale;
	unsigned char decimals;
	unsigned char stall; /* enum stall_cause */
	unsigned short cache; /* DDR_BEHIND_*: the one that must be the last */
	const char *about;
} formulas[] = {
#include "common/rows/metric-table.h"
};

struct metric_search {
	struct metrics *metrics;
	const struct peemu_info *info;
	/* Of every name: a master such as "@gpu", a mode such as ":u", or empty. */
	const char *ending;
};

static int find_count(const struct metric_search *search, const char *name)
{
	size_t len = strlen(name);
	unsigned int i;

	for (i = 0; i < nr_counts(search->info); i++) {
		const char *have = count_name(search->info, i);

		if (!strncmp(have, name, len) &&
		    !strcmp(have + len, search->ending))
			return i;
	}
	return -1;
}

const struct metric *metrics_get(const struct metrics *metrics,
				 const char *name)
{
	for (unsigned int i = 0; i < metrics->nr; i++)
		if (!strcmp(metrics->metric[i].name, name))
			return &metrics->metric[i];
	return NULL;
}

/* Adds a copy of @like, named @name and @suffix, if @a and @b were counted. */
static void add(const struct metric_search *search, const struct metric *like,
		const char *name, const char *suffix, const char *a,
		const char *b)
{
	struct metrics *metrics = search->metrics;
	int at_a = find_count(search, a), at_b = find_count(search, b);
	struct metric metric = *like;

	if (at_a < 0 || at_b < 0 || metrics->nr == MAX_METRICS)
		return;
	snprintf(metric.name, sizeof(metric.name), "%s%s%s", name, suffix,
		 search->ending);
	if (metrics_get(metrics, metric.name))
		return;
	metric.a = at_a;
	metric.b = at_b;
	metric.ddr = metric.a >= search->info->nr_values;
	metrics->metric[metrics->nr++] = metric;
}

static void add_formula(const struct metric_search *search,
			const struct formula *formula)
{
	const struct metric like = {
		.kind = formula->cache ? METRIC_RATE : METRIC_RATIO,
		.scale = formula->cache ? formula->scale / 1e6 : formula->scale,
		.decimals = formula->decimals,
		.estimate = formula->cache,
		.stall = formula->stall,
		.about = formula->about,
	};

	if (!formula->cache || search->info->ddr.flags & formula->cache)
		add(search, &like, formula->name, "", formula->a, formula->b);
}

static void add_cpu(const struct metric_search *search)
{
	static const struct metric mhz = {
		.kind = METRIC_CPU_RATE,
		.scale = 1e-6,
		.decimals = 1,
	};

	if (!*search->ending)
		add(search, &mhz, "mhz", "", "cycles", "cycles");
	for (unsigned int i = 0; i < ARRAY_SIZE(formulas); i++)
		add_formula(search, &formulas[i]);
}

static void find_witnesses(struct metrics *metrics)
{
	struct metric *metric, *end = metrics->metric + metrics->nr;
	uint32_t stalls = 0;

	for (metric = metrics->metric; metric < end; metric++)
		if (metric->stall)
			stalls |= BIT(metric->a);
	for (metric = metrics->metric; metric < end; metric++)
		metric->witnesses = metric->stall ? stalls : 0;
}

static void add_bandwidth(const struct metric_search *search)
{
	const struct peemu_ddr_info *ddr = &search->info->ddr;
	const struct metric mb_s = {
		.kind = METRIC_RATE,
		.scale = ddr->bytes / 1e6,
		.decimals = 2,
		.estimate = ddr->flags & PEEMU_DDR_ESTIMATE,
	};

	if (!ddr->bytes)
		return;
	add(search, &mb_s, "ddr_read", "_mb_s", "ddr_reads", "ddr_reads");
	add(search, &mb_s, "ddr_write", "_mb_s", "ddr_writes", "ddr_writes");
	add(search, &mb_s, "ddr", "_mb_s", "ddr_reads", "ddr_writes");
	add(search, &mb_s, "ddr", "_mb_s", "ddr_accesses", "ddr_accesses");
}

/* Only an MMDC has these events, and its reads and writes count bytes. */
static void add_access_sizes(const struct metric_search *search)
{
	static const struct metric size = { .scale = 1, .decimals = 1 };

	add(search, &size, "ddr_read", "_bytes_per_access", "ddr_reads",
	    "ddr_read_accesses");
	add(search, &size, "ddr_write", "_bytes_per_access", "ddr_writes",
	    "ddr_write_accesses");
}

/* The part of all masters' @event that is the search's master's. */
static void add_share(const struct metric_search *search, const char *name,
		      const char *event)
{
	static const struct metric percent = { .scale = 100, .decimals = 2 };
	const struct metric_search all = { search->metrics, search->info, "" };
	struct metrics *metrics = search->metrics;
	unsigned int at = metrics->nr;
	int whole = find_count(&all, event);

	if (whole >= 0)
		add(search, &percent, name, "_share_pct", event, event);
	if (metrics->nr > at)
		metrics->metric[at].b = whole;
}

void metrics_find(struct metrics *metrics, const struct peemu_info *info)
{
	static const struct metric percent = { .scale = 100, .decimals = 2 };
	static const char *const modes[] = { "", ":u", ":k" };
	struct metric_search search = { metrics, info, "" };
	unsigned int i;

	metrics->nr = 0;
	/* A ratio needs both of its events in the same mode. */
	for (i = 0; i < ARRAY_SIZE(modes); i++) {
		search.ending = modes[i];
		add_cpu(&search);
	}
	find_witnesses(metrics);
	search.ending = "";
	add_bandwidth(&search);
	/* Do not cap this: over 100% shows that the two clocks differ. */
	add(&search, &percent, "ddr_util", "_pct", "ddr_busy_cycles",
	    "ddr_cycles");
	add_access_sizes(&search);
	/* Keep a master's suffix, or its traffic would look like the total. */
	for (i = 0; i < info->ddr.nr_values; i++) {
		search.ending = strchr(info->ddr.name[i], '@');
		if (!search.ending)
			continue;
		add_bandwidth(&search);
		add_share(&search, "ddr_read", "ddr_reads");
		add_share(&search, "ddr_write", "ddr_writes");
		add_share(&search, "ddr", "ddr_accesses");
	}
}

bool ddr_counts_cpu(const struct peemu_ddr_info *ddr, unsigned int i,
		    const char *event)
{
	const char *name = ddr->name[i];
	size_t len = strlen(event);

	if (strncmp(name, event, len))
		return false;
	/* Master 0 is the CPU, but on a Keystone 2 it is a DSP. */
	return !name[len] || !strcmp(name + len, "@cpu") ||
	       (!strcmp(name + len, "@0x00") &&
		!strstr(ddr->controller, "Keystone"));
}

double ddr_bytes_per_count(double bytes, double count, double idle)
{
	return count - idle > idle ? bytes / (count - idle) : 0;
}

unsigned int ddr_nearest_burst(double bytes)
{
	unsigned int power = 1;

	while (power < 1U << 30 && power * 1.414 < bytes)
		power *= 2;
	return power;
}

bool metric_is_dead(const struct metric *metric, const struct counts *counts)
{
	uint32_t left = metric->witnesses & ~counts->absent;

	if (!left)
		return false;
	for (; left; left &= left - 1)
		if (counts->count[__builtin_ctz(left)])
			return false;
	return true;
}

/* Both sides of a ratio must come from the same turns, or a burst would skew it. */
static double ratio_bottom(const struct metric *metric,
			   const struct counts *counts)
{
	if (counts->scaled & BIT(metric->a) && !metric->ddr &&
	    (!metric->b || metric->b == counts->instructions))
		return counts->base[metric->a][!!metric->b];
	return counts->count[metric->b];
}

bool metric_value(const struct metric *metric, const struct counts *counts,
		  double *value)
{
	double top = counts->rate[metric->a], bottom = 1;

	if (counts->absent & metric_inputs(metric) ||
	    metric_is_dead(metric, counts))
		return false;
	switch (metric->kind) {
	case METRIC_RATIO:
		top = counts->count[metric->a];
		bottom = ratio_bottom(metric, counts);
		break;
	case METRIC_CPU_RATE:
		if (counts->of_threads)
			top = counts->count[metric->a];
		bottom = counts->of_threads ? counts->run_ns * 1e-9 :
					      counts->nr_cpus;
		break;
	case METRIC_RATE:
		if (metric->b != metric->a)
			top += counts->rate[metric->b];
		break;
	}
	if (bottom == 0)
		return false;
	*value = top / bottom * metric->scale;
	return __builtin_isfinite(*value);
}

struct cell metric_cell(const struct metric *metric,
			const struct counts *counts)
{
	struct cell cell;
	double value;

	if (!metric_value(metric, counts, &value))
		return cell_absent();
	cell = cell_double(value, metric->decimals);
	cell.estimate = metric_is_estimate(metric, counts->coarse) ||
			counts->scaled & metric_inputs(metric) ||
			(counts->estimate && !metric->ddr);
	return cell;
}

struct cell metric_total_cell(const struct metric *metric,
			      const struct counts *counts, uint32_t partial)
{
	struct counts part = *counts;
	struct cell cell;

	if (!(partial & metric_inputs(metric)))
		return metric_cell(metric, counts);
	/* It is unknown how long the threads ran while the value was counted. */
	if (counts->of_threads && metric->kind == METRIC_CPU_RATE)
		return cell_absent();
	/* The inputs may have been counted for different times. */
	part.absent &= ~partial;
	part.scaled = 0;
	part.count[metric->a] = cell_double(part.rate[metric->a], 3).fixed;
	part.count[metric->b] = cell_double(part.rate[metric->b], 3).fixed;
	cell = metric_cell(metric, &part);
	cell.estimate = true;
	return cell;
}
