/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device's records on their way into a recording, for record and capture.
 * Functions that fail have printed why, once, and return -1.
 */
#ifndef PEEMU_SAVE_H
#define PEEMU_SAVE_H

#include "common/recording.h"
#include "peemu/device.h"

struct save {
	const char *path;
	struct rec_writer *writer;
	struct rows *rows; /* their totals, once there is a device */
	struct peemu_cpu_info *cpus; /* as the file has them */
	struct totals totals; /* after save_finish() */
	bool history; /* the samples are the module's own */
	bool failed;
};

/* Whether -o names a place for binary data. Returns 0 or EXIT_USAGE. */
int save_check_path(const char *path);
bool save_is_stdout(const char *path);
/* What the samples of @cpus CPUs and the DDR take, if flushed every second. */
uint64_t save_bytes_per_hour(const struct peemu_info *info, unsigned int cpus);

int save_create(struct save *save);
int save_device(struct save *save, const struct device *device);
int save_records(struct save *save, const void *records, size_t size);
/* Describes again the CPUs that came online, or whose counters were taken. */
void save_changes(struct save *save, const struct device *device);
/* Passes on the result of one of the writer's functions. */
int save_result(struct save *save, int err);
/* Syncs and closes the file, prints the totals and frees all. */
int save_finish(struct save *save, const struct device *device);

#endif /* PEEMU_SAVE_H */
