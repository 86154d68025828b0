/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The conditions in which the board ran for a stretch of time: its load, clock rate,
 * temperature and power, and whether it was throttled.
 *
 * A stretch has the mean of the readings that were taken inside it. If there is none,
 * it has no value: an earlier reading never stands in.
 */
#ifndef COMMON_CONDITIONS_H
#define COMMON_CONDITIONS_H

#include "common/rows/readings.h"
#include "common/rows/rows.h"
#include "common/table/table.h"

enum gauge {
	GAUGE_BUSY, /* no sensor gives this one; see conditions_set_busy() */
	GAUGE_FREQ,
	GAUGE_TEMP,
	GAUGE_POWER,
	NR_GAUGES,
};

extern const struct gauge_info {
	const char *name, *unit;
	unsigned int decimals;
	enum sensor_kind kind;
} gauges[NR_GAUGES];

struct gauge_sum {
	uint64_t nr;
	double sum, peak;
};

/**
 * struct throttling - whether, when and why CPUs were held below their top speed
 * @nr_rounds: the rounds that could tell; if 0, nothing is known
 * @nr_throttled: those that found a CPU throttled; if 0, none was
 * @first_ns: the time of the first of those
 * @limit: the policy whose limit was lowest, as a share of its @max; or NULL
 * @limit_khz: that limit
 * @cooling: the cooling device that went furthest. If this is NULL, there is no sign
 *	that heat was the cause: a user or a driver may have set the limit.
 * @state: its state then
 * @allowed: the sum, over the rounds, of the lowest limit as a share of its @max
 */
struct throttling {
	uint64_t nr_rounds, nr_throttled;
	uint64_t first_ns;
	const struct sensor *limit, *cooling;
	int32_t limit_khz, state;
	double allowed;
};

/* All zeros to begin with. */
struct conditions {
	struct gauge_sum gauge[NR_GAUGES];
	bool busy_estimate;
	struct throttling throttling;
};

/* Bit N: there is a sensor for gauge N. */
uint32_t readings_gauges(const struct readings *readings);

/* Steps through a gauge's readings. The clock of several CPUs is their mean. */
struct gauge_walk {
	const struct readings *readings;
	enum gauge gauge;
	int cpu; /* or ROW_ALL_CPUS */
	uint64_t from, to;

	/* gauge_next() sets these. They are 0 to begin with. */
	size_t rounds; /* the reading's round, plus one */
	uint64_t time;
	double value;
};

/* Moves to the next reading from @from until @to. Returns false at the end. */
bool gauge_next(struct gauge_walk *walk);

/* Adds what was read from @from until @to, for @cpu or ROW_ALL_CPUS. */
void conditions_add(struct conditions *sum, const struct readings *readings,
		    int cpu, uint64_t from, uint64_t to);
/* CPUs were busy for @busy of @total. If @total is 0, the load is unknown. */
void conditions_set_busy(struct conditions *sum, uint64_t busy, uint64_t total,
			 bool estimate);
/* The same from the threads' time in @counts, over @ns on each of its CPUs. */
void conditions_count_busy(struct conditions *sum, const struct counts *counts,
			   uint64_t ns, uint32_t row_flags);

static inline bool conditions_throttled(const struct conditions *sum)
{
	return sum->throttling.nr_throttled;
}

/* The mean, or absent. */
struct cell gauge_cell(const struct conditions *sum, enum gauge gauge);
/* The estimate of @ns at the mean of @power. Absent if too little was read. */
struct cell energy_cell(const struct readings *readings,
			const struct gauge_sum *power, double ns);

/*
 * Says whether a run or a phase was throttled, and fills in when and why. If it is
 * so short that no round fell inside, the round just before it decides, and
 * @first_ns is then before @from.
 */
bool find_throttling(const struct readings *readings, int cpu, uint64_t from,
		     uint64_t to, struct throttling *throttling);

#define CONDITION_NOTE_LEN 200

/* The evidence, as in "cpu0-3 held to 600 of 1800 MHz, because of heat (...)". */
char *throttling_text(char to[CONDITION_NOTE_LEN],
		      const struct throttling *throttling);

/* One line of the totals, or of the summary. */
struct condition_line {
	const char *name;
	enum gauge gauge; /* NR_GAUGES for a line that is derived */
	bool total; /* it is a sum, and not a mean */
	struct cell value;
	char note[CONDITION_NOTE_LEN];
};

/* The gauges, then throttled_pct and energy_j. */
#define MAX_CONDITION_LINES (NR_GAUGES + 2)

/*
 * Fills in a line for all that the sensors tell of @ns, and returns how many. One
 * CPU has no temperature or power of its own.
 */
unsigned int condition_lines(struct condition_line *lines,
			     const struct readings *readings,
			     const struct conditions *sum, int cpu,
			     uint64_t ns);

#endif /* COMMON_CONDITIONS_H */
