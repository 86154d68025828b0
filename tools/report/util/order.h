/* SPDX-License-Identifier: GPL-2.0 */
/* Sorting and searching by a 64-bit key. */
#ifndef REPORT_ORDER_H
#define REPORT_ORDER_H

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN() and MAX() */

#define compare(a, b)                         \
	({                                    \
		typeof(a) a_ = (a), b_ = (b); \
		(a_ > b_) - (a_ < b_);        \
	})

/* For qsort(), of numbers or of structures that start with one. */
static inline int by_u64(const void *a, const void *b)
{
	return compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Returns how many elements are at most @key. by_u64() has sorted the array. */
static inline size_t count_up_to(const void *array, size_t count, size_t size,
				 uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)array + middle * size) <=
		    key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Returns the indices of @weights, in order. Equals keep theirs. The caller frees it. */
size_t *heaviest_first(const double *weights, size_t nr);

#endif /* REPORT_ORDER_H */
