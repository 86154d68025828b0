// SPDX-License-Identifier: GPL-2.0
#include "report/reader/instances.h"

void instances_add(struct instances *all, const struct instance *instance,
		   bool nested)
{
	unsigned int at = all->nr_slowest;

	quantiles_add(&all->lengths, instance->length);
	all->unordered |= nested ||
			  (all->thread && all->thread != instance->thread);
	all->thread = instance->thread;
	for (; at && all->slowest[at - 1].length < instance->length; at--)
		if (at < MAX_SLOWEST)
			all->slowest[at] = all->slowest[at - 1];
	if (at == MAX_SLOWEST)
		return;
	all->slowest[at] = *instance;
	all->nr_slowest += all->nr_slowest < MAX_SLOWEST;
}
