// SPDX-License-Identifier: GPL-2.0

#include <linux/errno.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "task/probes.h"

#ifdef CONFIG_TRACEPOINTS
struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find_tracepoint(const struct peemu_probe *probe)
{
	struct search search = { probe->tracepoint };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

static void remove_until(const struct peemu_probe *probe,
			 const struct peemu_probe *end, void *data)
{
	for (; probe != end && probe->function; probe++)
		tracepoint_probe_unregister(find_tracepoint(probe),
					    probe->function, data);
	tracepoint_synchronize_unregister();
}

int peemu_probes_add(const struct peemu_probe *probes, void *data)
{
	const struct peemu_probe *probe;
	struct tracepoint *tracepoint;
	int err = 0;

	for (probe = probes; probe->function && !err; probe++) {
		tracepoint = find_tracepoint(probe);
		err = tracepoint ?
			      tracepoint_probe_register(tracepoint,
							probe->function, data) :
			      -ENOENT;
		if (err)
			remove_until(probes, probe, data);
	}
	return err;
}

void peemu_probes_remove(const struct peemu_probe *probes, void *data)
{
	remove_until(probes, NULL, data);
}
#else
int peemu_probes_add(const struct peemu_probe *probes, void *data)
{
	return -ENOENT;
}

void peemu_probes_remove(const struct peemu_probe *probes, void *data)
{
}
#endif
