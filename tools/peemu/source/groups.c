// SPDX-License-Identifier: GPL-2.0
/*
 * The inputs of a metric form a cluster, which stays in one group. Clusters are
 * packed into as few groups as we can find. Counters that this leaves free go to
 * events that are then counted all the time.
 */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "common/rows/metrics.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/util.h"
#include "peemu/source/groups.h"

#define size_of(mask) ((unsigned int)__builtin_popcount(mask))

struct planner {
	struct metrics metrics;
	uint32_t wanted; /* the values that need an event counter */
	uint32_t instructions;
	unsigned int counters;
};

/* All its masks are of values. */
struct grouping {
	uint32_t always;
	/* For each value that rotates, those that must be counted with it. */
	uint32_t cluster[PEEMU_MAX_VALUES];
	uint32_t group[PEEMU_MAX_VALUES];
	unsigned int nr_groups;
	unsigned int nr_split; /* metrics with inputs in two groups */
};

static void join(struct grouping *plan, const struct metric *metric,
		 unsigned int room)
{
	uint32_t a = plan->cluster[metric->a], b = plan->cluster[metric->b];

	if (!a || !b || size_of(a | b) > room)
		return;
	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
		if ((a | b) & BIT(i))
			plan->cluster[i] = a | b;
}

static void find_clusters(const struct planner *p, struct grouping *plan,
			  unsigned int room)
{
	const struct metric *metric, *end = p->metrics.metric + p->metrics.nr;

	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
		plan->cluster[i] = p->wanted & ~plan->always & BIT(i);
	/* Instructions are in many metrics, so they would crowd out the pairs. */
	for (metric = p->metrics.metric; metric < end; metric++)
		if (!(metric_inputs(metric) & p->instructions))
			join(plan, metric, room);
	for (metric = p->metrics.metric; metric < end; metric++)
		join(plan, metric, room);
}

static void place(struct grouping *plan, uint32_t cluster, unsigned int room)
{
	unsigned int i = 0;

	while (size_of(plan->group[i] | cluster) > room)
		i++;
	plan->group[i] |= cluster;
	plan->nr_groups = MAX(plan->nr_groups, i + 1);
}

static bool is_split(const struct grouping *plan, uint32_t inputs)
{
	for (unsigned int i = 0; i < plan->nr_groups; i++)
		if (plan->group[i] & inputs)
			return inputs & ~plan->group[i];
	return false;
}

/* Packs all but @always, the largest clusters first. It must leave a counter. */
static void pack(const struct planner *p, uint32_t always,
		 struct grouping *plan)
{
	unsigned int i, room = p->counters - size_of(always);

	*plan = (struct grouping){ .always = always };
	find_clusters(p, plan, room);
	for (unsigned int size = room; size; size--)
		for (i = 0; i < PEEMU_MAX_VALUES; i++)
			if (size_of(plan->cluster[i]) == size &&
			    !(plan->cluster[i] & (BIT(i) - 1)))
				place(plan, plan->cluster[i], room);
	for (i = 0; i < p->metrics.nr; i++)
		plan->nr_split +=
			is_split(plan, metric_inputs(&p->metrics.metric[i]) &
					       p->wanted & ~always);
}

/* Counts @values all the time, unless that makes the plan worse. */
static void try_always(const struct planner *p, struct grouping *best,
		       uint32_t values)
{
	struct grouping plan;

	if (!values || size_of(best->always | values) >= p->counters)
		return;
	pack(p, best->always | values, &plan);
	if (plan.nr_split < best->nr_split ||
	    (plan.nr_split == best->nr_split &&
	     plan.nr_groups <= best->nr_groups))
		*best = plan;
}

/* The module wants no group's number to be above that of its first value. */
static void number_groups(const struct grouping *plan,
			  struct peemu_rotation *rotation)
{
	uint8_t number[PEEMU_MAX_VALUES] = {};

	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++) {
		for (unsigned int g = 0; g < plan->nr_groups; g++) {
			if (!(plan->group[g] & BIT(i)))
				continue;
			number[g] = number[g] ?: ++rotation->turns;
			rotation->group[i] = number[g];
		}
	}
}

static uint32_t wanted_on(const struct peemu_info *info,
			  const struct peemu_cpu_info *cpu)
{
	uint32_t wanted = 0;

	for (unsigned int i = 1; cpu_is_running(cpu) && i < info->nr_values;
	     i++)
		if (cpu->state[i] != PEEMU_STATE_NO_EVENT &&
		    cpu->state[i] != PEEMU_STATE_NO_DRIVER)
			wanted |= BIT(i);
	return wanted;
}

/* Returns whether each CPU has a counter for all the events that it knows. */
static bool survey(struct planner *p, const struct device *trial,
		   unsigned int spare)
{
	const struct peemu_cpu_info *cpu = trial->cpus;
	struct peemu_info info = trial->info;
	bool fits = true;

	p->counters = UINT_MAX;
	for (; cpu < trial->cpus + info.nr_cpus; cpu++) {
		unsigned int counters = cpu->counters -
					MIN(spare, cpu->counters);

		if (!(cpu->flags & PEEMU_CPU_SAMPLED) || !cpu->counters)
			continue;
		fits &= size_of(wanted_on(&info, cpu)) <= counters;
		p->wanted |= wanted_on(&info, cpu);
		p->counters = MIN(p->counters, counters);
	}
	for (unsigned int i = info.nr_values; i--;)
		if (p->wanted & BIT(i) && is_instructions(info.name[i]))
			p->instructions = BIT(i);
	info.ddr.nr_values = 0;
	metrics_find(&p->metrics, &info);
	return fits;
}

/* A row is a whole number of rounds, so that each value has a turn in it. */
static void choose_period(struct peemu_rotation *rotation, uint64_t row_ns,
			  const struct turn_limits *limits, __u64 *period_ns)
{
	uint64_t turns = rotation->turns;

	if (row_ns < turns * limits->least_ns) {
		rotation->row_periods = turns;
		*period_ns = MIN(row_ns, limits->least_ns);
		return;
	}
	rotation->row_periods = turns *
				howmany(row_ns, turns * limits->most_ns);
	*period_ns = howmany(row_ns, rotation->row_periods);
}

int groups_plan(const struct device *trial, struct peemu_config *config,
		const struct turn_limits *limits,
		struct peemu_rotation *rotation)
{
	struct planner p = {};
	struct grouping best;

	/* The module's own list is never scaled. */
	if (config->events[0] && !survey(&p, trial, config->spare)) {
		if (!p.counters) {
			msg_error(
				"too many events: the traced program needs all the counters");
			return -1;
		}
		pack(&p, 0, &best);
		try_always(&p, &best, p.instructions);
		for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
			try_always(&p, &best, best.cluster[i]);
		number_groups(&best, rotation);
	}
	/* The trial's turns are the DDR's. */
	rotation->turns = MAX(rotation->turns, trial->info.rotation.turns);
	if (rotation->turns)
		choose_period(rotation, trial->info.period_ns, limits,
			      &config->period_ns);
	return 0;
}

void groups_explain(const struct peemu_info *info, uint64_t asked_ns)
{
	char turn[NUMBER_LEN], row[NUMBER_LEN];
	unsigned int nr = 0;

	for (unsigned int i = 0; i < nr_counts(info); i++)
		nr += count_rotates(info, i);
	if (!nr)
		return;
	msg_note("%u events take turns of %s on too few counters, so they are scaled (~)",
		 nr, human_time(turn, info->period_ns));
	if (peemu_row_ns(info) > asked_ns + info->rotation.row_periods)
		msg_note("a row is %s, so that each event has a turn in it",
			 human_time(row, peemu_row_ns(info)));
}
