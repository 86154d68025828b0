// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/rows/readings.h"

/* A unit goes into names and into JSON, so it is made plain here. */
static bool check_pmu_event(struct sensor *event)
{
	event->pmu.unit[PMU_UNIT_LEN - 1] = '\0';
	for (char *c = event->pmu.unit; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("%/", *c))
			*c = '_';
	return pmu_scale_is_valid(event->pmu.scale) &&
	       (event->kind == SENSOR_PMU_COUNT ||
		event->kind == SENSOR_PMU_SNAPSHOT);
}

int readings_init(struct readings *readings, const void *sensors, size_t size)
{
	size_t nr = size / sizeof(struct sensor);

	if (readings->sensor || !nr ||
	    nr > (readings->of_pmus ? MAX_PMU_EVENTS : MAX_SENSORS) ||
	    size % sizeof(struct sensor))
		return -EBADMSG;
	readings->sensor = malloc(size);
	if (!readings->sensor)
		return -ENOMEM;
	memcpy(readings->sensor, sensors, size);
	for (size_t i = 0; i < nr; i++) {
		readings->sensor[i].name[SENSOR_NAME_LEN - 1] = '\0';
		if (readings->of_pmus && !check_pmu_event(&readings->sensor[i]))
			return -EBADMSG;
	}
	readings->nr_sensors = nr;
	return 0;
}

/* Whether round @i is no earlier than the one before it. */
static bool is_in_order(const struct readings *readings, size_t i)
{
	for (unsigned int e = 0; readings->of_pmus && e < readings->nr_sensors;
	     e++)
		if (pmu_reading(readings, i, e)->time_ns <
		    pmu_reading(readings, i - 1, e)->time_ns)
			return false;
	return readings_round(readings, i)->time_ns >=
	       readings_round(readings, i - 1)->time_ns;
}

int readings_add(struct readings *readings, const void *rounds, size_t size)
{
	size_t each = round_size(readings), used = readings->nr_rounds * each;
	size_t end = readings->nr_rounds + size / each;

	if (!readings->nr_sensors || size % each)
		return -EBADMSG;
	if (!size)
		return 0;
	if (size > readings->room - used) {
		size_t room = used + used / 2 + size;
		char *more = realloc(readings->rounds, room);

		if (!more)
			return -ENOMEM;
		readings->rounds = more;
		readings->room = room;
	}
	memcpy(readings->rounds + used, rounds, size);
	for (size_t i = readings->nr_rounds ?: 1; i < end; i++)
		if (!is_in_order(readings, i))
			return -EBADMSG;
	readings->nr_rounds = end;
	return 0;
}

void readings_drop(struct readings *readings, size_t first, size_t nr)
{
	size_t each = round_size(readings);

	if (!nr)
		return;
	readings->nr_rounds -= nr;
	memmove(readings->rounds + first * each,
		readings_round(readings, first + nr),
		(readings->nr_rounds - first) * each);
}

void readings_free(struct readings *readings)
{
	free(readings->sensor);
	free(readings->rounds);
}

size_t readings_find(const struct readings *readings, uint64_t time)
{
	size_t low = 0, high = readings->nr_rounds;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (readings_round(readings, middle)->time_ns < time)
			low = middle;
		else
			high = middle;
	}
	return low;
}

const struct sensor *readings_sensor(const struct readings *readings,
				     enum sensor_kind kind)
{
	for (unsigned int i = 0; i < readings->nr_sensors; i++)
		if (readings->sensor[i].kind == kind)
			return &readings->sensor[i];
	return NULL;
}

double sensor_value(const struct sensor *sensor, int32_t value)
{
	if (sensor->kind == SENSOR_COOLING)
		return value;
	return value / (sensor->kind == SENSOR_POWER ? 1e6 : 1e3);
}
