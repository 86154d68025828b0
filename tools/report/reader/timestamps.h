/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each source of a CoreSight trace counts its own cycles from 0. Its timestamps
 * tie that clock to a counter that all sources share.
 */
#ifndef REPORT_TIMESTAMPS_H
#define REPORT_TIMESTAMPS_H

#include "common/recording/trace.h"
#include "report/reader/report.h"

struct source_times {
	const struct thread *thread;
	uint64_t start; /* of its clock */
	uint64_t seen; /* timestamps in the whole trace */
	struct rec_timestamp first, last; /* of those */
	bool falls; /* a timestamp is below the one before it */
	double rate; /* ticks to a cycle where the core ran fastest, or 0 */
	/* Those inside the cut, and the next one on each side. */
	struct rec_timestamp *stamps;
	size_t nr;
};

struct timestamps {
	bool own_clocks; /* there are several sources, with a clock each */
	uint64_t hz; /* or 0 */
	struct source_times *sources;
	size_t nr_sources, nr_usable, nr_kept;
	uint64_t base; /* the lowest timestamp of a usable source */
	uint64_t lead; /* the ticks from the first source's start to that */
};

/* Returns as a pass does. Call timestamps_free() in any case. */
int timestamps_load(struct timestamps *all, struct report *report);
void timestamps_free(struct timestamps *all);

/* Whether the source's timestamps tell where it lies among the others. */
static inline bool source_is_usable(const struct source_times *source)
{
	return source->rate && !source->falls &&
	       source->last.value > source->first.value;
}

/* The thread's source if it is usable, or NULL. */
const struct source_times *timestamps_source(const struct timestamps *all,
					     const struct thread *thread);

/* The ticks from the first source's start to the timestamp @value. */
static inline double timestamp_ticks(const struct timestamps *all,
				     uint64_t value)
{
	return (double)(value - all->base) + all->lead;
}

/*
 * The same for a source's @clock. It is exact at a timestamp, and an estimate
 * elsewhere. Of several timestamps at @clock it takes the first, or the @last.
 */
double source_ticks(const struct timestamps *all,
		    const struct source_times *source, uint64_t clock,
		    bool last);

#endif /* REPORT_TIMESTAMPS_H */
