/* SPDX-License-Identifier: GPL-2.0 */
/* The lengths of a region's instances, and the slowest few, in bounded memory. */
#ifndef REPORT_INSTANCES_H
#define REPORT_INSTANCES_H

#include "report/util/quantiles.h"

#define MAX_SLOWEST 5

struct thread;

struct instance {
	uint64_t start, end;
	uint64_t length; /* less the hooks */
	uint64_t number; /* from 1, in the order of the replay */
	const struct thread *thread;
};

/* All zeros is an empty set. */
struct instances {
	struct quantiles lengths;
	const struct thread *thread; /* of the last one */
	bool unordered; /* the replay's order is not that of their starts */
	unsigned int nr_slowest;
	struct instance slowest[MAX_SLOWEST]; /* the slowest first */
};

/* It is @nested if a region of the same name is around it. */
void instances_add(struct instances *all, const struct instance *instance,
		   bool nested);

#endif /* REPORT_INSTANCES_H */
