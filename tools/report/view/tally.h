/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the call tree's nodes into groups, such as functions or modules. */
#ifndef REPORT_TALLY_H
#define REPORT_TALLY_H

#include "report/reader/report.h"

/* What tells one group from another. With --threads, the thread does too. */
enum tally_by {
	TALLY_FUNCTION,
	TALLY_NAME, /* across modules */
	TALLY_MODULE,
	TALLY_SECTION, /* or module, where that is not known */
};

/**
 * struct tally - one group
 * @sum: its numbers, thread and first function. Its totals count a node inside
 *	another of the group once. It has no place in the tree.
 * @caller: if callers are told apart: one of them, or NULL for none
 * @functions: all that it holds
 * @nr_functions: how many
 * @nr_modules: in which they lie
 * @active: its nodes on the walk's path
 * @place: the caller's own, for tallies_sort()
 */
struct tally {
	struct node *sum;
	const struct function *caller;
	const struct function **functions;
	size_t nr_functions, nr_modules;
	size_t active, place;
};

struct tallies {
	struct tally **all;
	size_t nr;
	struct obstack pool;
};

void tallies_make(struct tallies *tallies, const struct profile *profile,
		  enum tally_by by, bool callers);
/* By falling self; or with @places, by rising place and then falling total. */
void tallies_sort(struct tallies *tallies, const struct profile *profile,
		  bool places);
void tallies_free(struct tallies *tallies);

/* A number that functions of one group share. */
uintptr_t tally_key(const struct function *function, enum tally_by by);

#endif /* REPORT_TALLY_H */
