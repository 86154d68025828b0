// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "common/number.h"
#include "peemu/save.h"
#include "peemu/totals.h"

bool save_is_stdout(const char *path)
{
	return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static const char *place(const struct save *save)
{
	return save_is_stdout(save->path) ? "standard output" : save->path;
}

int save_check_path(const char *path)
{
	if (!path || !*path)
		return msg_usage(
			"name the recording with -o FILE, or -o - for a pipe");
	if (save_is_stdout(path) && isatty(STDOUT_FILENO))
		return msg_usage(
			"a recording is not text; give -o a file, or pipe the output");
	return 0;
}

uint64_t save_bytes_per_hour(const struct peemu_info *info, unsigned int cpus)
{
	const unsigned int ddr = info->ddr.nr_values;
	uint64_t periods = 3600 * NSEC_PER_SEC / info->period_ns;
	uint64_t flushes = periods < 3600 ? periods : 3600;
	size_t deltas = cpus * rec_sample_size(info->nr_values) +
			(ddr ? rec_sample_size(ddr) : 0);
	/* A flush starts a part, in which each stream starts whole. */
	size_t restart = sizeof(struct rec_part) + sizeof(struct peemu_sync) +
			 (cpus + !!ddr) * sizeof(struct peemu_sample) + deltas;

	return periods * deltas + flushes * restart;
}

int save_result(struct save *save, int err)
{
	if (!err)
		return 0;
	if (!save->failed)
		msg_error("cannot write %s: %s%s; what was written so far can be read",
			  place(save), strerror(-err),
			  err == -EFBIG ?
				  " (FAT ends at 4 GB; see also ulimit -f)" :
				  "");
	save->failed = true;
	return -1;
}

int save_create(struct save *save)
{
	save->writer = rec_create(save_is_stdout(save->path) ? "-" :
							       save->path);
	if (!save->writer) {
		msg_error("cannot create %s: %s", place(save), strerror(errno));
		return -1;
	}
	/* A failure sticks to the writer, so the next call reports it. */
	rec_meta_system(save->writer);
	return 0;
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
	rec_write(save->writer, REC_SAMPLER, &device->info,
		  sizeof(device->info), NULL, 0);
	for (cpu = 0; cpu < device->info.nr_cpus; cpu++)
		save_cpu(save, &device->cpus[cpu]);
	return 0;
}

int save_records(struct save *save, const void *records, size_t size)
{
	if (save_result(save, rec_records(save->writer, records, size)))
		return -1;
	return device_feed(save->rows, records, size);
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

int save_finish(struct save *save, const struct device *device)
{
	uint64_t bytes = rec_size(save->writer);
	char size[NUMBER_LEN];

	if (!save_result(save, rec_close(save->writer))) {
		if (save->rows) {
			rows_totals(save->rows, ROW_ALL_CPUS, &save->totals);
			totals_print(stderr, device, save->rows, false);
			totals_warn(save->rows, save->history);
		}
		if (save->totals.lost_marks)
			msg_warn("%" PRIu64
				 " marks were lost; there is room for one in each 512 bytes of %s",
				 save->totals.lost_marks,
				 save->history ? "evbuffer" : "--buffer");
		msg_note("wrote %s to %s", human_bytes(size, bytes),
			 place(save));
	}
	rows_free(save->rows);
	free(save->cpus);
	return save->failed ? -1 : 0;
}
