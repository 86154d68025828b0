// SPDX-License-Identifier: GPL-2.0
/* Reads sysfs. A sensor's file stays open, so a reading is one system call. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "peemu/sensors/catalog.h"

void scan_folder(void *context, const char *folder, entry_fn *fn)
{
	struct dirent **entries;
	int nr = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < nr; i++) {
		if (entries[i]->d_name[0] != '.')
			fn(context, entries[i]->d_name);
		free(entries[i]);
	}
	if (nr >= 0)
		free(entries);
}

void sensor_open(struct open_sensor *sensor, const struct sensor_file *file)
{
	sensor->product = file->current[0];
	sensor->current_fd = sensor->product ?
				     open(file->current, O_RDONLY | O_CLOEXEC) :
				     -1;
	sensor->fd = open(file->path, O_RDONLY | O_CLOEXEC);
}

static int32_t in_range(int64_t value)
{
	if (value > NO_READING && value <= INT32_MAX)
		return value;
	errno = ERANGE;
	return NO_READING;
}

static int32_t read_number(int fd)
{
	char text[32], *end;
	ssize_t len = fd < 0 ? -1 : pread(fd, text, sizeof(text) - 1, 0);
	long long value;

	if (len < 0)
		return NO_READING;
	text[len] = '\0';
	value = strtoll(text, &end, 10);
	if (end > text)
		return in_range(value);
	errno = ENODATA;
	return NO_READING;
}

int32_t sensor_read(const struct open_sensor *sensor)
{
	int32_t value = read_number(sensor->fd), current;

	if (!sensor->product || value == NO_READING)
		return value;
	current = read_number(sensor->current_fd);
	return current == NO_READING ? current :
				       in_range((int64_t)value * current);
}

void sensor_close(struct open_sensor *sensor)
{
	if (sensor->fd >= 0)
		close(sensor->fd);
	if (sensor->current_fd >= 0)
		close(sensor->current_fd);
}

int32_t sensor_read_once(const struct sensor_file *file)
{
	struct open_sensor sensor;
	int32_t value;

	sensor_open(&sensor, file);
	value = sensor_read(&sensor);
	sensor_close(&sensor);
	return value;
}
