// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "report/format/thin.h"
#include "report/util/alloc.h"

static size_t point_size(const struct thin *thin)
{
	return sizeof(struct thin_point) +
	       thin->nr_values * sizeof(struct thin_value);
}

struct thin_point *thin_point(const struct thin *thin, size_t index)
{
	return (struct thin_point *)(thin->points + index * point_size(thin));
}

void thin_init(struct thin *thin, unsigned int nr_values, size_t max_points)
{
	*thin = (struct thin){ .nr_values = nr_values,
			       .max_points = max_points };
	/* The spare point holds a new sample until it is placed. */
	thin->points = zalloc(max_points + 1, point_size(thin));
}

static void join_value(struct thin_value *to, const struct thin_value *from)
{
	to->min = from->min < to->min ? from->min : to->min;
	to->max = from->max > to->max ? from->max : to->max;
	to->sum += from->sum;
	to->weight += from->weight;
	to->count += from->count;
}

/* The limit is a time and not a count, so that no point covers a long gap. */
static bool join(const struct thin *thin, struct thin_point *to,
		 const struct thin_point *from)
{
	if (from->end - to->start > thin->width)
		return false;
	to->end = from->end;
	to->samples += from->samples;
	for (unsigned int i = 0; i < thin->nr_values; i++)
		join_value(&to->value[i], &from->value[i]);
	return true;
}

static void widen(struct thin *thin)
{
	size_t kept = 0, i;

	thin->width = thin->width * 2 + 1;
	for (i = 1; i < thin->nr_points; i++) {
		struct thin_point *next = thin_point(thin, i);

		if (!join(thin, thin_point(thin, kept), next))
			memmove(thin_point(thin, ++kept), next,
				point_size(thin));
	}
	thin->nr_points = kept + 1;
}

void thin_add(struct thin *thin, uint64_t start, uint64_t end,
	      const struct track_value *values)
{
	static const struct thin_value absent = { .min = INFINITY,
						  .max = -INFINITY };
	struct thin_point *point = thin_point(thin, thin->nr_points);

	*point = (struct thin_point){ start, end, 1 };
	for (unsigned int i = 0; i < thin->nr_values; i++) {
		double value = values[i].value, weight = values[i].weight;
		struct thin_value one = { value, value, value * weight, weight,
					  values[i].count };

		point->value[i] = isnan(value) || !weight ? absent : one;
	}
	if (thin->nr_points &&
	    join(thin, thin_point(thin, thin->nr_points - 1), point))
		return;
	if (++thin->nr_points <= thin->max_points)
		return;
	while (thin->nr_points > thin->max_points / 4 * 3)
		widen(thin);
}

void thin_free(struct thin *thin)
{
	free(thin->points);
}
