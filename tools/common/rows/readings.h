/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the board's sensors read: clock rates, their limits, temperature and power.
 * They are read in rounds, at their own times and not with the samples. A
 * recording stores these structures as they are. conditions.h sums them up.
 *
 * The events of other PMUs are read in the same way. They have a struct readings of
 * their own, since their rounds come at other times. pmu-counts.h sums those up.
 */
#ifndef COMMON_READINGS_H
#define COMMON_READINGS_H

#include <stddef.h>
#include <peemu/parse.h>

#define MAX_SENSORS 128
#define SENSOR_NAME_LEN 64
#define NO_READING INT32_MIN
#define MAX_PMU_EVENTS 16
#define PMU_UNIT_LEN 20

/* The driver loses some counts. */
#define PMU_INEXACT 1

enum sensor_kind {
	SENSOR_CLOCK = 1, /* kHz: a cpufreq policy's clock */
	SENSOR_LIMIT, /* kHz: the most that the policy allows at present */
	SENSOR_COOLING, /* the state of a device that cools CPUs; 0 is off */
	SENSOR_TEMP, /* thousandths of a degree Celsius */
	SENSOR_POWER, /* microwatts */
	SENSOR_PMU_COUNT, /* an event of another PMU */
	SENSOR_PMU_SNAPSHOT, /* the same, but its value is a level and no count */
};

struct sensor {
	uint32_t kind;
	int32_t max; /* the highest clock, or the highest state; else 0 */
	uint64_t period_ns; /* how often it is read */
	char name[SENSOR_NAME_LEN]; /* not text to be trusted */
	union {
		struct cpu_list
			cpus; /* the sampled CPUs that it slows, if known */
		struct {
			double scale; /* one count, in @unit */
			uint32_t flags;
			char unit[PMU_UNIT_LEN]; /* or empty */
		} pmu;
	};
};

struct reading {
	int32_t value; /* or NO_READING */
	uint32_t delay_us; /* after the round began; it never falls within a round */
};

/* This takes the place of struct reading for a PMU's event. It holds totals. */
struct pmu_reading {
	uint64_t time_ns;
	uint64_t count; /* of a snapshot: the sum of its values */
	union {
		uint64_t waited_ns; /* other events had the PMU's counters */
		uint64_t nr_values; /* of a snapshot */
	};
	uint64_t stopped_ns; /* it had no CPU, or could not be read */
};

struct reading_round {
	uint64_t time_ns;
	struct reading reading[]; /* one for each sensor */
};

/* All zeros has no sensors. */
struct readings {
	bool of_pmus; /* set before readings_init() */
	unsigned int nr_sensors;
	struct sensor *sensor;
	size_t nr_rounds, room;
	char *rounds; /* in order of time */
};

static inline size_t round_size(const struct readings *readings)
{
	return sizeof(struct reading_round) +
	       readings->nr_sensors * (readings->of_pmus ?
					       sizeof(struct pmu_reading) :
					       sizeof(struct reading));
}

static inline const struct reading_round *
readings_round(const struct readings *readings, size_t i)
{
	return (const void *)(readings->rounds + i * round_size(readings));
}

static inline uint64_t reading_time(const struct reading_round *round,
				    unsigned int sensor)
{
	return round->time_ns + round->reading[sensor].delay_us * 1000ULL;
}

static inline const struct pmu_reading *
pmu_reading(const struct readings *pmus, size_t round, unsigned int event)
{
	return (const struct pmu_reading *)(readings_round(pmus, round) + 1) +
	       event;
}

static inline bool pmu_scale_is_valid(double scale)
{
	return scale > 0 && scale < 1e18;
}

/* These copy what they are given. They return 0, -ENOMEM or -EBADMSG. */
int readings_init(struct readings *readings, const void *sensors, size_t size);
int readings_add(struct readings *readings, const void *rounds, size_t size);
/* Drops @nr rounds, from round @first on. */
void readings_drop(struct readings *readings, size_t first, size_t nr);
void readings_free(struct readings *readings);

/* The last round that began before @time, or else 0. */
size_t readings_find(const struct readings *readings, uint64_t time);
/* The first sensor of @kind, or NULL. */
const struct sensor *readings_sensor(const struct readings *readings,
				     enum sensor_kind kind);
/* The value in MHz, degrees Celsius or watts, or a cooling state. */
double sensor_value(const struct sensor *sensor, int32_t value);

/* Whether there is a round @i, and it began before @time. */
static inline bool readings_began_before(const struct readings *readings,
					 size_t i, uint64_t time)
{
	return i < readings->nr_rounds &&
	       readings_round(readings, i)->time_ns < time;
}

#endif /* COMMON_READINGS_H */
