/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder reads the clock rates, the temperature and the power from sysfs.
 * options.c parses --sensors. find.c lists what the board has, choose.c picks from
 * that, and list.c prints it. sensors.c reads the chosen ones. A read can block for
 * milliseconds on I2C, so it has a thread of its own, which no sample waits for.
 * load.c reads /proc/stat, for a run that has no thread records.
 *
 * The events of other PMUs (pmu.h) are a second struct sensors. So they never wait for
 * I2C, and their rounds can lie at the ends of the rows.
 *
 * A function here that fails prints the reason and returns -1.
 */
#ifndef PEEMU_SENSORS_H
#define PEEMU_SENSORS_H

#include "common/rows/conditions.h"

#define SENSOR_PATH_LEN 160
#define PMU_WORDS_LEN 1024

/* All zero gives the defaults. */
struct sensor_options {
	bool parsed; /* PEEMU_SENSORS has been taken in */
	bool off;
	bool load; /* read /proc/stat, even on a board with no sensors */
	uint64_t period_ns;
	char temp[SENSOR_PATH_LEN],
		power[SENSOR_PATH_LEN]; /* a name, a path, or off */
};

/*
 * Takes PEEMU_SENSORS once, and then @arg unless it is NULL. Returns 0, or
 * EXIT_USAGE after a message.
 */
int sensor_options_parse(struct sensor_options *options, const char *arg);

/*
 * Appends the event at *@list, such as "l2c_310/drhit/", to @words, which is all zeros
 * at first. Steps past it, and returns NULL or else the fault in words.
 */
const char *pmu_words_add(char words[PMU_WORDS_LEN], const char **list);

struct sensors;

/*
 * Chooses the sensors of @cpus. @period_ns is how often to read them,
 * unless @options says. *@sensors stays NULL if there is none to read.
 */
int sensors_open(struct sensors **sensors, const struct sensor_options *options,
		 const struct cpu_list *cpus, uint64_t period_ns, bool quiet);

/*
 * The same for the PMUs' events in @words. @ddr is the controller that the module
 * counts now, or "".
 */
int sensors_open_pmus(struct sensors **sensors, const char *words,
		      const char *ddr, uint64_t period_ns);

/* The rest accept NULL, as a board with no sensors. */

/* Call this before the run. It tells whether a very short one was throttled. */
void sensors_read_first(struct sensors *sensors);
/* Reads once in each period from @start_ns on. */
int sensors_start(struct sensors *sensors, uint64_t start_ns);
/* For PMUs: makes sure that the readings reach up to now. With @last they end here. */
void sensors_catch_up(struct sensors *sensors, bool last);
/*
 * Adds what the thread has read to the readings, and returns how many rounds are new.
 * Rounds from before @keep_ns may be dropped, but stay in the totals.
 */
int sensors_collect(struct sensors *sensors, uint64_t keep_ns);
const struct readings *sensors_readings(const struct sensors *sensors);
/* Sets @sum, which is all zeros, to what was read from the start until @end_ns. */
void sensors_total(const struct sensors *sensors, uint64_t end_ns,
		   struct conditions *sum);
void sensors_close(struct sensors *sensors);

/* For peemu list. Returns 0 or an exit status. */
int sensors_list(const struct table_ops *format);

/* @kind is "event" or "term". */
typedef void pmu_item_fn(void *context, const char *pmu, const char *kind,
			 const char *name, const char *description);
/* Calls @fn for all that -e can take of each PMU, but for the CPUs' own. */
void pmus_list(pmu_item_fn *fn, void *context);

#endif /* PEEMU_SENSORS_H */
