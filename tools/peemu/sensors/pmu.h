/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events of the other PMUs that sysfs lists, such as a cache controller's. Only
 * this folder uses this.
 *
 *	pmu-sysfs.c	reads a PMU's folder
 *	pmu-parse.c	turns "PMU/EVENT,TERM=VALUE/" into perf's numbers
 *	pmu-counter.c	opens an event on the PMU's CPUs, and reads it
 *	pmu-list.c	describes the PMUs, for peemu list
 */
#ifndef PEEMU_SENSORS_PMU_H
#define PEEMU_SENSORS_PMU_H

#include "common/util/util.h"
#include "peemu/sensors/catalog.h"

#define PMU_TEXT_LEN 256
#define PMU_CONFIGS 3

/* Reads the file @format below the PMUs' folder. On failure @text is "". */
__printf(2, 3) bool pmu_read(char text[PMU_TEXT_LEN], const char *format, ...);
/* Calls @fn for each entry of @folder of @pmu. If both are "", for each PMU. */
void pmu_scan(void *context, const char *pmu, const char *folder, entry_fn *fn);

/* Only a CPU's own PMU has "cpus". The others have "cpumask". */
static inline bool pmu_is_core(const char *pmu)
{
	char text[PMU_TEXT_LEN];

	return pmu_read(text, "%s/cpus", pmu);
}

struct pmu_event {
	struct sensor sensor; /* with no period yet */
	char pmu[SENSOR_NAME_LEN];
	uint32_t type;
	uint64_t config[PMU_CONFIGS];
	bool per_package; /* all CPUs of a package read the same counter */
};

struct pmu_events {
	unsigned int nr;
	struct pmu_event event[MAX_PMU_EVENTS];
};

/* @words is as pmu_words_add() leaves it. */
int pmu_events_parse(struct pmu_events *events, const char *words);

struct pmu_counter;

/* Starts counting. Returns NULL after a message. */
struct pmu_counter *pmu_counter_open(const struct pmu_event *event);
/* The result lasts until the next call. */
const struct pmu_reading *pmu_counter_read(struct pmu_counter *counter);
/* Accepts NULL. */
void pmu_counter_close(struct pmu_counter *counter);

#endif /* PEEMU_SENSORS_PMU_H */
