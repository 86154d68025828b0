// SPDX-License-Identifier: GPL-2.0
#include "report/util/alloc.h"
#include "report/util/quantiles.h"

/* A bucket is a double's exponent and the top of its fraction. */
#define FRACTION_BITS 52
#define BUCKET_BITS 10
#define NR_OCTAVES 2048
#define NR_BUCKETS (1U << BUCKET_BITS)

union number {
	double value;
	uint64_t bits;
};

struct bucket {
	uint64_t count, least, most;
};

static void add_to_bucket(struct quantiles *q, uint64_t bits)
{
	struct bucket **octave = &q->octaves[bits >> FRACTION_BITS], *bucket;

	if (!*octave)
		*octave = zalloc(NR_BUCKETS, sizeof(**octave));
	bucket = *octave + (bits >> (FRACTION_BITS - BUCKET_BITS)) % NR_BUCKETS;
	if (!bucket->count++ || bits < bucket->least)
		bucket->least = bits;
	if (bits > bucket->most)
		bucket->most = bits;
}

void quantiles_add(struct quantiles *q, double value)
{
	union number number = { __builtin_fabs(value) };

	if (q->count < QUANTILES_EXACT) {
		array_add(q->values, q->count, number.bits);
		return;
	}
	if (!q->octaves) {
		q->octaves = zalloc(NR_OCTAVES, sizeof(*q->octaves));
		for (size_t i = 0; i < QUANTILES_EXACT; i++)
			add_to_bucket(q, q->values[i]);
		free(q->values);
		q->values = NULL;
	}
	add_to_bucket(q, number.bits);
	q->count++;
}

/* Hoare's selection. Sorting each phase would take most of a summary's time. */
static uint64_t select_nth(uint64_t *values, long count, long nth)
{
	long low = 0, high = count - 1;

	while (low < high) {
		uint64_t pivot = values[low + random() % (high - low + 1)];
		long i = low, j = high;

		while (i <= j) {
			uint64_t swapped;

			while (values[i] < pivot)
				i++;
			while (values[j] > pivot)
				j--;
			if (i > j)
				break;
			swapped = values[i];
			values[i++] = values[j];
			values[j--] = swapped;
		}
		if (j < nth)
			low = i;
		if (nth < i)
			high = j;
	}
	return values[nth];
}

double quantiles_get(struct quantiles *q, unsigned int percent, bool *estimate)
{
	uint64_t rank = (q->count * percent + 99) / 100, seen = 0;
	union number number = {};

	*estimate = false;
	if (!q->octaves) {
		number.bits = select_nth(q->values, q->count, rank - 1);
		return number.value;
	}
	for (size_t i = 0; i < NR_OCTAVES && seen < rank; i++) {
		const struct bucket *bucket = q->octaves[i];

		for (size_t j = 0; bucket && j < NR_BUCKETS && seen < rank;
		     j++) {
			seen += bucket[j].count;
			number.bits = (bucket[j].least + bucket[j].most) / 2;
			*estimate = bucket[j].least != bucket[j].most;
		}
	}
	return number.value;
}

void quantiles_free(struct quantiles *q)
{
	for (size_t i = 0; q->octaves && i < NR_OCTAVES; i++)
		free(q->octaves[i]);
	free(q->octaves);
	free(q->values);
	*q = (struct quantiles){};
}
