// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/util/message.h"
#include "common/util/options.h"
#include "peemu/sensors/sensors.h"

#define LEAST_PERIOD_NS NSEC_PER_MSEC
#define KNOWN_ENTRIES "expected off, load, temp=NAME, power=NAME or every=TIME"

static const char *set_name(char name[SENSOR_PATH_LEN], const char *value)
{
	if (!*value || strlen(value) >= SENSOR_PATH_LEN)
		return "give a name or a path that 'peemu list --sensors' shows, or off";
	strcpy(name, value);
	return NULL;
}

static const char *set_period(uint64_t *ns, const char *value)
{
	const char *error = peemu_parse_time(value, NSEC_PER_MSEC, ns);

	if (!error && (*ns < LEAST_PERIOD_NS || *ns > PEEMU_MAX_PERIOD_NS))
		return "the time must be from 1ms to 1h; a bare number is ms";
	return error;
}

static const char *take_entry(struct sensor_options *options, char *entry)
{
	const char *key = peemu_trim_spaces(strsep(&entry, "="));
	const char *value = entry ? peemu_trim_spaces(entry) : NULL;

	if (!*key && !value)
		return NULL;
	options->off = !value && !strcasecmp(key, "off");
	if (!value) {
		options->load = !strcasecmp(key, "load");
		return options->off || options->load ? NULL : KNOWN_ENTRIES;
	}
	if (!strcasecmp(key, "temp"))
		return set_name(options->temp, value);
	if (!strcasecmp(key, "power"))
		return set_name(options->power, value);
	if (!strcasecmp(key, "every"))
		return set_period(&options->period_ns, value);
	return KNOWN_ENTRIES;
}

static int take_list(struct sensor_options *options, const char *name,
		     const char *list)
{
	char text[4 * SENSOR_PATH_LEN], *rest = text;
	const char *error = NULL;

	if (!list)
		return 0;
	if ((size_t)snprintf(text, sizeof(text), "%s", list) >= sizeof(text))
		error = "the list is too long";
	while (rest && !error)
		error = take_entry(options, strsep(&rest, ",;"));
	return option_refuse(name, list, error);
}

int sensor_options_parse(struct sensor_options *options, const char *arg)
{
	const char *usual = options->parsed ? NULL : getenv("PEEMU_SENSORS");

	options->parsed = true;
	return take_list(options, "PEEMU_SENSORS", usual) ?:
		       take_list(options, "--sensors", arg);
}
