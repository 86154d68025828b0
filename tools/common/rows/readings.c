// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/rows/readings.h"

int readings_init(struct readings *readings, const void *sensors, size_t size)
{
	size_t nr = size / sizeof(struct sensor);

	if (readings->sensor || !nr || nr > MAX_SENSORS ||
	    size % sizeof(struct sensor))
		return -EBADMSG;
	readings->sensor = malloc(size);
	if (!readings->sensor)
		return -ENOMEM;
	memcpy(readings->sensor, sensors, size);
	readings->nr_sensors = nr;
	while (nr--)
		readings->sensor[nr].name[SENSOR_NAME_LEN - 1] = '\0';
	return 0;
}

int readings_add(struct readings *readings, const void *rounds, size_t size)
{
	size_t each = round_size(readings), used = readings->nr_rounds * each;
	size_t end = readings->nr_rounds + size / each;

	if (!readings->sensor || size % each)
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
		if (readings_round(readings, i)->time_ns <
		    readings_round(readings, i - 1)->time_ns)
			return -EBADMSG;
	readings->nr_rounds = end;
	return 0;
}

void readings_drop(struct readings *readings, size_t nr)
{
	if (!nr)
		return;
	readings->nr_rounds -= nr;
	memmove(readings->rounds, readings_round(readings, nr),
		readings->nr_rounds * round_size(readings));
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
