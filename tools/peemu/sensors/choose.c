// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses one temperature and one power rail. sysfs does not say which rails feed
 * which, so two are never added.
 */
#include <errno.h>
#include <string.h>
#include <peemu/events.h>

#include "common/util/message.h"
#include "peemu/sensors/catalog.h"

#define SEE_LIST "'peemu list --sensors' shows them"

/* Words in the name of a CPU's sensor, the best first. */
static const char *const cpu_words[] = { "cpu", "big", "core", "cluster",
					 "soc" };
/* Names of a rail that feeds a whole board. */
static const char *const input_names[] = {
	"vdd_in", "vin",   "dc_in",	  "dcin", "pom_5v_in", "vsys",
	"sys",	  "total", "total_power", "main", "board",     "input",
};

/* A higher rank is a better default, and 0 is none. */
static unsigned int temp_rank(const struct sensor_file *file)
{
	unsigned int nr = ARRAY_SIZE(cpu_words);

	for (unsigned int i = 0; i < nr; i++)
		if (strcasestr(file->sensor.name, cpu_words[i]))
			return 2 * (nr - i) + file->zone;
	return file->zone;
}

/* A zone that is disabled, or powered down, cannot be read. */
static void choose_temp(struct sensor_catalog *catalog)
{
	for (unsigned int rank = 2 * ARRAY_SIZE(cpu_words) + 1; rank; rank--) {
		for (unsigned int i = 0; i < catalog->nr; i++) {
			struct sensor_file *file = &catalog->file[i];

			if (file->sensor.kind != SENSOR_TEMP ||
			    temp_rank(file) != rank ||
			    sensor_read_once(file) == NO_READING)
				continue;
			file->chosen = true;
			return;
		}
	}
}

static bool is_input(const struct sensor_file *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(input_names); i++)
		if (peemu_word_is(file->sensor.name, PEEMU_WHOLE,
				  input_names[i]))
			return true;
	return false;
}

static void choose_power(struct sensor_catalog *catalog, bool quiet)
{
	struct sensor_file *rail = NULL, *input = NULL;
	unsigned int nr_rails = 0, nr_inputs = 0;

	for (unsigned int i = 0; i < catalog->nr; i++) {
		if (catalog->file[i].sensor.kind != SENSOR_POWER)
			continue;
		rail = &catalog->file[i];
		nr_rails++;
		if (!is_input(rail))
			continue;
		input = rail;
		nr_inputs++;
	}
	if (nr_inputs == 1 || nr_rails == 1) {
		rail = input ?: rail;
		rail->chosen = sensor_read_once(rail) != NO_READING;
	} else if (nr_rails && !quiet) {
		msg_note("no power is shown: the names of the %u rails do not say which one feeds the board. Give --sensors power=NAME; %s",
			 nr_rails, SEE_LIST);
	}
}

static int choose_named(struct sensor_catalog *catalog, enum sensor_kind kind,
			const char *key, const char *name)
{
	struct sensor_file *found = NULL;

	if (!strcasecmp(name, "off"))
		return 0;
	for (unsigned int i = 0; i < catalog->nr; i++) {
		struct sensor_file *file = &catalog->file[i];

		if (file->sensor.kind != kind ||
		    (strcasecmp(file->sensor.name, name) &&
		     strcmp(file->path, name)))
			continue;
		if (found)
			return msg_error("--sensors %s=%s: two have that name; give a path, such as %s or %s",
					 key, name, found->path, file->path);
		found = file;
	}
	if (!found)
		return msg_error("--sensors %s=%s: there is no such sensor; " SEE_LIST,
				 key, name);
	if (sensor_read_once(found) == NO_READING)
		return msg_error("--sensors %s=%s: cannot read %s: %s", key,
				 name, found->path, strerror(errno));
	found->chosen = true;
	return 0;
}

static void choose_clocks(struct sensor_catalog *catalog, bool quiet)
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < catalog->nr; i++)
		nr += catalog->file[i].sensor.kind < SENSOR_TEMP;
	/* The mean of only some of the clocks would be a false number. */
	if (nr + 2 > MAX_SENSORS) {
		if (!quiet)
			msg_note(
				"no clock rate is shown: there are too many cpufreq policies; sample fewer CPUs with -C");
		return;
	}
	for (unsigned int i = 0; i < catalog->nr; i++)
		catalog->file[i].chosen = catalog->file[i].sensor.kind <
					  SENSOR_TEMP;
}

int catalog_choose(struct sensor_catalog *catalog,
		   const struct sensor_options *options, bool quiet)
{
	choose_clocks(catalog, quiet);
	if (!options->temp[0])
		choose_temp(catalog);
	else if (choose_named(catalog, SENSOR_TEMP, "temp", options->temp))
		return -1;
	if (!options->power[0])
		choose_power(catalog, quiet);
	else if (choose_named(catalog, SENSOR_POWER, "power", options->power))
		return -1;
	return 0;
}
