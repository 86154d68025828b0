// SPDX-License-Identifier: GPL-2.0
/*
 * The events of other PMUs. The first line is the text of -e. Each further line is a
 * file of sysfs, as "PATH TEXT", and this harness stands in for pmu-sysfs.c.
 */
#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "peemu/sensors/pmu.h"

#define MAX_FILES 32
#define MAX_NAME 255

static struct file {
	const char *path, *text;
} files[MAX_FILES];
static unsigned int nr_files;

bool pmu_read(char text[PMU_TEXT_LEN], const char *format, ...)
{
	char path[2 * PMU_TEXT_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	*text = '\0';
	for (unsigned int i = 0; i < nr_files; i++)
		if (!strcmp(files[i].path, path))
			return snprintf(text, PMU_TEXT_LEN, "%s",
					files[i].text) >= 0;
	return false;
}

/* A PMU is a folder that has the file "type". */
void pmu_scan(void *context, const char *pmu, const char *folder, entry_fn *fn)
{
	char start[2 * PMU_TEXT_LEN] = "", name[MAX_NAME + 1];

	if (*pmu)
		snprintf(start, sizeof(start), "%s/%s/", pmu, folder);
	for (unsigned int i = 0; i < nr_files; i++) {
		const char *rest = files[i].path;
		size_t len;

		if (strncmp(rest, start, strlen(start)))
			continue;
		rest += strlen(start);
		len = strcspn(rest, "/");
		snprintf(name, sizeof(name), "%.*s", (int)len, rest);
		if (len && !strcmp(rest + len, *pmu ? "" : "/type"))
			fn(context, name);
	}
}

static bool parse(struct pmu_events *events, const char *list)
{
	char words[PMU_WORDS_LEN] = "";

	while (*(list += strspn(list, ",; \t\r")))
		if (pmu_words_add(words, &list))
			return false;
	return !pmu_events_parse(events, words);
}

static void check_event(const struct pmu_event *event)
{
	const struct sensor *sensor = &event->sensor;

	assert(*sensor->name && memchr(sensor->name, 0, sizeof(sensor->name)));
	assert(memchr(sensor->pmu.unit, 0, sizeof(sensor->pmu.unit)));
	assert(pmu_scale_is_valid(sensor->pmu.scale));
	assert(!pmu_is_core(event->pmu));
}

static void check_item(void *context __maybe_unused, const char *pmu,
		       const char *kind __maybe_unused, const char *name,
		       const char *description)
{
	assert(!strncmp(name, pmu, strlen(pmu)) &&
	       name[strlen(name) - 1] == '/');
	assert(strlen(description) < 2 * PMU_TEXT_LEN);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text;
	const char *list = strsep(&rest, "\n");
	struct pmu_events events;

	for (nr_files = 0; rest && nr_files < MAX_FILES;) {
		char *line = strsep(&rest, "\n"), *path = strsep(&line, " ");

		files[nr_files++] = (struct file){ path, line ?: "" };
	}
	if (parse(&events, list))
		for (unsigned int i = 0; i < events.nr; i++)
			check_event(&events.event[i]);
	pmus_list(check_item, NULL);
	free(text);
	return 0;
}
