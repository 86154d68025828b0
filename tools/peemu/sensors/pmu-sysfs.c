// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "lib/shared.h"
#include "peemu/sensors/pmu.h"

#define DEVICES PEEMU_PMU_DEVICES "/"

bool pmu_read(char text[PMU_TEXT_LEN], const char *format, ...)
{
	char path[sizeof(DEVICES) + 2 * PMU_TEXT_LEN] = DEVICES;
	va_list args;

	va_start(args, format);
	vsnprintf(path + sizeof(DEVICES) - 1, 2 * PMU_TEXT_LEN, format, args);
	va_end(args);
	return peemu_read_text(path, text, PMU_TEXT_LEN);
}

void pmu_scan(void *context, const char *pmu, const char *folder, entry_fn *fn)
{
	char path[sizeof(DEVICES) + 2 * PMU_TEXT_LEN];

	snprintf(path, sizeof(path), DEVICES "%s/%s", pmu, folder);
	scan_folder(context, path, fn);
}
