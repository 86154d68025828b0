/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Downsamples values over time, in bounded memory. Past a limit, neighbouring
 * samples are joined into points. A point keeps their lowest, mean and highest
 * value, so no peak is lost in a recording of any length.
 */
#ifndef FORMAT_THIN_H
#define FORMAT_THIN_H

#include "report/format/trace.h"

struct thin_value {
	double min, max;
	double sum; /* of each value times its weight */
	double weight; /* 0 if it was absent throughout */
	uint64_t count;
};

struct thin_point {
	uint64_t start, end;
	uint64_t samples;
	struct thin_value value[];
};

struct thin {
	unsigned int nr_values;
	size_t nr_points, max_points;
	uint64_t width; /* the longest time that a joined point may cover */
	char *points;
};

/* @max_points is at least 8. */
void thin_init(struct thin *thin, unsigned int nr_values, size_t max_points);
/* Samples come in time order, and @end is past @start. */
void thin_add(struct thin *thin, uint64_t start, uint64_t end,
	      const struct track_value *values);
struct thin_point *thin_point(const struct thin *thin, size_t index);
void thin_free(struct thin *thin);

#endif /* FORMAT_THIN_H */
