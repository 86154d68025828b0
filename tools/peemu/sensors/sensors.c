// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "common/rows/pmu-counts.h"
#include "common/util/message.h"
#include "common/util/thread.h"
#include "peemu/sensors/pmu.h"

/* Old rounds are dropped this many at a time. */
#define DROP_ROUNDS 256
/* 0.618 of 2^16 */
#define GOLDEN_RATIO_16 40503

struct sensors {
	struct readings readings;
	struct conditions
		dropped; /* what was read from @start_ns until @kept_ns */
	uint64_t start_ns, kept_ns;
	uint64_t period_ns;
	pthread_t thread;
	bool started;

	/* The thread holds the lock while it reads a PMU, but never for a sensor. */
	pthread_mutex_t lock;
	pthread_cond_t stopping;
	bool stop;
	struct readings pending;
	uint64_t read_ns; /* when the PMUs were last read */

	struct {
		struct pmu_counter *counter; /* or else these three */
		struct open_sensor file;
		uint64_t update_ns; /* how long its driver keeps a value */
		uint64_t due_ns;
	} open[];
};

static void read_round(struct sensors *sensors)
{
	union {
		struct reading_round round;
		uint64_t room[1 + MAX_SENSORS];
	} new = {};
	uint64_t start = monotonic_ns(), now = start;

	new.round.time_ns = start;
	for (unsigned int i = 0; i < sensors->readings.nr_sensors; i++) {
		const struct sensor *sensor = &sensors->readings.sensor[i];
		struct reading *reading = &new.round.reading[i];

		reading->value = NO_READING;
		if (now >= sensors->open[i].due_ns)
			reading->value = sensor_read(&sensors->open[i].file);
		/* Only these two go to the hardware, and so may take long. */
		if (sensor->kind >= SENSOR_TEMP)
			now = monotonic_ns();
		reading->delay_us = MIN((now - start) / NSEC_PER_USEC,
					UINT32_MAX);
		/* Until its next update, the driver would repeat this value. */
		if (reading->value != NO_READING)
			sensors->open[i].due_ns = now +
						  sensors->open[i].update_ns;
	}
	pthread_mutex_lock(&sensors->lock);
	/* Without memory the round is lost, and its time has no reading. */
	readings_add(&sensors->pending, &new, round_size(&sensors->pending));
	pthread_mutex_unlock(&sensors->lock);
}

/* Both threads call this. A round that has just been read serves the other too. */
static void read_pmus(struct sensors *sensors, bool last)
{
	struct {
		uint64_t time_ns;
		struct pmu_reading reading[MAX_PMU_EVENTS];
	} round;

	pthread_mutex_lock(&sensors->lock);
	round.time_ns = monotonic_ns();
	if (!sensors->stop && (last || !sensors->read_ns ||
			       round.time_ns - sensors->read_ns >
				       pmu_tolerance(sensors->period_ns) / 2)) {
		for (unsigned int i = 0; i < sensors->readings.nr_sensors; i++)
			round.reading[i] =
				*pmu_counter_read(sensors->open[i].counter);
		sensors->read_ns = round.time_ns;
		/* Without memory the round is lost, and the next has its counts. */
		readings_add(&sensors->pending, &round,
			     round_size(&sensors->pending));
	}
	sensors->stop |= last;
	pthread_mutex_unlock(&sensors->lock);
}

/*
 * Evenly spaced rounds would keep step with work such as 30 frames a second, and
 * always see the same part of a frame. So each comes at another point of its period.
 * Steps of the golden ratio spread those points most evenly. A PMU's counts miss
 * nothing between two rounds, so its rounds lie at the ends of the periods.
 */
static uint64_t round_time(const struct sensors *sensors, uint64_t number)
{
	uint16_t point = 0x8000 + number * GOLDEN_RATIO_16;

	if (sensors->readings.of_pmus)
		point = 0;
	return sensors->start_ns + number * sensors->period_ns +
	       (point * sensors->period_ns >> 16);
}

/* The rounds whose time has passed are left out. */
static uint64_t next_round_time(const struct sensors *sensors)
{
	uint64_t now = monotonic_ns();
	uint64_t number = (now - sensors->start_ns) / sensors->period_ns;
	uint64_t time = round_time(sensors, number);

	return time > now ? time : round_time(sensors, number + 1);
}

/* Returns false when it is time to stop. */
static bool wait_for_round(struct sensors *sensors)
{
	uint64_t due = next_round_time(sensors);
	const struct timespec time = { due / NSEC_PER_SEC, due % NSEC_PER_SEC };
	bool stop;

	pthread_mutex_lock(&sensors->lock);
	while (!sensors->stop && !pthread_cond_timedwait(&sensors->stopping,
							 &sensors->lock, &time))
		;
	stop = sensors->stop;
	pthread_mutex_unlock(&sensors->lock);
	return !stop;
}

static void *run_thread(void *sensors)
{
	prctl(PR_SET_NAME, "peemu-sensors");
	while (wait_for_round(sensors))
		read_round(sensors);
	return NULL;
}

static void *run_pmu_thread(void *sensors)
{
	prctl(PR_SET_NAME, "peemu-pmus");
	/* The usual slack of 50 us would put many rounds past their row's end. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	while (wait_for_round(sensors))
		read_pmus(sensors, false);
	return NULL;
}

static struct sensors *sensors_new(unsigned int nr, uint64_t period_ns)
{
	struct sensors *sensors =
		calloc(1, sizeof(*sensors) + nr * sizeof(sensors->open[0]));
	pthread_condattr_t attr;

	if (!sensors)
		return NULL;
	sensors->period_ns = period_ns;
	pthread_mutex_init(&sensors->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&sensors->stopping, &attr);
	pthread_condattr_destroy(&attr);
	return sensors;
}

static int init_readings(struct sensors *sensors, const struct sensor *chosen,
			 unsigned int nr)
{
	return readings_init(&sensors->readings, chosen, nr * sizeof(*chosen)) ?:
		       readings_init(&sensors->pending, chosen,
				     nr * sizeof(*chosen));
}

/* Copies the chosen ones, the quick kinds first. Returns how many. */
static unsigned int open_chosen(struct sensors *sensors, struct sensor *chosen,
				const struct sensor_catalog *catalog)
{
	uint64_t period = sensors->period_ns;
	unsigned int nr = 0;

	for (unsigned int kind = SENSOR_CLOCK; kind <= SENSOR_POWER; kind++) {
		for (unsigned int i = 0; i < catalog->nr; i++) {
			const struct sensor_file *file = &catalog->file[i];

			if (!file->chosen || file->sensor.kind != kind)
				continue;
			chosen[nr] = file->sensor;
			chosen[nr].period_ns = period;
			/* It is read in the first round after each update. */
			if (file->sensor.period_ns > period / 2)
				chosen[nr].period_ns = file->sensor.period_ns +
						       period;
			sensors->open[nr].update_ns = file->sensor.period_ns;
			sensor_open(&sensors->open[nr++].file, file);
		}
	}
	return nr;
}

static int create(struct sensors **result, const struct sensor_catalog *catalog,
		  uint64_t period_ns)
{
	struct sensor chosen[MAX_SENSORS];
	unsigned int nr = 0;

	for (unsigned int i = 0; i < catalog->nr; i++)
		nr += catalog->file[i].chosen;
	if (!nr)
		return 0;
	*result = sensors_new(nr, period_ns);
	if (!*result)
		return -ENOMEM;
	return init_readings(*result, chosen,
			     open_chosen(*result, chosen, catalog));
}

int sensors_open(struct sensors **sensors, const struct sensor_options *options,
		 const struct cpu_list *cpus, uint64_t period_ns, bool quiet)
{
	struct sensor_catalog catalog;
	int err;

	*sensors = NULL;
	if (options->off)
		return 0;
	err = catalog_find(&catalog, cpus) ?:
		      catalog_choose(&catalog, options, quiet);
	if (!err && create(sensors, &catalog, options->period_ns ?: period_ns))
		err = msg_error("out of memory");
	free(catalog.file);
	return err ? -1 : 0;
}

static int open_pmu_event(struct sensors *sensors, unsigned int i,
			  const struct pmu_event *event, const char *ddr)
{
	/* On these drivers, one user's start or read disturbs another's counts. */
	if (*ddr && !strncmp(event->pmu, ddr, strlen(ddr)))
		return msg_error("-e %s: the module counts the DDR with %s; give ddr_ events in its place, or run 'peemu set emifcnt=0'",
				 event->sensor.name, event->pmu);
	sensors->open[i].counter = pmu_counter_open(event);
	return !sensors->open[i].counter;
}

int sensors_open_pmus(struct sensors **result, const char *words,
		      const char *ddr, uint64_t period_ns)
{
	struct sensor chosen[MAX_PMU_EVENTS];
	struct pmu_events events;
	struct sensors *sensors;

	*result = NULL;
	if (pmu_events_parse(&events, words))
		return -1;
	if (!events.nr)
		return 0;
	for (unsigned int i = 0; i < events.nr; i++) {
		chosen[i] = events.event[i].sensor;
		chosen[i].period_ns = period_ns;
	}
	sensors = sensors_new(events.nr, period_ns);
	*result = sensors;
	if (sensors) {
		sensors->readings.of_pmus = true;
		sensors->pending.of_pmus = true;
	}
	if (!sensors || init_readings(sensors, chosen, events.nr)) {
		msg_error("out of memory");
		return -1;
	}
	for (unsigned int i = 0; i < events.nr; i++)
		if (open_pmu_event(sensors, i, &events.event[i], ddr))
			return -1;
	return 0;
}

void sensors_catch_up(struct sensors *sensors, bool last)
{
	if (sensors)
		read_pmus(sensors, last);
}

void sensors_read_first(struct sensors *sensors)
{
	if (sensors)
		read_round(sensors);
}

int sensors_start(struct sensors *sensors, uint64_t start_ns)
{
	int err;

	if (!sensors)
		return 0;
	sensors->start_ns = start_ns;
	sensors->kept_ns = start_ns;
	err = thread_start(&sensors->thread,
			   sensors->readings.of_pmus ? run_pmu_thread :
						       run_thread,
			   sensors);
	sensors->started = !err;
	if (err && sensors->readings.of_pmus)
		msg_error("cannot start a thread for the other PMUs: %s; leave their events out",
			  strerror(-err));
	else if (err)
		msg_error("cannot start a thread for the sensors: %s; --sensors off needs none",
			  strerror(-err));
	return err ? -1 : 0;
}

static void drop_old(struct sensors *sensors, uint64_t keep_ns)
{
	struct readings *readings = &sensors->readings;

	if (!readings_began_before(readings, DROP_ROUNDS, keep_ns))
		return;
	/* A PMU's totals need only its first round. */
	if (readings->of_pmus) {
		readings_drop(readings, 1,
			      readings_find(readings, keep_ns) - 1);
		return;
	}
	conditions_add(&sensors->dropped, readings, ROW_ALL_CPUS,
		       sensors->kept_ns, keep_ns);
	sensors->kept_ns = keep_ns;
	readings_drop(readings, 0, readings_find(readings, keep_ns));
}

int sensors_collect(struct sensors *sensors, uint64_t keep_ns)
{
	struct readings *pending;
	int nr, err;

	if (!sensors)
		return 0;
	drop_old(sensors, keep_ns);
	pending = &sensors->pending;
	pthread_mutex_lock(&sensors->lock);
	nr = pending->nr_rounds;
	err = readings_add(&sensors->readings, pending->rounds,
			   nr * round_size(pending));
	readings_drop(pending, 0, nr);
	pthread_mutex_unlock(&sensors->lock);
	if (err)
		msg_error("out of memory");
	return err ? -1 : nr;
}

const struct readings *sensors_readings(const struct sensors *sensors)
{
	static const struct readings none;

	return sensors ? &sensors->readings : &none;
}

void sensors_total(const struct sensors *sensors, uint64_t end_ns,
		   struct conditions *sum)
{
	if (!sensors)
		return;
	*sum = sensors->dropped;
	conditions_add(sum, &sensors->readings, ROW_ALL_CPUS, sensors->kept_ns,
		       end_ns);
}

void sensors_close(struct sensors *sensors)
{
	if (!sensors)
		return;
	pthread_mutex_lock(&sensors->lock);
	sensors->stop = true;
	pthread_cond_signal(&sensors->stopping);
	pthread_mutex_unlock(&sensors->lock);
	if (sensors->started)
		pthread_join(sensors->thread, NULL);
	for (unsigned int i = 0; i < sensors->readings.nr_sensors; i++) {
		if (sensors->readings.of_pmus)
			pmu_counter_close(sensors->open[i].counter);
		else
			sensor_close(&sensors->open[i].file);
	}
	readings_free(&sensors->readings);
	readings_free(&sensors->pending);
	free(sensors);
}
