// SPDX-License-Identifier: GPL-2.0
#include "common/util/message.h"
#include "report/view/columns.h"
#include "report/view/histogram.h"

#define LINEAR_BINS 20
/* Enough for 1, 2, 5, 10... up to the longest length, which has 56 bits. */
#define MAX_BINS 64

static const char bar[] = "########################################";

struct histogram {
	const char *name;
	struct map functions;
	unsigned int nr;
	uint64_t edge[MAX_BINS + 1];
	uint64_t calls[MAX_BINS];
};

/* 0, 1, 2, 5, 10, 20... */
static uint64_t next_round(uint64_t round)
{
	uint64_t digit = round;

	while (digit >= 10)
		digit /= 10;
	return digit == 2 ? round / 2 * 5 : 2 * round + !round;
}

/* A narrow spread gets bins of equal width, and a wide one gets growing bins. */
static void choose_bins(struct histogram *h, const struct lengths *lengths)
{
	uint64_t low = lengths->shortest, high = lengths->longest;
	bool even = high <= LINEAR_BINS || high / LINEAR_BINS <= low;
	uint64_t width = 1;

	if (even) {
		while ((high - low) / width >= LINEAR_BINS)
			width = next_round(width);
		h->edge[0] = low - low % width;
	}
	while (!even && next_round(h->edge[0]) <= low)
		h->edge[0] = next_round(h->edge[0]);
	for (; h->edge[h->nr] <= high; h->nr++)
		h->edge[h->nr + 1] = even ? h->edge[h->nr] + width :
					    next_round(h->edge[h->nr]);
}

static int on_slice(void *context, const struct slice *slice)
{
	struct histogram *h = context;
	size_t bin;

	if (!slice->whole ||
	    !map_get(&h->functions, (uintptr_t)slice->function, 0))
		return 0;
	bin = count_up_to(h->edge, h->nr, sizeof(*h->edge), slice->length);
	h->calls[bin ? bin - 1 : 0]++;
	return 0;
}

static int write_bins(struct report *report, const struct histogram *h,
		      uint64_t calls, struct table *table)
{
	struct call_table t = { .report = report, .profile = &report->profile };
	uint64_t most = 1;

	add_measure_column(&t, "from_", 0);
	add_measure_column(&t, "below_", 0);
	listing_column(&t.listing, "calls", false);
	listing_column(&t.listing, "calls_pct", false);
	listing_column(&t.listing, "bar", true);
	if (listing_begin(&t.listing, report->options, NULL, table))
		return VIEW_USAGE;
	for (unsigned int i = 0; i < h->nr; i++)
		most = MAX(most, h->calls[i]);
	for (unsigned int i = 0; i < h->nr; i++) {
		struct cell *cell = listing_row(&t.listing);
		size_t full = sizeof(bar) - 1;

		cell[0] = cell_u64(h->edge[i]);
		cell[1] = cell_u64(h->edge[i + 1]);
		cell[2] = cell_u64(h->calls[i]);
		cell[3] = cell_double(100.0 * h->calls[i] / calls, 2);
		cell[4] = cell_text(bar + full -
				    (h->calls[i] * full + most - 1) / most);
	}
	return listing_end(&t.listing);
}

static void consider(struct histogram *h, struct lengths *all,
		     const struct function *function,
		     const struct lengths *lengths)
{
	if (!function_is(function, h->name))
		return;
	map_put(&h->functions, (uintptr_t)function, 0, h);
	lengths_merge(all, lengths);
}

int histogram_write(struct report *report, struct table *table)
{
	struct histogram h = { .name = report->options->histogram };
	const struct profile *profile = &report->profile;
	struct lengths lengths = {};
	int ret = -ECANCELED;

	if (report->options->view == &view_regions)
		for (size_t i = 0; i < profile->nr_regions; i++)
			consider(&h, &lengths, profile->regions[i]->function,
				 &profile->regions[i]->lengths);
	else
		for (struct node *n = profile->root->child; n; n = node_next(n))
			consider(&h, &lengths, n->function, &n->lengths);
	if (lengths.count) {
		choose_bins(&h, &lengths);
		ret = report_slices(report, on_slice, &h);
	} else {
		msg_error("--histogram '%s': %s", h.name,
			  h.functions.count ?
				  "none of its calls both began and ended in the recording" :
				  "nothing of that name ran; the view lists the names without --histogram");
	}
	map_free(&h.functions);
	return ret ?: write_bins(report, &h, lengths.count, table);
}
