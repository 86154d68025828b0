/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder writes recordings. save.c owns the file and stores a device's
 * records, for record and capture. The files behind tracer.h add the calls and
 * regions of a traced program. names/ adds what the host needs to name the
 * addresses of samples.
 *
 * A function here that fails prints the reason, once, and returns -1.
 */
#ifndef PEEMU_SAVE_H
#define PEEMU_SAVE_H

#include "common/output/outfile.h"
#include "common/recording/recording.h"
#include "peemu/record/names/names.h"
#include "peemu/sensors/sensors.h"
#include "peemu/source/device.h"

struct save {
	const char *path;
	int host_fd; /* if not 0, the recording goes there, and a host writes @path */
	struct outfile out;
	struct rec_writer *writer;
	uint64_t checked_size; /* for memory_file_is_full() */
	int64_t boot_date_ns; /* as the file has it */
	struct names *names; /* or NULL; save_finish() frees it */
	struct rows *rows; /* their totals, once there is a device */
	struct peemu_cpu_info *cpus; /* as the file has them */
	const struct sensors *sensors, *pmus; /* from save_sensors(), or NULL */
	struct totals totals; /* after save_totals() */
	bool history; /* the samples are the module's own */
	bool published, failed;
};

/* Whether -o names a place for binary data. Returns 0 or EXIT_USAGE. */
int save_check_path(const char *path);
/*
 * The bytes for an hour of @cpus CPUs and the DDR, if flushed every second, and
 * if each CPU runs one thread in a period.
 */
uint64_t save_bytes_per_hour(const struct peemu_info *info, unsigned int cpus);

/* Returns 0 or an exit status. */
int save_create(struct save *save);
/* Gives the file its name now, so that it survives if we are killed. */
int save_publish(struct save *save);
/* Fails before a file in RAM takes the board's last memory. */
int save_check_room(struct save *save);
/* Corrects the recording's date if the system clock has been set. */
void save_date(struct save *save);
int save_device(struct save *save, const struct device *device);
int save_records(struct save *save, const void *records, size_t size);
/* Describes those of the two that are not NULL. They must outlast save_totals(). */
int save_sensors(struct save *save, const struct sensors *sensors,
		 const struct sensors *pmus);
/* Stores the last @nr rounds of the @readings of either. */
int save_readings(struct save *save, const struct readings *readings,
		  size_t nr);
/* Describes again the CPUs that came online, or whose counters were taken. */
void save_changes(struct save *save, const struct device *device);
/* Reports @err, the result of one of the writer's functions, if it is not 0. */
int save_result(struct save *save, int err);
/* Syncs the file and prints the totals. */
void save_totals(struct save *save, const struct device *device);
/*
 * Closes the file and frees all. Unless the file is @whole, it will read as
 * cut off, or is removed if it was never published.
 */
int save_finish(struct save *save, bool whole);

#endif /* PEEMU_SAVE_H */
