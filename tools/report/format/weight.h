/* SPDX-License-Identifier: GPL-2.0 */
/* A weight gives a stack its width: one of the profile's measures, or calls. */
#ifndef FORMAT_WEIGHT_H
#define FORMAT_WEIGHT_H

#include "report/reader/report.h"

#define MAX_WEIGHTS (MAX_MEASURES + 1)
#define WEIGHT_CALLS (-1)

struct weight {
	const struct profile *profile;
	const char *name;
	int measure; /* or WEIGHT_CALLS */
	bool estimate;
};

/* Lists the possible weights, the default first. Returns their number. */
unsigned int weights_list(const struct profile *profile,
			  struct weight weights[MAX_WEIGHTS]);
/* Obeys --weight. Returns 0, or VIEW_USAGE or -ECANCELED after a message. */
int weight_choose(struct report *report, struct weight *weight);
/* Adds a warning if some functions lack @weight, and so are left out. */
void weight_check(struct report *report, const struct weight *weight);
/* Adds a warning if a graph must be flat. */
void warn_of_no_callers(struct report *report);

/* The weight of @node itself, without its callees. */
static inline uint64_t weight_of(const struct weight *weight,
				 const struct node *node)
{
	if (weight->measure == WEIGHT_CALLS)
		return node->calls;
	if (node->self_absent & BIT(weight->measure))
		return 0;
	return node->self[weight->measure];
}

#endif /* FORMAT_WEIGHT_H */
