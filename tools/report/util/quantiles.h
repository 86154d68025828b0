/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Percentiles in bounded memory. They are exact for up to QUANTILES_EXACT
 * values, and within 0.05% for more. All zeros is an empty set.
 */
#ifndef REPORT_QUANTILES_H
#define REPORT_QUANTILES_H

#include <stdbool.h>
#include <stdint.h>

#define QUANTILES_EXACT 65536

struct quantiles {
	uint64_t count;
	uint64_t *values; /* as bits, which sort as the numbers do */
	struct bucket **octaves; /* once there are too many */
};

/* @value is finite, and not negative. */
void quantiles_add(struct quantiles *q, double value);
/* Returns the least value that @percent of all do not exceed. @q is not empty. */
double quantiles_get(struct quantiles *q, unsigned int percent, bool *estimate);
/* Leaves an empty set. */
void quantiles_free(struct quantiles *q);

#endif /* REPORT_QUANTILES_H */
