// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "common/rows/conditions.h"
#include "common/util/util.h"

/* Energy needs this share of the readings that were due. */
#define LEAST_COVER (2.0 / 3)

const struct gauge_info gauges[NR_GAUGES] = {
	[GAUGE_BUSY] = { "busy_pct", "%", 1, 0 },
	[GAUGE_FREQ] = { "freq_mhz", "MHz", 0, SENSOR_CLOCK },
	[GAUGE_TEMP] = { "temp_c", "C", 1, SENSOR_TEMP },
	[GAUGE_POWER] = { "power_w", "W", 3, SENSOR_POWER },
};

uint32_t readings_gauges(const struct readings *readings)
{
	uint32_t have = 0;

	for (enum gauge gauge = GAUGE_FREQ; gauge < NR_GAUGES; gauge++)
		if (readings_sensor(readings, gauges[gauge].kind))
			have |= BIT(gauge);
	return have;
}

/* How many of the sensor's CPUs @cpu means. */
static unsigned int shared_cpus(const struct sensor *sensor, int cpu)
{
	unsigned int nr = 0;

	if (cpu != ROW_ALL_CPUS)
		return cpu_list_has(&sensor->cpus, cpu);
	for (size_t i = 0; i < ARRAY_SIZE(sensor->cpus.bits); i++)
		if (sensor->cpus.bits[i])
			nr += __builtin_popcount(sensor->cpus.bits[i]);
	return nr;
}

static bool round_gauge(const struct readings *readings,
			const struct reading_round *round, enum gauge gauge,
			int cpu, uint64_t *time, double *value)
{
	unsigned int weights = 0;
	double sum = 0;

	for (unsigned int i = 0; i < readings->nr_sensors; i++) {
		const struct sensor *sensor = &readings->sensor[i];
		unsigned int weight;

		if (sensor->kind != gauges[gauge].kind ||
		    round->reading[i].value == NO_READING)
			continue;
		weight = gauge == GAUGE_FREQ ? shared_cpus(sensor, cpu) : 1;
		sum += weight * sensor_value(sensor, round->reading[i].value);
		weights += weight;
		*time = reading_time(round, i);
	}
	*value = weights ? sum / weights : 0;
	return weights;
}

bool gauge_next(struct gauge_walk *walk)
{
	const struct readings *readings = walk->readings;

	if (!walk->rounds)
		walk->rounds = readings_find(readings, walk->from);
	while (readings_began_before(readings, walk->rounds, walk->to))
		if (round_gauge(readings,
				readings_round(readings, walk->rounds++),
				walk->gauge, walk->cpu, &walk->time,
				&walk->value) &&
		    walk->time >= walk->from && walk->time < walk->to)
			return true;
	return false;
}

static double share_of_max(const struct sensor *sensor, int32_t value)
{
	return value < sensor->max && sensor->max > 0 ?
		       (double)value / sensor->max :
		       1;
}

/* Returns the lowest limit in @round as a share, or -1 if none was read. */
static double add_limits(struct throttling *t, const struct readings *readings,
			 const struct reading_round *round, int cpu)
{
	double lowest = -1;

	for (unsigned int i = 0; i < readings->nr_sensors; i++) {
		const struct sensor *sensor = &readings->sensor[i];
		int32_t khz = round->reading[i].value;
		double share = share_of_max(sensor, khz);

		if (sensor->kind != SENSOR_LIMIT || khz < 0 ||
		    !shared_cpus(sensor, cpu))
			continue;
		if (lowest < 0 || share < lowest)
			lowest = share;
		if (share >=
		    (t->limit ? share_of_max(t->limit, t->limit_khz) : 1))
			continue;
		t->limit = sensor;
		t->limit_khz = khz;
	}
	return lowest;
}

static void add_throttling(struct throttling *t,
			   const struct readings *readings,
			   const struct reading_round *round, int cpu)
{
	double allowed = add_limits(t, readings, round, cpu);
	bool known = allowed >= 0, limited = known && allowed < 1;
	bool cooled = false;

	for (unsigned int i = 0; i < readings->nr_sensors; i++) {
		const struct sensor *sensor = &readings->sensor[i];
		int32_t state = round->reading[i].value;

		if (sensor->kind != SENSOR_COOLING || state < 0)
			continue;
		/* A device whose CPUs are unknown can only explain a limit. */
		if (!shared_cpus(sensor, cpu) &&
		    (!limited || shared_cpus(sensor, ROW_ALL_CPUS)))
			continue;
		known = true;
		cooled |= state > 0;
		if (state <= t->state)
			continue;
		t->cooling = sensor;
		t->state = state;
	}
	if (!known)
		return;
	t->nr_rounds++;
	t->allowed += limited ? allowed : 1;
	if (!limited && !cooled)
		return;
	if (!t->nr_throttled++)
		t->first_ns = round->time_ns;
}

static void add_value(struct gauge_sum *sum, double value)
{
	if (!sum->nr++ || value > sum->peak)
		sum->peak = value;
	sum->sum += value;
}

void conditions_add(struct conditions *sum, const struct readings *readings,
		    int cpu, uint64_t from, uint64_t to)
{
	for (size_t i = readings_find(readings, from);
	     readings_began_before(readings, i, to); i++) {
		const struct reading_round *round = readings_round(readings, i);
		uint64_t time;
		double value;

		/* Most short rows lie between two rounds. */
		if (reading_time(round, readings->nr_sensors - 1) < from)
			continue;
		if (round->time_ns >= from)
			add_throttling(&sum->throttling, readings, round, cpu);
		for (enum gauge gauge = GAUGE_FREQ; gauge < NR_GAUGES; gauge++)
			if (round_gauge(readings, round, gauge, cpu, &time,
					&value) &&
			    time >= from && time < to)
				add_value(&sum->gauge[gauge], value);
	}
}

void conditions_set_busy(struct conditions *sum, uint64_t busy, uint64_t total,
			 bool estimate)
{
	if (!total)
		return;
	add_value(&sum->gauge[GAUGE_BUSY],
		  busy < total ? 100.0 * busy / total : 100);
	sum->busy_estimate = estimate;
}

void conditions_count_busy(struct conditions *sum, const struct counts *counts,
			   uint64_t ns, uint32_t row_flags)
{
	conditions_set_busy(sum, counts->run_ns, ns * counts->nr_cpus,
			    row_flags & (ROW_SAMPLED | ROW_FLOOD |
					 PEEMU_SAMPLE_GAP));
}

struct cell gauge_cell(const struct conditions *sum, enum gauge gauge)
{
	const struct gauge_sum *values = &sum->gauge[gauge];
	struct cell cell;

	if (!values->nr)
		return cell_absent();
	cell = cell_double(values->sum / values->nr, gauges[gauge].decimals);
	cell.estimate = gauge == GAUGE_BUSY && sum->busy_estimate;
	return cell;
}

struct cell energy_cell(const struct readings *readings,
			const struct gauge_sum *power, double ns)
{
	const struct sensor *rail = readings_sensor(readings, SENSOR_POWER);

	if (!rail || !power->nr ||
	    (power->nr + 1.0) * rail->period_ns < LEAST_COVER * ns)
		return cell_absent();
	return cell_estimate(
		cell_double(power->sum / power->nr * ns * 1e-9, 3));
}

bool find_throttling(const struct readings *readings, int cpu, uint64_t from,
		     uint64_t to, struct throttling *throttling)
{
	size_t last = readings_find(readings, from);
	struct conditions sum = {};

	conditions_add(&sum, readings, cpu, from, to);
	if (!sum.throttling.nr_rounds &&
	    readings_began_before(readings, last, from)) {
		const struct reading_round *round = readings_round(readings,
								   last);

		if ((to - round->time_ns) / 3 <= readings->sensor->period_ns)
			add_throttling(&sum.throttling, readings, round, cpu);
	}
	*throttling = sum.throttling;
	return conditions_throttled(&sum);
}

char *throttling_text(char to[CONDITION_NOTE_LEN], const struct throttling *t)
{
	int used = 0;

	if (t->limit)
		used = sprintf(to, "%.32s held to %d of %d MHz, ",
			       t->limit->name, (int)t->limit_khz / 1000,
			       (int)t->limit->max / 1000);
	if (t->cooling)
		sprintf(to + used,
			"%sbecause of heat (%.32s at state %d of %d)",
			used ? "" : "slowed ", t->cooling->name, (int)t->state,
			(int)t->cooling->max);
	else
		strcpy(to + used,
		       used ? "with no sign that heat is the cause" : "");
	return to;
}

static struct condition_line *add_gauge(struct condition_line *line,
					const struct readings *readings,
					const struct conditions *sum,
					enum gauge gauge)
{
	const struct sensor *sensor = readings_sensor(readings,
						      gauges[gauge].kind);
	uint64_t nr = sum->gauge[gauge].nr;
	int used;

	if (!sensor)
		return line;
	*line = (struct condition_line){
		.name = gauges[gauge].name,
		.gauge = gauge,
		.value = cell_estimate(gauge_cell(sum, gauge)),
	};
	used = nr ? sprintf(line->note, "estimate from %" PRIu64 " %s", nr,
			    plural(nr, "reading", "readings")) :
		    sprintf(line->note, "no reading");
	sprintf(line->note + used, " of %s",
		gauge == GAUGE_FREQ ? "cpufreq" : sensor->name);
	return line + 1;
}

static struct condition_line *add_throttled(struct condition_line *line,
					    const struct readings *readings,
					    const struct throttling *t)
{
	if (!readings_sensor(readings, SENSOR_LIMIT) &&
	    !readings_sensor(readings, SENSOR_COOLING))
		return line;
	*line = (struct condition_line){ .name = "throttled_pct",
					 .gauge = NR_GAUGES,
					 .note = "no reading" };
	if (!t->nr_rounds)
		return line + 1;
	line->value = cell_estimate(
		cell_double(100.0 * t->nr_throttled / t->nr_rounds, 1));
	if (t->nr_throttled)
		throttling_text(line->note, t);
	else
		strcpy(line->note, "no reading found a limit");
	return line + 1;
}

unsigned int condition_lines(struct condition_line *lines,
			     const struct readings *readings,
			     const struct conditions *sum, int cpu, uint64_t ns)
{
	struct condition_line *line = lines;

	line = add_gauge(line, readings, sum, GAUGE_FREQ);
	line = add_throttled(line, readings, &sum->throttling);
	if (cpu != ROW_ALL_CPUS)
		return line - lines;
	line = add_gauge(line, readings, sum, GAUGE_TEMP);
	if (!readings_sensor(readings, SENSOR_POWER))
		return line - lines;
	line = add_gauge(line, readings, sum, GAUGE_POWER);
	*line = (struct condition_line){
		.name = "energy_j",
		.gauge = NR_GAUGES,
		.total = true,
		.value = energy_cell(readings, &sum->gauge[GAUGE_POWER], ns),
	};
	strcpy(line->note,
	       line->value.type == CELL_ABSENT ?
		       "too few readings of the power" :
		       "the board's; an estimate: mean power x time");
	return line + 1 - lines;
}
