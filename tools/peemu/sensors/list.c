// SPDX-License-Identifier: GPL-2.0
/* peemu list --sensors */
#include "common/util/message.h"
#include "peemu/sensors/catalog.h"

static const struct kind {
	const char *name, *unit;
	unsigned int decimals;
} kinds[] = {
	[SENSOR_CLOCK] = { "clock", "MHz", 0 },
	[SENSOR_LIMIT] = { "limit", "MHz", 0 },
	[SENSOR_COOLING] = { "cooling", "state", 0 },
	[SENSOR_TEMP] = { "temp", "C", 1 },
	[SENSOR_POWER] = { "power", "W", 3 },
};

static const struct column columns[] = {
	{ .name = "kind", .left = true },
	{ .name = "name", .left = true },
	{ .name = "value" },
	{ .name = "unit", .left = true },
	{ .name = "used", .left = true },
	{ .name = "path", .left = true },
};

static void list_file(struct table *table, const struct sensor_file *file)
{
	const struct kind *kind = &kinds[file->sensor.kind];
	int32_t value = sensor_read_once(file);
	const struct cell cells[] = {
		cell_text(kind->name),
		cell_text(file->sensor.name),
		value == NO_READING ?
			cell_absent() :
			cell_double(sensor_value(&file->sensor, value),
				    kind->decimals),
		cell_text(kind->unit),
		cell_text(file->chosen ? "yes" : "no"),
		cell_text(file->path),
	};

	table_row(table, cells);
}

static int list_catalog(const struct sensor_catalog *catalog,
			const struct table_ops *format)
{
	struct table table = { .ops = format,
			       .out = stdout,
			       .columns = columns,
			       .nr_columns = ARRAY_SIZE(columns) };

	if (!catalog->nr)
		return msg_error(
			"the kernel shows no cpufreq policy, thermal zone or hwmon sensor; load their drivers, and mount /sys");
	table_begin(&table);
	for (unsigned int i = 0; i < catalog->nr; i++)
		list_file(&table, &catalog->file[i]);
	table_end(&table);
	if (format == &table_json)
		putchar('\n');
	return 0;
}

int sensors_list(const struct table_ops *format)
{
	struct sensor_options options = {};
	struct sensor_catalog catalog;
	int status = EXIT_FAILURE;
	struct cpu_list all;

	if (sensor_options_parse(&options, NULL))
		return EXIT_USAGE;
	peemu_parse_cpus("all", &all);
	if (!catalog_find(&catalog, &all)) {
		/* After a wrong name in PEEMU_SENSORS, the list is the remedy. */
		if (!options.off)
			catalog_choose(&catalog, &options, true);
		status = list_catalog(&catalog, format);
	}
	free(catalog.file);
	return status;
}
