// SPDX-License-Identifier: GPL-2.0
/*
 * The file is lines of a name and a number. Images are cloned and boards are updated,
 * so it holds checksums of the board and of its set-up, and a last one of itself.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/sysinfo.h>

#include "common/recording/recording.h"
#include "common/rows/metrics.h"
#include "common/util/message.h"
#include "common/util/util.h"
#include "lib/shared.h"
#include "peemu/source/ceiling.h"
#include "peemu/source/device.h"

#define TREE "/sys/firmware/devicetree/base/"
#define CPUS "/sys/devices/system/cpu/"
/* What the kernel keeps for itself differs a little from boot to boot. */
#define MEMORY_STEP_SHIFT 26

enum field {
	CPU_MB_S,
	DDR_MB_S,
	DDR_BYTES,
	DDR_KHZ,
	DDR_SUM,
	BOARD_SUM,
	SETUP_SUM,
	SPEED_SUM,
	FILE_SUM,
	NR_FIELDS
};

static const char field_names[NR_FIELDS][10] = {
	"cpu_mb_s",  "ddr_mb_s",  "ddr_bytes", "ddr_khz",  "ddr_sum",
	"board_sum", "setup_sum", "speed_sum", "file_sum",
};

static uint32_t sum_words(uint32_t before, const uint32_t *words, size_t nr)
{
	uint64_t sum = rec_sum(before + 1ULL, words, nr * sizeof(*words));

	return sum ^ sum >> 32;
}

/* A missing file counts as an empty one. */
static uint32_t sum_file(uint32_t before, const char *path)
{
	uint32_t words[128] = {};

	peemu_read_text(path, (char *)words, sizeof(words));
	return sum_words(before, words, ARRAY_SIZE(words));
}

/* The limit and the governor of each clock in @folder whose name contains @part. */
static uint32_t sum_clocks(const char *folder, const char *part,
			   const char *prefix)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	char path[2 * NAME_MAX];
	uint32_t sum = 0, limit;

	while (dir && (entry = readdir(dir))) {
		if (!strstr(entry->d_name, part))
			continue;
		snprintf(path, sizeof(path), "%s/%s/%smax_freq", folder,
			 entry->d_name, prefix);
		limit = sum_file(0, path);
		snprintf(path, sizeof(path), "%s/%s/%sgovernor", folder,
			 entry->d_name, prefix);
		/* Added, since the entries come in any order. */
		sum += sum_file(limit, path);
	}
	if (dir)
		closedir(dir);
	return sum;
}

static uint32_t sum_board(void)
{
	uint32_t sum = sum_file(0, TREE "model");

	sum = sum_file(sum, TREE "compatible");
	sum = sum_file(sum, TREE "serial-number");
	sum = sum_file(sum, "/sys/devices/soc0/serial_number");
	return sum_file(sum, "/sys/class/dmi/id/product_name");
}

static uint32_t sum_setup(void)
{
	struct sysinfo system = {};
	uint32_t sum;

	sysinfo(&system);
	sum = (uint64_t)system.totalram * system.mem_unit >> MEMORY_STEP_SHIFT;
	sum = sum_file(sum, "/proc/version");
	/* The boot loader sets the DDR up. The second is a Raspberry Pi's. */
	sum = sum_file(sum, TREE "chosen/u-boot,version");
	return sum_file(sum, TREE "chosen/bootloader/version");
}

/* These change how fast the memory is, but not what a count is worth. */
static uint32_t sum_speed(void)
{
	uint32_t sum = sum_clocks(CPUS "cpufreq", "policy", "scaling_");

	sum += sum_clocks("/sys/class/devfreq", "dmc", "");
	sum += sum_clocks("/sys/class/devfreq", "memory-controller", "");
	return sum_file(sum, CPUS "online");
}

static uint32_t sum_ddr(const struct peemu_ddr_info *ddr)
{
	uint32_t name[PEEMU_NAME_LEN / sizeof(uint32_t)];

	memcpy(name, ddr->controller, sizeof(name));
	return sum_words(ddr->units, name, ARRAY_SIZE(name));
}

const char *ceiling_path(void)
{
	return getenv(CEILING_VARIABLE) ?: CEILING_FILE;
}

void ceiling_write(FILE *out, const struct ceiling *ceiling,
		   const struct peemu_ddr_info *ddr)
{
	uint32_t field[NR_FIELDS] = {
		[CPU_MB_S] = ceiling->cpu_mb_s,
		[DDR_MB_S] = ceiling->ddr_mb_s,
		[DDR_BYTES] = ceiling->ddr_bytes,
		[DDR_KHZ] = ceiling->ddr_khz,
		[DDR_SUM] = sum_ddr(ddr),
		[BOARD_SUM] = sum_board(),
		[SETUP_SUM] = sum_setup(),
		[SPEED_SUM] = sum_speed(),
	};

	field[FILE_SUM] = sum_words(0, field, FILE_SUM);
	for (enum field i = 0; i < NR_FIELDS; i++)
		fprintf(out, "%s %u\n", field_names[i], field[i]);
}

static bool parse(const char *text, uint32_t field[NR_FIELDS])
{
	char name[sizeof(*field_names)];
	int used;

	for (enum field i = 0; i < NR_FIELDS; i++, text += used)
		if (sscanf(text, "%9s %u%n", name, &field[i], &used) != 2 ||
		    strcasecmp(name, field_names[i]))
			return false;
	return field[FILE_SUM] == sum_words(0, field, FILE_SUM);
}

/* Returns why the ceiling is not used, or NULL. What is not valid becomes 0 in @field. */
static const char *load(const char *path, uint32_t field[NR_FIELDS])
{
	uint32_t saved[NR_FIELDS];
	char text[512];

	memset(field, 0, sizeof(saved));
	if (!*path)
		return NULL;
	/* Most boards have no file, which is no fault. */
	if (!peemu_read_text(path, text, sizeof(text)))
		return errno == ENOENT && !getenv(CEILING_VARIABLE) ?
			       NULL :
			       strerror(errno);
	if (!parse(text, saved))
		return "it is damaged, or was edited";
	if (saved[BOARD_SUM] != sum_board())
		return "it is from another board";
	if (saved[SETUP_SUM] != sum_setup())
		return "the kernel, the boot loader or the memory has changed";
	memcpy(field, saved, sizeof(saved));
	if (saved[SPEED_SUM] == sum_speed())
		return NULL;
	field[CPU_MB_S] = 0;
	field[DDR_MB_S] = 0;
	return "the CPUs online, or a clock's limit or governor has changed";
}

static bool counts_traffic(const struct peemu_info *info)
{
	struct metrics metrics;

	metrics_find(&metrics, info);
	for (unsigned int i = 0; i < metrics.nr; i++)
		if (metric_is_cpu_mem(&metrics.metric[i]))
			return true;
	return info->ddr.nr_values;
}

/* A controller that counts bytes needs no factor, and the user's own goes first. */
static bool takes_factor(const struct peemu_ddr_info *ddr)
{
	char text[8];

	peemu_read_text(MODULE_PARAMETERS "/emifbytes", text, sizeof(text));
	return ddr->bytes != 1 && !strcasecmp(text, "auto");
}

struct ceiling ceiling_apply(struct peemu_info *info)
{
	static uint32_t field[NR_FIELDS];
	static const char *fault;
	static bool loaded;
	struct peemu_ddr_info *ddr = &info->ddr;
	struct ceiling ceiling = {};

	if (!loaded)
		fault = load(ceiling_path(), field);
	loaded = true;
	if (fault && counts_traffic(info)) {
		msg_note("the ceiling in %s is not used: %s; 'peemu bench memory --save' measures it",
			 ceiling_path(), fault);
		fault = NULL;
	}
	ceiling.cpu_mb_s = field[CPU_MB_S];
	if (!ddr->nr_values || !field[DDR_BYTES] ||
	    field[DDR_SUM] != sum_ddr(ddr))
		return ceiling;

	if (takes_factor(ddr)) {
		ddr->bytes = field[DDR_BYTES];
		if (!(ddr->flags & PEEMU_DDR_INEXACT))
			ddr->flags &= ~PEEMU_DDR_ESTIMATE;
	}
	/* So the share of the ceiling is right, whatever emifbytes is. */
	ceiling.ddr_mb_s = (uint64_t)field[DDR_MB_S] * ddr->bytes /
			   field[DDR_BYTES];
	ceiling.ddr_bytes = field[DDR_BYTES];
	ceiling.ddr_khz = field[DDR_KHZ];
	return ceiling;
}
