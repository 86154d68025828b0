/* SPDX-License-Identifier: GPL-2.0 */
/* What the lines view and the instructions view share: sums of samples by place. */
#ifndef REPORT_PLACES_H
#define REPORT_PLACES_H

#include "report/reader/sites.h"
#include "report/view/columns.h"

/* One row: a source line, or an address. */
struct place {
	const struct site *site; /* the first that was seen */
	struct node *sum; /* with --threads, it has the thread */
	uint32_t flags; /* of its first sample */
	uint64_t last_sample; /* the last one in its total, counted from 1 */
	bool mixed; /* it has sites of other functions than the first */
};

/* Says what the sites of one place share. */
typedef void place_key_fn(const struct site *site, uint64_t key[2]);

struct places {
	struct report *report;
	place_key_fn *key;
	bool callers; /* sum their places too, and the totals */
	const struct profile *profile;
	struct place **all; /* those that --function and --filter let through */
	size_t nr;
	struct sites *sites;
	struct map by_site, by_key, keys;
	uint64_t nr_samples;
	struct obstack pool;
};

/* Requests the samples, which a pass for another view may then bring. */
struct places *places_new(struct report *report, place_key_fn *key,
			  bool callers);
/* Makes the pass, if it is still to be made. Returns as view.run() does. */
int places_sum(struct places *places);
/* Leaves NULL, which it also accepts. */
void places_free(struct places **places);

/*
 * Warns of the modules that have much of the profile in places for which @why gives
 * a reason. It gives NULL for the others. @what is what those places lack.
 */
void places_warn(const struct places *places, const char *what,
		 const char *(*why)(const struct places *places,
				    const struct site *site));

/* Whether --function and --filter let code through. @line may be NULL. */
bool code_passes(const struct report_options *options,
		 const struct function *function,
		 const struct source_line *line);
/* Says that no row is of --function. Returns -ECANCELED. */
int refuse_function(const struct report *report);

/* Fills the cells "file" and "line", and returns the next. @line may be NULL. */
struct cell *put_source(struct cell *cell, const struct source_line *line);

#define NEEDS_CODE_SAMPLES \
	"profile of samples; load the module and record again, or if it has calls too, add --profile samples"

#endif /* REPORT_PLACES_H */
