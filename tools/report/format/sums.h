/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Amounts by key and by time, in bounded memory, so that the page can add them up for
 * any selection. A key stands for a stack, a thread, a source line or a region.
 *
 * Each amount starts as an entry of its own. When there are too many, neighbours with
 * the same key are joined: first those whose weight times their length is least. So
 * heavy keys and short bursts keep their detail longest.
 */
#ifndef FORMAT_SUMS_H
#define FORMAT_SUMS_H

#include <stdio.h>

#include "common/rows/metrics.h"
#include "report/reader/report.h"

#define SUMS_MAX_COLUMNS (MAX_MEASURES + 2)

/* What the caller sets. */
struct sums_layout {
	size_t budget; /* about so many numbers go into the page */
	unsigned int nr_columns;
	const char *name[SUMS_MAX_COLUMNS]; /* NULL for a column with no use */
	unsigned int rank; /* the column that gives an entry its weight */
	uint32_t estimates; /* bit N: column N holds estimates anyway */
	struct metrics ratios; /* their inputs are columns */
};

struct sums *sums_new(const struct report *report,
		      const struct sums_layout *layout);
void sums_free(struct sums *sums);

/* Keys count from 0. Bit N of @absent says that @amounts[N] is not known. */
void sums_add(struct sums *sums, size_t key, uint64_t start, uint64_t end,
	      const double *amounts, uint32_t absent);
/* Forgets the amounts of each key that is not @wanted. */
void sums_keep(struct sums *sums, bool (*wanted)(void *context, size_t key),
	       void *context);
/* Returns the weight of each of the first @nr keys. The caller frees it. */
double *sums_weights(const struct sums *sums, size_t nr);

/*
 * Writes the members of a SumsData of page/types.d.ts, but for its keys. Key N
 * becomes @places[N], which is below @nr_places.
 */
void sums_write(const struct sums *sums, const size_t *places, size_t nr_places,
		FILE *out);

typedef void sums_key_fn(void *context, size_t key, FILE *out);

/* Writes a whole SumsData. Keys past the @most heaviest become one, which is null. */
void sums_write_heaviest(const struct sums *sums, size_t nr_keys, size_t most,
			 sums_key_fn *write_key, void *context, FILE *out);

#endif /* FORMAT_SUMS_H */
