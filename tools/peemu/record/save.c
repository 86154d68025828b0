// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "peemu/record/save.h"
#include "peemu/loop/totals.h"

/* The date is shown in whole seconds. */
#define LEAST_STEP_NS (500 * (int64_t)NSEC_PER_MSEC)

int save_check_path(const char *path)
{
	if (!path || !*path)
		return msg_usage(
			"name the recording with -o FILE, or -o - for a pipe");
	if (outfile_is_stdout(path) && isatty(STDOUT_FILENO))
		return msg_usage(
			"a recording is not text; give -o a file, or pipe the output");
	return 0;
}

/* A sample holds one group's values, and a word that says which. */
static size_t sample_size(const struct peemu_info *info, const __u8 *group,
			  unsigned int nr)
{
	unsigned int rotating =
		__builtin_popcount(peemu_rotating_mask(group, nr));

	if (rotating)
		nr += 1 + rotating / info->rotation.turns - rotating;
	return rec_sample_size(nr);
}

uint64_t save_bytes_per_hour(const struct peemu_info *info, unsigned int cpus)
{
	const unsigned int ddr = info->ddr.nr_values;
	uint64_t periods = 3600 * NSEC_PER_SEC / info->period_ns;
	uint64_t flushes = periods < 3600 ? periods : 3600;
	size_t deltas =
		cpus * (sample_size(info, info->rotation.group,
				    info->nr_values) +
			sizeof(struct peemu_location)) +
		(ddr ? sample_size(info, info->rotation.ddr_group, ddr) : 0);
	/* Each flush starts a part, and its first samples are not deltas. */
	size_t restart = sizeof(struct rec_part) + sizeof(struct peemu_sync) +
			 (cpus + !!ddr) * sizeof(struct peemu_sample) + deltas;

	restart += sizeof(struct rec_part) + sizeof(union rec_thread);
	return periods * deltas + flushes * restart;
}

static int cannot_write(struct save *save, const char *error)
{
	/* A host that stops reading has told the user why. */
	if (!save->failed && !save->host_fd)
		msg_error("cannot write %s: %s; %s", save->out.path, error,
			  outfile_is_published(&save->out) ?
				  "what was written so far can be read" :
				  "nothing was replaced");
	save->failed = true;
	return -1;
}

int save_result(struct save *save, int err)
{
	if (!err)
		return 0;
	return cannot_write(save,
			    err == -EFBIG ?
				    "File too large (FAT ends at 4 GB; see also ulimit -f)" :
				    strerror(-err));
}

int save_check_room(struct save *save)
{
	if (memory_file_is_full(fileno(save->out.file), &save->checked_size))
		return cannot_write(save, MEMORY_FILE_FULL);
	return 0;
}

int save_create(struct save *save)
{
	int fd, status;

	if (save->host_fd)
		status = outfile_open_pipe(&save->out, save->host_fd,
					   save->path);
	else
		status = outfile_open(&save->out, save->path,
				      OUTFILE_RECORDING);
	if (status)
		return status;
	fd = fcntl(fileno(save->out.file), F_DUPFD_CLOEXEC, 0);
	save->writer = fd < 0 ? NULL : rec_create_fd(fd);
	if (!save->writer)
		return outfile_close(&save->out, -errno);
	/* The writer remembers a failure, so the next call reports it. */
	rec_meta_system(save->writer);
	return 0;
}

int save_publish(struct save *save)
{
	/* With a disk that is full already, the old file stays in its place. */
	if (save_result(save, rec_flush(save->writer)))
		return -1;
	save->published = true;
	return outfile_publish(&save->out) ? -1 : 0;
}

/* The date of the boot. Setting the clock changes it, but a suspend does not. */
static int64_t boot_date_ns(void)
{
	struct timespec date, uptime;

	clock_gettime(CLOCK_REALTIME, &date);
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return ((int64_t)date.tv_sec - uptime.tv_sec) * (int64_t)NSEC_PER_SEC +
	       date.tv_nsec - uptime.tv_nsec;
}

void save_date(struct save *save)
{
	int64_t step = boot_date_ns() - save->boot_date_ns;

	if (!save->rows || llabs(step) < LEAST_STEP_NS)
		return;
	save->boot_date_ns += step;
	rec_write(save->writer, REC_DATE_STEP, &step, sizeof(step), NULL, 0);
}

static void save_cpu(struct save *save, const struct peemu_cpu_info *cpu)
{
	save->cpus[cpu->cpu] = *cpu;
	rec_write(save->writer, REC_CPU, cpu, sizeof(*cpu), NULL, 0);
}

int save_device(struct save *save, const struct device *device)
{
	unsigned int cpu;

	save->cpus = calloc(device->info.nr_cpus, sizeof(*save->cpus));
	if (!save->cpus)
		return save_result(save, -ENOMEM);
	save->rows = device_rows(device, (struct rows_config){});
	if (!save->rows)
		return -1;
	save->boot_date_ns = boot_date_ns();
	rec_sampler(save->writer, &device->info);
	if (device->ceiling.cpu_mb_s || device->ceiling.ddr_bytes)
		rec_write(save->writer, REC_CEILING, &device->ceiling,
			  sizeof(device->ceiling), NULL, 0);
	for (cpu = 0; cpu < device->info.nr_cpus; cpu++)
		save_cpu(save, &device->cpus[cpu]);
	return 0;
}

int save_records(struct save *save, const void *records, size_t size)
{
	if (save_result(save, rec_records(save->writer, records, size)))
		return -1;
	names_add_records(save->names, records, size);
	return device_feed(save->rows, records, size) ?: save_check_room(save);
}

static int describe_sensors(struct save *save, const struct sensors *sensors,
			    enum rec_type type)
{
	const struct readings *readings = sensors_readings(sensors);

	if (!sensors)
		return 0;
	return save_result(save, rec_write(save->writer, type, readings->sensor,
					   readings->nr_sensors *
						   sizeof(struct sensor),
					   NULL, 0));
}

int save_sensors(struct save *save, const struct sensors *sensors,
		 const struct sensors *pmus)
{
	save->sensors = sensors;
	save->pmus = pmus;
	return describe_sensors(save, sensors, REC_SENSORS) ?:
		       describe_sensors(save, pmus, REC_PMU_EVENTS);
}

int save_readings(struct save *save, const struct readings *readings, size_t nr)
{
	enum rec_type type = readings->of_pmus ? REC_PMU_READINGS :
						 REC_READINGS;
	size_t size = round_size(readings), part;
	int err = 0;

	for (; nr && !err; nr -= part) {
		part = MIN(nr, REC_MAX_PART / size);
		err = rec_write(save->writer, type, NULL, 0,
				readings_round(readings,
					       readings->nr_rounds - nr),
				part * size);
	}
	return save_result(save, err);
}

void save_changes(struct save *save, const struct device *device)
{
	unsigned int cpu;

	for (cpu = 0; cpu < device->info.nr_cpus; cpu++) {
		const struct peemu_cpu_info *now = &device->cpus[cpu];

		if (now->flags & PEEMU_CPU_ONLINE &&
		    memcmp(now, &save->cpus[cpu], sizeof(*now)))
			save_cpu(save, now);
	}
}

void save_totals(struct save *save, const struct device *device)
{
	if (save_result(save, rec_sync(save->writer)) || !save->rows)
		return;
	rows_totals(save->rows, ROW_ALL_CPUS, &save->totals);
	totals_print_with(stderr, device, save->rows,
			  &(struct totals_options){ .sensors = save->sensors,
						    .pmus = save->pmus });
	totals_warn(save->rows, save->history);
	if (save->totals.lost_marks)
		msg_warn("%" PRIu64
			 " %s lost; there is room for one in each 512 bytes of %s",
			 save->totals.lost_marks,
			 plural(save->totals.lost_marks, "mark was",
				"marks were"),
			 save->history ? "evbuffer" : "--buffer");
}

int save_finish(struct save *save, bool whole)
{
	uint64_t bytes = rec_size(save->writer);
	char size[NUMBER_LEN];
	int err;

	/* A recording that was stopped early gets no REC_END. */
	if (whole && !save->failed) {
		err = save_result(save, rec_close(save->writer));
	} else {
		/* A host replaces its old file when the first bytes arrive. */
		if (save->published || !save->host_fd)
			rec_flush(save->writer);
		rec_abandon(save->writer);
		err = -1;
	}
	err = outfile_close(&save->out, err ? -ECANCELED : 0);
	if (!err && !save->host_fd)
		msg_note("wrote %s to %s", human_bytes(size, bytes),
			 save->out.path);
	names_close(save->names);
	rows_free(save->rows);
	free(save->cpus);
	return err ? -1 : 0;
}
