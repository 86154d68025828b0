// SPDX-License-Identifier: GPL-2.0
/* Lists the sensors in sysfs: cpufreq's, the thermal framework's and hwmon's. */
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/util/message.h"
#include "lib/shared.h"
#include "peemu/sensors/catalog.h"

#define POLICIES "/sys/devices/system/cpu/cpufreq"
#define THERMAL "/sys/class/thermal"
#define HWMON "/sys/class/hwmon"

#define FOLDER_LEN 96
/* An INA3221 has three rails. Its further channels are shunt voltages and a sum. */
#define INA3221_RAILS 3

struct search {
	struct sensor_catalog *catalog;
	const struct cpu_list *cpus;
	char folder[FOLDER_LEN]; /* the one that is being looked at */
	/* Of a hwmon chip. */
	char chip[32], address[32];
	uint64_t update_ns;
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Looks at @parent/@name from now on, if @name begins with @start. */
static bool enter(struct search *search, const char *parent, const char *name,
		  const char *start)
{
	if (!starts_with(name, start))
		return false;
	snprintf(search->folder, FOLDER_LEN, "%.40s/%.48s", parent, name);
	return true;
}

static char *path_of(char path[SENSOR_PATH_LEN], const struct search *search,
		     const char *name)
{
	snprintf(path, SENSOR_PATH_LEN, "%.100s/%.48s", search->folder, name);
	return path;
}

static bool read_text(const struct search *search, const char *name, char *text,
		      size_t size)
{
	char path[SENSOR_PATH_LEN];

	return peemu_read_text(path_of(path, search, name), text, size) &&
	       *text;
}

/* The highest number in the file, or 0. */
static int32_t read_highest(const struct search *search, const char *name)
{
	char text[1024], *at = text, *end;
	long highest = 0;

	for (read_text(search, name, text, sizeof(text));; at = end) {
		long value = strtol(at, &end, 10);

		if (end == at)
			return MIN(highest, INT32_MAX);
		highest = MAX(highest, value);
	}
}

/* The result lasts until the next call. It is NULL if memory ran out. */
static struct sensor_file *add(struct search *search,
			       const struct sensor *sensor, const char *name)
{
	struct sensor_catalog *catalog = search->catalog;
	struct sensor_file *file = realloc(catalog->file,
					   (catalog->nr + 1) * sizeof(*file));

	if (!file) {
		catalog->failed = true;
		return NULL;
	}
	catalog->file = file;
	file += catalog->nr++;
	*file = (struct sensor_file){ .sensor = *sensor };
	path_of(file->path, search, name);
	return file;
}

/* Returns whether any CPU is left. */
static bool keep_sampled(const struct search *search, struct cpu_list *cpus)
{
	uint32_t any = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus->bits); i++) {
		cpus->bits[i] &= search->cpus->bits[i];
		any |= cpus->bits[i];
	}
	return any;
}

/* "cpu0-3" if the CPUs are a range, or else the policy's own name. */
static void name_policy(struct sensor *sensor, const char *policy)
{
	unsigned int first = 0, last = 0, nr = 0;

	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!sensor->cpus.bits[cpu / 32])
			cpu |= 31;
		if (!cpu_list_has(&sensor->cpus, cpu))
			continue;
		first = nr++ ? first : cpu;
		last = cpu;
	}
	if (nr == 1)
		sprintf(sensor->name, "cpu%u", first);
	else if (last - first + 1 == nr)
		sprintf(sensor->name, "cpu%u-%u", first, last);
	else
		sprintf(sensor->name, "%.32s", policy);
}

static void find_policy(void *context, const char *name)
{
	struct search *search = context;
	struct sensor sensor = { .kind = SENSOR_CLOCK };
	char text[4096];

	if (!enter(search, POLICIES, name, "policy") ||
	    !read_text(search, "related_cpus", text, sizeof(text)) ||
	    peemu_parse_cpus(text, &sensor.cpus))
		return;
	name_policy(&sensor, name);
	if (!keep_sampled(search, &sensor.cpus))
		return;
	/* cpuinfo_max_freq may be a boost clock that is switched off. */
	sensor.max = read_highest(search, "scaling_available_frequencies") ?:
			     read_highest(search, "cpuinfo_max_freq");
	add(search, &sensor, "scaling_cur_freq");
	sensor.kind = SENSOR_LIMIT;
	add(search, &sensor, "scaling_max_freq");
}

/* Sets the CPUs that a cooling device slows. Returns false if we sample none. */
static bool find_cooled_cpus(const struct search *search, struct sensor *sensor)
{
	const struct sensor_catalog *catalog = search->catalog;
	unsigned int cpu;

	/* Older kernels number these devices, and do not name the CPU. */
	if (starts_with(sensor->name, "thermal-cpufreq"))
		return true;
	if (starts_with(sensor->name, "thermal-idle")) {
		sensor->cpus = *search->cpus;
		return true;
	}
	if (sscanf(sensor->name, "idle-cpu%u", &cpu) == 1 && cpu < MAX_CPUS) {
		sensor->cpus.bits[cpu / 32] = BIT(cpu % 32);
		return keep_sampled(search, &sensor->cpus);
	}
	if (sscanf(sensor->name, "cpufreq-cpu%u", &cpu) != 1)
		return false;
	/* With -C that CPU may be left out, so the device can only explain a limit. */
	for (unsigned int i = 0; i < catalog->nr; i++)
		if (catalog->file[i].sensor.kind == SENSOR_CLOCK &&
		    cpu_list_has(&catalog->file[i].sensor.cpus, cpu))
			sensor->cpus = catalog->file[i].sensor.cpus;
	return true;
}

static void find_thermal(void *context, const char *name)
{
	struct search *search = context;
	bool zone = starts_with(name, "thermal_zone");
	struct sensor sensor = { .kind = zone ? SENSOR_TEMP : SENSOR_COOLING };
	struct sensor_file *file;

	if (!enter(search, THERMAL, name, zone ? "" : "cooling_device") ||
	    !read_text(search, "type", sensor.name, sizeof(sensor.name)) ||
	    (!zone && !find_cooled_cpus(search, &sensor)))
		return;
	if (!zone)
		sensor.max = read_highest(search, "max_state");
	file = add(search, &sensor, zone ? "temp" : "cur_state");
	if (file)
		file->zone = zone;
}

/* hwmon's numbers change from boot to boot, so a name never has one. */
static void name_channel(const struct search *search, struct sensor *sensor,
			 const char *type, unsigned int channel)
{
	char label[32], device[SENSOR_NAME_LEN - 12];

	sprintf(label, "%s%u_label", type, channel);
	if (read_text(search, label, sensor->name, sizeof(sensor->name)))
		return;
	if (!read_text(search, "label", device, sizeof(device)))
		snprintf(device, sizeof(device), "%.24s%s%.24s", search->chip,
			 *search->address ? "@" : "", search->address);
	if (channel > 1)
		sprintf(sensor->name, "%s.%u", device, channel);
	else
		strcpy(sensor->name, device);
}

/* Whether @name is "@type", a channel's number and "_@item". */
static bool is_channel(const char *name, const char *type, const char *item,
		       unsigned int *channel)
{
	char *end;

	if (!starts_with(name, type))
		return false;
	*channel = strtoul(name + strlen(type), &end, 10);
	return *end == '_' && !strcmp(end + 1, item);
}

static bool has_input(const struct search *search, unsigned int channel)
{
	char name[32], path[SENSOR_PATH_LEN];

	sprintf(name, "power%u_input", channel);
	return !access(path_of(path, search, name), F_OK);
}

static void find_channel(void *context, const char *name)
{
	struct search *search = context;
	struct sensor sensor = { .kind = SENSOR_POWER,
				 .period_ns = search->update_ns };
	struct sensor_file *file;
	unsigned int channel;
	char current[32];

	if (is_channel(name, "temp", "input", &channel)) {
		sensor.kind = SENSOR_TEMP;
		name_channel(search, &sensor, "temp", channel);
		add(search, &sensor, name);
	} else if (is_channel(name, "power", "input", &channel) ||
		   (is_channel(name, "power", "average", &channel) &&
		    !has_input(search, channel))) {
		name_channel(search, &sensor, "power", channel);
		add(search, &sensor, name);
	} else if (!strcmp(search->chip, "ina3221") &&
		   is_channel(name, "in", "input", &channel) &&
		   channel <= INA3221_RAILS) {
		/* On other chips, inN and currN need not be of one rail. */
		name_channel(search, &sensor, "in", channel);
		sprintf(current, "curr%u_input", channel);
		file = add(search, &sensor, name);
		if (file)
			path_of(file->current, search, current);
	}
}

static void find_chip(void *context, const char *name)
{
	struct search *search = context;
	char path[SENSOR_PATH_LEN], link[256] = "";
	const char *device = link;

	if (!enter(search, HWMON, name, "hwmon") ||
	    !read_text(search, "name", search->chip, sizeof(search->chip)))
		return;
	if (readlink(path_of(path, search, "device"), link, sizeof(link) - 1) >
	    0)
		device = basename(link);
	/* The thermal framework repeats its zones here. */
	if (starts_with(device, "thermal_zone"))
		return;
	snprintf(search->address, sizeof(search->address), "%.31s", device);
	search->update_ns = read_highest(search, "update_interval") *
			    NSEC_PER_MSEC;
	scan_folder(search, search->folder, find_channel);
}

int catalog_find(struct sensor_catalog *catalog, const struct cpu_list *cpus)
{
	struct search search = { .catalog = catalog, .cpus = cpus };

	*catalog = (struct sensor_catalog){};
	scan_folder(&search, POLICIES, find_policy);
	scan_folder(&search, THERMAL, find_thermal);
	scan_folder(&search, HWMON, find_chip);
	if (!catalog->failed)
		return 0;
	msg_error("out of memory");
	return -1;
}
