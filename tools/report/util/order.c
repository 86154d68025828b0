// SPDX-License-Identifier: GPL-2.0
#include "report/util/alloc.h"
#include "report/util/order.h"

static int by_falling_weight(const void *left, const void *right, void *context)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const double *weights = context;

	return compare(weights[b], weights[a]) ?: compare(a, b);
}

size_t *heaviest_first(const double *weights, size_t nr)
{
	size_t *order = zalloc(nr, sizeof(*order));

	for (size_t i = 0; i < nr; i++)
		order[i] = i;
	qsort_r(order, nr, sizeof(*order), by_falling_weight, (void *)weights);
	return order;
}
