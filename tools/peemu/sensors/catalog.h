/* SPDX-License-Identifier: GPL-2.0 */
/* The sensors that a board has. Only this folder uses this. */
#ifndef PEEMU_SENSOR_CATALOG_H
#define PEEMU_SENSOR_CATALOG_H

#include "peemu/sensors/sensors.h"

struct sensor_file {
	struct sensor sensor; /* its period is the driver's own, or 0 */
	char path[SENSOR_PATH_LEN];
	/* If this is set, @path has millivolts, and this the milliamperes. */
	char current[SENSOR_PATH_LEN];
	bool zone; /* of the thermal framework, and not of hwmon */
	bool chosen;
};

struct sensor_catalog {
	unsigned int nr;
	struct sensor_file *file; /* to free() */
	bool failed; /* memory ran out */
};

/* Lists the sensors, without those of CPUs other than @cpus. It reads no hardware. */
int catalog_find(struct sensor_catalog *catalog, const struct cpu_list *cpus);
/* Sets @chosen in those to use. */
int catalog_choose(struct sensor_catalog *catalog,
		   const struct sensor_options *options, bool quiet);

typedef void entry_fn(void *context, const char *name);

/* The order is that of the numbers in the names, so it is the same in each run. */
void scan_folder(void *context, const char *folder, entry_fn *fn);

/* A sensor's files. One that cannot be opened gives NO_READING. */
struct open_sensor {
	int fd, current_fd;
	bool product;
};

void sensor_open(struct open_sensor *open, const struct sensor_file *file);
/* Sets errno if it returns NO_READING. */
int32_t sensor_read(const struct open_sensor *open);
void sensor_close(struct open_sensor *open);
/* Those three in one. */
int32_t sensor_read_once(const struct sensor_file *file);

#endif /* PEEMU_SENSOR_CATALOG_H */
